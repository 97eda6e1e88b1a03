"""Liveness of values."""

from __future__ import annotations

from typing import Any

from ...ir import Block, FunctionLike, LoopLike, Operation, Region, RegionBranchLike, Value


class _BlockLiveness:
    def __init__(self, block: Block) -> None:
        # Dictionaries stand for sets, to keep an order that is the same in every run.
        self.live_in: dict[Value, None] = {}
        self.live_out: dict[Value, None] = {}
        # A use inside an operation's regions counts as that operation's.
        self.last_users: dict[Value, Operation] = {}
        for op in block.operations:
            for value in _free_values(op) if op.regions else op.operands:
                self.last_users[value] = op


def _free_values(op: Operation) -> list[Value]:
    """What `op` and all inside it use of the values defined outside its regions."""
    inside = dict.fromkeys(op.walk())
    return [x for inner in inside for x in inner.operands if _holder(x) not in inside]


def _holder(value: Value) -> Operation | None:
    block = value.block
    return None if block is None else block.parent_op


def _may_repeat(op: Operation) -> bool:
    """Whether a region of `op` may run again after one has ended."""
    flow = op.interface(RegionBranchLike)
    if flow is None or op.interface(LoopLike) is not None:
        return op.interface(FunctionLike) is None
    ends = [x.last_op for region in op.regions for x in region.blocks if not x.successors]
    return any(edge.region for last in ends if last is not None for edge in flow.exits(op, last))


class Liveness:
    """Which values may still be used at each point. A region is solved when first asked about."""

    def __init__(self, op: Operation) -> None:
        self._op = op
        self._blocks: dict[Block, _BlockLiveness] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._op,)

    def live_in(self, block: Block) -> tuple[Value, ...]:
        """The values defined elsewhere that `block`, or one after it in its region, may use."""
        return tuple(self._of(block).live_in)

    def live_out(self, block: Block) -> tuple[Value, ...]:
        """The values that are live into a successor of `block`."""
        return tuple(self._of(block).live_out)

    def is_dead_after(self, value: Value, op: Operation) -> bool:
        """Whether nothing that may run after `op`, even in a later iteration, uses `value`."""
        while (block := op.parent_block) is not None:
            known = self._of(block)
            last = known.last_users.get(value)
            if value in known.live_out or (last is not None and op.is_before(last)):
                return False
            parent = block.parent_op
            if parent is None or parent is _holder(value):
                break
            may_repeat = _may_repeat(parent)
            for region in parent.regions:
                entry = region.entry
                if entry is not None and (may_repeat or region is not block.parent_region):
                    if value in self._of(entry).live_in:
                        return False
            if parent is self._op:
                break
            op = parent
        return True

    def _of(self, block: Block) -> _BlockLiveness:
        if block not in self._blocks:
            assert block.parent_region is not None
            self._blocks.update(_solve(block.parent_region))
        return self._blocks[block]


def _solve(region: Region) -> dict[Block, _BlockLiveness]:
    """Follow each use back to its definition, which takes time in proportion to the result."""
    blocks = {block: _BlockLiveness(block) for block in region.blocks}
    sources = {block: [x for x in block.predecessors if x in blocks] for block in blocks}
    for start, known in blocks.items():
        for value in known.last_users:
            home, pending = value.block, [start]
            while pending:
                block = pending.pop()
                if block is not home and value not in blocks[block].live_in:
                    blocks[block].live_in[value] = None
                    for source in sources[block]:
                        blocks[source].live_out[value] = None
                        pending.append(source)
    return blocks
