"""Folds and patterns of `cmpi`, `cmpf` and `select`."""

from __future__ import annotations

from functools import partial
from typing import Final

from ....engine import Constants, Folded, Rewriter, Update, constant_value, register_fold
from ....ir import (
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    TensorType,
    Value,
    traits,
    value_width,
)
from .. import float_math
from ..matching import canonical, defined_by, fused, negate, predicate_of, source
from ..numbers import (
    FALSE,
    I1,
    POISON,
    TRUE,
    elementwise,
    filled,
    float_type_of,
    is_one,
    is_zero,
    unsigned,
)
from ..predicates import (
    ABOVE,
    BELOW,
    EQUAL,
    INVERTED,
    NOT_EQUAL,
    OUTCOMES,
    SAME,
    SIGNED_LESS,
    SWAPPED,
    UNORDERED,
    UNSIGNED_LESS,
    outcome,
)

_ORDERED: Final = BELOW | SAME | ABOVE
_RELATIONS: Final = (SAME, ABOVE, ABOVE | SAME, BELOW, BELOW | SAME, BELOW | ABOVE)
_FLOAT_OUTCOMES: Final = (
    *(0, *_RELATIONS, _ORDERED),
    *[each | UNORDERED for each in (*_RELATIONS, 0, _ORDERED)],
)
_SELECT: Final = "arith.select"


def _holds(predicate: int, width: int, pair: list[int]) -> int:
    a, b = pair
    if predicate >= UNSIGNED_LESS:
        a, b = unsigned(a, width), unsigned(b, width)
    return int(OUTCOMES[predicate] & outcome(a, b) != 0)


def _truth_of(value: Value) -> Value | None:
    """The `i1` that says whether `value` is not zero, if there is one already."""
    inner = defined_by(value, "arith.extsi") or defined_by(value, "arith.extui")
    if inner is not None and not isinstance(value.type, TensorType):
        value = inner.operands[0]
    return value if value_width(value) == 1 else None


def _compare_integers(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if left is not right and constants[0] is None and constants[1] is None:
        return None
    predicate = predicate_of(op)
    if left is right:
        return filled(int(OUTCOMES[predicate] & SAME != 0), op.result.type)
    truth = _truth_of(left) if predicate == NOT_EQUAL and is_zero(constants[1]) else None
    if truth is not None:
        return truth
    if predicate == EQUAL and is_one(constants[1]) and value_width(left) == 1:
        return left
    if constants[1] is None:
        return Update([right, left], {"predicate": IntegerAttr.get(SWAPPED[predicate])})
    if constants[0] is None or POISON in constants:
        return None
    return elementwise(constants, op.result, partial(_holds, predicate, value_width(left)))


def _compare_floats(op: Operation, constants: Constants) -> Folded:
    known = [each for each in constants if isinstance(each, FloatAttr)]
    if len(known) < 2 and not any(each.format.is_nan(each.bits) for each in known):
        return None
    found = float_math.compare(float_type_of(op.operands[0]), known[0].bits, known[-1].bits)
    return TRUE if _FLOAT_OUTCOMES[predicate_of(op)] & found else FALSE


def _select(op: Operation, constants: Constants) -> Folded:
    condition, first, second = op.operands
    if first is second or is_one(constants[0]):
        return first
    if is_zero(constants[0]) or constants[1] is POISON:
        return second
    if constants[2] is POISON:
        return first
    if constants[1] is TRUE and constants[2] is FALSE:
        return condition
    comparison = defined_by(condition, "arith.cmpi")
    if comparison is not None:
        left, right = comparison.operands
        if (left is first and right is second) or (left is second and right is first):
            predicate = predicate_of(comparison)
            if predicate <= NOT_EQUAL:
                return second if predicate == EQUAL else first
    if isinstance(constants[0], DenseElementsAttr):
        return elementwise(constants, op.result, _choose)
    return None


def _choose(numbers: list[int]) -> int:
    return numbers[1] if numbers[0] else numbers[2]


register_fold("arith.cmpi")(_compare_integers)
register_fold("arith.cmpf")(_compare_floats)
register_fold(_SELECT)(_select)


@canonical("XOrINotCmpI", "arith.xori", operands=["arith.cmpi", traits.CONSTANT], benefit=2)
def _invert_comparison(op: Operation, rewriter: Rewriter) -> None:
    if constant_value(op.operands[1]) is TRUE:
        inner = source(op.operands[0])
        predicate = {"predicate": INVERTED[predicate_of(inner)]}
        rewriter.replace_with(op, inner.name, inner.operands, predicate, location=fused(op, inner))


def _compare_unextended(op: Operation, rewriter: Rewriter) -> None:
    left, right = source(op.operands[0]), source(op.operands[1])
    first, second, predicate = left.operands[0], right.operands[0], predicate_of(op)
    if first.type is second.type and predicate <= NOT_EQUAL:
        location = fused(op, left, right)
        rewriter.replace_with(
            op, op.name, [first, second], {"predicate": predicate}, location=location
        )


canonical("CmpIExtSI", "arith.cmpi", operands=["arith.extsi"] * 2, benefit=3)(_compare_unextended)
canonical("CmpIExtUI", "arith.cmpi", operands=["arith.extui"] * 2, benefit=3)(_compare_unextended)


def _rounding_matters(type: FloatType, bits: int, width: int, value_bits: int) -> bool:
    """Whether converting an integer can round it to, or past, the float `bits`."""
    format = type.format
    # Without an infinity, what overflows becomes NaN or the largest number.
    if format.is_infinite(bits) or not float_math.has_infinity(type):
        if not float_math.holds_integer(type, 1 << value_bits):
            return True
    if width <= format.precision or format.is_infinite(bits):
        return False
    mantissa, exponent = format.split(bits)
    return mantissa != 0 and format.precision <= mantissa.bit_length() - 1 + exponent <= value_bits


@canonical("CmpFIntToFPConst", "arith.cmpf", operands=[None, traits.CONSTANT])
def _compare_before_converting(op: Operation, rewriter: Rewriter) -> None:
    """Compare an integer with an integer, instead of its conversion with a float."""
    converted, bound = op.operands[0], constant_value(op.operands[1])
    inner = defined_by(converted, "arith.sitofp") or defined_by(converted, "arith.uitofp")
    if inner is None or not isinstance(bound, FloatAttr) or bound.format.is_nan(bound.bits):
        return
    value, type, is_signed = (
        inner.operands[0],
        float_type_of(converted),
        inner.name == "arith.sitofp",
    )
    width = value_width(value)
    if _rounding_matters(type, bound.bits, width, width - is_signed):
        return
    if float_math.is_always_positive(type):
        return
    least = -(1 << width >> 1) if is_signed else 0
    ends = [float_math.from_integer(type, each) for each in (least, least + (1 << width) - 1)]
    outcomes, whole = _FLOAT_OUTCOMES[predicate_of(op)] & _ORDERED, 0
    if float_math.compare(type, ends[1], bound.bits) == BELOW:
        outcomes = _ORDERED if outcomes & BELOW else 0
    elif float_math.compare(type, ends[0], bound.bits) == ABOVE:
        outcomes = _ORDERED if outcomes & ABOVE else 0
    else:
        whole = float_math.truncate(type, bound.bits)
        # Against a fraction, the integer next to it counts as being on its side.
        side = float_math.compare(type, float_math.from_integer(type, whole), bound.bits)
        outcomes = outcomes & ~SAME | (SAME if outcomes & side else 0)
    if outcomes in (0, _ORDERED):
        rewriter.replace(op, rewriter.constant(TRUE if outcomes else FALSE))
        return
    predicate = OUTCOMES.index(outcomes)
    if predicate > NOT_EQUAL and not is_signed:
        predicate += UNSIGNED_LESS - SIGNED_LESS
    operands = [value, rewriter.constant(IntegerAttr.get(whole, value.type))]
    rewriter.replace_with(op, "arith.cmpi", operands, {"predicate": predicate})


def _skip_select(side: int, op: Operation, rewriter: Rewriter) -> None:
    """A select inside one on the same condition has its choice made already."""
    operands, inner = list(op.operands), source(op.operands[side])
    if inner.operands[0] is operands[0]:
        operands[side] = inner.operands[side]
        rewriter.replace_with(op, _SELECT, operands, location=fused(op, inner))


for _name, _side in [("RedundantSelectFalse", 2), ("RedundantSelectTrue", 1)]:
    _operands = [_SELECT if _index == _side else None for _index in range(3)]
    canonical(_name, _SELECT, operands=_operands, benefit=2)(partial(_skip_select, _side))


@canonical("SelectNotCond", _SELECT, operands=["arith.xori"], benefit=2)
def _swap_choices(op: Operation, rewriter: Rewriter) -> None:
    inverse, first, second = op.operands
    condition, mask = source(inverse).operands
    if constant_value(mask) is TRUE:
        location = fused(op, source(mask))
        rewriter.replace_with(op, _SELECT, [condition, second, first], location=location)


@canonical("SelectI1ToNot", _SELECT, operands=[None, traits.CONSTANT, traits.CONSTANT])
def _select_to_not(op: Operation, rewriter: Rewriter) -> None:
    condition, first, second = op.operands
    if constant_value(first) is FALSE and constant_value(second) is TRUE:
        rewriter.replace(op, negate(condition, rewriter))


@canonical("SelectToExtUI", _SELECT, operands=[None, traits.CONSTANT, traits.CONSTANT])
def _select_to_extension(op: Operation, rewriter: Rewriter) -> None:
    condition, first, second = op.operands
    if not isinstance(first.type, IntegerType) or first.type is I1 or first.type.signedness:
        return
    if is_one(constant_value(first)) and is_zero(constant_value(second)):
        rewriter.replace_with(op, "arith.extui", [condition])
    elif is_zero(constant_value(first)) and is_one(constant_value(second)):
        rewriter.replace_with(op, "arith.extui", [negate(condition, rewriter)])
