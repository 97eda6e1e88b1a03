"""Copies of IR that isolation does not guard, and that leave unread bodies unread."""

from __future__ import annotations

from ..ir import Operation
from ..ir.flat.packing import pack_op, unpack_op


def whole_copy(op: Operation) -> Operation:
    copy = unpack_op(op.context, pack_op(op)[0])[0]
    copy._source = op._source
    return copy


def header_copy(op: Operation) -> Operation:
    """A detached operation like `op`, with no operands and empty regions."""
    copy = Operation(op._header(), (), op.location, 0)
    copy._add_regions(len(op._regions))
    return copy
