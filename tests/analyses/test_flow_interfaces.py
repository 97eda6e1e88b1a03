"""What operations tell of their control flow, loops and effects."""

import pytest
from support import parse

from nestpass.ir import (
    BranchLike,
    Effect,
    IntegerAttr,
    LoopLike,
    RegionBranchLike,
    effects_by_value,
)


def find(body, name, arguments=""):
    module = parse(f"func.func @f({arguments}) {{\n{body}\nreturn\n}}")
    return next(op for op in module.walk() if op.name == name)


def targets(op, edges):
    return [None if edge.region is None else op.regions.index(edge.region) for edge in edges]


def knowing(number):
    return lambda value: IntegerAttr.get(number, value.type)


def test_a_known_condition_leaves_one_edge():
    op = find("scf.if %c { scf.yield }", "scf.if", "%c: i1")
    flow = op.interface(RegionBranchLike)
    assert targets(op, flow.entries(op)) == [0, None]
    assert targets(op, flow.entries(op, knowing(1))) == [0]
    assert targets(op, flow.entries(op, knowing(0))) == [None]


@pytest.mark.parametrize("flag, number", [(2, 1), (-5, 2), (3, 0)])
def test_a_known_flag_picks_its_case(flag, number):
    text = "scf.index_switch %i case 2 {scf.yield} case -5 {scf.yield} default {scf.yield}"
    op = find(text, "scf.index_switch", "%i: index")
    assert targets(op, op.interface(RegionBranchLike).entries(op, knowing(flag))) == [number]
    op = find("cf.switch %i : i8, [default: ^a, 2: ^a, -5: ^a]\n^a:", "cf.switch", "%i: i8")
    assert op.interface(BranchLike).taken(op, knowing(flag)) == number


def test_while_goes_round_through_both_regions():
    op = find(
        """%r = scf.while (%a = %x) : (i32) -> i1 { scf.condition(%c) %c : i1 }
           do { ^bb0(%b: i1): scf.yield %x : i32 }""",
        "scf.while",
        "%x: i32, %c: i1",
    )
    flow = op.interface(RegionBranchLike)
    condition, back = [region.entry.last_op for region in op.regions]
    assert targets(op, flow.entries(op)) == [0]
    assert targets(op, flow.exits(op, condition)) == [1, None]
    assert targets(op, flow.exits(op, condition, knowing(0))) == [None]
    assert [edge.values for edge in flow.exits(op, back)] == [back.operands]
    (carried,) = op.interface(LoopLike).carried(op)
    assert (carried.initial, carried.result) == (op.operands[0], None)


@pytest.mark.parametrize(
    "keyword, bounds, count",
    [
        ("", (1, 10, 4), 3),
        ("", (5, 5, 1), 0),
        ("", (1, -1, 1), 0),
        ("unsigned", (1, -1, 1), 254),
        ("", (-128, 127, 127), 3),
        ("", (0, 9, 0), None),
    ],
)
def test_for_has_a_counter_and_carried_values(keyword, bounds, count):
    constants = "".join(f"%c{i} = arith.constant {n} : i8\n" for i, n in enumerate(bounds))
    op = find(
        f"""{constants}%r = scf.for {keyword} %i = %c0 to %c1 step %c2
            iter_args(%a = %c1) -> i8 : i8 {{ scf.yield %i : i8 }}""",
        "scf.for",
    )
    loop, arguments = op.interface(LoopLike), op.regions[0].entry.arguments
    (counter,), (carried,) = loop.counters(op), loop.carried(op)
    assert (counter.variable, counter.trip_count) == (arguments[0], count)
    assert (carried.initial, carried.argument) == (op.operands[1], arguments[1])
    assert (carried.yielded, carried.result) == (arguments[0], op.result)


def test_parallel_loops_have_a_counter_for_each_dimension():
    op = find("scf.forall (%i, %j) in (4, %n) {}", "scf.forall", "%n: index")
    first, second = op.interface(LoopLike).counters(op)
    assert (first.trip_count, second.trip_count, second.upper) == (4, None, op.operands[0])
    text = "scf.parallel (%i, %j) = (%a, %b) to (%b, %a) step (%a, %a) { scf.reduce }"
    op = find(text, "scf.parallel", "%a: index, %b: index")
    counters = op.interface(LoopLike).counters(op)
    assert [each.lower for each in counters] == list(op.operands[:2])


def test_effects_name_their_values():
    op = find(
        """scf.if %c {
             %new = memref.alloc() : memref<f32>
             memref.copy %m, %new : memref<f32> to memref<f32>
             memref.dealloc %m : memref<f32>
             "acme.anything"() : () -> ()
           }""",
        "scf.if",
        "%c: i1, %m: memref<f32>",
    )
    copy = op.regions[0].entry.operations[1]
    old, new = copy.operands
    assert effects_by_value(copy) == {old: Effect.READ, new: Effect.WRITE}
    assert copy.effects == Effect.READ | Effect.WRITE
    assert effects_by_value(op) == {
        new: Effect.ALLOCATE | Effect.WRITE,
        old: Effect.READ | Effect.FREE,
        None: Effect.UNKNOWN,
    }


def test_imported_operations_name_their_values_too():
    text = """%v = affine.load %a[] : memref<f32>
              linalg.copy ins(%a : memref<f32>) outs(%b : memref<f32>)"""
    load = find(text, "affine.load", "%a: memref<f32>, %b: memref<f32>")
    source, target = load.next_op.operands
    assert effects_by_value(load) == {source: Effect.READ}
    copied = effects_by_value(load.next_op)
    assert copied[source] == Effect.READ and copied[target] & Effect.WRITE and None not in copied
