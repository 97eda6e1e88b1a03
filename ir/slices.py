"""Slices: the operations that feed some values, or that those values feed.

An operation with regions counts as one, which uses all that its regions take from outside.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from .core import Block, Operation, Value, order_of

Start: TypeAlias = Operation | Value | Iterable[Operation | Value]


def backward_slice(
    start: Start,
    *,
    stop_at: Iterable[Value] = (),
    where: Callable[[Operation], bool] | None = None,
    inclusive: bool = False,
) -> list[Operation]:
    """The operations that compute a value, or an operation's inputs, in the order of the text.

    The search ends at block arguments and at the values in `stop_at`, and neither takes nor passes
    an operation that `where` turns down. `inclusive` lists the operations in `start` too.
    """
    return _slice(start, inputs_of, _definers, set(stop_at), where, inclusive)


def forward_slice(
    start: Start,
    *,
    stop_at: Iterable[Value] = (),
    where: Callable[[Operation], bool] | None = None,
    inclusive: bool = False,
) -> list[Operation]:
    """The operations that depend on a value, or on an operation's results. See `backward_slice`.

    The search ends at terminators, and does not go through memory.
    """
    return _slice(start, lambda op: op.results, _consumers, set(stop_at), where, inclusive)


def inputs_of(op: Operation) -> list[Value]:
    """The values from outside that `op` and all inside it use, once each."""
    ops = list(op.walk())
    inside = {block for each in ops for region in each.regions for block in region.blocks}
    return list(dict.fromkeys(x for each in ops for x in each.operands if x.block not in inside))


def _definers(value: Value) -> list[Operation]:
    return [] if value.defining_op is None else [value.defining_op]


def _consumers(value: Value) -> list[Operation]:
    """Its users. For one in a nested region, the operation beside the value that holds it."""
    home = None if value.block is None else value.block.parent_region
    found: list[Operation] = []
    for user in value.users:
        while user.parent_region is not home and (holder := user.parent_op) is not None:
            user = holder
        found.append(user)
    return found


def _slice(
    start: Start,
    values_of: Callable[[Operation], Iterable[Value]],
    neighbours_of: Callable[[Value], list[Operation]],
    seen: set[Value],
    where: Callable[[Operation], bool] | None,
    inclusive: bool,
) -> list[Operation]:
    roots = [start] if isinstance(start, (Operation, Value)) else list(start)
    given = {each for each in roots if isinstance(each, Operation)}
    pending = [
        x for root in roots for x in ([root] if isinstance(root, Value) else values_of(root))
    ]
    found = given.copy()
    while pending:
        value = pending.pop()
        if value not in seen:
            seen.add(value)
            for op in neighbours_of(value):
                if op not in found and (where is None or where(op)):
                    found.add(op)
                    pending += values_of(op)
    return in_text_order(found if inclusive else found - given)


def in_text_order(ops: Iterable[Operation]) -> list[Operation]:
    """Sort operations that lie anywhere inside one root."""
    numbers: dict[Block, int] = {}

    def position(op: Operation) -> list[int]:
        path: list[int] = []
        while (block := op.parent_block) is not None and (holder := block.parent_op) is not None:
            if block not in numbers:
                blocks = [each for region in holder.regions for each in region.blocks]
                numbers.update({each: number for number, each in enumerate(blocks)})
            path += [order_of(op), numbers[block]]
            op = holder
        return path[::-1]

    return sorted(ops, key=position)
