"""Copies of IR that isolation does not guard, and that leave unread bodies unread."""

from __future__ import annotations

from ..ir import Operation
from ..ir.body.packing import pack_op, unpack_op
from ..ir.core import add_regions, set_source, source_of, visible_signature


def whole_copy(op: Operation) -> Operation:
    copy = unpack_op(op.context, pack_op(op)[0])[0]
    set_source(copy, source_of(op))
    return copy


def header_copy(op: Operation) -> Operation:
    """A detached operation like `op`, with no operands and empty regions."""
    copy = Operation(visible_signature(op), (), op.location, 0)
    add_regions(copy, len(op._regions))
    return copy
