"""Deciding whether a caller can take over a callee's stack, which it frees only when it returns."""

from __future__ import annotations

from math import prod
from typing import Final

from ...engine import constant_value
from ...ir import (
    Block,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Region,
    VectorType,
    bit_width,
)
from .._stack import frees_stack, makes_descriptor, stack_allocations

MOST_BYTES: Final = 1 << 16
"""How large the stack frame of a function may grow by inlining."""

_DESCRIPTOR_BYTES: Final = 256  # enough for a memref of 14 dimensions
_RUN_ONCE: Final = ("scf.if", "scf.index_switch", "scf.execute_region", "affine.if")


def stack_bytes(function: Operation) -> int | None:
    """About how much one call allocates, or `None` if nothing. Too much, where that is unknown."""
    allocations, repeats = stack_allocations(function), Repeats()
    if not allocations:
        return None
    return sum([MOST_BYTES + 1 if repeats(each) else _bytes(each) for each in allocations])


def _bytes(op: Operation) -> int:
    if makes_descriptor(op):
        return _DESCRIPTOR_BYTES * len(op.results)
    type, counts = op.result.type, [constant_value(each) for each in op.operands]
    numbers = [each.value for each in counts if isinstance(each, IntegerAttr)]
    if not isinstance(type, MemRefType) or type.layout is not None:
        return MOST_BYTES + 1
    element = type.element_type
    numbers += [each for each in type.shape if each >= 0]
    if isinstance(element, VectorType):
        numbers, element = [*numbers, *element.shape], element.element_type
    is_known = all(isinstance(each, IntegerAttr) for each in counts)
    if not is_known or not isinstance(element, (IntegerType, FloatType, IndexType)):
        return MOST_BYTES + 1
    return abs(prod(numbers)) * ((bit_width(element) + 7) // 8)


class Repeats:
    """Says whether an operation may run again before the stack is freed."""

    def __init__(self) -> None:
        self._once: dict[Region, set[Block]] = {}

    def __call__(self, op: Operation) -> bool:
        while True:
            region, parent = op.parent_region, op.parent_op
            if region is None or parent is None:
                return False
            if region not in self._once:
                self._once[region] = _outside_cycles(region)
            if op.parent_block not in self._once[region]:
                return True
            if frees_stack(parent):
                return False
            if parent.name not in _RUN_ONCE:
                return True
            op = parent


def _outside_cycles(region: Region) -> set[Block]:
    """The blocks that lie on no path from one cycle of branches to another, or to itself."""
    found: set[Block] = set()
    for forward in (True, False):
        waiting = {x: len(x.predecessors if forward else x.successors) for x in region.blocks}
        ready = [block for block, count in waiting.items() if not count]
        for block in ready:
            for other in block.successors if forward else block.predecessors:
                waiting[other] -= 1
                if not waiting[other]:
                    ready.append(other)
        found.update(ready)
    return found
