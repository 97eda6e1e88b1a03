"""Targets, type converters, conversion patterns and their driver."""

import pickle

import cloudpickle
import pytest
from support import children, collect_diagnostics, parse, run_pipeline

from nestpass.engine import (
    Conversion,
    ConversionTarget,
    Declined,
    PassFailure,
    PassManager,
    TypeConverter,
    conversion_pattern,
    pattern,
    reconcile_casts,
    rename,
    structural_patterns,
)
from nestpass.ir import (
    Builder,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    IRError,
    NoneType,
)
from nestpass.ir.ops import arith, func

I64 = IntegerType.get(64)
CAST = "builtin.unrealized_conversion_cast"


def converter():
    """`index` becomes one type, `complex` two, and `none` none."""
    types = TypeConverter()
    types.rule(IndexType)(lambda type: I64)
    types.rule(ComplexType)(lambda type: [type.element_type] * 2)
    types.rule(NoneType)(lambda type: [])
    return types


def convert(text, patterns, types=None, full=False, **target):
    module = parse(text)
    conversion = Conversion(ConversionTarget(**target), patterns, types or converter())
    (conversion.apply_full if full else conversion.apply_partial)(module)
    module.verify()
    return module


def names(module):
    return [op.name for op in module.walk()][1:]


def failure(text, patterns, **settings):
    """The lines of the one error that a conversion gives."""
    module = parse(text)
    seen, full = collect_diagnostics(module), settings.pop("full", False)
    conversion = Conversion(ConversionTarget(**settings), patterns, converter())
    with pytest.raises(PassFailure):
        (conversion.apply_full if full else conversion.apply_partial)(module)
    (error,) = seen
    return [
        error.message,
        *[note.message for note in error.notes if "see current" not in note.message],
    ]


CHAIN = """
%0 = "old.source"() : () -> index
%1 = "old.step"(%0) : (index) -> index
%2 = "old.step"(%1) : (index) -> index
"old.sink"(%2) : (index) -> ()
"""


@conversion_pattern("old.step")
def step(op, operands, rewriter):
    rewriter.replace_with(op, "new.step", operands)


@pytest.mark.parametrize(
    "lowering", [step, pickle.loads(pickle.dumps(rename("old.step", "new.step")))]
)
def test_casts_remain_only_at_the_border(lowering):
    module = convert(CHAIN, [lowering], legal=["new"])
    assert names(module) == ["old.source", CAST, "new.step", "new.step", CAST, "old.sink"]
    assert [each.type for each in children(module)[3].operands] == [I64]


def test_materializations_take_the_place_of_the_casts_that_remain():
    types = converter()
    types.source_materialization(lambda builder, values, type: arith.index_cast(values[0], type))
    types.target_materialization(lambda builder, value, to: arith.index_castui(value, to[0]))
    types.target_materialization(lambda builder, value, to: None)
    middle = ["arith.index_castui", "new.step", "new.step", "arith.index_cast"]
    assert names(convert(CHAIN, [step], types))[1:-1] == middle


def test_a_materialization_of_another_type_is_refused():
    types = converter()
    types.source_materialization(lambda builder, values, type: values[0])
    with pytest.raises(IRError, match=r"gave \(i64\), not \(index\)"):
        convert(CHAIN, [step], types)


def test_a_use_may_come_before_its_definition():
    text = """func.func @f() {
      cf.br ^b
    ^a:
      %1 = "old.step"(%0) : (index) -> index
      return
    ^b:
      %0 = "old.step"() : () -> index
      cf.br ^a
    }"""
    assert CAST not in names(convert(text, [step]))


STRUCTURE = """
func.func @f(%z: complex<f32> {a.b}, %n: none, %c: i1, %k: i32, %i: index) -> (none, complex<f32>) {
  %l:2 = scf.for %j = %i to %i step %i iter_args(%y = %z, %m = %n) -> (complex<f32>, none) {
    %s = scf.if %c -> complex<f32> { scf.yield %y : complex<f32> } else {
      %t = "old.swap"(%y) : (complex<f32>) -> complex<f32>
      scf.yield %t : complex<f32>
    }
    scf.yield %s, %m : complex<f32>, none
  }
  %r:2 = call @f(%l#0, %n, %c, %k, %i)
    : (complex<f32>, none, i1, i32, index) -> (none, complex<f32>)
  cf.cond_br %c, ^a(%n : none), ^b(%r#1 : complex<f32>)
^a(%p: none):
  cf.switch %k : i32, [default: ^b(%z : complex<f32>), 1: ^a(%p : none), 2: ^b(%z : complex<f32>)]
^b(%w: complex<f32>):
  return %r#0, %w : none, complex<f32>
}"""
SPLIT = """
func.func @f(%a: f32 {a.b}, %b: f32 {a.b}, %c: i1, %k: i32, %i: i64) -> (f32, f32) {
  %l:2 = scf.for %j = %i to %i step %i iter_args(%x = %a, %y = %b) -> (f32, f32) : i64 {
    %s:2 = scf.if %c -> (f32, f32) { scf.yield %x, %y : f32, f32 } else {
      scf.yield %y, %x : f32, f32
    }
    scf.yield %s#0, %s#1 : f32, f32
  }
  %r:2 = call @f(%l#0, %l#1, %c, %k, %i) : (f32, f32, i1, i32, i64) -> (f32, f32)
  cf.cond_br %c, ^a, ^b(%r#0, %r#1 : f32, f32)
^a:
  cf.switch %k : i32, [default: ^b(%a, %b : f32, f32), 1: ^a, 2: ^b(%a, %b : f32, f32)]
^b(%v: f32, %w: f32):
  return %v, %w : f32, f32
}"""


@conversion_pattern("old.swap", one_to_many=True)
def swap(op, operands, rewriter):
    rewriter.replace(op, [operands[0][::-1]])


def split_complex(op, state):
    target, types = ConversionTarget(), converter()
    Conversion(target, [swap, *structural_patterns(target, types)], types).apply_full(op, state)


@pytest.mark.parametrize("executor", ["serial", "thread"])
def test_one_type_becomes_several_or_none_through_all_structure(executor):
    module = parse(STRUCTURE)
    with PassManager("builtin.module", executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(split_complex)
        manager.run(module)
    assert str(module) == str(parse(SPLIT))


def test_functions_as_values_follow_their_signatures():
    text = """func.func @f(%i: index) -> index {
      %g = constant @f : (index) -> index
      %r = call_indirect %g(%i) : (index) -> index
      return %r : index
    }"""
    target, types = ConversionTarget(), converter()
    conversion = Conversion(target, structural_patterns(target, types), types)
    module = parse(text)
    cloudpickle.loads(cloudpickle.dumps(conversion)).apply_full(module)
    assert str(module) == str(parse(text.replace("index", "i64")))


def to_func(op, state):
    patterns = [rename(f"ml_program.{name}", f"func.{name}") for name in ("func", "return")]
    Conversion(ConversionTarget(legal=["func"]), patterns, converter()).apply_full(op, state)


@pytest.mark.parametrize("executor", ["serial", "thread"])
def test_an_anchor_becomes_another_kind_of_operation(executor):
    text = "".join(
        f"ml_program.func @{x}(%i: index) -> index {{ ml_program.return %i : index }}" for x in "fg"
    )
    module = parse(text)
    with PassManager("builtin.module", executor=executor, jobs=2) as manager:
        manager.nest("ml_program.func").add(to_func)
        manager.run(module)
    assert str(module) == str(parse(text.replace("ml_program", "func").replace("index", "i64")))


@pytest.mark.parametrize("count", [1, 100])
def test_a_block_is_inlined_with_arguments_of_converted_types(count):
    @conversion_pattern("old.let")
    def inline(op, operands, rewriter):
        rewriter.inline_block(op.regions[0].entry, op, operands)
        rewriter.erase(op)

    given = ", ".join(f"%a{i}" for i in range(count))
    types, arguments = ", ".join(["index"] * count), given.replace(",", ": index,")
    text = f"""%0 = "old.step"() : () -> index
    "old.let"({", ".join(["%0"] * count)}) ({{ ^b({arguments}: index):
      "old.sink"({given}) : ({types}) -> ()
    }}) : ({types}) -> ()"""
    module = convert(text, [step, inline])
    assert names(module) == ["new.step", CAST, "old.sink"]
    assert {each.type for each in children(module)[-1].operands} == {IndexType.get()}


def test_operands_by_name():
    seen = []

    @conversion_pattern("memref.dim", "memref.load")
    def look(op, operands, rewriter):
        seen.append(operands.index.type if op.name == "memref.dim" else len(operands.indices))

    text = """func.func @f(%m: memref<?x?xf32>, %i: index) {
      %0 = memref.dim %m, %i : memref<?x?xf32>
      %1 = memref.load %m[%i, %i] : memref<?x?xf32>
      return
    }"""
    assert str(convert(text, [look])) == str(parse(text))
    assert seen == [I64, 2]


def test_a_failure_names_the_operation_its_origin_and_the_patterns():
    @conversion_pattern("mid.step", benefit=2)
    def picky(op, operands, rewriter):
        raise Declined("too wide")

    idle = conversion_pattern("mid.step", name="idle")(lambda op, operands, rewriter: None)
    assert failure(CHAIN, [rename("old.step", "mid.step"), idle, picky], illegal=["mid"]) == [
        "failed to legalize operation 'mid.step' that was explicitly marked illegal",
        "made from 'old.step' by pattern 'old.step -> mid.step'",
        "pattern 'picky' declined: too wide",
        "pattern 'idle' did not apply",
    ]


def test_a_full_conversion_leaves_nothing_unknown():
    assert failure(CHAIN, [step], legal=["new"], full=True) == [
        "failed to legalize operation 'old.source'",
        "there is no pattern for 'old.source'",
    ]


def test_casts_may_be_illegal():
    assert "no materialization" in failure(CHAIN, [step], illegal=[CAST])[1]


def test_patterns_that_undo_one_another_end():
    patterns = [rename("old.step", "mid.step"), rename("mid.step", "old.step")]
    assert "applied on the way here" in failure(CHAIN, patterns, illegal=["old.step", "mid"])[-1]


def test_declining_after_an_edit_is_a_mistake():
    @conversion_pattern("old.step")
    def late(op, operands, rewriter):
        rewriter.create("new.step")
        raise Declined("too late")

    with pytest.raises(IRError, match="pattern 'late' declined after it had changed the IR"):
        convert(CHAIN, [late])


def test_conditions_and_recursive_legality():
    module = parse(
        """
        "old.step"() {keep} : () -> ()
        "box.box"() ({ "old.step"() : () -> () }) : () -> ()
        "old.step"() : () -> ()"""
    )
    target = ConversionTarget(illegal="old")
    target.add_legal("old.step", when=lambda op: "keep" in op.attributes)
    target.add_legal("box", recursive=True)
    assert Conversion(target, [step]).apply_partial(module)
    assert names(module) == ["old.step", "box.box", "old.step", "new.step"]
    assert not Conversion(target, [step]).apply_partial(module)


def test_what_a_plain_builder_or_an_ordinary_pattern_makes_is_converted_too():
    @pattern("old.sink")
    def unseen(op, rewriter):
        Builder.before(op).create("old.step", op.operands)
        rewriter.erase(op)

    assert names(convert(CHAIN, [unseen, step], illegal=["old.step"]))[2:] == ["new.step"] * 3


@pytest.mark.parametrize(("fold", "left"), [(True, []), (False, ["new.add"])])
def test_folds_come_first(fold, left):
    module = parse("%0 = arith.constant 0 : i8\n%1 = arith.addi %0, %0 : i8")
    target = ConversionTarget(legal=["arith.constant"])
    Conversion(target, [rename("arith.addi", "new.add")], fold=fold).apply_partial(module)
    assert names(module) == ["arith.constant", *left]


def test_a_symbol_is_declared_once_and_must_agree():
    @conversion_pattern("old.step")
    def call(op, operands, rewriter):
        type = FunctionType.get([I64], [I64])
        rewriter.declare(func.func("step", type, sym_visibility="private"))
        rewriter.replace(op, func.call(rewriter.lookup("step"), operands))

    assert names(convert(CHAIN, [call])).count("func.func") == 1
    with pytest.raises(IRError, match="conflicting declarations of symbol 'step'"):
        convert(CHAIN + "func.func private @step()", [call])


def test_the_latest_rule_wins_and_a_wrong_answer_is_refused():
    types = converter()
    assert types.convert(IndexType.get()) is I64
    types.rule()(lambda type: "f32" if isinstance(type, FloatType) else None)
    types.rule(IndexType)(lambda type: IntegerType.get(32))
    assert types.convert(IndexType.get()).width == 32
    assert types.is_legal(I64) and not types.is_legal(NoneType.get())
    with pytest.raises(TypeError, match="a rule for 'f32' gave 'f32'"):
        types.convert(FloatType.get("f32"))
    with pytest.raises(Declined, match="'none' becomes 0 types"):
        types.convert(NoneType.get())


def test_reconciling_chains_and_rings():
    module = parse(f"""
      %0 = "a.source"() : () -> i8
      %1:2 = {CAST} %0 : i8 to i1, i2
      %2 = {CAST} %1#0, %1#1 : i1, i2 to i3
      %3 = {CAST} %2 : i3 to i8
      %4 = {CAST} %5 : i4 to i5
      %5 = {CAST} %4 : i5 to i4
      %6 = {CAST} %3 : i8 to i6
      "a.sink"(%3, %6) : (i8, i6) -> ()""")
    assert reconcile_casts(module) == 5
    source, cast, sink = children(module)
    assert (sink.operands, cast.operands) == ((source.result, cast.result), (source.result,))


def test_a_callee_that_is_converted_in_another_worker_gives_its_convention():
    text = """
    func.func private @bare(memref<2xf32>) attributes {llvm.bareptr}
    func.func private @printf(i32) attributes {func.varargs = true}
    func.func @f(%m: memref<2xf32>, %i: i32) {
      call @bare(%m) : (memref<2xf32>) -> ()
      call @printf(%i) : (i32) -> ()
      return
    }"""
    module = run_pipeline("func.func(convert-func-to-llvm)", parse(text), "process")
    bare, variadic = [op for op in module.walk() if op.name == "llvm.call"]
    assert len(bare.operands) == 1
    assert str(variadic.attributes["var_callee_type"]) == "!llvm.func<void (i32, ...)>"
