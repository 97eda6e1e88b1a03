"""Listing and marking the operations of a region, and putting their use lists in a known order."""

from __future__ import annotations

from itertools import count
from typing import Final

from ...ir.core import Operation, Region, Value

_MARKS: Final = count(1)


def new_mark() -> int:
    """A number that no operation has as its `_mark`. With it, a worklist needs no set."""
    return next(_MARKS)


def list_ops(
    region: Region,
    parents_first: bool,
    ops: list[Operation],
    holders: list[Operation] | None = None,
) -> list[Operation]:
    """Append every operation in `region`, at any depth, to `ops`, and return that.

    Those with regions also go to `holders`.
    """
    block = region._first
    while block is not None:
        op = block._first
        while op is not None:
            if op._regions and not parents_first:
                for inner in op.regions:
                    list_ops(inner, False, ops, holders)
            ops.append(op)
            if op._regions and holders is not None:
                holders.append(op)
            if op._regions and parents_first:
                for inner in op.regions:
                    list_ops(inner, True, ops, holders)
            op = op._next
        block = block._next
    return ops


def order_uses(region: Region) -> None:
    """Order the users of each value as parsing does.

    The order of rewrites follows that of users, which otherwise depends on whether earlier
    passes ran on these very objects or in another process.
    """
    ops = list_ops(region, False, [])
    _forget_argument_users(region)
    for op in ops:
        for result in op._results:
            _forget_users(result)
        for inner in op._regions:
            _forget_argument_users(inner)
    for op in ops:
        for value in op._operands:
            if len(value._users) < value._use_count:
                value._users.append(op)


def _forget_argument_users(region: Region) -> None:
    block = region._first
    while block is not None:
        for argument in block._arguments:
            _forget_users(argument)
        block = block._next


def _forget_users(value: Value) -> None:
    if len(value._users) > 1:
        value._users = []
