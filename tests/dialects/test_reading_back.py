"""Custom syntax is printed only where it reads back as the same operation."""

import pytest
from dialects import lone_operations
from dialects.round_trips import difference
from support import mlir_opt, parse

from nestpass.ir import Context, Dialect, PrintOptions
from nestpass.ir import constraints as c

ARGUMENTS = "%n: index, %m: memref<?xf32>, %t: tensor<2xi32>, %b: i1"

ODD = Dialect("odd")
ODD.op(
    "near",
    attributes={"above": c.optional(c.I64_ATTR), "below": c.optional(c.I64_ATTR)},
    syntax="`x` (`,` `above` $above^)? (`,` `below` $below^)? attr-dict",
)
ODD.op("wait", operands={"on": c.variadic(c.INDEX_TYPE)}, syntax="$on attr-dict")
ODD.op("say", attributes={"text": c.optional(c.STRING_ATTR)}, syntax="($text^)? attr-dict")
ODD.op("mute", parse=lambda parser, state: None, print=lambda printer, op: None)


def in_function(text):
    context = Context(allow_unregistered_dialects=True)
    context.register_dialect(ODD)
    return context.parse(f"func.func @f({ARGUMENTS}) {{\n{text}\nreturn\n}}")


# Each with a part of what must be printed.
STOCK = {
    'scf.parallel (%i) = (%n) to (%n) step (%n) { "scf.reduce"() {tag} : () -> () }': "{tag}",
    "scf.if %b { scf.yield {tag} }": "scf.yield {tag}",
    "affine.for %i = 0 to 4 { affine.yield {tag} }": "affine.yield {tag}",
    "%0 = arith.constant 1 : index scf.forall (%i) = (0) to (4) step (%0) {}": "step (%c1)",
    '%0 = "affine.load"(%m, %n, %n) <{map = affine_map<(d)[s] -> (d mod s)>}>'
    " : (memref<?xf32>, index, index) -> f32": '"affine.load"',
    '%0 = "affine.load"(%m, %n, %n) <{map = affine_map<(d, e) -> (d + e)>}>'
    " : (memref<?xf32>, index, index) -> f32": "affine.load %arg1[%arg0 + %arg0]",
    '"affine.dma_wait"(%m, %n, %n) {tag, tag_map = affine_map<(d) -> (d)>}'
    " : (memref<?xf32>, index, index) -> ()": "{tag,",
    """%0 = "linalg.add"(%t, %t, %t) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%x: i32, %y: i32, %o: i32):
      %s = arith.muli %x, %y : i32
      linalg.yield %s : i32
    }) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %1 = linalg.add ins(%t, %t : tensor<2xi32>, tensor<2xi32>) outs(%t : tensor<2xi32>)
      -> tensor<2xi32>""": "arith.muli",
}
DECLARED = {
    '"odd.near"() <{below = 5}> : () -> ()': '"odd.near"',
    '"odd.near"() <{above = 1, below = 5}> : () -> ()': "odd.near x, above 1, below 5",
    '"odd.wait"() : () -> ()\n%0 = arith.addi %n, %n : index': '"odd.wait"',
    '"odd.wait"() : () -> ()': "odd.wait",
    '"odd.say"() : () -> ()\n"acme.op"() : () -> ()': '"odd.say"',
    'odd.mute\n"odd.mute"() {tag} : () -> ()': 'odd.mute\n    "odd.mute"() {tag}',
}


@pytest.mark.parametrize("text, shown", [*STOCK.items(), *DECLARED.items()])
def test_what_is_printed_reads_back(text, shown):
    module = in_function(text)
    assert shown in str(module)
    assert difference(module, str(module)) is None


def test_mlir_opt_reads_it_too():
    text = "\n// -----\n".join(str(in_function(each)) for each in STOCK)
    assert mlir_opt("--split-input-file", text=text).stderr == ""


def test_an_attribute_that_loses_its_alias_does_not_take_the_next_type():
    module = parse("""#e = #sparse_tensor.encoding<{map = (d) -> (d : compressed)}>
      %0 = index.constant 0
      %1 = sparse_tensor.crd_translate dim_to_lvl [%0] as #e : index""")
    assert difference(module, module.to_text(PrintOptions(local_scope=True))) is None


def test_generic_form_has_no_default_dialect():
    text = '"func.func"() <{function_type = () -> (), sym_name = "f"}> ({ func.return }) : () -> ()'
    module = parse(text.replace("}) :", '}) {sym_visibility = "private"} :').replace("}>", ", z}>"))
    assert "  func.return" in str(module)
    generic = PrintOptions(generic=True)
    assert parse(str(module)).to_text(generic) == module.to_text(generic)


def test_every_declared_operation_reads_back_and_so_do_varied_ones():
    search = lone_operations.valid_files(seed=0)
    assert not search.generic
    declared, missed, faults = lone_operations.search(search)
    assert len(declared) > 2500 and missed == faults == []
    search.vary_modules()
    for dialect in ("arith", "memref", "vector", "xegpu"):
        search.build_declared(dialect)
    assert search.faults == []
    assert search.generic and search.variations.total() - search.variations[None] > 500


def test_an_implied_vector_type_that_equals_a_written_one_is_not_trusted():
    def function(name, type):
        return f"""func.func @{name}(%a: {type}, %b: vector<8xi32>, %c: {type}, %d: {type}) {{
          "rocdl.tensor.store.from.lds"(%a, %b, %c, %d) <{{cachePolicy = 2 : i32}}>
            : ({type}, vector<8xi32>, {type}, {type}) -> ()
          return
        }}"""

    text = str(parse(function("f", "vector<4xi32>") + function("g", "vector<2x2xi32>")))
    assert str(parse(text)) == text
