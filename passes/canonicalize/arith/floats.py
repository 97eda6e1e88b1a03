"""Folds and patterns of float arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from ....engine import Constants, Folded, Rewriter, register_fold
from ....ir import FloatAttr, FloatType, Operation
from .. import float_math
from ..matching import canonical, defined_by, fused, has_fast_math, kept, source
from ..numbers import elementwise, float_type_of, splat

_COMPUTE: Final[dict[str, Callable[[FloatType, int, int], int]]] = {
    "arith.addf": float_math.add,
    "arith.subf": float_math.subtract,
    "arith.mulf": float_math.multiply,
    "arith.divf": float_math.divide,
    "arith.remf": float_math.remainder,
    "arith.maximumf": float_math.maximum,
    "arith.minimumf": float_math.minimum,
    "arith.maxnumf": float_math.maximum,
    "arith.minnumf": float_math.minimum,
}

_IGNORE_NAN: Final = ("arith.maxnumf", "arith.minnumf")
_CHOOSE: Final = ("arith.maximumf", "arith.minimumf", *_IGNORE_NAN)


def _is_identity(name: str, constant: FloatAttr, type: FloatType) -> bool:
    """Whether an operation gives its left operand back when this is its right one."""
    format, bits = type.format, constant.bits
    if name in ("arith.addf", "arith.subf"):
        return float_math.is_zero(type, bits) and format.is_negative(bits) == (name == "arith.addf")
    if name in ("arith.mulf", "arith.divf"):
        return bits == float_math.from_integer(type, 1)
    if name in _IGNORE_NAN:
        return format.is_nan(bits)
    if name in _CHOOSE:
        return format.is_infinite(bits) and format.is_negative(bits) == (name == "arith.maximumf")
    return False


def _compute(name: str, type: FloatType, a: int, b: int) -> int | None:
    # Some narrow types have no value for the result.
    if name in ("arith.subf", "arith.remf") and float_math.is_always_positive(type):
        return None
    if name in ("arith.divf", "arith.remf") and not float_math.has_nan(type):
        if float_math.is_zero(type, b):
            return None
    nan = float_math.first_nan(type, a, b)
    if nan is None:
        return _COMPUTE[name](type, a, b)
    if name not in _IGNORE_NAN:
        return nan
    for each in (a, b):
        if type.format.is_nan(each) and each != float_math.quiet(type, each):
            return float_math.quiet(type, each)
    return b if type.format.is_nan(a) else a


@register_fold(*_COMPUTE)
def _binary(op: Operation, constants: Constants) -> Folded:
    (left, right), name = op.operands, op.name
    if left is right and name in _CHOOSE:
        return right
    if constants[0] is None and constants[1] is None:
        return None
    type, constant = float_type_of(left), splat(constants[1])
    if isinstance(constant, FloatAttr):
        if _is_identity(name, constant, type):
            return left
        if name == "arith.mulf" and float_math.is_zero(type, constant.bits):
            if has_fast_math(op, "nnan") and has_fast_math(op, "nsz"):
                return right
    return elementwise(constants, op.result, lambda pair: _compute(name, type, pair[0], pair[1]))


@register_fold("arith.negf")
def _negate(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], "arith.negf")
    if inner is not None:
        return inner.operands[0]
    type = float_type_of(op.result)
    if float_math.is_always_positive(type):
        return None
    return elementwise(constants, op.result, lambda one: float_math.negate(type, one[0]))


def _cancel_signs(op: Operation, rewriter: Rewriter) -> None:
    left, right = source(op.operands[0]), source(op.operands[1])
    operands, location = left.operands + right.operands, fused(op, left, right)
    rewriter.replace_with(op, op.name, operands, kept(op, "fastmath"), location=location)


canonical("MulFOfNegF", "arith.mulf", operands=["arith.negf"] * 2, benefit=3)(_cancel_signs)
canonical("DivFOfNegF", "arith.divf", operands=["arith.negf"] * 2, benefit=3)(_cancel_signs)
