"""Round trips of the declared operations that no file here holds, each by itself.

    python tests/dialects/lone_operations.py --rounds 10

`round_trips.py` keeps to valid IR, and by chance alone never finds a place for a terminator or a
symbol for a call. Here only the rules on an operation's own attributes and types are checked.
"""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from dialects.round_trips import Pool, RoundTrips, definition_of, draw_operation, outline
from support import ROOT

from nestpass.ir import Block, Builder, ParseError, PrintOptions, Type
from nestpass.ir.core import op_kind
from nestpass.ir.declare.dialect import operation_names
from nestpass.ir.text.reading import read_alone
from nestpass.ir.text.source import Source
from nestpass.ir.text.syntax import hooks_of
from nestpass.ir.text.templates import Lesson
from nestpass.ir.verify.declared import check_signature

HOLDER = '"t.holder"() ({ "t.end"()[^next] : () -> ()\n^next: "t.end"() : () -> () }) : () -> ()'
UNVERIFIED = PrintOptions(assume_verified=True, local_scope=True)
VECTORS = [
    f"vector<{size}x{element}>"
    for size in "2 3 4 6 8 16 32 [4] [8] [16] [4]x[4] 4x4".split()
    for element in "i1 i8 i16 i32 i64 f16 bf16 f32 f64 f8E4M3FN".split()
]
# Each line has a dialect, and a type or attribute that its operations need and no file here has.
PARTS = [
    line.partition(" ")
    for line in (Path(__file__).parent / "lone_parts.txt").read_text("utf-8").splitlines()
]


def spellings_in_table(dialect):
    """Texts that may be a type without parameters, or an attribute that holds one keyword."""
    path = ROOT / "ir" / "dialects" / "tables" / f"{dialect}.json"
    table = json.loads(path.read_text("utf-8"))["dialects"][dialect] if path.exists() else {}
    yield from [f"!{dialect}.{name}" for name in table.get("types", {})]
    for name, attribute in table.get("attributes", {}).items():
        kinds = [each[1] for each in attribute.get("parameters", [])]
        if len(kinds) == 1 and kinds[0][0] == "enum" and kinds[0][1] in table["enums"]:
            for case, *_ in table["enums"][kinds[0][1]]["cases"][:3]:
                yield from [f"#{dialect}.{name}<{case}>", f"#{dialect}<{name} {case}>"]


def pool_for(dialect, valid):
    """Common parts, and the dialect's own from its table and from the valid operations."""
    context = valid.context
    pool = Pool(context, valid.pool.chance)
    pool.types |= {x: None for x in valid.pool.types if f"!{dialect}." in str(x)}
    pool.attributes |= {x: None for x in valid.pool.attributes if f"#{dialect}" in str(x)}
    for text in [*spellings_in_table(dialect), *VECTORS]:
        with suppress(ParseError):
            part = context.parse_attribute(text)
            (pool.types if isinstance(part, Type) else pool.attributes)[part] = None
    own = [context.parse_attribute(text) for name, _, text in PARTS if name == dialect]
    pool.types = dict.fromkeys([x for x in own if isinstance(x, Type)]) | pool.types
    pool.attributes = dict.fromkeys(own) | pool.attributes
    return pool


def print_alone(name, context, pool):
    """A holder of such an operation and its text, if the parts that were drawn suit its syntax."""
    holder = context.parse(HOLDER).regions[0].blocks[0].first_op
    first, second = holder.regions[0].blocks
    op = draw_operation(name, first.last_op, pool, second)
    if op is None:
        return None
    if pool.chance.random() < 0.5:
        op.set_attribute("acme.tag", 1)
    for region in op.regions:
        if pool.chance.random() < 0.8:
            Builder.at_end(region.add_block()).create(definition_of(op).terminator or "t.end")
    try:
        check_signature(op, definition_of(op))
        text = holder.to_text(UNVERIFIED)
    except Exception:  # syntax that is code may also rely on what only the verifier checks
        return None
    return None if f'"{name}"(' in text else (holder, text)


def fault_in(holder, text):
    source = Source(text, "<printed>", 1, True)
    try:
        read = read_alone(holder.context, source, lambda x: x._named_operation(Block(), Lesson()))
    except ParseError as error:
        return f"{text}\n  does not parse: {error}"
    is_same = [row for _, row in outline(holder)] == [row for _, row in outline(read)]
    return None if is_same else f"{text}\n  reads back as\n{read.to_text(UNVERIFIED)}"


def valid_files(seed):
    """A `RoundTrips` that has checked the files in and below this folder."""
    valid = RoundTrips(seed)
    for path in sorted(Path(__file__).parent.rglob("*.mlir")):
        valid.load(path)
    return valid


def search(valid, rounds=1, tries=2000):
    """Try each operation with a syntax that `valid`, a `RoundTrips`, has not met.

    Return all that have a syntax, those that neither has printed in it, and the faults.
    """
    context, declared, printed, faults = valid.context, [], set(valid.tried), []
    for dialect in context.dialects:
        names = operation_names(context.dialect(dialect))
        names = [x for x in names if hooks_of(op_kind(context, x).definition) is not None]
        declared += names
        names = [each for each in names if each not in valid.tried]
        pool = pool_for(dialect, valid) if names else None
        for name in names * rounds:
            found = next(filter(None, (print_alone(name, context, pool) for _ in range(tries))), ())
            if found:
                printed.add(name)
                faults += filter(None, [fault_in(*found)])
    return declared, [each for each in declared if each not in printed], faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    declared, missed, faults = search(valid_files(arguments.seed), arguments.rounds)
    print(*faults, sep="\n\n")
    print("Never in custom syntax:", *missed)
    print(
        f"Tried {len(declared) - len(missed)} of {len(declared)} operations. {len(faults)} faults"
    )
    return bool(faults or missed)


if __name__ == "__main__":
    sys.exit(main())
