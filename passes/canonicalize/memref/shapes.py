"""What the rules for `memref` share."""

from __future__ import annotations

from typing import cast

from ....engine import Rewriter
from ....ir import MemRefType, Operation, Value
from ..matching import array_of
from ..mixed import Mixed, mixed


def memref_type(value: Value) -> MemRefType:
    return cast(MemRefType, value.type)


def slice_of(op: Operation) -> list[Mixed]:
    """The offsets, sizes and strides of a view."""
    names = ("offsets", "sizes", "strides")
    return [mixed(array_of(op, f"static_{name}"), op.operand_group(name)) for name in names]


def replace_with_cast(op: Operation, value: Value, rewriter: Rewriter) -> None:
    rewriter.replace_with(op, "memref.cast", [value])
