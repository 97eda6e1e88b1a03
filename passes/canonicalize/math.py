"""The folds of `math`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Final

from ...engine import Constants, Folded, register_fold, register_materializer
from ...ir import FloatAttr, FloatType, Operation, value_width
from . import float_math
from .numbers import elementwise, filled, float_type_of, materialize, splat, unsigned

register_materializer("math")(materialize)


def _power(base: int, exponent: int, width: int) -> int | None:
    if exponent >= 0 or width == 1:
        return pow(base, abs(exponent), 1 << width)
    if not base:
        return None
    return pow(base, -exponent, 1 << width) if abs(base) == 1 else 0


_INTEGER: Final[dict[str, Callable[[int, list[int]], int | None]]] = {
    "math.absi": lambda w, x: abs(x[0]),
    "math.ctlz": lambda w, x: w - unsigned(x[0], w).bit_length(),
    "math.ctpop": lambda w, x: unsigned(x[0], w).bit_count(),
    "math.cttz": lambda w, x: (x[0] & -x[0]).bit_length() - 1 if x[0] else w,
    "math.ipowi": lambda w, x: _power(x[0], x[1], w),
}


@register_fold(*_INTEGER)
def _integer(op: Operation, constants: Constants) -> Folded:
    return elementwise(constants, op.result, partial(_INTEGER[op.name], value_width(op.result)))


def _to_integral(
    whole: Callable[[int, int], int], type: FloatType, numbers: list[int]
) -> int | None:
    bits = numbers[0]
    if not float_math.is_finite(type, bits):
        return float_math.quiet(type, bits) if type.format.is_nan(bits) else bits
    rounded = whole(*float_math.ratio(type, bits))
    if not rounded and float_math.is_always_positive(type):
        return None
    return type.format.round(type.format.is_negative(bits), abs(rounded))


def _nearest_even(p: int, q: int) -> int:
    whole, rest = divmod(p, q)
    return whole + (2 * rest + (whole & 1) > q)


_EXACT: Final[dict[str, Callable[[FloatType, list[int]], int | None]]] = {
    "math.absf": lambda t, x: float_math.with_sign(t, x[0], False),
    "math.copysign": lambda t, x: float_math.with_sign(t, x[0], t.format.is_negative(x[1])),
    "math.ceil": partial(_to_integral, lambda p, q: -(-p // q)),
    "math.floor": partial(_to_integral, lambda p, q: p // q),
    "math.round": partial(_to_integral, lambda p, q: (2 * abs(p) + q) // (2 * q)),
    "math.roundeven": partial(_to_integral, _nearest_even),
    "math.trunc": partial(_to_integral, lambda p, q: abs(p) // q),
}
_ANY_WIDTH: Final = ("math.absf", "math.copysign", "math.ceil", "math.floor", "math.roundeven")

_LIBRARY: Final = [
    f"math.{name}"
    for name in """acos acosh asin asinh atan atan2 atanh cos cosh erf erfc exp exp2 expm1
    log log10 log1p log2 powf sin sinh sqrt tan tanh""".split()
]
_NOT_NEGATIVE: Final = ("math.log", "math.log10", "math.log2", "math.sqrt")


def _call_c(name: str, is_single: bool, arguments: list[float]) -> float:
    """Ask the C library, as MLIR and a running program do. Python's `math` has no `f32` forms."""
    import ctypes

    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    number = ctypes.c_float if is_single else ctypes.c_double
    prototype = ctypes.CFUNCTYPE(number, *[number] * len(arguments))
    symbol = name.removeprefix("math.").replace("powf", "pow")
    return float(prototype((symbol + "f" * is_single, library))(*arguments))


def _compute(name: str, type: FloatType, numbers: list[int]) -> int | None:
    format = type.format
    # MLIR folds the others with the C library, which has just these two types.
    if name not in _ANY_WIDTH and type.name not in ("f32", "f64"):
        return None
    if name in _EXACT:
        return _EXACT[name](type, numbers)
    arguments = [format.to_float(bits) for bits in numbers]
    if name in _NOT_NEGATIVE and format.is_negative(numbers[0]):
        return None
    if name == "math.log1p" and arguments[0] < -1:
        return None
    result = format.from_float(_call_c(name, type.width == 32, arguments))
    payload = float_math.first_nan(type, numbers[0], numbers[-1])
    return payload if payload is not None and format.is_nan(result) else result


@register_fold(*_EXACT, *_LIBRARY)
def _float(op: Operation, constants: Constants) -> Folded:
    compute = partial(_compute, op.name, float_type_of(op.result))
    return elementwise(constants, op.result, compute)


def _is_normal(type: FloatType, bits: int) -> bool:
    leading_bit = type.format.split(bits)[0] >> (type.format.precision - 1)
    return float_math.is_finite(type, bits) and leading_bit != 0


_CLASSES: Final[dict[str, Callable[[FloatType, int], bool]]] = {
    "math.isfinite": float_math.is_finite,
    "math.isinf": lambda type, bits: type.format.is_infinite(bits),
    "math.isnan": lambda type, bits: type.format.is_nan(bits),
    "math.isnormal": _is_normal,
}


@register_fold(*_CLASSES)
def _classify(op: Operation, constants: Constants) -> Folded:
    number = splat(constants[0])
    if not isinstance(number, FloatAttr):
        return None
    return filled(_CLASSES[op.name](float_type_of(op.operands[0]), number.bits), op.result.type)
