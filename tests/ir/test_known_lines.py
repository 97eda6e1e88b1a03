"""A line seen before means what a full parse would, whatever its syntax reads."""

import itertools

import pytest
from support import children

from nestpass.ir import ArrayAttr, Context, Dialect, IndexType, ParseError, StringAttr, constraints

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


VARIABLES = """#di_file = #llvm.di_file<"a.c" in "">
#di_subprogram = #llvm.di_subprogram<scope = #di_file, name = "f">
#di_label = #llvm.di_label<scope = #di_subprogram, name = "l">
#di_odd = #llvm.di_local_variable<name = "odd", scope = #di_subprogram>
""" + "".join(
    f'#di_v{n} = #llvm.di_local_variable<scope = #di_subprogram, name = "v{n}">\n' for n in range(4)
)


def with_variables(line, names):
    lines = "".join(f"  {line.replace('ALIAS', name)}\n" for name in names.split())
    return f"{VARIABLES}llvm.func @f(%a: i32) {{\n{lines}  llvm.return\n}}\n"


@pytest.mark.parametrize(
    "line",
    [
        "llvm.intr.dbg.value ALIAS = %a : i32",
        '"llvm.intr.dbg.value"(%a) <{varInfo = ALIAS}> : (i32) -> ()',
        '"x.y"() {a = ALIAS, b = ALIAS} : () -> ()',
        '"x.y"() {a = [ALIAS], b = #di_v0} : () -> ()',
        '"x.y"() {a = "ALIAS", b = #llvm.di_local_variable<scope = #di_subprogram, name = "v0">}'
        " : () -> ()",
    ],
)
def test_lines_that_differ_in_a_debug_alias_read_as_in_an_eager_parse(line):
    text = with_variables(line, "#di_v0 #di_v0 #di_v1 #di_v2 #di_odd #di_v3 #di_v0")
    lazy, eager = (
        Context(allow_unregistered_dialects=True).parse(text, lazy=each) for each in (True, False)
    )
    assert str(lazy) == str(eager)


@pytest.mark.parametrize("last", ["#di_label", "#di_missing", "#di_later"])
def test_a_known_line_does_not_take_just_any_alias(last):
    text = with_variables("llvm.intr.dbg.value ALIAS = %a : i32", f"#di_v0 #di_v1 #di_v2 {last}")
    text += '#di_later = #llvm.di_local_variable<scope = #di_subprogram, name = "later">\n'
    with pytest.raises(ParseError, match=":13:"):
        str(Context().parse(text, lazy=True))


def thue_morse(letters):
    """The two orders of `letters` give names that every polynomial hash of 55 bits confuses."""
    return "".join(letters[number.bit_count() % 2] for number in range(1024))


@pytest.mark.parametrize(
    "names",
    [
        [str(number) for number in range(3000)],
        [f"v{number}_with_one_ending" for number in range(3000)],
        [thue_morse("ab"), thue_morse("ba"), "a", "aa", "aaaaaaa", "aaaaaaaa"],
    ],
    ids=["numbers", "one ending", "one hash"],
)
def test_each_name_finds_its_own_value(names):
    arguments = ", ".join(f"%{name}: index" for name in names)
    lines = "".join(f"  named.plain [%{name}]\n" for name in reversed(names))
    context = Context()
    context.register_dialect(NAMED)
    module = context.parse(f"func.func @f({arguments}) {{\n{lines}  return\n}}")
    ops = children(children(module)[0])[:-1]
    assert [op.operands[0].index for op in ops] == list(reversed(range(len(names))))
