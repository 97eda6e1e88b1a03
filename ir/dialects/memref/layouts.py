"""Strides and offsets of memref types, where any number may be `DYNAMIC`."""

from __future__ import annotations

from collections.abc import Sequence

from ...attributes.affine import AffineExpr, AffineMapAttr
from ...attributes.types import DYNAMIC, MemRefType, StridedLayoutAttr


def plus(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else a + b


def times(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) and a and b else a * b


def may_equal(a: int, b: int) -> bool:
    return a == b or DYNAMIC in (a, b)


def is_plain(type: MemRefType) -> bool:
    """Whether the layout is the identity map, which one strided layout also is."""
    return type.layout is None or type.layout is StridedLayoutAttr.get(0, [1])


def strided(type: MemRefType) -> StridedLayoutAttr | None:
    """The layout of a ranked type as an offset and strides, if it can be put so."""
    layout = type.layout
    if isinstance(layout, StridedLayoutAttr):
        return layout
    if layout is None:
        strides, step = [], 1
        for size in reversed(type.shape):
            strides.append(step)
            step = times(step, size or DYNAMIC)
        return StridedLayoutAttr.get(0, reversed(strides))
    terms = [0] * (len(type.shape) + 1)
    if isinstance(layout, AffineMapAttr) and len(layout.results) == 1:
        if _collect(layout.results[0], 1, terms):
            return StridedLayoutAttr.get(terms[-1], terms[:-1])
    return None


def _value(expr: AffineExpr) -> int:
    return expr.value if expr.kind == "constant" else DYNAMIC


def _collect(expr: AffineExpr, factor: int, terms: list[int]) -> bool:
    """Add `factor * expr` to the coefficient of each dimension, and to the offset after them."""
    if expr.kind == "dim":
        terms[expr.value] = plus(terms[expr.value], factor)
    elif expr.kind in ("constant", "symbol"):
        terms[-1] = plus(terms[-1], times(factor, _value(expr)))
    elif expr.kind == "+":
        return _collect(expr.lhs, factor, terms) and _collect(expr.rhs, factor, terms)
    elif expr.kind == "*":
        scaled, scale = (expr.rhs, expr.lhs) if expr.rhs.has_dims else (expr.lhs, expr.rhs)
        return _collect(scaled, times(factor, _value(scale)), terms)
    else:
        return False
    return True


def reshaped(
    type: MemRefType, shape: Sequence[int], layout: StridedLayoutAttr | None
) -> MemRefType:
    return MemRefType.get(shape, type.element_type, layout, type.memory_space)


def sliced(
    layout: StridedLayoutAttr, offsets: Sequence[int], steps: Sequence[int]
) -> StridedLayoutAttr:
    start = layout.offset
    for term in map(times, offsets, layout.strides):
        start = plus(start, term)
    return StridedLayoutAttr.get(start, map(times, steps, layout.strides))
