"""Odd, deep and huge input either works or gets a short, located refusal."""

import pytest
from support import parse

from nestpass.ir import ArrayAttr, Context, ParseError, PrintOptions, symbol_uses
from nestpass.ir.limits import MAX_NESTING

FUNCTION = """func.func @f(%a: i32) -> i32 {
  // a comment
  %b = arith.addi %a, %a : i32
  %c = arith.addi %b, %b : i32
  return %c : i32
}
"""
both_ways = pytest.mark.parametrize("lazy", [False, True])


def read(text, lazy=False):
    module = parse(text, lazy=lazy)
    for _ in module.walk():
        pass
    return module


def refusal(text, lazy=False):
    with pytest.raises(ParseError) as caught:
        read(text, lazy)
    assert str(caught.value).startswith("input.mlir:")
    return str(caught.value)


def in_function(operation):
    return f"func.func @f() {{\n{operation}\nreturn\n}}\n"


def holding(attribute):
    return in_function(f'"t.op"() {{a = {attribute}}} : () -> ()')


def chain(first, step, count, use=holding):
    """Aliases that each mention the one before, and a use of the last."""
    sigil = "!" if "!@" in step else "#"
    rows = [f"{sigil}a{i + 1} = {step.replace('@', f'a{i}')}\n" for i in range(count)]
    return f"{sigil}a0 = {first}\n" + "".join(rows) + use(f"{sigil}a{count}")


def wrapped(opening, middle, closing):
    return lambda depth: opening * depth + middle + closing * depth


def nested_attribute(opening, middle, closing, around="@"):
    return lambda depth: holding(around.replace("@", wrapped(opening, middle, closing)(depth)))


NESTINGS = {
    "regions": lambda n: in_function(wrapped('"t.r"() ({\n', "", "}) : () -> ()\n")(n)),
    "modules": wrapped("module {\n", FUNCTION, "}\n"),
    "custom regions": lambda n: in_function(
        "%c = arith.constant true\n" + wrapped("scf.if %c {\n", "", "}\n")(n)
    ),
    "arrays": nested_attribute("[", "@f", "]"),
    "dictionaries": nested_attribute("{a = ", "1", "}"),
    "tuples": nested_attribute("tuple<", "i1", ">"),
    "function types": nested_attribute("(", "i1", ") -> i1"),
    "encodings": nested_attribute("tensor<i1, ", "1", ">"),
    "memrefs": nested_attribute("memref<", "i1", ">"),
    "distinct": nested_attribute("distinct[0]<", "1", ">"),
    "locations": nested_attribute('"n"(', '"f":1:1', ")", "loc(@)"),
    "parentheses": nested_attribute("(", "i", ")", "affine_map<(i) -> (@)>"),
    "sums": nested_attribute("", "i", " + j + i", "affine_map<(i, j) -> (@)>"),
    "elements": lambda n: holding(f"dense<{'[' * n}1{']' * n}> : tensor<{'1x' * n}i8>"),
    "array aliases": lambda n: chain("1", "[#@]", n),
    "type aliases": lambda n: chain("i1", "tuple<!@>", n),
    "dialect aliases": lambda n: chain("#t.x<0>", "#t.x<#@>", n),
    "location aliases": lambda n: chain('loc("f":1:1)', 'loc(callsite(#@ at "c"))', n),
}


@both_ways
@pytest.mark.parametrize(
    "text",
    [
        FUNCTION.replace("\n", "\r\n"),
        FUNCTION.replace("\n", "\r"),
        "\ufeff" + FUNCTION,
        FUNCTION.rstrip(),
        FUNCTION + "// no final newline",
        FUNCTION.replace("  ", "\t").replace(" = ", "\t=\t"),
        FUNCTION.replace("a comment", 'é } " 漢字 \udcff'),
        FUNCTION.replace("// a comment", "").replace("\n", " "),
    ],
    ids=["crlf", "cr", "bom", "unended", "comment last", "tabs", "non-ascii", "one line"],
)
def test_layout_does_not_matter(text, lazy):
    assert str(read(text, lazy)) == str(parse(FUNCTION))


@both_ways
@pytest.mark.parametrize("text", ["", "\n", "\ufeff", "// nothing"])
def test_empty_text_is_an_empty_module(text, lazy):
    assert str(read(text, lazy)) == "module {\n}\n"


def test_columns_count_bytes_and_the_caret_characters():
    head, line, caret = refusal('\t"t.op"() {a = "é漢", ?} : () -> ()').split("\n")
    assert head.startswith("input.mlir:1:24: error")
    assert line[len(caret) - 2 :].startswith(", ?")


@both_ways
@pytest.mark.parametrize("kind", NESTINGS)
def test_deep_nesting_works(kind, lazy):
    module = read(NESTINGS[kind](200), lazy)
    assert str(parse(str(module))) == str(module)


@pytest.mark.parametrize("kind", [kind for kind in NESTINGS if kind != "sums"])
def test_nesting_near_the_limit_needs_no_more_stack(kind):
    module = read(NESTINGS[kind](MAX_NESTING - 6), lazy=True)
    assert module.clone().to_text(PrintOptions(local_scope=True))
    ops = list(module.walk())
    assert all(op.effects >= 0 for op in ops[:5])
    assert len(symbol_uses(ops[1]) or ()) == (kind == "arrays")
    module.erase()
    assert ops[-1].is_erased


@both_ways
@pytest.mark.parametrize("kind", NESTINGS)
def test_deeper_nesting_is_refused(kind, lazy):
    message = refusal(NESTINGS[kind](3 * MAX_NESTING), lazy)
    assert f"{MAX_NESTING} deep" in message
    assert len(message) < 2000


def test_attributes_built_too_deep_are_refused():
    attribute = ArrayAttr.get([])
    with pytest.raises(ValueError, match="nest at most"):
        for _ in range(2 * MAX_NESTING):
            attribute = ArrayAttr.get([attribute])


@both_ways
def test_aliases_that_add_no_depth_may_chain_without_limit(lazy):
    text = chain('loc("f":1:1)', "loc(fused[#@])", 3000)
    assert str(read(text, lazy)) == str(parse(holding('loc("f":1:1)')))


@pytest.mark.parametrize("local_scope", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        chain("1", "[#@, #@]", 80),
        chain("@g", "{a = #@, b = #@}", 80),
        chain("i1", "tuple<!@, !@>", 80),
        chain("#t.x<0>", "#t.x<#@, #@>", 80),
        chain('loc("f":1:1)', "loc(callsite(#@ at #@))", 80),
        chain("1", f"[{', '.join(['#@'] * 300)}]", 6),
        chain(f'"{"x" * 20_000}"', "[#@, #@]", 30),
    ],
    ids=["arrays", "dictionaries", "types", "dialect", "locations", "wide", "long strings"],
)
def test_aliases_that_multiply_stay_small(text, local_scope):
    module = read(text, lazy=True)
    printed = module.to_text(PrintOptions(local_scope=local_scope))
    assert len(printed) < 30_000_000
    assert len(repr(list(module.walk())[2].attributes)) < 300


def test_multiplied_aliases_read_back_as_the_same_attribute():
    module = parse(chain('["' + "x" * 2000 + '", tuple<i1>]', "[#@, #@]", 25))
    first, second = (list(each.walk())[2] for each in (module, parse(str(module))))
    assert first.attributes["a"] is second.attributes["a"]


def test_a_heavy_dictionary_on_an_operation_reads_back():
    entries = ", ".join(f"k{i} = #long" for i in range(100))
    text = f'#long = "{"x" * 12_000}"\n"t.op"() {{{entries}}} : () -> ()'
    assert str(parse(str(parse(text)))) == str(parse(text))


@pytest.mark.parametrize(
    "attribute",
    [
        "dense<1> : tensor<4000000000x4000000000x4000000000xi64>",
        "dense<true> : vector<9000000000000000000xi1>",
        "sparse<[[5, 6]], 1> : tensor<4000000000x4000000000xi8>",
        "-1 : i16777215",
        f"array<i16777208: {', '.join(['1'] * 5000)}>",
        f"{'1234567890' * 3000} : i100000",
        f"-{'9876543210' * 3000} : si100000",
    ],
    ids=lambda text: text[:20],
)
def test_huge_shapes_widths_and_numbers_print_as_written(attribute):
    assert attribute in str(parse(holding(attribute)))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (holding("9" * 3_000_000), "out of range"),
        (holding("i" + "9" * 100_000), "bitwidth is limited"),
        (holding(f"tensor<{'9' * 100_000}xi1>"), "invalid dimension"),
        (holding(f"affine_map<() -> ({'9' * 100_000})>"), "too large"),
        (holding(f"dense<[{'1, ' * 4999}1]> : tensor<5000xi16777215>"), "at most"),
        (holding("dense<[1, 2]> : tensor<4000000000000xi8>"), "does not match"),
        (f'%a:{"9" * 100_000} = "t.op"() : () -> i1', "too large"),
        (holding(f'"{"é" * 100_000}" ?'), "expected '}'"),
        (holding("#" + "a" * 100_000), "undefined symbol alias"),
        (in_function(f'"arith.addi"() {{a = "{"x" * 100_000}"}} : () -> ()'), "one result"),
    ],
    ids=lambda text: text[:0] if len(text) > 30 else text,
)
def test_errors_on_huge_input_are_short(text, problem):
    message = refusal(text)
    assert problem in message
    assert len(message) < 10_000


def test_a_module_on_one_line():
    function = FUNCTION.replace("// a comment", "").replace("\n", " ")
    aliases = "".join(f'#l{i} = loc("f":{i}:1) ' for i in range(500))
    text = aliases + "".join(function.replace("@f", f"@f{i}") for i in range(500))
    assert len(list(read(text, lazy=True).walk())) == 1 + 4 * 500


def test_an_invisible_character_is_named():
    assert "unexpected character U+00A0" in refusal("module\u00a0{}")


def test_bytecode_names_the_way_out():
    data = b"ML\xefR\x0dMLIR22\0\x01"
    assert "invalid bytecode" in refusal(data.decode("utf-8", "surrogateescape"))
    assert "pass its bytes" in refusal(data.decode("latin-1"))


@both_ways
@pytest.mark.parametrize("operation", ["spirv.module Logical GLSL450 {}", "acc.loop {}"])
def test_unknown_custom_syntax_names_the_way_out(operation, lazy):
    assert "mlir-opt --mlir-print-op-generic" in refusal(in_function(operation), lazy)


@pytest.mark.parametrize("text", ['"t.op"() : () -> ()', "#a = #t.x", "!a = !t.x"])
def test_an_unknown_dialect_names_the_flag(text):
    with pytest.raises(ParseError, match="-allow-unregistered-dialect"):
        Context().parse(text)
