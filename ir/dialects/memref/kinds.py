"""The constraints that `memref` operations share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from ...attributes.types import DYNAMIC, I64, MemRefType, StridedLayoutAttr
from ...declare.constraints import (
    INDEX_TYPE,
    Constraint,
    instance_of,
    integer_attr,
    optional,
    variadic,
)
from ...errors import Invalid

if TYPE_CHECKING:
    from ...core import Operation, Value


def ranked(summary: str, accepts: Callable[[MemRefType], bool] = lambda type: True) -> Constraint:
    return Constraint(
        summary, lambda type: isinstance(type, MemRefType) and type.has_rank and accepts(type)
    )


def memref_type(value: Value) -> MemRefType:
    """The type of a value that its constraint has shown to be a memref."""
    return cast(MemRefType, value.type)


def layout_of(type: MemRefType) -> StridedLayoutAttr:
    """The layout of a type that is known to be strided."""
    return cast(StridedLayoutAttr, type.strided_layout)


def verify_dynamic_sizes(op: Operation, name: str) -> None:
    given, needed = len(op.operand_range(name)), memref_type(op.results[0]).shape.count(DYNAMIC)
    if given != needed:
        raise Invalid(f"incorrect number of dynamic sizes, has {given}, expected {needed}")


def is_power_of_two(value: int) -> bool:
    return value > 0 and not value & (value - 1)


MEMREF = ranked("memref of any type values")
ANY_MEMREF = instance_of("ranked or unranked memref of any type values", MemRefType)
STRIDED = ranked("strided memref of any type values", lambda type: type.strided_layout is not None)
INDICES = variadic(INDEX_TYPE)
ALIGNMENT = {
    "alignment": optional(
        integer_attr(
            "64-bit signless integer attribute whose value is positive "
            "and whose value is a power of two > 0",
            I64,
            is_power_of_two,
        )
    )
}
