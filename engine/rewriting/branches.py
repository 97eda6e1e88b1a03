"""Reading and changing the operands that a branch passes to a successor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from ...ir.attributes.dense import DenseArrayAttr
from ...ir.core import Block, Operation, Value, set_arguments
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


def pass_values(changes: Iterable[tuple[Edge, Sequence[Value]]]) -> None:
    """Have each edge pass other values. All the cases of one switch change at once."""
    cases: dict[Operation, list[tuple[Edge, Sequence[Value]]]] = {}
    for edge, values in changes:
        if edge.number and isinstance(edge.op.get_attribute(_CASE_SEGMENTS), DenseArrayAttr):
            cases.setdefault(edge.op, []).append((edge, values))
        else:
            _splice(edge.op, [(edge, values)])
    for op, each in cases.items():
        _splice(op, sorted(each, key=lambda change: change[0].number))


def _splice(op: Operation, changes: list[tuple[Edge, Sequence[Value]]]) -> None:
    """Change edges whose operands are all in one group, in this order."""
    operands: list[Value] = []
    growths: dict[int, int] = {}
    done = start = 0
    for edge, values in changes:
        old = edge.positions()
        operands += op._operands[done : old.start]
        start, done = len(operands), old.stop
        operands += values
        growths[edge.number - 1] = len(values) - len(old)
    last, wanted = changes[-1][0], range(start, len(operands))
    op.set_operands([*operands, *op._operands[done:]])
    cases, groups = op.get_attribute(_CASE_SEGMENTS), op.get_attribute(SEGMENTS)
    if isinstance(cases, DenseArrayAttr) and last.number:
        op.set_attribute(_CASE_SEGMENTS, _grown(cases, growths))
    if isinstance(groups, DenseArrayAttr):
        # Only the interface knows which group is this successor's: grow each until it agrees.
        for index in range(len(groups.values)):
            op.set_attribute(SEGMENTS, _grown(groups, {index: sum(growths.values())}))
            new = last.positions()
            if new.start == wanted.start and new.stop == wanted.stop:
                return


def _grown(sizes: DenseArrayAttr, growths: dict[int, int]) -> DenseArrayAttr:
    values = [size + growths.get(index, 0) for index, size in enumerate(sizes.values)]
    return DenseArrayAttr.get(values, sizes.element_type)


class Inflow:
    """Finds the edges into blocks, searching a terminator again only if its successors change."""

    def __init__(self) -> None:
        self._known: dict[Operation, tuple[tuple[Block, ...], dict[Block, list[Edge]]]] = {}

    def edges_into(self, block: Block) -> list[Edge]:
        return [edge for op in block._branches for edge in self._edges_of(op)[block]]

    def _edges_of(self, op: Operation) -> dict[Block, list[Edge]]:
        known = self._known.get(op)
        if known is not None and known[0] is op._successors:
            return known[1]
        edges: dict[Block, list[Edge]] = {}
        for number, successor in enumerate(op._successors):
            edges.setdefault(successor, []).append(Edge(op, number))
        self._known[op] = (op._successors, edges)
        return edges


def all_forward(edges: list[Edge]) -> bool:
    """Whether every edge says which operands it passes, so that they can be changed."""
    return all(edge.branch is not None for edge in edges)


def erase_arguments(doomed: dict[Block, set[int]]) -> None:
    """Remove arguments and what is passed to them, which may be other such arguments."""
    inflow = Inflow()
    pass_values(
        [
            (edge, [each for i, each in enumerate(edge.values()) if i not in indices])
            for block, indices in doomed.items()
            for edge in inflow.edges_into(block)
        ]
    )
    for block, indices in doomed.items():
        set_arguments(block, tuple([x for x in block._arguments if x._index not in indices]))
