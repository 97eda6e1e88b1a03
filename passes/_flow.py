"""Where a value may end up, told from types alone, so that no operation needs to be known."""

from __future__ import annotations

from collections.abc import Callable

from ..ir import FunctionLike, Operation, Type, Value, traits


def possible_copies(start: Value, may_hold: Callable[[Type], bool]) -> list[Value]:
    """`start`, and the values of its function that may get it, other than through memory."""
    found, seen = [start], {start}
    for value in found:
        for user in value.users:
            for other in _receivers(user):
                if other not in seen and may_hold(other.type):
                    seen.add(other)
                    found.append(other)
    return found


def _receivers(op: Operation) -> list[Value]:
    """The values that `op` may hand an operand to."""
    blocks = [*op.successors, *[each.entry for each in op.regions if each.entry is not None]]
    found: list[Value] = [*op.results, *[each for block in blocks for each in block.arguments]]
    if op.has_trait(traits.TERMINATOR) and not op.successors:
        parent = op.parent_op
        if parent is not None and parent.interface(FunctionLike) is None:
            found += _receivers(parent)
    return found
