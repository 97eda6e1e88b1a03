"""Arithmetic on sizes, strides and offsets, where any number may be `DYNAMIC`."""

from __future__ import annotations

from typing import Final

from .affine import AffineExpr

DYNAMIC: Final = -(1 << 63)
"""A size, stride or offset that is known only at run time: `?` in the text."""


def plus(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else a + b


def times(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) and a and b else a * b


def row_major(shape: tuple[int, ...]) -> list[int]:
    strides, step = [], 1
    for size in reversed(shape):
        strides.append(step)
        step = times(step, size or DYNAMIC)
    return strides[::-1]


def linear_terms(expr: AffineExpr, rank: int) -> list[int] | None:
    """The coefficient of each dimension and then the offset, if `expr` is such a sum."""
    terms = [0] * (rank + 1)
    return terms if _collect(expr, 1, terms) else None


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
