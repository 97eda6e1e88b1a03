"""Sizes, offsets and strides that are each either a number or a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, cast

from ....engine import Rewriter
from ....ir import DYNAMIC, MemRefType, Operation, Value
from ..matching import array_of
from ..numbers import integer_of

Mixed: TypeAlias = list[int | Value]


def memref_type(value: Value) -> MemRefType:
    return cast(MemRefType, value.type)


def mixed(numbers: Sequence[int], values: Sequence[Value]) -> Mixed:
    """Put a value in the place of each dynamic number."""
    rest = iter(values)
    return [next(rest) if each == DYNAMIC else each for each in numbers]


def slice_of(op: Operation) -> list[Mixed]:
    """The offsets, sizes and strides of a view."""
    names = ("offsets", "sizes", "strides")
    return [mixed(array_of(op, f"static_{name}"), op.operand_group(name)) for name in names]


def resolved(entries: Mixed, least: int = 0) -> Mixed:
    """Turn the values that are constants of at least `least` into numbers."""
    numbers = [each if isinstance(each, int) else integer_of(each) for each in entries]
    return [
        old if new is None or new < least else new
        for old, new in zip(entries, numbers, strict=True)
    ]


def numbers_in(entries: Mixed) -> list[int]:
    return [each if isinstance(each, int) else DYNAMIC for each in entries]


def values_in(entries: Mixed) -> list[Value]:
    return [each for each in entries if isinstance(each, Value)]


def replace_with_cast(op: Operation, value: Value, rewriter: Rewriter) -> None:
    rewriter.replace_with(op, "memref.cast", [value])
