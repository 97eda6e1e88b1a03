"""Reading and changing the operands that a branch passes to a successor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...ir.attributes.dense import DenseArrayAttr
from ...ir.core import Block, Operation, Value
from ...ir.declare.definition import SEGMENTS
from ...ir.interfaces import BranchLike

# A switch splits its last group of operands among its cases, which follow the default successor.
_CASE_SEGMENTS: Final = "case_operand_segments"


class Edge:
    """One way into a block: a terminator, and the number of that successor."""

    def __init__(self, op: Operation, number: int) -> None:
        self.op = op
        self.number = number
        self.branch = op.interface(BranchLike)

    def positions(self) -> range:
        return range(0) if self.branch is None else self.branch.forwarded(self.op, self.number)

    def values(self) -> tuple[Value, ...]:
        positions = self.positions()
        return self.op._operands[positions.start : positions.stop]

    def set_values(self, values: Sequence[Value]) -> None:
        op, old = self.op, self.positions()
        growth = len(values) - len(old)
        op.set_operands([*op._operands[: old.start], *values, *op._operands[old.stop :]])
        cases, groups = op.get_attribute(_CASE_SEGMENTS), op.get_attribute(SEGMENTS)
        if isinstance(cases, DenseArrayAttr) and self.number:
            op.set_attribute(_CASE_SEGMENTS, _grown(cases, self.number - 1, growth))
        if isinstance(groups, DenseArrayAttr):
            # Only the interface knows which group is this successor's: grow each until it agrees.
            for index in range(len(groups.values)):
                op.set_attribute(SEGMENTS, _grown(groups, index, growth))
                new = self.positions()
                if new.start == old.start and new.stop == old.stop + growth:
                    return


def _grown(sizes: DenseArrayAttr, index: int, growth: int) -> DenseArrayAttr:
    values = list(sizes.values)
    values[index] += growth
    return DenseArrayAttr.get(values, sizes.element_type)


def edges_into(block: Block) -> list[Edge]:
    return [
        Edge(op, number)
        for op in block._branches
        for number, successor in enumerate(op._successors)
        if successor is block
    ]


def all_forward(edges: list[Edge]) -> bool:
    """Whether every edge says which operands it passes, so that they can be changed."""
    return all(edge.branch is not None for edge in edges)


def erase_arguments(doomed: dict[Block, set[int]]) -> None:
    """Remove arguments and what is passed to them, which may be other such arguments."""
    for block, indices in doomed.items():
        for edge in edges_into(block):
            edge.set_values([each for i, each in enumerate(edge.values()) if i not in indices])
    for block, indices in doomed.items():
        for index in indices:
            block._arguments[index]._block = None
        block._arguments = tuple([each for each in block._arguments if each._block is not None])
        for index, argument in enumerate(block._arguments):
            argument._index = index
