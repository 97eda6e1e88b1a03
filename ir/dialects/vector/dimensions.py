"""A vector's dimensions, each a size and whether it is scalable."""

from __future__ import annotations

from collections.abc import Iterable

from ...attributes.base import Type
from ...attributes.types import VectorType

Dimension = tuple[int, bool]


def dimensions(type: Type) -> list[Dimension]:
    """A scalar has none."""
    return list(zip(type.shape, type.scalable, strict=True)) if isinstance(type, VectorType) else []


def vector_of(dims: Iterable[Dimension], element: Type) -> VectorType:
    listed = list(dims)
    return VectorType.get([size for size, _ in listed], element, [flag for _, flag in listed])


def vector_type(type: Type) -> VectorType:
    """For custom syntax, which reports a `ValueError`."""
    if not isinstance(type, VectorType):
        raise ValueError(f"requires vector type, not '{type}'")
    return type
