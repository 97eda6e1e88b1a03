"""Hoisting out of loops, innermost first, so that an operation leaves as many as it can."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import ConditionallySpeculatable, Effect, LoopLike, Operation, Value, traits
from .._common import children
from .._poison import has_source_of_poison


def hoist_invariants(root: Operation) -> int:
    """Hoist from the loops inside `root`, and return how many moves that took."""
    loops = [
        op
        for op in root.walk()
        if op.regions and op.interface(LoopLike) is not None and not op.has_trait(traits.ISOLATED)
    ]
    moves = 0
    for loop in reversed(loops):
        for op in children(loop):
            if op.has_trait(traits.TERMINATOR) or not _is_invariant(op, loop):
                continue
            if _is_pure(op) and not (op.regions and _may_branch_on_poison(op, loop)):
                op.move_before(loop)
                moves += 1
    return moves


def _is_invariant(op: Operation, loop: Operation) -> bool:
    """Whether neither `op` nor anything inside it uses a value of the loop's own blocks."""
    if not op.regions:
        return not _uses_value_of(op, loop)
    return not any(_uses_value_of(inner, loop) for inner in op.walk())


def _uses_value_of(op: Operation, loop: Operation) -> bool:
    for value in op.operands:
        block = value.block
        if block is not None and block.parent_op is loop:
            return True
    return False


def _is_pure(root: Operation) -> bool:
    """Whether running it when the loop would not have can do no harm."""
    if root.effects != Effect.NONE:
        return False
    pending = [root]
    while pending:
        op = pending.pop()
        condition = op.interface(ConditionallySpeculatable)
        if condition is not None and not condition.is_speculatable(op):
            return False
        if op.has_trait(traits.RECURSIVELY_SPECULATABLE):
            pending.extend(children(op))
        elif condition is None and not op.has_trait(traits.PURE):
            return False
    return True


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
