"""What public members ask before they act: is the handle live, and may this thread do so?"""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from ..errors import IRError, StaleHandleError
from .guards import check_kept, check_write, describe, refuse
from .lifetime import STALE, STALE_ADVICE, destroy
from .links import append_op, link_before, owner_of, parent_of, unlink_op

if TYPE_CHECKING:
    from .blocks import Block, Region
    from .context import Context
    from .operations import Operation
    from .signature import Signature
    from .values import Value


def check_live(op: Operation) -> None:
    """Raise unless `op` exists, and this thread may read it."""
    if op._state:
        _raise_stale(op)
    if op._keeper is not None:
        check_kept(op._keeper)


def _raise_stale(op: Operation) -> NoReturn:
    raise StaleHandleError(f"{describe(op)} {STALE_ADVICE}")


def visible_signature(op: Operation) -> Signature:
    """The signature as this thread may see it: a sibling's is the one it began with."""
    op._check_fresh()
    guard = op._guard
    return op._signature if guard is None or guard.is_visible() else guard.signature


def holder_of(op: Operation) -> Block:
    check_live(op)
    if op._block is None:
        refuse(op, "is not in a block")
    return op._block


def check_change(op: Operation, action: str) -> None:
    if op._state:
        _raise_stale(op)
    check_write(op, action, op)


def check_move(op: Operation, action: str) -> None:
    if op._state:
        _raise_stale(op)
    check_write(parent_of(op), action, op)
    if op._guard is not None:
        refuse(op, "is the anchor of a running pass, and must stay where it is")


def check_erase(op: Operation) -> None:
    check_move(op, "erase")
    for result in op._results:
        if result._use_count:
            for user in result.users:
                if not op.is_ancestor_of(user):
                    refuse(op, f"cannot be erased: {describe(user)} uses its result")


def check_block_live(block: Block) -> None:
    block._check_live()


def check_block_change(block: Block, action: str) -> None:
    if block._state:
        block._check_live()
    check_write(owner_of(block), action, None)


def check_insert(block: Block, before: Operation | None) -> None:
    check_block_change(block, "insert into")
    if before is not None and holder_of(before) is not block:
        refuse(before, "is not in the block to insert into")


def move_op(block: Block, op: Operation, before: Operation | None) -> None:
    check_insert(block, before)
    check_move(op, "move")
    if op._regions and op.is_ancestor_of(owner_of(block)):
        refuse(op, "cannot go inside itself")
    parent = owner_of(block)
    if parent is not None and parent.context is not op.context:
        if op._block is not None:
            refuse(op, "belongs to another context")
        _adopt(op, parent.context)
    unlink_op(op)
    if before is None:
        append_op(block, op)
    else:
        link_before(block, op, before)


def _adopt(op: Operation, context: Context) -> None:
    """What a pass built in `initialize` may serve modules of several contexts."""
    if op.context is not context:
        for each in op.walk():
            each._signature = each._signature.in_context(context)


def check_add(region: Region, before: Block | None) -> None:
    region._check_write("add a block to")
    if before is not None and before._region is not region:
        raise IRError(f"{before._describe()} is not in the region to insert into")


def check_value_change(value: Value, action: str) -> None:
    block = value._home()
    if block is not None:
        check_write(owner_of(block), action, value._op)
    elif value._op is None:
        value._check_live()


def stand_in_for(new: Operation, old: Operation) -> None:
    """Give a detached operation the surroundings and guard of `old`, which still stays linked."""
    _adopt(new, old.context)
    new._block, new._previous, new._next = old._block, old._previous, old._next
    new._order, new._guard = old._order, old._guard
    if old._guard is not None:
        old._guard.stand_in = new


def take_place_of(new: Operation, old: Operation) -> None:
    """Link an operation that is detached, or stands in for `old`, there. `old` becomes stale."""
    link_before(holder_of(old), new, old)
    unlink_op(old)
    destroy(old, STALE)
