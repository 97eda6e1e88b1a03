"""The points between operations, and the steps that control can take from one to the next."""

from __future__ import annotations

from collections.abc import Iterable

from ....ir import Block, FunctionLike, Operation, Region, RegionBranchLike, RegionEdge, traits

Step = tuple[int, int, Operation | Block | None]
"""From a point to a point, by running an operation, by entering a block, or for nothing."""


class Points:
    """The graph for all that is inside an operation. Points are numbers, in the order of the text.

    A function's body does not run where it stands: it begins at a point in `entries`, and ends at
    those in `exits`.
    """

    def __init__(self, root: Operation) -> None:
        self.before: dict[Operation, int] = {}
        self.after: dict[Operation, int] = {}
        self.steps: list[Step] = []
        self.entries: list[tuple[int, Operation]] = []
        self.exits: list[tuple[int, Operation]] = []
        self.count = 0
        self._starts: dict[Block, int] = {}
        self._ends: dict[Block, int] = {}
        self._inside: dict[Operation, int] = {}  # where control is between an operation's regions
        self._number(root)
        self._connect_body(root)
        for op, inside in self._inside.items():
            flow = op.interface(RegionBranchLike)
            if op.interface(FunctionLike) is not None or op.has_trait(traits.SYMBOL_TABLE):
                self._connect_body(op)
                self.steps.append((inside, self.after[op], None))
            elif flow is None:
                self._connect_opaque(op, inside)
            else:
                self._follow(inside, op, flow.entries(op))
                for end, last in self._leavers(op):
                    edges = [RegionEdge(None)] if last is None else flow.exits(op, last)
                    self._follow(end, op, edges)
        for block, end in self._ends.items():
            self.steps += [(end, self._starts[each], None) for each in block.successors]

    def _new(self) -> int:
        self.count += 1
        return self.count - 1

    def _number(self, root: Operation) -> None:
        """Make the points, and the steps within blocks."""
        # An item is a block to begin, an operation to begin, or an operation whose regions ended.
        pending: list[Block | Operation | tuple[Operation]] = [*_blocks(root)[::-1]]
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                self._starts[item] = self._new()
                self._ends[item] = self._new()
                self.steps.append((self._starts[item], self._ends[item], item))
                pending.extend(item.operations[::-1])
                continue
            op = item[0] if isinstance(item, tuple) else item
            block = op.parent_block
            assert block is not None
            point = self._new()
            if op is item:
                self.before[op] = self._ends[block]
                self.steps.append((self._ends[block], point, op))
            if op is item and op.regions:
                self._inside[op] = point
                pending += [(op,), *_blocks(op)[::-1]]
            else:
                self.after[op] = self._ends[block] = point

    def _start(self, region: Region | None) -> int | None:
        entry = None if region is None else region.entry
        return None if entry is None else self._starts[entry]

    def _starts_of(self, op: Operation) -> list[int]:
        return [start for start in map(self._start, op.regions) if start is not None]

    def _leavers(self, op: Operation) -> list[tuple[int, Operation | None]]:
        return [(self._ends[each], each.last_op) for each in _blocks(op) if not each.successors]

    def _connect_body(self, op: Operation) -> None:
        self.entries += [(start, op) for start in self._starts_of(op)]
        self.exits += [(end, op) for end, _ in self._leavers(op)]

    def _connect_opaque(self, op: Operation, inside: int) -> None:
        """Its regions may run in any order, any number of times, and it may act in between."""
        self.steps.append((inside, self.after[op], None))
        self.steps += [(inside, start, None) for start in self._starts_of(op)]
        self.steps += [(end, inside, op) for end, _ in self._leavers(op)]

    def _follow(self, point: int, holder: Operation, edges: Iterable[RegionEdge]) -> None:
        for edge in edges:
            start = self._start(edge.region)
            self.steps.append((point, self.after[holder] if start is None else start, None))


def _blocks(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]
