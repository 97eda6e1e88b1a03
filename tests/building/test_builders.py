"""Named parts, and the functions of `nestpass.ir.ops`."""

import pickle

import pytest
from support import ROOT, parse

from nestpass.engine import apply_patterns_greedily, pattern
from nestpass.ir import (
    AffineMapAttr,
    Builder,
    Context,
    Dialect,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    IRError,
    MemRefType,
    SymbolTable,
    VectorType,
    constraints,
    ops,
)
from nestpass.ir.ops import arith, body, builtin, cf, func, memref, scf
from nestpass.ir.ops.stubs import DIALECTS, stub

F32, I8, I32 = FloatType.get("f32"), IntegerType.get(8), IntegerType.get(32)
LOOP = """
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) -> f32 {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    %b = memref.alloc(%n) {alignment = 8} : memref<?xf32>
    scf.yield %a : f32
  }
  return %r : f32
}"""


def first(module, name):
    return next(op for op in module.walk() if op.name == name)


@pytest.fixture
def arguments():
    """An `i32` and an `f32`, of a function that the builders then build in."""
    function = first(parse("func.func @f(%a: i32, %x: f32) { return }"), "func.func")
    with body(function) as given:
        yield given


def test_parts_by_name():
    module = parse(LOOP)
    loop, alloc = first(module, "scf.for"), first(module, "memref.alloc")
    n, x, _ = loop.parent_block.arguments
    assert (loop.named.lower_bound, loop.named.lowerBound, loop.named.init_args) == (n, n, (x,))
    assert (loop.named.results, loop.named.region) == (loop.results, loop.regions[0])
    assert (loop.named.unsigned_cmp, alloc.named.alignment.value) == (None, 8)
    assert n.uses == [(alloc, 0), (loop, 0), (loop, 1), (loop, 2)]
    with pytest.raises(AttributeError, match=r"no part .lower., only: alignment, dynamic_sizes"):
        _ = alloc.named.lower


def test_setting_parts_by_name_keeps_the_segments_right():
    module = parse(LOOP)
    alloc = first(module, "memref.alloc")
    alloc.named.dynamic_sizes *= 2
    alloc.named.alignment = None
    alloc.result.set_type(module.context.parse_type("memref<?x?xf32>"))
    module.verify()
    assert "memref.alloc(%arg0, %arg0) : memref<?x?xf32>" in str(module)


def test_a_whole_module():
    with Builder(Context()):
        module = builtin.module()
    with body(module):
        total = func.func("total", FunctionType.get([MemRefType.get([8], F32), F32], [F32]))
        with body(total) as (buffer, start):
            loop = scf.for_(0, 8, 1, [start])
            with body(loop) as (i, partial):
                with body(scf.if_(arith.cmpi("slt", i, 4))):
                    memref.store(0.5, buffer, [i])
                scf.yield_(arith.addf(partial, memref.load(buffer, [i]), fastmath="nnan"))
            func.return_(func.call(total, [buffer, 2]))
    module.verify()
    expected = """
    func.func @total(%m: memref<8xf32>, %s: f32) -> f32 {
      %0 = arith.constant 0 : index  %8 = arith.constant 8 : index  %1 = arith.constant 1 : index
      %r = scf.for %i = %0 to %8 step %1 iter_args(%p = %s) -> f32 {
        %4 = arith.constant 4 : index
        %c = arith.cmpi slt, %i, %4 : index
        scf.if %c { %h = arith.constant 0.5 : f32  memref.store %h, %m[%i] : memref<8xf32> }
        %x = memref.load %m[%i] : memref<8xf32>
        %y = arith.addf %p, %x fastmath<nnan> : f32
        scf.yield %y : f32
      }
      %2 = arith.constant 2.0 : f32
      %t = call @total(%m, %2) : (memref<8xf32>, f32) -> f32
      return %t : f32
    }"""
    assert str(module) == str(parse(expected))


def test_a_remembered_call_takes_its_own_values_and_numbers(arguments):
    a, x = arguments
    b = arith.addi(a, a)
    assert arith.addi(a, b).defining_op.operands == (a, b)
    assert arith.addi(b, a).defining_op.operands == (b, a)
    zeros = [arith.addf(x, zero).defining_op.operands[1] for zero in (0.0, -0.0)]
    assert [each.defining_op.named.value.bits for each in zeros] == [0, 1 << 31]


def test_constants_and_several_results(arguments):
    a, _ = arguments
    assert str(arith.constant(1).type) == "i64"
    vector = arith.constant([[1, 2]], VectorType.get([1, 2], I8))
    assert "dense<3> : vector<1x2xi8>" in str(
        arith.muli(vector, 3).defining_op.named.rhs.defining_op
    )
    assert [each.type for each in arith.mulsi_extended(a, 2).results] == [I32, I32]
    assert arith.index_cast(a, IndexType.get()).type is IndexType.get()


def test_results_of_several_variadic_groups(arguments):
    index, buffer = IndexType.get(), memref.alloca(type=MemRefType.get([2], F32))
    op = memref.extract_strided_metadata(buffer, MemRefType.get([], F32), index, [index], [index])
    assert (op.named.strides, dict(op.attributes)) == (op.results[3:], {})
    assert ops.affine.load(AffineMapAttr.get(0, 0, [1]), buffer).type is F32


def test_branches(arguments):
    a, _ = arguments
    region = a.block.parent_region
    then, otherwise = region.add_block([I32]), region.add_block()
    branch = cf.cond_br(True, then, otherwise, [a])
    assert (branch.named.true_dest_operands, branch.named.false_dest) == ((a,), otherwise)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda a, x: arith.addi(a, x), IRError, "cannot build 'arith.addi': operand #1 must be"),
        (lambda a, x: arith.addi(a, 1.5), IRError, "for 'rhs', 1.5 is no value of type i32"),
        (lambda a, x: arith.addi(a, 1 << 40), IRError, "is no value of type i32"),
        (lambda a, x: arith.addf(a, 1), IRError, "must be floating-point-like"),
        (lambda a, x: arith.extsi(a), IRError, "it needs 'type'"),
        (lambda a, x: arith.extsi(a, I8), IRError, "cast incompatible"),
        (lambda a, x: arith.cmpi("less", a, a), IRError, "for 'predicate', 'less' is no"),
        (lambda a, x: arith.addi(a), TypeError, r"arith.addi\(lhs, rhs, .*missing .* 'rhs'"),
        (lambda a, x: arith.addii(a, a), AttributeError, "did you mean 'addi'"),
        (lambda a, x: ops.acme.add(a, a), IRError, "knows no dialect 'acme'"),
    ],
)
def test_misuse_is_refused_at_the_call_and_leaves_nothing(arguments, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(*arguments)
    assert [op.name for op in arguments[0].block.operations] == ["func.return"]
    assert [each.use_count for each in arguments] == [0, 0]


def test_building_needs_a_place():
    with pytest.raises(IRError, match="has no place to build"):
        arith.constant(1)


def test_a_dialect_of_ones_own_has_builders():
    dialect, context = Dialect("mine"), Context()
    word = constraints.exactly("a word", I32)
    attributes = {"mode": constraints.enum_attr(["up", "down"]), "inPlace": constraints.UNIT_ATTR}
    dialect.op("round.to", operands={"in": word}, results={"out": word}, attributes=attributes)
    context.register_dialect(dialect)
    with Builder(context):
        op = pickle.loads(pickle.dumps(ops.mine)).round_to("down", 3, in_place=True).defining_op
    assert (op.named.mode.value, op.named.in_.type, op.named.out.type) == (1, I32, I32)
    assert "inPlace" in op.attributes


def test_what_a_pattern_builds_is_rewritten_in_turn():
    @pattern("arith.negf")
    def wrap(op, rewriter):
        region = scf.execute_region([F32])
        with body(region):
            scf.yield_(arith.subf(-0.0, op.operands[0]))
        rewriter.replace(op, region)

    @pattern("arith.subf")
    def multiply(op, rewriter):
        rewriter.replace(op, arith.mulf(op.named.rhs, -1))

    module = parse("func.func @f(%x: f32) -> f32 { %0 = arith.negf %x : f32\nreturn %0 : f32 }")
    apply_patterns_greedily(SymbolTable(module).lookup("f"), [wrap, multiply], max_iterations=1)
    assert "arith.mulf" in str(module)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_stubs_follow_the_declarations(dialect):
    stored = (ROOT / "ir" / "ops" / f"{dialect}.pyi").read_text("utf-8")
    assert stored == stub(dialect), "run `python -m nestpass.ir.ops.stubs ir/ops`"
