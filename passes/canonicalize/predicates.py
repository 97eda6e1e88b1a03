"""The predicates of `arith.cmpi`, by their numbers."""

from __future__ import annotations

from typing import Final

from ...ir import ShapedType, Type
from .numbers import I1

EQUAL: Final = 0
NOT_EQUAL: Final = 1
SIGNED_LESS: Final = 2
UNSIGNED_LESS: Final = 6

# The outcomes of comparing, as bits. A predicate is the set of those that make it true.
BELOW: Final = 1
SAME: Final = 2
ABOVE: Final = 4
UNORDERED: Final = 8

_ORDERS: Final = (BELOW, BELOW | SAME, ABOVE, ABOVE | SAME)
OUTCOMES: Final = (SAME, BELOW | ABOVE, *_ORDERS, *_ORDERS)

SWAPPED: Final = (0, 1, 4, 5, 2, 3, 8, 9, 6, 7)
INVERTED: Final = (1, 0, 5, 4, 3, 2, 9, 8, 7, 6)


def outcome(a: int, b: int) -> int:
    return BELOW if a < b else ABOVE if a > b else SAME


def bool_like(type: Type) -> Type:
    return type.with_element_type(I1) if isinstance(type, ShapedType) else I1
