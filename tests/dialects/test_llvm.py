"""The `llvm` dialect: its text against `mlir-opt`'s, and its rules."""

from pathlib import Path

import pytest
from support import mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.ir import Context, DialectType, Effect, IntegerType, ParseError, PrintOptions

SAMPLES = sorted((Path(__file__).parent / "llvm").glob("*.mlir"))
GENERIC = PrintOptions(generic=True)
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)


@each_sample
@pytest.mark.parametrize("generic", [False, True])
def test_text_is_mlir_opts(path, generic):
    text = path.read_text()
    expected = mlir_opt(*["--mlir-print-op-generic"] * generic, text=text).stdout.strip()
    for source in (text, expected):
        assert parse(source).to_text(PrintOptions(generic=generic)).strip() == expected


@each_sample
def test_all_forms_and_a_lazy_parse_agree(path):
    module = parse(path.read_text())
    for text in (path.read_text(), str(module), module.to_text(GENERIC)):
        assert str(Context().parse(text, lazy=True)) == str(module)


def test_a_discardable_attribute_may_be_named_like_a_property():
    line = '"llvm.add"(%0, %0) <{overflowFlags = 1 : i32}> {overflowFlags = #llvm.overflow<nuw>}'
    assert line in str(parse(f"%0 = llvm.mlir.undef : i32\n%1 = {line} : (i32, i32) -> i32"))


def test_an_alias_inside_a_type_stands_for_its_value():
    module = parse("!t = i32\nllvm.func @f(!llvm.struct<(!t)>, !llvm.struct<( i32 )>)")
    first, second = list(module.walk())[1].attributes["function_type"].params
    assert first is second is DialectType.get("llvm", "struct<(i32)>")
    assert first.body == (IntegerType.get(32),)


def test_printed_metadata_answers_for_its_fields():
    text = str(parse((Path(__file__).parent / "llvm" / "metadata.mlir").read_text()))
    ops = {op.name: op for op in Context().parse(text, lazy=True).walk()}
    variable = ops["llvm.intr.dbg.declare"].attributes["varInfo"]
    assert (variable.name.value, variable.line, variable.scope.line) == ("x", 0, 2)
    assert variable.parameters["type"].encoding == "DW_ATE_signed"


def test_a_case_too_wide_for_custom_syntax_prints_in_generic_form():
    text = str(
        parse(f"""llvm.func @f(%a: i128) {{
          "llvm.switch"(%a)[^b, ^b] <{{case_operand_segments = array<i32: 0>,
            case_values = dense<{1 << 63}> : vector<1xi128>,
            operandSegmentSizes = array<i32: 1, 0, 0>}}> : (i128) -> ()
        ^b: llvm.return }}""")
    )
    assert f"dense<{1 << 63}>" in text


BOTH = Effect.READ | Effect.WRITE
AROUND = """llvm.func @g(i32) -> i32
llvm.func @v(i32, ...)
llvm.func @f(%i: i32, %p: !llvm.ptr, %s: !llvm.struct<(i32)>) {{
  {}
  llvm.return
}}"""


@pytest.mark.parametrize(
    "line, effects",
    [
        ("llvm.load %p : !llvm.ptr -> i32", Effect.READ),
        ("llvm.load %p atomic unordered {alignment = 4} : !llvm.ptr -> i32", Effect.READ),
        ("llvm.load %p atomic monotonic {alignment = 4} : !llvm.ptr -> i32", BOTH),
        ("llvm.load volatile %p : !llvm.ptr -> i32", BOTH),
        ("llvm.store %i, %p : i32, !llvm.ptr", Effect.WRITE),
        ("llvm.store volatile %i, %p : i32, !llvm.ptr", BOTH),
        ("llvm.call @g(%i) : (i32) -> i32", Effect.UNKNOWN),
    ],
)
def test_effects(line, effects):
    assert list(parse(AROUND.format(line)).walk())[-2].effects == effects


FAULTS = [
    ("llvm.return %i : i32 ^b:", "expected no operands"),
    ("llvm.br ^b ^b(%x: i32):", "branch has 0 operands for successor #0, but target block has 1"),
    ("llvm.br ^a(%i : i32) ^a(%x: i32): llvm.br ^b(%i : i32) ^b(%y: i8):", "type mismatch for bb"),
    ("llvm.call @h() : () -> ()", "'h' does not reference a symbol in the current scope"),
    ("llvm.call @g(%i) : (i32) -> ()", "expected function call to produce a value"),
    ("llvm.call @g(%p) : (!llvm.ptr) -> i32", "operand type mismatch for operand 0"),
    ("llvm.call @g() : () -> i32", "incorrect number of operands (0) for callee (expecting: 1)"),
    ("llvm.call @v(%i) : (i32) -> ()", "missing var_callee_type attribute for vararg call"),
    ("llvm.call %i() : i32, () -> ()", "indirect call expects a pointer as callee"),
    ("llvm.mlir.addressof @h : !llvm.ptr", "must reference a global defined by"),
    ("llvm.extractvalue %s[1] : !llvm.struct<(i32)>", "position out of bounds: 1"),
    (
        "llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>",
        "expected index 1 indexing a struct to be constant",
    ),
    ("llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, i8", "cannot be indexed (index #1)"),
    ("llvm.load %p atomic acquire : !llvm.ptr -> i32", "expected alignment for atomic access"),
    ("llvm.sext %i : i32 to i8", "integer width of the output type is smaller or equal"),
    ("llvm.bitcast %p : !llvm.ptr to i64", "can only cast pointers from and to pointers"),
    ("llvm.fadd %i, %i : i32", "operand #0 must be floating point LLVM type"),
    ("llvm.mlir.constant(1 : i32) : f32", "expected integer type"),
    ("llvm.mlir.undef : index", "result #0 must be LLVM dialect-compatible type"),
    ("llvm.mlir.undef : !llvm.array<2 x void>", "invalid array element type"),
]
WHOLE_FAULTS = [
    ("llvm.func @f(index)", "expected LLVM type for function arguments"),
    ("llvm.func internal @f()", "external functions must have 'external' or 'extern_weak'"),
    ('llvm.mlir.global @g("ab") : !llvm.array<3 x i8>', "requires an i8 array type of the length"),
    ("llvm.mlir.global @g(1)", "type can only be omitted for string globals"),
    (
        "llvm.mlir.global @g() : i8 { %0 = llvm.mlir.zero : i1 llvm.return %0 : i1 }",
        "initializer region type 'i1' does not match global type 'i8'",
    ),
    *[(AROUND.format(line), problem) for line, problem in FAULTS],
]


@pytest.mark.parametrize("text, problem", WHOLE_FAULTS, ids=[x for _, x in WHOLE_FAULTS])
def test_faults_are_named(text, problem):
    with pytest.raises(ParseError) as error:
        parse(text)
    assert problem in str(error.value)


def test_faults_are_worded_as_by_mlir_opt():
    text = "\n// -----\n".join(text for text, _ in WHOLE_FAULTS)
    errors = mlir_opt("--split-input-file", text=text).stderr
    assert [problem for _, problem in WHOLE_FAULTS if problem not in errors] == []


def after(pipeline, callee, call="llvm.call @g(%p)"):
    module = parse(f"""llvm.func @h()
    llvm.func {callee}
    llvm.func @f(%p: !llvm.ptr) -> i1 {{
      %0 = {call} : (!llvm.ptr) -> i1
      llvm.return %0 : i1
    }}""")
    with PassManager.parse(f"builtin.module({pipeline})", executor="serial") as manager:
        manager.run(module)
    return str(module).partition("@f(")[2]


def callee(prefix="", argument="", attributes="", first=""):
    return f"""{prefix} @g(%p: !llvm.ptr {argument}) -> i1 attributes {{{attributes}}} {{
      {first}
      %0 = llvm.load volatile %p : !llvm.ptr -> i1
      llvm.cond_br %0, ^a, ^b
    ^a: llvm.store volatile %0, %p : i1, !llvm.ptr
      llvm.return %0 : i1
    ^b: llvm.return %0 : i1 }}"""


def test_inlining_stays_within_the_dialect():
    text = after("inline", callee())
    assert "llvm.load" in text
    assert "llvm.call" not in text
    assert "cf." not in text


@pytest.mark.parametrize(
    "arguments",
    [
        [callee("weak")],
        [callee(argument="{llvm.byval = i8}")],
        [callee(argument=", ..."), "llvm.call @g(%p) vararg(!llvm.func<i1 (ptr, ...)>)"],
        [callee(attributes="no_inline")],
        [callee(attributes='passthrough = ["returns_twice"]')],
        [callee(attributes='target_features = #llvm.target_features<["+avx"]>')],
        [callee(first="llvm.call tail @h() : () -> ()")],
        [callee(), 'llvm.call @g(%p) ["deopt"()]'],
    ],
)
def test_what_would_change_meaning_is_not_inlined(arguments):
    assert "llvm.call @g" in after("inline", *arguments)


@pytest.mark.parametrize("linkage, returned", [("", "%true"), ("weak", "%0")])
def test_a_replaceable_body_tells_nothing_of_a_result(linkage, returned):
    body = "{ %0 = arith.constant true llvm.return %0 : i1 }"
    text = after("sccp", f"{linkage} @g(%p: !llvm.ptr) -> i1 {body}")
    assert f"llvm.return {returned} :" in text
