"""Importing a dialect from TableGen: what it understands, its cache, and passes on the result."""

import re
import shutil

import pytest
from support import ROOT, llvm_tool, nestpass_opt, run_pipeline

from nestpass.ir import (
    Context,
    DialectExtension,
    DialectLoadError,
    Directive,
    Effect,
    IntegerAttr,
    ParseError,
    load_dialect,
)
from nestpass.ir.core.context import forget_dialects
from nestpass.ir.declare.dialect import operation_names
from nestpass.ir.tablegen.running import find_tool, tool_includes

EXAMPLES = ROOT / "examples"
HEAD = """
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Kit : Dialect { let name = "kit"; let useDefaultAttributePrinterParser = 1; }
class KitOp<string name, list<Trait> traits = []> : Op<Kit, name, traits>;
"""
KIT = """
def Speed : I32Enum<"Speed", "a speed", [I32EnumCase<"Slow", 0, "slow">,
                                         I32EnumCase<"Fast", 5, "fast">]>;
def SpeedAttr : EnumAttr<Kit, Speed, "speed"> { let assemblyFormat = "`<` $value `>`"; }
def Even : Type<CPred<"isEven($_self)">, "an even type">;
def Pick : KitOp<"pick", [Pure, TypesMatchWith<"it gives an element", "from", "to",
                                 "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let arguments = (ins VectorOfLengthAndType<[2, 4], [I8, F32]>:$from,
                       DefaultValuedAttr<ConfinedAttr<I32Attr, [IntMaxValue<3>]>, "1">:$lane,
                       DefaultValuedOptionalAttr<SpeedAttr, "Speed::Fast">:$speed);
  let results = (outs AnyType:$to);
  let assemblyFormat = "$from (`at` $speed^)? attr-dict `:` type($from)";
}
def Peek : KitOp<"peek"> {
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$from);
  let results = (outs I32:$low, I32:$high);
  let assemblyFormat = "$from attr-dict `:` type($from)";
}
def Touch : KitOp<"touch", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = (ins Even:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}
def Tick : KitOp<"tick"> {
  let arguments = (ins I64Attr:$count);
  let assemblyFormat = "custom<Bars>($count) attr-dict";
}
class Lists<string name, Trait rule, string shown> : KitOp<name, [rule]> {
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$inputs attr-dict `:` type($" # shown # ")";
}
def Keep : Lists<"keep", AllTypesMatch<["inputs", "outputs"]>, "inputs">;
def Give : Lists<"give", AllTypesMatch<["inputs", "outputs"]>, "outputs">;
def Pass : Lists<"pass", RangedTypesMatchWith<"alike", "inputs", "outputs", "$_self">, "inputs">;
def Maybe : KitOp<"maybe", [OptionalTypesMatchWith<"alike", "input", "output", "$_self">]> {
  let arguments = (ins Optional<AnyType>:$input);
  let results = (outs Optional<AnyType>:$output);
  let assemblyFormat = "attr-dict ($input^ `:` type($input))?";
}
def Tune : KitOp<"tune"> {
  let arguments = (ins SI32Attr:$shift, UI8Attr:$level, DenseF32ArrayAttr:$taps,
                       DefaultValuedAttr<F32Attr, "1e-5f">:$noise);
  let assemblyFormat = "$shift `,` $level `,` $taps attr-dict";
}
def Guess : KitOp<"guess", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict";
}
"""
ARGUMENTS = "%v: vector<4xf32>, %w: vector<3xf32>, %m: memref<2xi32>, %n: index, %b: i1"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NESTPASS_TBLGEN", llvm_tool("llvm-tblgen"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        folder = tmp_path_factory.mktemp("two words")
        (folder / "Kit.td").write_text(HEAD + KIT)
        try:
            load_dialect(folder / "Kit.td", context=Context())
        except DialectLoadError as error:
            if "could not find include file" not in str(error):
                raise
            pytest.skip("MLIR's .td files are not installed (libmlir-22-dev)")
        yield folder


@pytest.fixture
def context(home):
    context = Context()
    load_dialect(home / "Kit.td", context=context)
    yield context
    forget_dialects([__name__])


def body(context, text):
    return context.parse(f"func.func @f({ARGUMENTS}) {{\n{text}\nreturn\n}}")


def find(module, name):
    return next(op for op in module.walk() if op.name == name)


def test_formats_defaults_and_derived_types(context):
    module = body(context, "%0 = kit.pick %v at <slow> : vector<4xf32>")
    op = find(module, "kit.pick")
    assert str(op.result.type) == "f32" and op.attributes["lane"].value == 1
    assert "kit.pick %arg0 at <slow> : vector<4xf32>" in str(module)
    assert "kit.pick %arg0 : v" in str(body(context, "%0 = kit.pick %v at <fast> : vector<4xf32>"))
    assert "%low, %high = kit.peek" in str(body(context, "%0:2 = kit.peek %m : memref<2xi32>"))


@pytest.mark.parametrize("name", ["keep", "give", "pass"])
def test_lists_of_types_match_position_by_position(context, name):
    module = body(context, f"kit.{name} %n, %b : index, i1")
    assert f"%0:2 = kit.{name} %arg3, %arg4 : index, i1\n" in str(module)
    with pytest.raises(ParseError, match="failed to verify that"):
        body(context, f'"kit.{name}"(%n, %b) : (index, i1) -> (i1, index)')


def test_an_optional_result_follows_its_operand(context):
    module = body(context, "kit.maybe %b : i1\nkit.maybe")
    assert "%0 = kit.maybe %arg4 : i1\n    kit.maybe\n" in str(module)


def test_signed_unsigned_and_float_attributes(context):
    module = body(context, "kit.tune -3, 255, [0.5, 0x7F800000] {noise = 1.0e-5 : f32}")
    assert "kit.tune -3, 255, [5.000000e-01, 0x7F800000]\n" in str(module)
    assert str(find(module, "kit.tune").attributes["level"]) == "255 : ui8"
    assert "kit.tune 0, 0, []\n" in str(body(context, "kit.tune 0, 0, []"))


@pytest.mark.parametrize(
    "line, problem",
    [
        ("%0 = kit.pick %w : vector<3xf32>", "operand #0 must be vector of"),
        ("%0 = kit.pick %v {lane = 4 : i32} : vector<4xf32>", "whose maximum value is 3"),
        ('%0 = "kit.pick"(%v) : (vector<4xf32>) -> i8', "verify that it gives an element"),
        ("kit.tick ||", "'kit.tick' is known only in generic form.*--native"),
        ("%0 = kit.guess", "'kit.guess' is known only in generic form"),
        ('"kit.other"() : () -> ()', "unregistered operation 'kit.other'"),
    ],
)
def test_refusals(context, line, problem):
    with pytest.raises(ParseError, match=problem):
        body(context, line)


def test_what_lacks_code_is_reported_and_still_works(context):
    assert context.dialect("kit").missing() == [
        "kit.guess lacks the type of 'result': generic form only",
        "kit.tick lacks custom<Bars>: generic form only",
        "kit.touch lacks its effects: it may do anything",
        "kit.touch lacks predicate 'isEven': unchecked",
    ]
    module = body(context, '"kit.tick"() <{count = 2}> : () -> ()\nkit.touch %b : i1')
    assert '"kit.tick"() <{count = 2 : i64}>' in str(module)
    assert find(module, "kit.touch").effects == Effect.UNKNOWN


def parse_bars(parser, state, name):
    count = 0
    while parser.accept("|"):
        count += 1
    state.attributes[name] = IntegerAttr.get(count)


def print_bars(printer, op, name):
    printer.write("|" * op.attributes[name].value)


def test_users_add_what_is_missing(context):
    before = context.dialect("kit").digest
    code = DialectExtension("kit")
    code.directive("Bars", Directive(parse_bars, print_bars))
    code.predicate("isEven", lambda type: type.width % 2 == 0)
    code.op("touch", effects=Effect.READ)
    code.op("guess", infer_results=lambda types, attributes: [IntegerAttr.get(0).type])
    assert context.dialect("kit").missing() == [] and context.dialect("kit").digest != before
    assert "kit.tick |||\n" in str(body(context, "kit.tick |||\n%0 = kit.guess"))
    with pytest.raises(ParseError, match="must be an even type"):
        body(context, "kit.touch %b : i1")


def test_stock_passes_act_on_imported_effects(context):
    module = body(
        context,
        """scf.for %i = %n to %n step %n {
          %0 = kit.pick %v : vector<4xf32>
          %1 = kit.pick %v : vector<4xf32>
          %2:2 = kit.peek %m : memref<2xi32>
          kit.touch %0 : f32
          %3:2 = kit.peek %m : memref<2xi32>
          %unused:2 = kit.peek %m : memref<2xi32>
          kit.touch %1 : f32
          kit.touch %2#0 : i32
          kit.touch %3#0 : i32
        }""",
    )
    run_pipeline("cse,loop-invariant-code-motion", module, "serial")
    names = " ".join(op.name for op in module.walk()).replace("kit.", "")
    assert "pick scf.for peek touch peek touch touch touch scf.yield" in names


def test_an_import_is_cached_until_a_file_changes(home, tmp_path, monkeypatch):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
    (tmp_path / "Top.td").write_text(HEAD + 'include "Ops.td"\n')

    def operations():
        context = Context()
        folders = [tmp_path / "first", tmp_path / "second"]
        load_dialect(tmp_path / "Top.td", include=folders, context=context)
        return operation_names(context.dialect("kit"))

    for folder, name in (("second", "a"), ("second", "b"), ("first", "c")):
        (tmp_path / folder / "Ops.td").write_text(f'def Some : KitOp<"{name}">;')
        assert operations() == [f"kit.{name}"]
    monkeypatch.setattr("subprocess.run", None)
    assert operations() == ["kit.c"]


@pytest.mark.parametrize(
    "text, problem",
    [
        ("def X : Nothing;", r"Bad\.td:1:9: error: Couldn't find class"),
        ("", "defines no operation"),
    ],
)
def test_bad_tablegen(home, tmp_path, text, problem):
    (tmp_path / "Bad.td").write_text(text)
    with pytest.raises(DialectLoadError, match=problem):
        load_dialect(tmp_path / "Bad.td")


def test_a_file_may_add_to_one_of_mlirs_dialects(home, tmp_path):
    (tmp_path / "More.td").write_text(
        HEAD
        + """include "mlir/Dialect/Index/IR/IndexDialect.td"
        def Thing : TypeDef<Kit, "Thing"> { let mnemonic = "thing"; }
        def Nop : Op<IndexDialect, "nop"> { let assemblyFormat = "attr-dict"; }"""
    )
    context = Context()
    assert load_dialect(tmp_path / "More.td", context=context).name == "index"
    assert "index.nop\n" in str(context.parse("index.nop\n%0 = index.constant 1"))
    assert str(context.parse_type("!kit.thing")) == "!kit.thing"


def test_a_missing_tool_is_named(home, tmp_path, monkeypatch):
    monkeypatch.setenv("NESTPASS_TBLGEN", str(tmp_path / "absent"))
    with pytest.raises(DialectLoadError, match=r"absent.*not found"):
        load_dialect(home / "Kit.td")


def test_the_example_runs_in_parallel_and_cached_until_it_is_edited(home, tmp_path):
    source = shutil.copy(EXAMPLES / "Wave.td", tmp_path)

    def compile_example():
        done = nestpass_opt(
            EXAMPLES / "wave.mlir",
            f"--load-dialect={source}",
            f"--load-pass-plugin={EXAMPLES / 'wave_pass.py'}",
            "--pass-pipeline=builtin.module(wave.func(cancel-mirrors,cse))",
            *("--executor=process", "-j2", "-v", f"--cache-dir={tmp_path / 'cache'}"),
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.count("wave.mirror"), done.stderr

    mirrors, log = compile_example()
    assert mirrors == 1 and "2 process workers" in log and "0 hits" in log
    mirrors, log = compile_example()
    assert mirrors == 1 and "2 hits" in log
    text = (EXAMPLES / "Wave.td").read_text()
    (tmp_path / "Wave.td").write_text(text.replace('"mirror", [Pure, ', '"mirror", ['))
    mirrors, log = compile_example()
    assert mirrors == 2 and "0 hits" in log


def test_importing_one_of_mlirs_dialects_gives_the_shipped_table(home):
    path = tool_includes(find_tool()) / "mlir/Dialect/Tensor/IR/TensorOps.td"
    load_dialect(path, context=Context()).save(home / "tensor.json")
    text = (home / "tensor.json").read_text()
    shipped = (ROOT / "ir/dialects/tables/tensor.json").read_text()
    assert text == re.sub(r' "credit".*\n', "", shipped)
