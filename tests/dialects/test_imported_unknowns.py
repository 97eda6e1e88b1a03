"""Of what an imported dialect leaves to C++, the verifier assumes the best and passes the worst."""

import pytest
from support import children, llvm_tool, parse, run_pipeline

from nestpass.ir import (
    Context,
    DialectExtension,
    DialectLoadError,
    ParseError,
    load_dialect,
    traits,
)
from nestpass.ir.core.context import forget_dialects

GEAR = """
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Gear : Dialect { let name = "gear"; let useDefaultAttributePrinterParser = 1; }
def Wire : TypeDef<Gear, "Wire"> { let mnemonic = "wire"; }
def Bus : TypeDef<Gear, "Bus"> {
  let mnemonic = "bus";
  let parameters = (ins "Lanes":$lanes);
  let hasCustomAssemblyFormat = 1;
}
def Circuit : Op<Gear, "circuit", [RegionKindInterface, NoTerminator]> {
  let regions = (region AnyRegion:$body);
}
def Label : Op<Gear, "label", [Symbol]> {
  let extraClassDeclaration = "bool isOptionalSymbol() { return true; }";
}
def Pin : Op<Gear, "pin", [Symbol]> { let arguments = (ins OptionalAttr<StrAttr>:$sym_name); }
def Func : Op<Gear, "func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type);
  let regions = (region AnyRegion:$body);
}
def Return : Op<Gear, "return", [Pure, ReturnLike, Terminator]>;
def Call : Op<Gear, "call", [CallOpInterface]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
}
def Mark : Op<Gear, "mark"> { let arguments = (ins I8:$input); }
def Twice : Op<Gear, "twice", [Pure]> { let arguments = (ins I8:$input); let results = (outs I8); }
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gear")
    (folder / "GEAR.TD").write_text(GEAR)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NESTPASS_TBLGEN", llvm_tool("llvm-tblgen"))
        try:
            dialect = load_dialect(folder / "GEAR.TD", context=Context(), cache_dir=folder)
        except DialectLoadError as error:
            if "could not find include file" not in str(error):
                raise
            pytest.skip("MLIR's .td files are not installed (libmlir-22-dev)")
    dialect.save(folder / "gear.json")
    return folder / "gear.json"


@pytest.fixture
def context(table):
    context = Context()
    load_dialect(table, context=context)
    yield context
    forget_dialects([__name__])


RING = "%a = arith.addi %b, %b : i8\n%b = arith.muli %a, %a : i8"


def test_a_region_of_unknown_kind_may_be_a_graph(context):
    module = context.parse(f'"gear.circuit"() ({{ {RING} }}) : () -> ()')
    assert "arith.addi %1, %1" in str(run_pipeline("cse", module, "serial"))


def test_a_region_of_unknown_kind_may_have_branches(context):
    module = context.parse('"gear.circuit"() ({ cf.br ^a\n^a: cf.br ^a }) : () -> ()')
    assert len(children(module)[0].regions[0].blocks) == 2


def test_a_stock_function_with_region_kinds_is_no_graph():
    with pytest.raises(ParseError, match="does not dominate"):
        parse(f"ml_program.func @f() {{ {RING}\nml_program.return }}")


@pytest.mark.parametrize("name", ["label", "pin"])
def test_an_optional_symbol_needs_no_name(context, name):
    module = context.parse(f'"gear.{name}"() : () -> ()\n' * 2)
    assert len(children(run_pipeline("symbol-privatize,symbol-dce", module, "serial"))) == 2


@pytest.mark.parametrize("text", ["!gear.in_cpp<4, x>", "!gear.wire<4>", "#gear.in_cpp<[1]>"])
def test_what_only_cpp_parses_is_kept(context, text):
    assert str(context.parse_attribute(text)) == text


def calls(first, second, count):
    callers = [
        f"func.func @f{n}(%a: {second}) {{\n  call @g(%a) : ({second}) -> ()\n  return\n}}\n"
        for n in range(count)
    ]
    return f"// {second}\nfunc.func private @g({first})\n{''.join(callers)}"


@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize("count", [2, 40])
@pytest.mark.parametrize(
    "first, second",
    [
        ("!spirv.struct<(f32, i32)>", "!spirv.struct<(f32,i32)>"),
        ("!gear.bus<[1,2],f32>", "!gear.bus< [1, 2], f32 >"),
        ("tensor<4xf32, #gear.layout<a=1>>", "tensor<4xf32, #gear.layout<a = 1>>"),
    ],
)
def test_the_first_spelling_stands_for_all(context, first, second, count, executor):
    module = context.parse(calls(first, second, count), lazy=True)
    text = str(run_pipeline("func.func(cse)", module, executor))
    assert text.count(first) == 1 + 2 * count


@pytest.mark.parametrize("first, second", [("1 2", "12"), ('"a b"', '"a  b"')])
def test_some_spaces_do_count(context, first, second):
    with pytest.raises(ParseError, match="operand type mismatch"):
        context.parse(calls(f"!gear.bus<{first}>", f"!gear.bus<{second}>", 1))


OWN_CALL = """
"gear.func"() <{sym_name = "g", function_type = () -> ()}> ({
  "gear.return"() : () -> ()
}) : () -> ()
func.func @f() {
  "gear.call"() <{callee = @g}> : () -> ()
  return
}"""
STOCK_CALL = """
func.func @g(%a: i8) -> i8 {
  %b = "gear.twice"(%a) : (i8) -> i8
  MORE
  return %b : i8
}
func.func @f(%a: i8) -> i8 {
  %b = call @g(%a) : (i8) -> i8
  return %b : i8
}"""
MARKED = STOCK_CALL.replace("MORE", '"gear.mark"(%b) : (i8) -> ()')


def is_inlined(context, text):
    module = run_pipeline("inline", context.parse(text), "serial")
    return not any(op.name.endswith(".call") for op in module.walk())


@pytest.mark.parametrize("text", [OWN_CALL, MARKED])
def test_the_inliner_of_a_dialect_is_taken_to_refuse(context, text):
    assert not is_inlined(context, text)


def test_a_pure_operation_is_inlined_anyway(context):
    assert is_inlined(context, STOCK_CALL.replace("MORE", ""))


def test_an_extension_says_what_may_be_inlined(context):
    code = DialectExtension("gear")
    code.allow_inlining()
    code.op("mark", traits=[traits.NO_INLINE])
    assert is_inlined(context, OWN_CALL)
    assert not is_inlined(context, MARKED)
