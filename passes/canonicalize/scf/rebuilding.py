"""Making an operation with regions anew, as changing its results requires."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ....engine import Rewriter
from ....ir import Operation, Type, Value


def rebuild(
    op: Operation,
    types: Sequence[Type],
    rewriter: Rewriter,
    attributes: Mapping[str, object] | None = None,
) -> Operation:
    """Make a twin of `op` with other result types, and move the blocks over. `op` stays."""
    twin = rewriter.create(op.name, op.operands, types, attributes, regions=len(op.regions))
    for source, target in zip(op.regions, twin.regions, strict=True):
        rewriter.move_blocks(source, target)
    return twin


def replace_terminator(end: Operation, operands: Sequence[Value], rewriter: Rewriter) -> None:
    rewriter.replace_with(end, end.name, operands)
