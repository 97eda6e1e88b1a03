"""The reductions of `affine.parallel`, as `arith` computes them."""

from __future__ import annotations

from math import inf, isnan, nan
from typing import Final, cast

from ...ir import FloatAttr, FloatType, IndexType, IntegerType, Type, Value, bit_width, ops

arith = ops.arith

# For each kind of reduction, by its number: the operation, and the value that changes nothing.
_REDUCTIONS: Final[tuple[tuple[str, float], ...]] = (
    *[("addf", 0), ("addi", 0), ("andi", -1), ("assign", 0)],
    *[("maximumf", -inf), ("maxnumf", nan), ("maxsi", -inf), ("maxui", 0)],
    *[("minimumf", inf), ("minnumf", nan), ("minsi", inf), ("minui", -1)],
    *[("mulf", 1), ("muli", 1), ("ori", 0), ("xori", 0)],
)


def _signless(type: Type) -> Type:
    """`arith` takes no integer that has a sign."""
    return IntegerType.get(type.width) if isinstance(type, IntegerType) else type


def _cast(value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    return cast(Value, ops.builtin.unrealized_conversion_cast([value], [type]))


def neutral(kind: int, type: Type) -> Value:
    """What a reduction starts with."""
    name, number = _REDUCTIONS[kind]
    if not isinstance(type, (IntegerType, IndexType, FloatType)):  # `assign` never reads it
        return ops.ub.poison(type)
    if isinstance(type, FloatType):
        return arith.constant(_float(number, name.startswith("max"), type), type)
    if name.endswith("si"):
        half = 1 << bit_width(type) >> 1
        number = -half if number < 0 else half - 1
    return _cast(arith.constant(number if bit_width(type) else 0, _signless(type)), type)


def _float(number: float, is_least: bool, type: FloatType) -> FloatAttr:
    """Where a narrow type lacks an infinity or a NaN, its least or greatest number does as well."""
    format = type.format
    bits = format.from_float(number)
    if abs(number) <= 1 or (format.is_nan(bits) if isnan(number) else format.is_infinite(bits)):
        return FloatAttr.from_bits(bits, type)
    numbers = [each for each in range(1 << type.width) if not format.is_nan(each)]
    return FloatAttr.from_bits((min if is_least else max)(numbers, key=format.to_float), type)


def combine(kind: int, a: Value, b: Value) -> Value:
    name, type = _REDUCTIONS[kind][0], _signless(a.type)
    if name == "assign":
        return b
    return _cast(getattr(arith, name)(_cast(a, type), _cast(b, type)), a.type)
