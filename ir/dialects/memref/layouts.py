"""Strides and offsets of memref types, where any number may be `DYNAMIC`."""

from __future__ import annotations

from collections.abc import Sequence

from ...attributes.types import DYNAMIC, MemRefType, StridedLayoutAttr


def may_equal(a: int, b: int) -> bool:
    return a == b or DYNAMIC in (a, b)


def is_plain(type: MemRefType) -> bool:
    """Whether the layout is the identity map, which one strided layout also is."""
    return type.layout is None or type.layout is StridedLayoutAttr.get(0, [1])


def reshaped(
    type: MemRefType, shape: Sequence[int], layout: StridedLayoutAttr | None
) -> MemRefType:
    return MemRefType.get(shape, type.element_type, layout, type.memory_space)
