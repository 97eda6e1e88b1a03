"""Copies of IR that isolation does not guard, and that leave unread bodies unread."""

from __future__ import annotations

from ..core import (
    STALE,
    Operation,
    add_regions,
    destroy,
    set_source,
    source_of,
    take_blocks,
    visible_signature,
)
from ..core.stored import replace_body, stored_body
from .changes import header_of, set_header
from .packing import pack_op, unpack_op


def whole_copy(op: Operation) -> Operation:
    copy = unpack_op(op.context, pack_op(op))[0]
    set_source(copy, source_of(op))
    return copy


def header_copy(op: Operation) -> Operation:
    """A detached operation like `op`, with no operands and empty regions."""
    copy = Operation(visible_signature(op), (), op.location, 0)
    add_regions(copy, len(op._regions))
    return copy


def take_over(root: Operation, other: Operation) -> None:
    """Give `root` all that a detached operation of its name holds. Old handles into it go stale."""
    replace_body(root, stored_body(other))
    for index, region in enumerate(other._regions):
        take_blocks(root._regions[index], region)
    set_header(root, header_of(other))
    set_source(root, source_of(other))
    destroy(other, STALE)
