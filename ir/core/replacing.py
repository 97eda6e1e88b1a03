"""Replacing many values at once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .checks import check_value_change
from .links import add_user
from .values import Value, check_usable

if TYPE_CHECKING:
    from .operations import Operation


def replace_all_uses(replacements: Mapping[Value, Value]) -> None:
    """Make the users of each key use its value instead, all at the same moment.

    An operation is rewritten once however many of its operands change, where replacing them one
    by one would take time in the square of their number.
    """
    for old, new in replacements.items():
        check_usable(new)
        check_value_change(old, "replace a value of")
    changes = {old: new for old, new in replacements.items() if old is not new}
    counts: dict[Operation, dict[Value, int]] = {}
    moves: list[tuple[Value, Operation, int]] = []
    for old, new in changes.items():
        # An operation's last entry gives its place among the users.
        for op in list(dict.fromkeys(old._users[::-1]))[::-1]:
            if op not in counts:
                counts[op] = _rewrite(op, changes)
            moves.append((new, op, counts[op].get(old, 0)))
        old._users.clear()
        old._use_count = 0
    for new, op, count in moves:
        for _ in range(count):
            add_user(new, op)


def _rewrite(op: Operation, changes: dict[Value, Value]) -> dict[Value, int]:
    """Change the operands, and return how many each old value was."""
    counts: dict[Value, int] = {}
    for each in op._operands:
        if each in changes:
            counts[each] = counts.get(each, 0) + 1
    op._operands = tuple([changes.get(each, each) for each in op._operands])
    return counts
