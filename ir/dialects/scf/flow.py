"""How control and values pass through the regions of `scf`, and what its loops count."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...attributes.builtin import IntegerAttr
from ...attributes.types import DYNAMIC
from ...interfaces import (
    CarriedValue,
    Interface,
    Known,
    LoopCounter,
    LoopLike,
    RegionBranchLike,
    RegionEdge,
    counted_loop,
)
from ...traits import MAY_LOOP, Trait
from ..shared import integers

if TYPE_CHECKING:
    from ...core import Operation, Value


def _enter_if(op: Operation, known: Known) -> list[RegionEdge]:
    condition, regions = known(op.operands[0]), op.regions
    if isinstance(condition, IntegerAttr):
        regions = regions[:1] if condition.value else regions[1:]
    return [RegionEdge(None if region.entry is None else region) for region in regions]


def _enter_switch(op: Operation, known: Known) -> list[RegionEdge]:
    flag, cases = known(op.operands[0]), integers(op, "cases")
    if isinstance(flag, IntegerAttr):
        return [RegionEdge(op.regions[cases.index(flag.value) + 1 if flag.value in cases else 0])]
    return [RegionEdge(region) for region in op.regions]


def _for_counters(op: Operation) -> list[LoopCounter]:
    variable, is_unsigned = op.regions[0].blocks[0].arguments[0], "unsignedCmp" in op.attributes
    return [LoopCounter(variable, *op.operands[:3], is_unsigned=is_unsigned)]


def _leave_while(op: Operation, terminator: Operation, known: Known) -> list[RegionEdge]:
    (before, after), values = op.regions, terminator.operands
    if terminator.parent_region is after:
        return [RegionEdge(before, values)]
    again, out = RegionEdge(after, values[1:]), RegionEdge(None, values[1:])
    condition = known(values[0])
    if isinstance(condition, IntegerAttr):
        return [again if condition.value else out]
    return [again, out]


def _while_carried(op: Operation) -> list[CarriedValue]:
    before, after = [region.blocks[0] for region in op.regions]
    parts = zip(op.operands, before.arguments, after.operations[-1].operands, strict=True)
    return [CarriedValue(initial, argument, yielded, None) for initial, argument, yielded in parts]


def _parallel_counters(op: Operation) -> list[LoopCounter]:
    bounds = [op.operand_group(name) for name in ("lowerBound", "upperBound", "step")]
    return [
        LoopCounter(*each) for each in zip(op.regions[0].blocks[0].arguments, *bounds, strict=True)
    ]


def _mixed(op: Operation, name: str) -> list[Value | int]:
    dynamic = iter(op.operand_group("dynamic" + name))
    return [next(dynamic) if each == DYNAMIC else each for each in integers(op, "static" + name)]


def _forall_counters(op: Operation) -> list[LoopCounter]:
    bounds = [_mixed(op, name) for name in ("LowerBound", "UpperBound", "Step")]
    arguments = op.regions[0].blocks[0].arguments
    return [LoopCounter(*each) for each in zip(arguments, *bounds, strict=False)]


def _forall_carried(op: Operation) -> list[CarriedValue]:
    outputs, arguments = op.operand_group("outputs"), op.regions[0].blocks[0].arguments
    parts = zip(outputs, arguments[len(arguments) - len(outputs) :], op.results, strict=True)
    return [CarriedValue(initial, argument, None, result) for initial, argument, result in parts]


IF = RegionBranchLike(_enter_if)
INDEX_SWITCH = RegionBranchLike(_enter_switch)
FOR = counted_loop(_for_counters, lambda op: op.operands[3:])
WHILE: list[Trait | Interface] = [
    MAY_LOOP,
    LoopLike(carried=_while_carried),
    RegionBranchLike(lambda op, known: [RegionEdge(op.regions[0], op.operands)], _leave_while),
]
# The iterations of these two run in no order, so they have no edges to tell of.
PARALLEL = LoopLike(_parallel_counters)
FORALL = LoopLike(_forall_counters, _forall_carried)
