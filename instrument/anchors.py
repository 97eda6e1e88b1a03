"""Where an anchor stands, and what it is called."""

from __future__ import annotations

from ..ir import Operation


def lineage(op: Operation) -> list[Operation]:
    """The ancestors of `op`, outermost first, and then `op`."""
    found = [op]
    while (parent := found[-1].parent_op) is not None:
        found.append(parent)
    return found[::-1]


def describe_anchor(op: Operation) -> str:
    """`'func.func' operation: @name`, as MLIR's banners and notes have it."""
    symbol = op.symbol_name
    return f"'{op.name}' operation" + ("" if symbol is None else f": @{symbol}")
