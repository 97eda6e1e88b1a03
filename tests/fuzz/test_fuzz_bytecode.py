"""Random modules survive bytecode, and damaged bytecode gets a clear error within little memory.

For a long run: FUZZ_SECONDS=300 pytest tests/fuzz --timeout=0
"""

import pickle
import random
import subprocess
import sys

import pytest
from fuzz.generate import Generator, seeds
from support import ROOT, parse

from nestpass.ir import ParseError, PrintOptions
from nestpass.ir.body import Body, BodyPrinter, can_print_apart
from nestpass.ir.body.packing import replace_body
from nestpass.ir.bytecode import format
from nestpass.ir.bytecode.output import as_buffers, write_file
from nestpass.ir.bytecode.sections import File, section_header
from nestpass.ir.bytecode.varints import varint
from nestpass.ir.errors import BytecodeWriteError

EXACT = PrintOptions(generic=True, debug_info=True)
SAMPLE = (ROOT / "tests" / "bytecode" / "sample.mlir").read_text(encoding="utf-8")
MEMORY = 150_000_000
READ = "import sys, nestpass.ir; nestpass.ir.Context().parse(sys.stdin.buffer.read())"


def modules(quick):
    """Those that bytecode can hold, with their generators."""
    for seed in seeds(quick):
        generator = Generator(seed)
        module = parse(parse(generator.module()).to_text(EXACT))
        try:
            yield generator, module, module.to_bytecode()
        except BytecodeWriteError as error:
            assert "`distinct`" in str(error)


def test_a_module_reads_back():
    for _, module, data in modules(40):
        assert parse(data).to_text(EXACT) == module.to_text(EXACT)


def test_encoding_apart_links_to_the_same_bytes():
    options = PrintOptions(bytecode_version=6)
    for generator, module, data in modules(25):
        workers = [BodyPrinter(options, None, None) for _ in range(2)]
        functions = [op for op in module.walk() if op.name == "func.func"]
        generator.shuffle(functions)
        for op in functions:
            if can_print_apart(op.parent_op, options):
                body = generator.choice(workers).print(Body(op))
                replace_body(op, pickle.loads(pickle.dumps(body)))
        assert b"".join(as_buffers(write_file(module, 6))) == data


def damaged(generator, data):
    at = generator.randrange(4, len(data))
    wide = varint(generator.choice([2**20, 2**31, 2**40, 2**64 - 1]))
    patch = generator.choice(
        [bytes([data[at] ^ 1 << generator.randrange(8)])] * 3 + [generator.randbytes(2), wide]
    )
    return (data[:at] + patch + data[at + len(patch) :])[: len(data)]


def outcome(data, lazy):
    try:
        module = parse(data, lazy=lazy)
        for op in module.walk():
            if (span := Body(op).span) is not None:
                span.keyed_text()
    except ParseError as error:
        assert error.diagnostics
        return str(error)
    return module.to_text(EXACT)


def test_damage_raises_only_parse_errors_and_the_same_when_lazy():
    sample = parse(SAMPLE).to_bytecode()
    for seed in seeds(100):
        data = damaged(random.Random(seed), sample)
        assert outcome(data, True) == outcome(data, False), seed


def test_a_truncated_file_is_refused():
    data = parse(SAMPLE).to_bytecode()
    for size in range(4, len(data)):
        with pytest.raises(ParseError, match=r"input.mlir:0:0: error: invalid bytecode at byte"):
            parse(data[:size])


def with_section(text, kind, change):
    """The bytecode of `text`, with one section changed."""
    data = parse(text).to_bytecode()
    cursor = File(data).section(kind)
    old = data[cursor.position : cursor.end]
    new, start = change(old), cursor.position - len(section_header(kind, len(old)))
    return data[:start] + section_header(kind, len(new)) + new + data[cursor.end :]


def with_regions(rest):
    """A module whose region is `rest`: after the count, name, mask and location, not isolated."""
    return with_section("", format.OPERATIONS, lambda old: old[:4] + varint(1 << 1) + rest)


# One block with one more module, in a region that claims many values.
LEVEL = varint(1) + varint(30_000) + varint(1 << 1) + b"\x01\x10\x03" + varint(1 << 1)
BOMBS = {
    "no room for": lambda: with_regions(varint(2**40)),
    "no room for 30000": lambda: with_regions(LEVEL * 999 + bytes(40_000)),
    "nest at most": lambda: with_regions(LEVEL.replace(varint(30_000), varint(0)) * 5000),
    "items, but only": lambda: with_section("", format.STRINGS, lambda old: varint(2**50) + old),
    "holds itself": lambda: with_section(
        "module attributes {t.a = [[]]} {}",
        format.ENTRIES,
        lambda old: old.replace(b"\x01\x01\x01\x03\x07", b"\x01\x01\x01\x03\x09"),
    ),
}


@pytest.mark.parametrize("message", BOMBS)
def test_a_false_count_or_a_circle_is_refused_within_little_memory(message):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-c", READ],
        input=BOMBS[message](),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )
    last = done.stderr.decode().splitlines()[-1]
    assert "ParseError" in last and message in last
