"""The declaration API, as a plugin uses it."""

import pytest
from support import ROOT, nestpass_opt

from nestpass.ir import Context, Dialect, Enum, ParseError, PrintOptions, SameType, constraints

TOY = f"--load-pass-plugin={ROOT / 'examples' / 'toy_dialect.py'}"
PROGRAM = """\
module {
  func.func @f(%arg0: f64) -> f64 {
    %0 = toy.make %arg0, %arg0
    %1 = toy.rotate left %0 by 180
    %2 = toy.iterate 3 times from %arg1 = %1 {
      %3 = toy.add %arg1, %0
      %4 = toy.add %0, %arg1
      %5 = toy.mul %3, %4
      toy.yield %5
    }
    %re, %im = toy.split %2
    return %im : f64
  }
}
"""
ANY = constraints.ANY


def test_toy_dialect_in_workers():
    pipeline = "--pass-pipeline=builtin.module(func.func(cse))"
    done = nestpass_opt(TOY, pipeline, "--executor=process", "-j2", text=PROGRAM)
    assert done.returncode == 0, done.stderr
    assert "%3 = toy.add %arg1, %0\n      %4 = toy.mul %3, %3\n" in done.stdout


def test_toy_dialect_survives_generic_form():
    generic = nestpass_opt(TOY, "--mlir-print-op-generic", text=PROGRAM).stdout
    assert "<{degrees = 180 : i64, direction = 0 : i64}>" in generic
    assert nestpass_opt(TOY, text=generic).stdout.strip() == PROGRAM.strip()


def test_toy_dialect_verifies():
    done = nestpass_opt(TOY, text=PROGRAM.replace("180", "45"))
    assert done.returncode == 1
    assert ":4:10: error: 'toy.rotate' op can only turn by right angles" in done.stderr


def context_with(**declaration):
    dialect = Dialect("acme")
    dialect.op("op", **declaration)
    context = Context(allow_unregistered_dialects=True)
    context.register_dialect(dialect)
    return context


def in_function(line):
    return f"func.func @f(%arg0: i32, %arg1: f32) {{\n    {line}\n    return\n  }}"


OPTIONALS = {
    "operands": {"a": constraints.optional(ANY), "b": constraints.variadic(ANY)},
    "attributes": {"fast": constraints.UNIT_ATTR, "n": constraints.optional(constraints.I32_ATTR)},
    "syntax": "(`fast` $fast^)? (`by` $n^)? (`with` $a^ `:` type($a))? "
    "(`(` $b^ `:` type($b) `)`)? attr-dict-with-keyword",
}
WHOLE = {
    "operands": {"a": ANY, "b": ANY},
    "results": {"r": ANY},
    "syntax": "operands attr-dict `:` functional-type(operands, results)",
}
INFERRED = {
    "operands": {"a": ANY},
    "results": {"r": ANY},
    "types": [SameType("a", "r")],
    "syntax": "`<` $a `>` attr-dict `:` type($r)",
}


@pytest.mark.parametrize(
    "declaration, line",
    [
        (OPTIONALS, "acme.op"),
        (OPTIONALS, "acme.op fast by 3 attributes {note}"),
        (OPTIONALS, "acme.op with %arg0 : i32(%arg1, %arg0 : f32, i32)"),
        (WHOLE, "%0 = acme.op %arg0, %arg1 {note} : (i32, f32) -> i1"),
        (INFERRED, "%0 = acme.op<%arg1> : f32"),
    ],
)
def test_format_round_trip(declaration, line):
    context = context_with(**declaration)
    generic = context.parse(in_function(line)).to_text(PrintOptions(generic=True))
    assert in_function(line) in str(context.parse(generic))


@pytest.mark.parametrize(
    "syntax, problem",
    [
        ("$a `:` type($a)", "'attr-dict' is missing"),
        ("attr-dict `:` type($a)", "'a' is missing"),
        ("$b attr-dict", r"'\$b' is not declared"),
        ("($a)? attr-dict", "needs an anchor"),
        ("(`x`^ $a)? attr-dict", "anchor of a group must be"),
        ("($a^", "ends too early"),
        ("custom<Mine>($a) attr-dict", "`directives` has no 'Mine'"),
    ],
)
def test_faulty_format_is_named(syntax, problem):
    with pytest.raises(SyntaxError, match=f"'acme.op': .*{problem}"):
        context_with(operands={"a": ANY}, syntax=syntax).parse("acme.op")


def test_format_without_a_type_is_reported_at_the_operation():
    with pytest.raises(ParseError, match=r"2:5: error: .* gives no type for 'a'"):
        context_with(operands={"a": ANY}, syntax="$a attr-dict").parse(in_function("acme.op %arg0"))


@pytest.mark.parametrize(
    "declaration, problem",
    [
        ({"parse": print}, "both `parse` and `print`"),
        ({"operands": {"a": ANY}, "types": [SameType("a", "b")]}, "names 'b'"),
    ],
)
def test_faulty_declaration_is_named(declaration, problem):
    with pytest.raises(ValueError, match=problem):
        context_with(**declaration)


def test_an_operation_is_declared_once():
    with pytest.raises(ValueError, match=r"'acme\.op' is declared twice"):
        Dialect("acme").op("op op")


def keyworded():
    dialect = Dialect("keyworded")
    attributes = {
        "set": dialect.flags("set", ["a", "b", "c"], summary="letters", all_cases="every"),
        "way": constraints.enum_attr(["up", "down", "half way"]),
        "bits": Enum("Bits", {"x": 1, "y": 2}, bits=True).integer_attr(),
    }
    dialect.op("go", attributes=attributes, syntax="$set $way $bits attr-dict")
    context = Context()
    context.register_dialect(dialect)
    return context


@pytest.mark.parametrize(
    "written, printed",
    [
        ('<c, none, a> "down" x', "<a, c> down x"),
        ('<b, c, a> "half way" "y|x"', '<every> "half way" "x|y"'),
        ("#keyworded.set<none> up y", "<none> up y"),
    ],
)
def test_keywords_have_one_spelling_and_leave_the_digest_alone(written, printed):
    context = keyworded()
    assert f"keyworded.go {printed}\n" in str(context.parse(f"keyworded.go {written}"))
    assert context.dialect("keyworded").digest == keyworded().dialect("keyworded").digest


@pytest.mark.parametrize(
    "written, choices",
    [("<d> up x", "none, a, b, c, every"), ("<> up x", "none, a"), ("<a> left x", "up, down")],
)
def test_an_unknown_keyword_gets_the_choices(written, choices):
    with pytest.raises(ParseError, match=f"to be one of: {choices}"):
        keyworded().parse(f"keyworded.go {written}")
