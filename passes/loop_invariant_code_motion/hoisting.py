"""Hoisting out of loops. An operation leaves as many as it can, in one move."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import Borders, LoopLike, Operation, Value, can_run_early, traits
from .._common import children
from .._poison import has_source_of_poison


class _Level:
    """An operation with regions that the walk is inside, and what is to stay in those regions."""

    def __init__(self, op: Operation, floor: int) -> None:
        self.op = op
        self.floor = floor  # the outermost level that only loops separate from this one
        self.needs = 0  # a bit for each level whose values are used
        self.is_stuck = False  # whether something there is known not to be pure


class _Hoister:
    """Levels are numbered by depth. The root's is 0, and so is that of all outside it."""

    def __init__(self, root: Operation) -> None:
        self._levels = [_Level(root, 0)]
        self._depths: dict[Operation | None, int] = {}
        self._borders = Borders()
        self.moves = 0

    def visit(self, holder: Operation) -> None:
        depth = len(self._levels) - 1
        for op in children(holder):
            inside = self._enter(op) if op.regions else None
            if depth:
                self._place(op, inside, depth)

    def _enter(self, op: Operation) -> _Level:
        depth = self._depths[op] = len(self._levels)
        is_loop = op.interface(LoopLike) is not None
        self._levels.append(_Level(op, self._levels[-1].floor if is_loop else depth))
        self.visit(op)
        return self._levels.pop()

    def _place(self, op: Operation, inside: _Level | None, depth: int) -> None:
        level = self._levels[depth]
        needs = 0 if inside is None else inside.needs & ((2 << depth) - 1)
        for value in op.operands:
            block = value.block
            needs |= 1 << self._depths.get(None if block is None else block.parent_op, 0)
        target = max(needs.bit_length() - 1, level.floor)
        if inside is not None and inside.is_stuck and op.has_trait(traits.RECURSIVE_EFFECTS):
            level.is_stuck = True
        elif target < depth and not op.has_trait(traits.TERMINATOR):
            if can_run_early(op):
                level = self._levels[self._hoist(op, target, depth)]
            else:
                level.is_stuck = True
        level.needs |= needs

    def _hoist(self, op: Operation, outermost: int, depth: int) -> int:
        """Move `op` towards a level, as far as it means the same. Return where it is then."""
        for target in range(outermost, depth):
            loop = self._levels[target + 1].op
            if loop.parent_block is not None and self._borders.can_move(op, loop.parent_block):
                if op.regions and _may_branch_on_poison(op, loop):
                    break
                op.move_before(loop)
                self.moves += depth - target
                return target
        return depth


def hoist_invariants(root: Operation) -> int:
    """Hoist from the loops inside `root`, and return how often an operation has left one."""
    hoister = _Hoister(root)
    hoister.visit(root)
    return hoister.moves


def _tested(op: Operation) -> Sequence[Value]:
    """The operands that decide which way `op` goes."""
    if op.name == "scf.if":
        return op.operands
    loop = op.interface(LoopLike)
    counters = [] if loop is None else loop.counters(op)
    return [x for each in counters for x in (each.lower, each.upper) if isinstance(x, Value)]


def _may_branch_on_poison(op: Operation, loop: Operation) -> bool:
    """A loop that never runs may be all that keeps a branch inside it from being undefined."""
    tested = _tested(loop)
    return any(has_source_of_poison(_tested(each), tested) for each in op.walk() if each.regions)
