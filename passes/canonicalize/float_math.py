"""IEEE 754 arithmetic on the bits of any float type, exact and rounded once."""

from __future__ import annotations

from ...ir import FloatType
from .predicates import UNORDERED, outcome


def ratio(type: FloatType, bits: int) -> tuple[int, int]:
    """A finite value as a signed numerator and a positive denominator."""
    mantissa, exponent = type.format.split(bits)
    numerator = mantissa << max(exponent, 0)
    return -numerator if type.format.is_negative(bits) else numerator, 1 << max(-exponent, 0)


def is_finite(type: FloatType, bits: int) -> bool:
    return not type.format.is_nan(bits) and not type.format.is_infinite(bits)


def is_zero(type: FloatType, bits: int) -> bool:
    return is_finite(type, bits) and not type.format.split(bits)[0]


def has_infinity(type: FloatType) -> bool:
    return type.format.is_infinite(type.format.infinity())


def has_nan(type: FloatType) -> bool:
    return type.format.is_nan(type.format.nan())


def is_always_positive(type: FloatType) -> bool:
    """Whether the type has neither a sign nor a zero, as `f8E8M0FNU`."""
    return not is_zero(type, 0)


def quiet(type: FloatType, nan: int) -> int:
    return nan | type.format.nan()


def with_sign(type: FloatType, bits: int, negative: bool) -> int:
    format = type.format
    if format.is_negative(bits) == negative:
        return bits
    flipped = bits ^ (1 << (type.width - 1))
    # Some formats have no sign, and some spend the bits of -0 on their NaN.
    is_sign = format.is_negative(flipped) == negative
    return flipped if is_sign and format.is_nan(flipped) == format.is_nan(bits) else bits


def negate(type: FloatType, bits: int) -> int:
    return with_sign(type, bits, not type.format.is_negative(bits))


def first_nan(type: FloatType, a: int, b: int) -> int | None:
    if type.format.is_nan(a):
        return quiet(type, a)
    return quiet(type, b) if type.format.is_nan(b) else None


def compare(type: FloatType, a: int, b: int) -> int:
    """One of the outcomes in `predicates`."""
    if first_nan(type, a, b) is not None:
        return UNORDERED
    # The bits of an infinity split into a number above all finite ones.
    (p, q), (r, s) = ratio(type, a), ratio(type, b)
    return outcome(p * s, r * q)


# The operations below take no NaN.


def add(type: FloatType, a: int, b: int) -> int:
    format = type.format
    if format.is_infinite(a):
        return format.nan() if b == negate(type, a) else a
    if format.is_infinite(b):
        return b
    (p, q), (r, s) = ratio(type, a), ratio(type, b)
    total = p * s + r * q
    negative = total < 0 if total else format.is_negative(a) and format.is_negative(b)
    return format.round(negative, abs(total), q * s)


def subtract(type: FloatType, a: int, b: int) -> int:
    return add(type, a, negate(type, b))


def multiply(type: FloatType, a: int, b: int) -> int:
    format = type.format
    negative = format.is_negative(a) != format.is_negative(b)
    (p, q), (r, s) = ratio(type, a), ratio(type, b)
    if format.is_infinite(a) or format.is_infinite(b):
        return format.infinity(negative) if p and r else format.nan()
    return format.round(negative, abs(p * r), q * s)


def divide(type: FloatType, a: int, b: int) -> int:
    format = type.format
    negative = format.is_negative(a) != format.is_negative(b)
    (p, q), (r, s) = ratio(type, a), ratio(type, b)
    if format.is_infinite(b):
        return format.nan() if format.is_infinite(a) else format.round(negative, 0)
    if format.is_infinite(a) or not r:
        return format.infinity(negative) if p else format.nan()
    return format.round(negative, abs(p * s), abs(r * q))


def remainder(type: FloatType, a: int, b: int) -> int:
    format = type.format
    (p, q), (r, s) = ratio(type, a), ratio(type, b)
    if format.is_infinite(a) or not r:
        return format.nan()
    return format.round(format.is_negative(a), abs(p * s) % abs(r * q), q * s)


def _rank(type: FloatType, bits: int) -> int:
    """A number that sorts as the value does, with -0 below 0."""
    return ~with_sign(type, bits, False) if type.format.is_negative(bits) else bits


def maximum(type: FloatType, a: int, b: int) -> int:
    return b if _rank(type, a) < _rank(type, b) else a


def minimum(type: FloatType, a: int, b: int) -> int:
    return b if _rank(type, b) < _rank(type, a) else a


def from_integer(type: FloatType, number: int) -> int:
    return type.format.round(number < 0, abs(number))


def holds_integer(type: FloatType, number: int) -> bool:
    bits = from_integer(type, number)
    numerator, denominator = ratio(type, bits)
    return is_finite(type, bits) and numerator == number * denominator


def truncate(type: FloatType, bits: int) -> int:
    """The integer part of a finite value."""
    numerator, denominator = ratio(type, bits)
    return -(-numerator // denominator) if numerator < 0 else numerator // denominator


def convert_exactly(source: FloatType, target: FloatType, bits: int) -> int | None:
    """The same value in another type, or `None` if that would lose anything."""
    negative = source.format.is_negative(bits)
    if source.format.is_nan(bits):
        return _convert_nan(source, target, bits)
    if source.format.is_infinite(bits):
        infinity = target.format.infinity(negative)
        return infinity if target.format.is_infinite(infinity) else None
    p, q = ratio(source, bits)
    converted = target.format.round(negative, abs(p), q)
    if not is_finite(target, converted) or target.format.is_negative(converted) != negative:
        return None
    r, s = ratio(target, converted)
    return converted if p * s == r * q else None


def _convert_nan(source: FloatType, target: FloatType, bits: int) -> int | None:
    nan = target.format.nan(source.format.is_negative(bits))
    if bits != quiet(source, bits) or not target.format.is_nan(nan):
        return None
    payload = bits ^ source.format.nan(source.format.is_negative(bits))
    if payload and not has_infinity(target):  # such a format has just the one NaN
        return None
    growth = target.format.precision - source.format.precision
    if growth >= 0:
        return nan | payload << growth
    return None if payload & ((1 << -growth) - 1) else nan | payload >> -growth
