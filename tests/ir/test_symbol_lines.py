"""Lines that differ only in their symbols read and print just as each would alone."""

import itertools
import random

import pytest
from support import children, parse

from nestpass.ir import Context, Dialect, IntegerAttr, ParseError, PrintOptions, SymbolRefAttr
from nestpass.ir.body import Body

EXACT = PrintOptions(generic=True, debug_info=True)
NAMES = ["a", "b", "longer.name$", '"a"', '"with space"', "c"]
LINES = [
    '"t.op"() {{s = @{0}, t = @{1}}} : () -> ()',
    '"t.op"() {{s = @{0}::@{1}}} : () -> ()',
    '"t.op"() {{s = @{0}, t = [@{1}]}} : () -> ()',
    '"t.op"() {{s = @{0}, t = "a", u = @{1}}} : () -> ()',
    '"t.op"() {{s = @{0}, t = "@a", u = #t.x<@{1}>}} : () -> ()',
    '"t.op"() <{{s = @{0}}}> {{t = #to_a, u = @{1}}} : () -> ()',
]


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("seed", range(3))
def test_each_line_reads_and_prints_as_it_does_alone(line, seed):
    lines = [line.format(*pair) for pair in itertools.product(NAMES, repeat=2)]
    random.Random(seed).shuffle(lines)

    def printed(some):
        return str(parse("#to_a = @a\n" + "\n".join(some) + "\n")).splitlines()[1:-1]

    assert printed(lines) == [printed([each])[0] for each in lines]


def functions(names, gap=""):
    """With a `gap`, no two headers are alike, so the full parser reads each."""
    return "".join(
        f"func.func @{name}(%x: i32, %y: i32) -> i32 attributes {{t.of = @{name}}} {{"
        f"{gap and f' // {number}'}\n"
        f"  %r = call @{names[0]}(%y, %x) : (i32, i32) -> i32\n  return %r : i32\n}}\n"
        for number, name in enumerate(names)
    )


@pytest.mark.parametrize("lazy", [False, True])
def test_known_headers_give_the_same_functions_and_places(lazy):
    names = ["f", "second", "a_third_one", "g", '"h i"', "j"]
    module = parse(functions(names), lazy=lazy)
    spans = [Body(each).span for each in children(module)]
    if lazy:
        assert "\n".join(each.text() for each in spans) + "\n" == functions(names)
        assert [each.last_line for each in spans] == [4, 8, 12, 16, 20, 24]
    assert module.to_text(EXACT) == parse(functions(names, " ")).to_text(EXACT)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    "name, message", [("1x", "13:12: error: @ identifier expected"), ("g", "redefinition")]
)
def test_a_known_header_with_a_bad_name_is_refused(lazy, name, message):
    with pytest.raises(ParseError, match=message):
        parse(functions(["f", "g", "h", name]), lazy=lazy)


def test_a_body_is_kept_when_its_header_is_known_but_its_end_is_not():
    text = functions(["f", "g", "h", "i"])[:-1] + ' loc("here")\n' + functions(["j"])
    assert parse(text, lazy=True).to_text(EXACT) == parse(text).to_text(EXACT)


def test_a_users_syntax_sees_every_symbol():
    def read(parser, state):
        name = parser.symbol_name()
        state.attributes["to"] = SymbolRefAttr.get(name)
        state.attributes["long"] = IntegerAttr.get(int(len(name) > 1))

    def write(printer, op):
        printer.write(f" {op.attributes['to']}")

    dialect, context = Dialect("mine"), Context()
    dialect.op("use", parse=read, print=write)
    context.register_dialect(dialect)
    module = context.parse("".join(f"mine.use @{name}\n" for name in ["a", "b", "c", "dd", "e"]))
    assert [op.attributes["long"].value for op in children(module)] == [0, 0, 0, 1, 0]
