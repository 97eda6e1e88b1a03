"""Floating-point formats: bit patterns, correct rounding, and MLIR's spelling."""

from __future__ import annotations

import math
from typing import Final

# How a format spends its special bit patterns.
_IEEE: Final = 0  # infinities and NaNs have the top exponent
_NAN_ALL_ONES: Final = 1  # no infinity; NaN is all ones
_NAN_NEGATIVE_ZERO: Final = 2  # no infinity; NaN takes the place of -0
_FINITE: Final = 3  # neither

_DOUBLE_PRECISION: Final = 53


class FloatFormat:
    """A binary format. Values are its bit patterns, so NaN payloads and -0 survive."""

    def __init__(self, name: str, exponent: int, fraction: int, special: int, bias: int = 0):
        self.name = name
        self.precision = fraction + 1
        self._special = special
        self._signed = name != "f8E8M0FNU"
        self._stored = fraction + (name == "f80")  # f80 stores its leading one
        self._top_exponent = (1 << exponent) - 1
        self._bias = bias or (1 << (exponent - 1)) - 1
        self.width = self._signed + exponent + self._stored
        self._sign = (1 << (self.width - 1)) if self._signed else 0
        self._magnitude = (1 << (exponent + self._stored)) - 1
        self._one = (1 << fraction) if name == "f80" else 0

    def is_negative(self, bits: int) -> bool:
        return bits & self._sign != 0

    def is_infinite(self, bits: int) -> bool:
        return self._special == _IEEE and bits & self._magnitude == self._infinity()

    def is_nan(self, bits: int) -> bool:
        if self._special == _IEEE:
            exponent = (bits & self._magnitude) >> self._stored
            if exponent and bits & self._one != self._one:  # an f80 without its leading one
                return True
            return exponent == self._top_exponent and not self.is_infinite(bits)
        if self._special == _NAN_ALL_ONES:
            return bits & self._magnitude == self._magnitude
        return self._special == _NAN_NEGATIVE_ZERO and bits == self._sign

    def _infinity(self) -> int:
        return (self._top_exponent << self._stored) | self._one

    def nan(self, negative: bool = False) -> int:
        """The quiet NaN; the largest number in a format that has no NaN."""
        sign = self._sign if negative else 0
        if self._special == _IEEE:
            return sign | self._infinity() | (1 << (self.precision - 2))
        return self._sign if self._special == _NAN_NEGATIVE_ZERO else sign | self._magnitude

    def infinity(self, negative: bool = False) -> int:
        """Infinity, or what an overflow gives in a format that has none."""
        if self._special == _IEEE:
            return (self._sign if negative else 0) | self._infinity()
        return self.nan(negative)

    def split(self, bits: int) -> tuple[int, int]:
        """Return `(m, e)` such that a finite value's magnitude is `m * 2**e`."""
        exponent = (bits & self._magnitude) >> self._stored
        mantissa = bits & ((1 << self._stored) - 1)
        if exponent or not self._signed:
            mantissa |= 1 << (self.precision - 1)
        else:
            exponent = 1
        return mantissa, exponent - self._bias - self.precision + 1

    def round(self, negative: bool, numerator: int, denominator: int = 1) -> int:
        """Return the bits nearest to a ratio of natural numbers, ties to even."""
        lowest = (1 if self._signed else 0) - self._bias
        scale = numerator.bit_length() - denominator.bit_length()
        if (numerator << max(-scale, 0)) < (denominator << max(scale, 0)):
            scale -= 1
        scale = max(scale, lowest) if numerator else lowest
        shift = self.precision - 1 - scale
        divisor = denominator << max(-shift, 0)
        mantissa, rest = divmod(numerator << max(shift, 0), divisor)
        if 2 * rest > divisor or (2 * rest == divisor and mantissa & 1):
            mantissa += 1
        if mantissa >> self.precision:
            mantissa, scale = mantissa >> 1, scale + 1
        bits = mantissa
        if mantissa >> (self.precision - 1):
            bits = ((scale + self._bias) << self._stored) | (mantissa & ((1 << self._stored) - 1))
        largest = self._magnitude - (self._special == _NAN_ALL_ONES)
        if self._special == _IEEE:
            largest = (self._top_exponent << self._stored) - 1
        if bits > largest:
            return self.infinity(negative)
        if negative and (bits or self._special != _NAN_NEGATIVE_ZERO):
            bits |= self._sign
        return bits

    def from_float(self, value: float) -> int:
        negative = math.copysign(1.0, value) < 0
        if math.isnan(value):
            return self.nan(negative)
        if math.isinf(value):
            return self.infinity(negative)
        numerator, denominator = abs(value).as_integer_ratio()
        return self.round(negative, numerator, denominator)

    def from_decimal(self, literal: str, negative: bool = False, is_exact: bool = False) -> int:
        """Read a literal such as `1.5e3`.

        It stands for the nearest `f64`, as in MLIR, unless it asks a wider format for more digits
        or range than that has. What a tool has printed `is_exact`, however short it is.
        """
        value = float(literal)
        if self.precision > _DOUBLE_PRECISION:
            significand, _, exponent = literal.lower().partition("e")
            digits = significand.replace(".", "").strip("0")
            is_normal = 2.0**-1022 <= value < math.inf
            is_long = is_exact or len(digits) > 17 or not is_normal
            if digits and len(exponent.lstrip("+-0")) < 10 and is_long:
                return self._from_long_decimal(literal, negative)
        return self.from_float(-value if negative else value)

    def _from_long_decimal(self, literal: str, negative: bool) -> int:
        from decimal import ROUND_05UP, Context

        # No halfway case has more digits, or lies further out, and this rounding makes none.
        context = Context(prec=12_000, rounding=ROUND_05UP, Emin=-5000, Emax=5000, traps=[])
        numerator, denominator = context.create_decimal(literal).as_integer_ratio()
        return self.round(negative, numerator, denominator)

    def to_float(self, bits: int) -> float:
        """The nearest Python float; exact for formats of up to 64 bits."""
        if self.is_nan(bits):
            magnitude = math.nan
        elif self.is_infinite(bits):
            magnitude = math.inf
        else:
            mantissa, exponent = self.split(bits)
            try:
                magnitude = (mantissa << max(exponent, 0)) / (1 << max(-exponent, 0))
            except OverflowError:
                magnitude = math.inf
        return -magnitude if self.is_negative(bits) else magnitude

    def _is_double(self, bits: int) -> bool:
        return self.from_float(self.to_float(bits)) == bits

    def spell(self, bits: int) -> str:
        """Six digits if they read back, else all that may matter, else the bits in hex."""
        # MLIR reads every decimal as an `f64`.
        is_double = self.precision <= _DOUBLE_PRECISION or self._is_double(bits)
        if is_double and not self.is_nan(bits) and not self.is_infinite(bits):
            negative = self.is_negative(bits)
            sign = "-" if negative else ""
            mantissa, exponent = self.split(bits)
            if not mantissa:
                return sign + "0.000000e+00"
            digits, power = _decimal(mantissa, exponent, 6)
            back = self.round(negative, int(digits) * 10 ** max(power, 0), 10 ** max(-power, 0))
            if back == bits:
                return f"{sign}{digits[0]}.{digits[1:].ljust(6, '0')}e{power + len(digits) - 1:+03}"
            count = 2 + self.precision * 59 // 196
            digits, power = _decimal(mantissa, exponent, count)
            text = _place_point(digits, power, count)
            if "." in text:
                return sign + text
        return f"0x{bits:X}"


def _decimal(mantissa: int, exponent: int, count: int) -> tuple[str, int]:
    """Return up to `count` digits and their power of ten, cut and then rounded as LLVM does."""
    zeros = (mantissa & -mantissa).bit_length() - 1
    mantissa, exponent = mantissa >> zeros, exponent + zeros
    power = min(exponent, 0)
    whole: int = mantissa << exponent if exponent >= 0 else mantissa * 5**-exponent
    spare = max(whole.bit_length() - (count * 196 + 58) // 59, 0) * 59 // 196
    digits = str(whole // 10**spare)
    power += spare
    if len(digits) > count:
        power += len(digits) - count
        digits = str(int(digits[:count]) + (digits[count] >= "5"))
    trimmed = digits.rstrip("0")
    return trimmed, power + len(digits) - len(trimmed)


def _place_point(digits: str, power: int, count: int) -> str:
    leading = power + len(digits) - 1
    if (power > 3 or len(digits) + power > count) if power >= 0 else leading < -3:
        return f"{digits[0]}.{digits[1:] or '0'}E{leading:+}"
    if power >= 0:
        return digits + "0" * power
    if leading >= 0:
        return f"{digits[: leading + 1]}.{digits[leading + 1 :]}"
    return "0." + "0" * (-leading - 1) + digits


FORMATS: Final = {
    each.name: each
    for each in [
        FloatFormat("f16", 5, 10, _IEEE),
        FloatFormat("bf16", 8, 7, _IEEE),
        FloatFormat("tf32", 8, 10, _IEEE),
        FloatFormat("f32", 8, 23, _IEEE),
        FloatFormat("f64", 11, 52, _IEEE),
        FloatFormat("f80", 15, 63, _IEEE),
        FloatFormat("f128", 15, 112, _IEEE),
        FloatFormat("f8E5M2", 5, 2, _IEEE),
        FloatFormat("f8E4M3", 4, 3, _IEEE),
        FloatFormat("f8E3M4", 3, 4, _IEEE),
        FloatFormat("f8E4M3FN", 4, 3, _NAN_ALL_ONES),
        FloatFormat("f8E8M0FNU", 8, 0, _NAN_ALL_ONES),
        FloatFormat("f8E5M2FNUZ", 5, 2, _NAN_NEGATIVE_ZERO, 16),
        FloatFormat("f8E4M3FNUZ", 4, 3, _NAN_NEGATIVE_ZERO, 8),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, _NAN_NEGATIVE_ZERO, 11),
        FloatFormat("f6E2M3FN", 2, 3, _FINITE),
        FloatFormat("f6E3M2FN", 3, 2, _FINITE),
        FloatFormat("f4E2M1FN", 2, 1, _FINITE),
    ]
}
