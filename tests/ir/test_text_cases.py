"""Small inputs, valid and not, on which we answer as mlir-opt does."""

from pathlib import Path

import pytest
from fuzz.reference import SEPARATOR, assert_same, holding
from support import parse

from nestpass.ir import ParseError, PrintOptions

CASES = Path(__file__).parent / "cases"


def cases(name):
    text = (CASES / name).read_text(encoding="utf-8")
    return text.split(SEPARATOR) if name.endswith(".mlir") else map(holding, text.splitlines())


@pytest.mark.parametrize("name", ["attributes.txt", "operations.mlir"])
@pytest.mark.parametrize("generic", [False, True])
def test_same_text_or_same_errors(name, generic):
    assert_same(cases(name), generic=generic)


@pytest.mark.parametrize("name", ["attributes-reworded.txt", "operations-reworded.mlir"])
def test_errors_on_the_same_lines(name):
    assert_same(cases(name), wording=False)


def test_affine_remainders_inside_longer_sums():
    sums = ["a * 64 + b - (b floordiv 4) * 4", "a - n + 6 - ((a - n + 6) floordiv 8) * 8"]
    assert_same([holding(f"affine_map<(a, b)[n] -> ({each})>") for each in sums])


def test_what_dialect_text_mentions_survives():
    module = parse(
        """
        #first = affine_map<(d0) -> (d0 + 1)>
        #number = 4 : i8
        !type = tensor<2xi8>
        "t.op"() {
          a = distinct[5]<>,
          b = #t.x<#first, "#number", distinct[9]<>, distinct[5]<>, #t.y<#number>>,
          c = #t.x<dense_resource<blob> : !type>
        } : () -> !t.x<!type, !t.y>
        {-# dialect_resources: {builtin: {blob: "0x010000000102"}} #-}
        """
    )
    text = str(module)
    assert text.startswith("#map = affine_map<(d0) -> (d0 + 1)>\n")
    assert "a = distinct[0]<>" in text
    assert '#t.x<#map, "#number", distinct[1]<>, distinct[0]<>, #t.y<4 : i8>>' in text
    assert "!t.x<tensor<2xi8>, !t.y>" in text and 'blob: "0x010000000102"' in text
    assert str(parse(text)) == text


def test_two_inputs_keep_their_distinct_ids_and_resources_apart():
    text = """"t.op"() {a = distinct[0]<>, b = dense_resource<blob> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: {builtin: {blob: "0x01000000NN"}} #-}"""
    module = parse(text.replace("NN", "01"))
    other = module.context.parse(text.replace("NN", "02"))
    other.regions[0].entry.first_op.move_to_end(module.regions[0].entry)
    assert "{a = distinct[1]<>, b = dense_resource<blob_1>" in str(module)
    assert 'blob: "0x0100000001",\n      blob_1: "0x0100000002"' in str(module)


def test_one_id_with_two_values_prints_as_two_ids():
    module = parse(holding("[distinct[7]<1>, distinct[7]<2>]"))
    text = module.to_text(PrintOptions(local_scope=True))
    assert "[distinct[0]<1 : i64>, distinct[1]<2 : i64>]" in text


def test_a_location_among_properties_is_defined_before_its_use():
    module = parse('"t.op"() <{a = loc("here")}> : () -> () loc("here")')
    text = module.to_text(PrintOptions(debug_info=True))
    assert str(parse(text)) == str(module)


def test_an_invalid_f80_keeps_its_bits():
    assert "0x7EB93BB42D9D66531DAF : f80" in str(parse(holding("0x7EB93BB42D9D66531DAF : f80")))


def function(name, *lines):
    return f"func.func @{name}() {{\n" + "".join(f"  {each}\n" for each in lines) + "  return\n}\n"


LAZY_TRAPS = [
    function("f", "call @absent() : () -> ()"),
    function("f", "call @g() : () -> ()") + function("g", "%a = call @f() : () -> i1"),
    "#unused = loc(1)\n" + function("f").replace("func.func", "module { func.func") + "}",
    '#unused = loc(1)\n"t.op"() : () -> ()',
    '#a = loc(fused<{k = #b}>["a"])\n#b = 1\n"t.op"() {k = #b} : () -> () loc(#a)',
    function("f", holding("#t.x<#a>")) + "#a = 1\n" + function("g", holding("#t.x<#a>")),
    '#a = loc(fused[ // ])\n"a"])\n"t.op"() : () -> () loc(#a)',
    function("f", holding("#t.x<// {\n}>")) + function("g"),
    function("f", '// } "', holding('"}\\"}"')) + function("g", "// {"),
    function("f", '"t.br"()[^bb10, ^bb2] : () -> ()', "^bb10: ", "return", "^bb2:")
    + function("g", '"t.br"()[^bb10, ^bb1] : () -> ()', "^bb10: "),
]


def outcome(text, lazy):
    try:
        module = parse(text, lazy=lazy)
        return len(list(module.walk())), module.to_text(PrintOptions(debug_info=True))
    except ParseError as error:
        return str(error)


def test_lazy_reading_agrees_on_every_case():
    for text in [*LAZY_TRAPS, *cases("operations.mlir"), *cases("operations-reworded.mlir")]:
        assert outcome(text, True) == outcome(text, False), text


def test_a_bad_body_raises_whenever_it_is_touched():
    module = parse(function("f", "call @absent() : () -> ()") + function("g"), lazy=True)
    bad, good = module.regions[0].entry.operations
    assert good.regions[0].entry.first_op.name == "func.return"
    for _ in range(2):
        with pytest.raises(ParseError, match="'absent' does not reference"):
            list(bad.walk())


def test_an_edit_is_not_taken_for_bad_input():
    module = parse(function("f", "call @g() : () -> ()") + function("g"), lazy=True)
    caller, callee = module.regions[0].entry.operations
    callee.erase()
    assert caller.regions[0].entry.first_op.name == "func.call"
