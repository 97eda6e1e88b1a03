"""Finding and removing dead operations, dead block arguments and unreachable blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ...ir.core import (
    ERASED,
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    blocks_in,
    check_block_change,
    check_move,
    destroy,
    destroy_block,
    own_effects,
    parent_of,
    unlink_block,
    unlink_op,
)
from ...ir.interfaces import BranchLike
from ...ir.traits import (
    HAS_GRAPH_REGIONS,
    HAS_RECURSIVE_EFFECTS,
    IS_SYMBOL,
    IS_TERMINATOR,
    IS_UNBOUNDED,
    IS_UNREGISTERED,
    Effect,
)
from .branches import Inflow, all_forward, erase_arguments
from .traversal import new_mark

if TYPE_CHECKING:
    from mypy_extensions import i64

_LASTING: Final = Effect.UNKNOWN & ~(Effect.READ | Effect.ALLOCATE)
_NEVER_DEAD: Final = IS_TERMINATOR | IS_SYMBOL
_MAY_BE_GRAPH: Final = HAS_GRAPH_REGIONS | IS_UNREGISTERED


class Effects:
    """Says which operations can go once unused.

    A loop is asked about after each rewrite inside it, so the nested operation that keeps it
    alive is remembered, not searched for again.
    """

    def __init__(self) -> None:
        self._witnesses: dict[Operation, Operation] = {}
        # While nothing is edited, one search serves every loop of a nest.
        self._answers: dict[Operation, Operation | None] = {}
        self._edits = 0

    def forget(self) -> None:
        if self._answers:
            self._answers = {}

    def is_dead(self, op: Operation, edits: int = 0) -> bool:
        """`edits` changes whenever the IR does. Without it, call `forget` after a change."""
        for result in op._results:
            if result._use_count:
                return False
        if edits != self._edits:
            self._edits = edits
            self.forget()
        return self.is_removable(op)

    def is_removable(self, op: Operation) -> bool:
        return not op._signature.bits & _NEVER_DEAD and self._lasting(op) is None

    def _lasting(self, op: Operation) -> Operation | None:
        """An operation with a lasting effect: `op`, or one that it runs."""
        signature = op._signature
        if (signature.effects & _LASTING or signature.bits & IS_UNBOUNDED) and own_effects(op):
            return op
        if not signature.bits & HAS_RECURSIVE_EFFECTS:
            return None
        if op not in self._answers:
            self._answers[op] = self._search(op)
        return self._answers[op]

    def _search(self, op: Operation) -> Operation | None:
        witness = self._witnesses.get(op)
        if witness is not None and own_effects(witness) & _LASTING:
            between: list[Operation] = []
            holder = parent_of(witness)
            while holder is not None and holder is not op:
                between.append(holder)
                holder = parent_of(holder)
            if holder is op:
                for each in between:
                    self._answers[each] = witness
                return witness
        for region in op.regions:
            block = region._last
            while block is not None:
                inner = block._last
                while inner is not None:
                    witness = self._lasting(inner)
                    if witness is not None:
                        self._witnesses[op] = witness
                        return witness
                    inner = inner._previous
                block = block._previous
        return None


def branching_regions(region: Region, ops: list[Operation]) -> list[Region]:
    """Those with several blocks, among `region` and the regions of `ops`."""
    found = [region] if region._first is not region._last else []
    for op in ops:
        for inner in op._regions:
            if inner._first is not inner._last:
                found.append(inner)
    return found


def erase_unreachable_blocks(regions: list[Region]) -> bool:
    changed = False
    for region in regions:
        entry = region._first
        if entry is None:
            continue
        reached, pending = {entry}, [entry]
        while pending:
            for successor in pending.pop().successors:
                if successor not in reached:
                    reached.add(successor)
                    pending.append(successor)
        for block in blocks_in(region):
            if block not in reached:
                check_block_change(block, "erase a block of")
                unlink_block(block)
                destroy_block(block, ERASED)
                changed = True
    return changed


def erase_dead_code(
    ops: list[Operation], regions: list[Region], effects: Effects
) -> tuple[int, int]:
    """Erase what no lasting effect depends on, cycles included. `regions` are those that branch.

    Returns how many operations went, and how many blocks lost arguments.
    """
    if not regions and not _may_hold_dead_code(ops, effects):
        return 0, 0
    liveness = _Liveness(ops, regions, effects)
    doomed: dict[Block, set[int]] = {}
    for block in liveness.passed:
        for argument in block._arguments:
            if argument not in liveness.arguments:
                doomed.setdefault(block, set()).add(argument._index)
    erase_arguments(doomed)
    erased = 0
    for op in liveness.dead:
        if not op._state:
            check_move(op, "erase")
            unlink_op(op)
            destroy(op, ERASED)
            erased += 1
    return erased, len(doomed)


def _may_hold_dead_code(ops: list[Operation], effects: Effects) -> bool:
    """Without branches, dead code ends in an unused operation, or is a cycle in a graph."""
    for op in ops:
        if effects.is_dead(op):
            return True
        if op._operands and op._results:
            parent = parent_of(op)
            if parent is not None and parent._signature.bits & _MAY_BE_GRAPH:
                return True
    return False


class _Liveness:
    """The operations and block arguments that something with a lasting effect depends on.

    Users come after what they use, as a rule, so one walk backwards settles nearly all.
    """

    def __init__(self, ops: list[Operation], regions: list[Region], effects: Effects) -> None:
        self.arguments: set[Value] = set()
        self.passed: dict[Block, list[tuple[Value, ...]]] = {}
        """What each edge passes, for the blocks whose arguments can be removed."""
        self._live: i64 = new_mark()
        self._left_out: i64 = new_mark()
        self._pending: list[tuple[Value, ...]] = []
        inflow = Inflow()
        for region in regions:
            for block in blocks_in(region)[1:]:
                if block._arguments:
                    edges = inflow.edges_into(block)
                    if all_forward(edges):
                        self.passed[block] = [edge.values() for edge in edges]
        left_out: list[Operation] = []
        for op in reversed(ops):
            if op._successors:
                self._keep_branch(op)
            elif op._mark == self._live or not effects.is_removable(op):
                op._mark = self._live
                self._use(op._operands)
            else:
                op._mark = self._left_out
                left_out.append(op)
        while self._pending:
            self._use(self._pending.pop())
        self.dead = [op for op in reversed(left_out) if op._mark == self._left_out]

    def _keep_branch(self, op: Operation) -> None:
        """What a branch passes to a removable argument is live only if that is."""
        passed: set[int] = set()
        branch = op.interface(BranchLike)
        for number, successor in enumerate(op._successors):
            if branch is not None and successor in self.passed:
                passed.update(branch.forwarded(op, number))
        self._use(tuple([each for i, each in enumerate(op._operands) if i not in passed]))

    def _use(self, values: tuple[Value, ...]) -> None:
        for value in values:
            definer = value._op
            if definer is not None:
                if definer._mark == self._left_out:
                    self._pending.append(definer._operands)
                definer._mark = self._live
            elif self.passed and isinstance(value, BlockArgument) and value not in self.arguments:
                self.arguments.add(value)
                block = value._block
                if block is not None and block in self.passed:
                    self._pending.append(tuple([x[value._index] for x in self.passed[block]]))
