"""A line seen before means what a full parse would, whatever its syntax reads."""

import itertools

import pytest
from support import children

from nestpass.ir import ArrayAttr, Context, Dialect, IndexType, StringAttr, constraints

NAMED = Dialect("named")
calls = []


def declare(name, decide):
    """An operation `[%a, %b, ...]` whose operands and attribute depend on those names."""

    def parse(parser, state):
        calls.append(name)
        uses, notes = decide(parser.operands("[", "]"))
        state.operands["inputs"], state.types["inputs"] = uses, [IndexType.get()] * len(uses)
        state.attributes["notes"] = ArrayAttr.get([StringAttr.get(str(each)) for each in notes])

    operands = {"inputs": constraints.variadic(constraints.ANY)}
    NAMED.op(name, operands=operands, parse=parse, print=lambda printer, op: None)


declare("merge", lambda uses: (list({each.name: each for each in uses}.values()), []))
declare("count", lambda uses: (uses, [len({each.name for each in uses})]))
declare("spell", lambda uses: (uses, [uses[1].name]))
declare("plain", lambda uses: (uses, []))


def read(name, rows):
    context = Context()
    context.register_dialect(NAMED)
    lines = "".join(f"  named.{name} [{', '.join(row)}]\n" for row in rows)
    text = f"func.func @f(%i: index, %j: index, %k: index) {{\n{lines}  return\n}}"
    ops = children(children(context.parse(text))[0])[:-1]
    return [([each.index for each in op.operands], op.attributes["notes"]) for op in ops]


@pytest.mark.parametrize("name", ["merge", "count", "spell"])
@pytest.mark.parametrize("order", [1, -1])
def test_each_line_reads_as_it_does_alone(name, order):
    rows = list(itertools.product(["%i", "%j", "%k", "%i#0"], repeat=3))[::order]
    assert read(name, rows * 2) == [read(name, [row])[0] for row in rows] * 2


@pytest.mark.parametrize(("name", "parses"), [("plain", 1), ("merge", 4)])
def test_lines_alike_are_still_parsed_seldom(name, parses):
    calls.clear()
    pairs = ["ij", "jk", "ki", "ji", "ii", "jj", "kk"]
    read(name, [["%" + each for each in pair] for pair in pairs] * 3)
    assert len(calls) == parses
