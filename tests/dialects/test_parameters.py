"""Types and attributes with parameters: one value has one text, however it was made."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from nestpass.ir import (
    Context,
    Dialect,
    DialectAttr,
    DialectType,
    Directive,
    Enum,
    IntegerType,
    ParseError,
)
from nestpass.ir.declare.parameters import (
    AFFINE_MAP,
    ATTRIBUTE,
    BOOL,
    FLOAT,
    INTEGER,
    SELF_TYPE,
    STRING,
    TYPE,
    array_of,
    declared,
    integer,
)

I32 = IntegerType.get(32)
FLAGS = Enum(
    "Flags", {"none": 0, "a": 1, "b": 2, "all": 3}, bits=True, separator=",", primary_groups=True
)


def not_empty(values):
    if values["size"] == 0:
        raise ValueError("a row cannot be empty")


def parse_shape(parser, values, name):
    values[name] = tuple(parser.enclosed("[", parser.integer, "]"))


def print_shape(printer, values, name):
    printer.write(str(list(values[name])))


KIT = Dialect("kit")
ROW = KIT.type(
    "row",
    parameters={"size": integer(32, signed=False), "elementType": TYPE},
    syntax="`<` $size `x` $elementType `>`",
    verify=not_empty,
)
KIT.type("token", parameters={})
KIT.type("ref", parameters={"space": INTEGER.optional(0)}, syntax="(`<` $space^ `>`)?")
KIT.type(
    "grid",
    parameters={"shape": array_of(INTEGER), "row": declared("!kit.row")},
    directives={"Shape": Directive(parse_shape, print_shape)},
    syntax="`<` custom<Shape>($shape) `of` $row `>`",
)
TUNE = KIT.attribute(
    "tune",
    parameters={
        "sizes": array_of(INTEGER),
        "name": STRING.optional(),
        "safe": BOOL.optional(text="true"),
        "flags": FLAGS.parameter.optional("none"),
    },
    syntax="`<` struct(params) `>`",
)
KIT.attribute(
    "mix",
    parameters={"scale": FLOAT, "map": AFFINE_MAP, "extra": ATTRIBUTE.optional()},
    syntax="`<` params `>`",
)
KIT.attribute("zero", parameters={"type": SELF_TYPE})
KIT.attribute("note", parameters={"of": ATTRIBUTE}, syntax="`<` $of `>`", alias="note")


@pytest.fixture
def context():
    made = Context(allow_unregistered_dialects=True)
    made.register_dialect(KIT)
    return made


@pytest.mark.parametrize(
    "written, printed",
    [
        ("!kit.row< 0x4 x  tuple<i1,i2> >", "!kit.row<4 x tuple<i1, i2>>"),
        ("!kit<token>", "!kit.token"),
        ("!kit.ref<0>", "!kit.ref"),
        ("!kit.ref<3>", "!kit.ref<3>"),
        ("!kit.grid<[1,2] of !kit.row<1 x i1>>", "!kit.grid<[1, 2] of <1 x i1>>"),
        ('#kit.tune<name="x", safe=true, sizes=1,2>', '#kit.tune<sizes = 1, 2, name = "x">'),
        ("#kit.tune<sizes = 1, flags = b,a>", "#kit.tune<sizes = 1, flags = all>"),
        ("#kit.tune<flags = a, sizes = 1>", "#kit.tune<sizes = 1, flags = a>"),
        ("#kit.mix<0.5, (i) -> (i)>", "#kit.mix<5.000000e-01, (d0) -> (d0)>"),
        ("#kit.mix<1., () -> (), [1 : i64]>", "#kit.mix<1.000000e+00, () -> (), [1]>"),
        ("#kit.zero:i32", "#kit.zero : i32"),
    ],
)
def test_spellings_of_one_value_are_equal(context, written, printed):
    found = context.parse_attribute(written)
    assert str(found) == printed
    assert found is context.parse_attribute(printed)


@pytest.mark.parametrize(
    "text, problem",
    [
        ("!kit.row<0 x i1>", "1:1: error: a row cannot be empty"),
        ("!kit.row<4294967296 x i1>", "integer value too large"),
        ("!kit.row<1 by i1>", "1:12: error: expected 'x'"),
        ("!kit.token<1>", "unexpected trailing characters in '!kit.token'"),
        ("!kit.grid<[1] of !kit.token>", "expected !kit.row"),
        ('#kit.tune<name = "x">', "struct is missing required parameter: sizes"),
        ("#kit.tune<sizes = 1, sizes = 2>", "duplicate or unknown struct parameter name: sizes"),
        ("#kit.other", "unknown attribute `other` in dialect `kit`"),
        ("i32 i32", "1:5: error: unexpected trailing characters"),
    ],
)
def test_bad_text_is_refused(context, text, problem):
    with pytest.raises(ParseError, match=problem):
        context.parse_attribute(text)


def test_parameters_by_name(context):
    row = ROW.get(size=4, element_type=I32)
    assert row is context.parse_type("!kit.row<4 x i32>")
    assert (row.size, row.element_type, row.elementType) == (4, I32, I32)
    assert row.parameters == {"size": 4, "elementType": I32}
    assert row.parts == ("row<4 x i32>",)
    assert not hasattr(row, "shape")
    assert TUNE.get(sizes=[1], flags="b,a").flags == "all"
    assert context.parse_attribute("#kit.zero : i32").parameters == {"type": I32}


def test_get_from_text_gives_the_same_value():
    assert DialectType.get("kit", ["row<4  x ", I32, ">"]) is ROW.get(size=4, element_type=I32)
    assert DialectAttr.get("kit", "tune<sizes=7>").sizes == (7,)


@pytest.mark.parametrize(
    "given, error, problem",
    [
        ({"size": 1}, ValueError, "needs the parameter 'elementType'"),
        ({"size": "1", "element_type": I32}, TypeError, "'size' of '!kit.row' must be an integer"),
        ({"width": 1}, TypeError, "has no parameter 'width'"),
        ({"size": 0, "element_type": I32}, ValueError, "cannot be empty"),
    ],
)
def test_bad_parameters_are_refused(given, error, problem):
    with pytest.raises(error, match=problem):
        ROW.get(**given)


def test_aliases_inside_and_around(context):
    module = context.parse(
        "!t = i32\n#m = affine_map<(i) -> (i)>\n"
        '"x.y"() {a = #kit.note<[#m, @f]>} : () -> (!kit.row<2 x !t>, !kit.row<2 x i32>)'
    )
    op = list(module.walk())[1]
    assert op.results[0].type is op.results[1].type
    assert "#map = affine_map<(d0) -> (d0)>\n#note = #kit.note<[#map, @f]>\n" in str(module)
    assert [each.root for each in op.symbol_refs] == ["f"]


def test_nesting_through_aliases_is_limited(context):
    chain = "".join(f"!t{n + 1} = !kit.row<1 x !t{n}>\n" for n in range(1100))
    with pytest.raises(ParseError, match="may nest at most"):
        context.parse("!t0 = i1\n" + chain)


def test_parameters_in_another_process(context):
    note = context.parse_attribute("#kit.note<[affine_map<(i) -> (i)>, @f, !kit.ref<2>]>")
    code = "import pickle, sys, test_parameters; print(pickle.load(sys.stdin.buffer).of)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps(note),
        cwd=Path(__file__).parent,
        capture_output=True,
    )
    assert done.stdout == b"[affine_map<(d0) -> (d0)>, @f, !kit.ref<2>]\n", done.stderr
