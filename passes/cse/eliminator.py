"""Common sub-expression elimination, with the results of MLIR's.

Two operations are equivalent if they have one signature, the same operands (in any order, if they
commute) and identical single-block regions. The later one is replaced if the earlier dominates
it and neither has effects, or if both only read, in one block, with no write between them.
One is not replaced from beyond a border that changes its meaning.
Erasure waits for the end, so an operation that only dead ones use survives this run.
"""

from __future__ import annotations

from typing import Final

from ...ir import (
    Block,
    Borders,
    Dominance,
    Effect,
    Operation,
    Region,
    Value,
    replace_all_uses,
    traits,
)

_WIDE: Final = 64


class Eliminator:
    """One run over one operation."""

    def __init__(self, dominance: Dominance) -> None:
        self._dominance = dominance
        self._borders = Borders()
        self._known: dict[object, Operation] = {}
        # The keys added since the scopes began, so that leaving one can take them out again.
        self._added: list[object] = []
        self._deep_keys: dict[Operation, object] = {}
        self._doomed: list[Operation] = []
        self._postponed: dict[Value, Value] = {}
        self._writes = 0  # how many operations that write have been met
        self.replaced = 0
        self.dead = 0

    def run(self, op: Operation) -> bool:
        """Simplify the regions of `op`, and return whether anything changed."""
        for region in op.regions:
            self._region(region)
        self._catch_up()
        for each in self._doomed:
            each.erase()
        return self.replaced + self.dead > 0

    def _catch_up(self) -> None:
        if self._postponed:
            replace_all_uses(self._postponed)
            self._postponed = {}

    def _leave(self, mark: int) -> None:
        added = self._added
        if not mark:
            self._known.clear()
            added.clear()
        while len(added) > mark:
            del self._known[added.pop()]

    def _region(self, region: Region) -> None:
        blocks, start = region.blocks, len(self._added)
        if len(blocks) == 1:
            self._block(blocks[0], self._dominance.has_ssa_dominance(region))
        elif blocks:
            tree = self._dominance.tree(region)
            pending = [(blocks[0], start)]
            while pending:
                block, mark = pending.pop()
                self._leave(mark)
                self._block(block, True)
                for child in reversed(tree.children(block)):
                    pending.append((child, len(self._added)))
        self._leave(start)

    def _block(self, block: Block, is_ordered: bool) -> None:
        reads: dict[object, Operation] = {}  # since the last write
        op = block.first_op
        while op is not None:
            if self._postponed and len(op.operands) >= _WIDE:
                self._catch_up()
            has_regions = len(op.regions) > 0
            if has_regions:
                writes = self._writes
                for region in op.regions:
                    self._region(region)
                # Asking for its effects would search all inside it again, at each level of a nest.
                if self._writes != writes and op.has_trait(traits.RECURSIVE_EFFECTS):
                    reads.clear()
                    op = op.next_op
                    continue
                self._writes = writes
            effects = op.effects
            if op.is_trivially_dead:
                self._doomed.append(op)
                self.dead += 1
            elif effects & Effect.WRITE:
                self._writes += 1
                reads.clear()
            elif op.has_trait(traits.TERMINATOR):
                pass
            elif effects == Effect.NONE:
                existing = self._twin_with_regions(op) if has_regions else self._twin(_key(op), op)
                if existing is not op:
                    self._replace(op, existing, is_ordered)
            elif effects == Effect.READ and not has_regions:
                existing = reads.setdefault(_key(op), op)
                if existing is not op:
                    self._replace(op, existing, is_ordered)
            op = op.next_op

    def _twin(self, key: object, op: Operation) -> Operation:
        """The known operation that can replace `op`, which becomes known if there is none.

        Where that lies beyond a border, the one on this side is known under a key made from it.
        """
        existing = self._first(key, op)
        while existing is not op and not self._borders.can_merge(op, existing):
            if existing.parent_region is op.parent_region:
                return op
            existing = self._first(existing, op)
        return existing

    def _first(self, key: object, op: Operation) -> Operation:
        existing = self._known.setdefault(key, op)
        if existing is op:
            self._added.append(key)
        return existing

    def _twin_with_regions(self, op: Operation) -> Operation:
        if any(len(region.blocks) > 1 for region in op.regions):
            return op
        first = self._first(_key(op), op)
        if first is op:
            return op
        if self._deep_key(first) == self._deep_key(op) and self._borders.can_merge(op, first):
            return first
        return self._twin(self._deep_key(op), op)

    def _deep_key(self, op: Operation) -> object:
        if op not in self._deep_keys:
            self._deep_keys[op] = (_key(op), _structure(op))
        return self._deep_keys[op]

    def _replace(self, op: Operation, existing: Operation, is_ordered: bool) -> None:
        self.replaced += 1
        if not existing.has_location:
            existing.set_location(op.location)
        if is_ordered:
            if _only_feeds_wide_user(op):
                self._postponed[op.result] = existing.result
            else:
                op.replace_all_uses_with(existing.results)
            self._doomed.append(op)
            return
        # In a graph region, users that are known already must keep the operands of their key.
        for result in op.results:
            for user in result.users:
                if _key(user) not in self._known:
                    twin = existing.results[result.index]
                    user.set_operands([twin if each is result else each for each in user.operands])
        if all(not result.use_count for result in op.results):
            self._doomed.append(op)


def _only_feeds_wide_user(op: Operation) -> bool:
    """The operands of a large switch are best replaced all at once, when the walk reaches it."""
    results = op.results
    if len(results) != 1 or results[0].use_count != 1:
        return False
    return len(results[0].users[0].operands) >= _WIDE


def _key(op: Operation) -> object:
    operands = op.operands
    if len(operands) == 2:
        first, second = operands[0], operands[1]
        if id(second) < id(first) and op.has_trait(traits.COMMUTATIVE):
            return (op.signature, second, first)
        return (op.signature, first, second)
    if len(operands) > 2 and op.has_trait(traits.COMMUTATIVE):
        operands = tuple(sorted(operands, key=id))
    return (op.signature, operands)


def _structure(root: Operation) -> tuple[object, ...]:
    """All inside `root`, with its own values and blocks replaced by their positions."""
    ops = list(root.walk())
    numbers: dict[Value | Block, int] = {}
    parts: list[object] = []
    for op in ops:
        for result in op.results:
            numbers[result] = len(numbers)
        for region in op.regions:
            parts.append(len(region.blocks))
            for block in region.blocks:
                numbers[block] = len(numbers)
                parts.append((len(block.operations), tuple([x.type for x in block.arguments])))
                for argument in block.arguments:
                    numbers[argument] = len(numbers)
    for op in ops[1:]:
        operands = [~numbers[each] if each in numbers else id(each) for each in op.operands]
        successors = tuple([numbers[each] for each in op.successors])
        parts.append((op.signature, tuple(operands), successors, len(op.regions)))
    return tuple(parts)
