"""The format language for operations: what each part reads, and just how it prints."""

import pytest

from nestpass.ir import (
    Builder,
    Context,
    DerivedType,
    Dialect,
    Directive,
    Enum,
    IntegerAttr,
    IntegerType,
    ParseError,
    PrintOptions,
    SameType,
    parameters,
    traits,
)
from nestpass.ir.declare.constraints import (
    ANY,
    ANY_REGION,
    I32_ATTR,
    SUCCESSOR,
    UNIT_ATTR,
    dense_array_attr,
    optional,
    variadic,
)

I1, I32 = IntegerType.get(1), IntegerType.get(32)
MODE = Enum("Mode", {"slow": 0, "fast": 1, "not sure": 2})
BITS = Enum("Bits", {"none": 0, "x": 1, "y": 2}, bits=True)
LIST = Enum("List", {"none": 0, "x": 1, "y": 2}, bits=True, separator=", ")
ONE = IntegerAttr.get(1, I32)

ACME = Dialect("acme")
ACME.type("box", parameters={"size": parameters.INTEGER}, syntax="`<` $size `>`")
ACME.attribute("mode", parameters={"value": MODE.parameter}, syntax="$value")
ACME.attribute("raw")
ACME.op(
    "clauses",
    operands={"a": optional(ANY), "b": variadic(ANY)},
    attributes={"n": optional(I32_ATTR, ONE), "wait": UNIT_ATTR},
    syntax="oilist(`if` `(` $a `:` type($a) `)` | `with` `(` $b `:` type($b) `)` | `by` $n"
    " | `wait` $wait) attr-dict",
)
ACME.op(
    "properties",
    attributes={"n": optional(I32_ATTR, ONE), "m": optional(I32_ATTR), "k": I32_ATTR},
    syntax="$k prop-dict attr-dict",
)
ACME.op(
    "either",
    operands={"a": optional(ANY)},
    attributes={"on": UNIT_ATTR},
    syntax="(`off`) : (`on` $on^)? (`(` $a^ `:` type($a) `)`) : (`nothing`)? attr-dict",
)
ACME.op(
    "enums",
    attributes={
        "mode": MODE.integer_attr(I32),
        "bits": BITS.integer_attr(I32),
        "list": optional(LIST.property(I32), IntegerAttr.get(0, I32)),
    },
    syntax="$mode $bits (`list` `<` $list^ `>`)? attr-dict",
)
ACME.op(
    "short",
    results={"a": parameters.declared("!acme.box"), "b": parameters.declared("!acme.box")},
    attributes={
        "mode": parameters.declared("#acme.mode"),
        "full": parameters.declared("#acme.mode"),
        "raw": optional(parameters.declared("#acme.raw")),
    },
    syntax="$mode qualified($full) ($raw^)? attr-dict `->` type($a) `,` qualified(type($b))",
)
ACME.op(
    "nested",
    operands={"rows": variadic(ANY, "sizes")},
    attributes={"sizes": dense_array_attr(I32)},
    syntax="$rows `:` type($rows) attr-dict",
)
ACME.op(
    "groups",
    results={"a": variadic(ANY), "b": variadic(ANY)},
    syntax="`(` type($a) `)` `(` type($b) `)` attr-dict",
)
ACME.op(
    "all",
    operands={"a": variadic(ANY), "b": variadic(ANY)},
    syntax="operands attr-dict `:` type(operands)",
)
ACME.op(
    "regions",
    regions={"a": ANY_REGION, "b": ANY_REGION},
    syntax="regions attr-dict-with-keyword",
)
ACME.op(
    "jump",
    successors={"a": SUCCESSOR, "b": variadic(SUCCESSOR)},
    traits=[traits.TERMINATOR],
    syntax="successors attr-dict",
)
ACME.op(
    "chain",
    operands={"a": ANY},
    results={"r": ANY, "s": ANY},
    types=[SameType("r", "s"), DerivedType("s", "a", lambda type: I1, "s is i1")],
    syntax="$a attr-dict `:` type($a)",
)
ACME.op(
    "inferred",
    operands={"a": ANY},
    results={"r": variadic(ANY)},
    attributes={"n": I32_ATTR},
    infer_results=lambda types, attributes: types["a"] * attributes["n"].value,
    syntax="$a `*` $n attr-dict `:` type($a)",
)


def parse_unless_same(parser, state, source, target):
    state.types[target] = [parser.type()] if parser.accept("as") else state.types[source]


def print_unless_same(printer, op, source, target):
    if op.result.type is not op.operand_group(source)[0].type:
        printer.write("as " + printer.type(op.result.type))


ACME.op(
    "custom",
    operands={"a": ANY},
    results={"r": ANY},
    directives={"As": Directive(parse_unless_same, print_unless_same)},
    syntax="$a attr-dict `:` type($a) custom<As>(ref(type($a)), type($r))",
)


def parse(*lines):
    context = Context()
    context.register_dialect(ACME)
    body = "\n".join(lines)
    return context.parse(f"func.func @f(%arg0: i32, %arg1: f32) {{\n{body}\nreturn\n}}")


def first_op(module):
    return list(module.walk())[2]


@pytest.mark.parametrize(
    "line",
    [
        "acme.clauses",
        "acme.clauses if(%arg0 : i32) with(%arg1, %arg0 : f32, i32) by 2 wait {note}",
        "acme.properties 4  {note}",
        "acme.properties 4 <{m = 2 : i32, n = 3 : i32}> {note}",
        "acme.either off nothing",
        "acme.either on(%arg0 : i32)",
        "acme.enums fast x",
        'acme.enums "not sure" "x|y" list<x, y>',
        "%0:2 = acme.short  fast #acme<mode slow> -> <1>, !acme.box<2>",
        '%0:2 = acme.short  "not sure" #acme<mode slow> <any text> -> <1>, !acme.box<2>',
        "acme.nested (%arg0, %arg1), (), (%arg0) : (i32, f32), (), (i32)",
        "%0:3 = acme.groups(i32, i32) (f32)",
        "acme.all %arg0, %arg1 {operandSegmentSizes = array<i32: 2, 0>} : i32, f32",
        "acme.regions {\n    }, {\n    } attributes {note}",
        "acme.jump ^bb1, ^bb1\n  ^bb1:  // 2 preds: ^bb0, ^bb0",
        "%0:2 = acme.chain %arg1 : f32",
        "%0:3 = acme.inferred %arg1 * 3 : f32",
        "%0 = acme.custom %arg0 : i32 as f32",
        "%0 = acme.custom %arg0 : i32 ",
    ],
)
def test_round_trip_through_generic_form(line):
    module = parse(line)
    again = module.context.parse(module.to_text(PrintOptions(generic=True)))
    assert f"\n    {line}\n    return" in str(again)


@pytest.mark.parametrize(
    "written, printed",
    [
        ("acme.clauses wait by 1 if(%arg0 : i32)", "acme.clauses if(%arg0 : i32) wait"),
        ("acme.properties 4 <{n = 1 : i32}>", "acme.properties 4 "),
        ('acme.enums "slow" "y | x" list<y, x, none>', 'acme.enums slow "x|y" list<x, y>'),
        (
            "%0:2 = acme.short #acme<mode fast> #acme<mode slow> -> !acme.box<0x1>, !acme.box<2>",
            "%0:2 = acme.short  fast #acme<mode slow> -> <1>, !acme.box<2>",
        ),
    ],
)
def test_other_spellings_print_as_one(written, printed):
    assert f"\n    {printed}\n" in str(parse(written))


@pytest.mark.parametrize(
    "line, problem",
    [
        ("acme.clauses wait wait", "2:19: error: `wait` clause can appear at most once"),
        ("acme.properties 4 <{k = 4 : i32}>", "unknown key"),
        ("acme.enums quick x", "2:12: error: expected Mode to be one of: slow, fast"),
        ("acme.nested (%arg0) : (i32, i32)", "got 1 operands and 2 types"),
        (
            '"acme.nested"(%arg0) <{sizes = array<i32: 2>}> : (i32) -> ()',
            r"rows count \(1\) does not match",
        ),
        (
            '"acme.groups"() <{resultSegmentSizes = array<i32: 1, 1>}> : () -> i1',
            r"result count \(1\) does not match",
        ),
    ],
)
def test_errors(line, problem):
    with pytest.raises(ParseError, match=problem):
        parse(line)


def test_inferred_types():
    assert [each.type for each in first_op(parse("acme.chain %arg1 : f32")).results] == [I1, I1]


def test_built_results_keep_their_groups():
    module = parse("acme.clauses")
    Builder.before(first_op(module)).create("acme.groups", [], [[], [I1, I32]])
    assert "acme.groups() (i1, i32)" in str(module)


def test_a_line_seen_before_is_not_parsed_again():
    calls = []

    def counted(*arguments):
        calls.append(1)
        parse_unless_same(*arguments)

    dialect, context = Dialect("counted"), Context()
    dialect.op(
        "op",
        operands={"a": ANY},
        results={"r": ANY},
        directives={"As": Directive(counted, print_unless_same)},
        syntax="$a attr-dict `:` type($a) custom<As>(ref(type($a)), type($r))",
    )
    context.register_dialect(dialect)
    lines = "".join(f"%{n} = counted.op %a : i32 as f32\n" for n in range(20))
    context.parse(f"func.func @f(%a: i32) {{\n{lines}return\n}}")
    assert len(calls) == 1
