"""Bytecode through the command and the pass manager: workers, the cache and batches."""

import io

import pytest
from bytecode_support import EXACT, SHOWN, mlir_opt, ours, run_bytes
from support import NESTPASS_OPT, parse

from nestpass.engine import PassFailure, PassManager
from nestpass.ir import PrintOptions

PIPELINE = "builtin.module(func.func(canonicalize,cse))"
BYTECODE = PrintOptions(bytecode_version=6)
RESOURCE = '{-# dialect_resources: { builtin: { w: "0x04000000' + "0000803F" * 1024 + '" } } #-}'


def program(count=6, last=7):
    functions = [
        f"""func.func @f{n}(%x: i32) -> (i32, tensor<1024xf32>) {{
          %w = arith.constant dense_resource<w> : tensor<1024xf32>
          %c = arith.constant {last if n == count - 1 else n + 100} : i32
          %a = arith.addi %x, %c : i32
          %b = arith.addi %x, %c : i32
          %p = arith.muli %a, %b {{note = distinct[{n // 2}]<>}} : i32
          return %p, %w : i32, tensor<1024xf32>
        }}"""
        for n in range(count)
    ]
    return "\n".join([*functions, RESOURCE])


def compiled(given, **settings):
    output = io.BytesIO()
    with PassManager.parse(PIPELINE, **settings) as manager:
        manager.compile_text(given, output, BYTECODE, filename="input.mlir")
    return output.getvalue()


@pytest.mark.parametrize("form", [str, lambda text: parse(text).to_bytecode()])
@pytest.mark.parametrize("executor", ["serial", "thread", "process"])
def test_workers_read_and_write_sections(executor, form):
    given = form(program())
    module = parse(given)
    with PassManager.parse(PIPELINE, executor="serial") as manager:
        manager.run(module)
    result = compiled(given, executor=executor, jobs=2)
    assert parse(result).to_text(EXACT) == module.to_text(EXACT)
    assert result == compiled(given, executor="serial")


def test_the_cache_keeps_sections(tmp_path):
    def run(text):
        given = parse(text.replace("distinct", "unit, n = ").replace("]<>", "]")).to_bytecode()
        flags = ["-p", PIPELINE, "--emit-bytecode"]
        done = run_bytes([*NESTPASS_OPT, *flags, "-v", f"--cache-dir={tmp_path}"], given)
        assert done.stdout == ours(given, *flags)
        return done.stderr.decode()

    assert "0 hits, 6 misses" in run(program())
    assert "6 hits, 0 misses" in run(program())
    assert "5 hits, 1 misses" in run(program(last=8))
    assert "0 hits, 6 misses" in run(program().replace("803F", "0040", 1))


@pytest.mark.parametrize("flags", [[], ["--split-input-file"], ["--verify-diagnostics"]])
def test_the_command_reads_what_it_writes(flags):
    written = ours(program(), "--emit-bytecode", "--emit-bytecode-version=5")
    assert written[:5] == b"ML\xefR\x0b"
    assert ours(written, "--cse", *flags) == ours(program(), "--cse")


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--emit-bytecode-version=5"], "needs --emit-bytecode"),
        (["--emit-bytecode", "--emit-bytecode-version=7"], "must be in range [0, 6]"),
    ],
)
def test_a_bad_version_is_refused(flags, message):
    done = run_bytes([*NESTPASS_OPT, *flags], "")
    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr.decode()


@pytest.mark.parametrize("options", [None, BYTECODE])
def test_a_batch_takes_both_forms(tmp_path, options):
    inputs = tmp_path / "in"
    inputs.mkdir()
    (inputs / "a.mlir").write_text(program())
    (inputs / "b.mlirbc").write_bytes(parse(program()).to_bytecode())
    with PassManager.parse(PIPELINE, executor="process", jobs=2) as manager:
        files = manager.compile_files(inputs, tmp_path / "out", options)
    assert [file.ok for file in files] == [True, True]
    for name in ("a.mlir", "b.mlirbc"):
        data = (tmp_path / "out" / name).read_bytes()
        assert data.startswith(b"ML\xefR") == (options is not None)
        assert str(parse(data)) == str(parse(compiled(program())))


def test_bytecode_needs_a_binary_file():
    with pytest.raises(TypeError, match="open for bytes, not StringIO"):
        PassManager().compile(parse(""), io.StringIO(), BYTECODE)


def test_nothing_is_written_if_bytecode_cannot_hold_the_module():
    module, output = parse('func.func @f() { "a.b"() <"raw"> : () -> ()\n return }'), io.BytesIO()
    with pytest.raises(PassFailure, match="cannot write bytecode"):
        PassManager().compile(module, output, PrintOptions(bytecode_version=4))
    assert output.getvalue() == b""


def test_implied_bodies_have_the_locations_that_mlir_gives_them():
    operations = """
      linalg.fill ins(%s : f32) outs(%a : memref<4x4xf32>)
      linalg.transpose ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>) permutation = [1, 0]
      linalg.map { math.exp } ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>)"""
    text = f"""func.func @f(%a: memref<4x4xf32>, %s: f32) {{
      %b = memref.alloc() : memref<4x4xf32> loc(#later){operations * 3}
      return
    }}
    #later = loc("b")"""
    assert mlir_opt(ours(text, "--emit-bytecode"), *SHOWN) == mlir_opt(text, *SHOWN)
