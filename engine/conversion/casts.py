"""The casts that stand between converted and unconverted code, and how they cancel."""

from __future__ import annotations

from typing import Final

from ...ir.attributes.base import Type
from ...ir.attributes.builtin import EMPTY
from ...ir.core import (
    ERASED,
    Block,
    Operation,
    Value,
    append_op,
    check_change,
    destroy,
    link_before,
    op_kind,
    unlink_op,
)
from ...ir.core.replacing import replace_all_uses
from ...ir.limits import HEADROOM
from ..rewriting.traversal import list_ops

CAST: Final = "builtin.unrealized_conversion_cast"


def reconcile_casts(op: Operation) -> int:
    """Remove the casts inside `op` that are unused or undo one another. Return how many went."""
    ops: list[Operation] = []
    with HEADROOM:
        for region in op.regions:
            list_ops(region, False, ops)
    kind = op_kind(op.context, CAST)
    casts = [each for each in ops if each._signature.kind is kind]
    if casts:
        check_change(op, "rewrite")
    return len(casts) - len(reconcile(casts))


def make_cast(
    values: tuple[Value, ...],
    types: tuple[Type, ...],
    near: Operation,
    block: Block,
    before: Operation | None,
) -> Operation:
    """Insert a cast that has the location of `near`."""
    signature = op_kind(near.context, CAST).signature(EMPTY, EMPTY, types)
    cast = Operation(signature, values, near._location, near._place)
    if before is None:
        append_op(block, cast)
    else:
        link_before(block, cast, before)
    return cast


def have_types(values: tuple[Value, ...], types: tuple[Type, ...]) -> bool:
    if len(values) != len(types):
        return False
    for index, value in enumerate(values):
        if value._type is not types[index]:
            return False
    return True


def cast_behind(values: tuple[Value, ...]) -> Operation | None:
    """The cast whose results are just these values."""
    op = values[0]._op if values else None
    return op if op is not None and op._signature.name == CAST and op._results == values else None


def reconcile(casts: list[Operation]) -> list[Operation]:
    """Remove those of `casts` that undo others or serve nothing, and return the rest."""
    shorter: dict[Value, Value] = {}
    for cast in casts:
        for index, value in enumerate(_origin(cast)):
            shorter[cast._results[index]] = value
    if shorter:
        replace_all_uses(_followed(shorter))
    uses: dict[Value, int] = {}
    for cast in casts:
        for value in cast._operands:
            uses[value] = uses.get(value, 0) + 1
    needed = [x for x in casts if any(each._use_count > uses.get(each, 0) for each in x._results)]
    doomed = dict.fromkeys(casts)
    while needed:
        cast = needed.pop()
        if cast in doomed:
            del doomed[cast]
            needed += [each._op for each in cast._operands if each._op is not None]
    for cast in doomed:
        unlink_op(cast)
        destroy(cast, ERASED)
    return [cast for cast in casts if not cast._state]


def _origin(cast: Operation) -> tuple[Value, ...]:
    """The nearest values up the chain of casts that have the types of this one, if any do."""
    link: Operation | None = cast
    seen: set[Operation] = set()  # a graph region or unreachable code may hold a ring of casts
    while link is not None and link not in seen:
        if have_types(link._operands, cast._signature.types):
            return link._operands
        seen.add(link)
        link = cast_behind(link._operands)
    return ()


def _followed(steps: dict[Value, Value]) -> dict[Value, Value]:
    """Lead each key to the end of its way, where it has one."""
    ends: dict[Value, Value] = {}
    for start in steps:
        value = start
        way: dict[Value, None] = {}
        while value in steps and value not in ends and value not in way:
            way[value] = None
            value = steps[value]
        for each in way:
            ends[each] = ends.get(value, value)
    return ends
