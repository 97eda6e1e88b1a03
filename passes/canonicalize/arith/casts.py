"""Folds and patterns of the conversions between types."""

from __future__ import annotations

from functools import partial

from ....engine import Constants, Folded, Rewriter, Update, constant_value, register_fold
from ....ir import FloatType, Operation, Type, TypedAttr, bit_width, element_type_of, value_width
from .. import float_math
from ..matching import canonical, defined_by, flags_of, fused, has_fast_math, kept, overflow, source
from ..numbers import elementwise, float_type_of, integer_of, unsigned


def _convert(name: str, before: Type, width: int, after: Type, numbers: list[int]) -> int | None:
    number = numbers[0]
    if name in ("arith.extui", "arith.index_castui", "arith.uitofp", "arith.bitcast"):
        number = unsigned(number, width)
    if name == "arith.bitcast":
        return number
    if not isinstance(before, FloatType):
        if not isinstance(after, FloatType):
            return number
        is_absent = number <= 0 and float_math.is_always_positive(after)
        return None if is_absent else float_math.from_integer(after, number)
    if isinstance(after, FloatType):
        return float_math.convert_exactly(before, after, number)
    if not float_math.is_finite(before, number):
        return None
    whole, count = float_math.truncate(before, number), 1 << bit_width(after)
    least = 0 if name == "arith.fptoui" else -(count >> 1)
    return whole if least <= whole < least + count else None


def _converted(op: Operation, constants: Constants) -> Folded:
    before, after = op.operands[0].type, op.result.type
    if constants[0] is None:
        return op.operands[0] if before is after else None
    width = value_width(op.operands[0])
    convert = partial(_convert, op.name, element_type_of(before), width, element_type_of(after))
    return elementwise(constants, op.result, convert)


register_fold(
    "arith.bitcast",
    "arith.fptosi",
    "arith.fptoui",
    "arith.index_cast",
    "arith.index_castui",
    "arith.sitofp",
    "arith.uitofp",
)(_converted)


@register_fold("arith.extsi", "arith.extui")
def _extend(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], op.name)
    return _converted(op, constants) if inner is None else Update(inner.operands)


def _skip_extension(op: Operation, extension: Operation) -> Folded:
    """Truncate what was extended: the original is enough, unless it is narrower."""
    original = extension.operands[0]
    if value_width(original) > value_width(op.result):
        return Update([original])
    return original if original.type is op.result.type else None


def _flags_of_both(outer: Operation, inner: Operation) -> list[str]:
    """The flags of `outer` that also say something of the bits that `inner` cuts off."""
    flags, before = flags_of(outer, "overflowFlags"), flags_of(inner, "overflowFlags")
    # Under `nuw` the value between them is not negative, so either flag makes those bits zero.
    return flags if "nsw" in before or (before and "nuw" in flags) else []


@register_fold("arith.trunci")
def _truncate(op: Operation, constants: Constants) -> Folded:
    inner = op.operands[0].defining_op
    if inner is not None and inner.name == "arith.trunci":
        return Update(inner.operands, overflow(_flags_of_both(op, inner)))
    if inner is not None and inner.name in ("arith.extsi", "arith.extui"):
        return _skip_extension(op, inner) or _converted(op, constants)
    return _converted(op, constants)


@register_fold("arith.extf")
def _extend_float(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], "arith.truncf")
    if inner is not None and inner.operands[0].type is op.result.type:
        if has_fast_math(op, "contract") and has_fast_math(inner, "contract"):
            return inner.operands[0]
    return _converted(op, constants)


def _holds_all(wide: FloatType, narrow: FloatType) -> bool:
    """Whether one type has the precision, the range and the -0 of another."""
    largest = narrow.format.infinity() - 1
    if not float_math.is_finite(narrow, largest) or narrow.format.is_negative(largest):
        largest = (1 << (narrow.width - 1)) - 2
    samples = (1, largest, float_math.negate(narrow, 0))
    extremes = [float_math.convert_exactly(narrow, wide, bits) for bits in samples]
    return wide.format.precision >= narrow.format.precision and None not in extremes


@register_fold("arith.truncf")
def _truncate_float(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], "arith.extf")
    if inner is not None:
        if _holds_all(float_type_of(inner.result), float_type_of(inner.operands[0])):
            return _skip_extension(op, inner) or _converted(op, constants)
    return _converted(op, constants)


def _skip_operand(op: Operation, rewriter: Rewriter) -> None:
    """Two conversions become the outer one."""
    inner = source(op.operands[0])
    rewriter.replace_with(op, op.name, inner.operands, location=fused(op, inner))


def _skip_self(op: Operation, rewriter: Rewriter) -> None:
    """Two conversions become the inner one."""
    inner = source(op.operands[0])
    rewriter.replace_with(op, inner.name, inner.operands, location=fused(op, inner))


def _round_trip(op: Operation, rewriter: Rewriter) -> None:
    """A cast there and back changes nothing, unless it drops bits on the way."""
    between = op.operands[0]
    original = source(between).operands[0]
    if original.type is op.result.type and value_width(between) >= value_width(original):
        rewriter.replace(op, original)


def _extend_less(op: Operation, rewriter: Rewriter) -> None:
    if value_width(op.result) > value_width(source(op.operands[0]).operands[0]):
        _skip_self(op, rewriter)


def _round_once(op: Operation, rewriter: Rewriter) -> None:
    """Convert an integer straight to the narrow type, if the wide one did not round it."""
    wide = op.operands[0]
    type, width = float_type_of(wide), value_width(source(wide).operands[0])
    if op.get_attribute("roundingmode") is None and width <= type.format.precision:
        if float_math.holds_integer(type, (1 << width) - 1):
            _skip_self(op, rewriter)


def _shift_unsigned(op: Operation, rewriter: Rewriter) -> None:
    """The sign that a shift brings in does not matter if just those bits are cut off."""
    shift = source(op.operands[0])
    value, amount = shift.operands
    constant = constant_value(amount)
    if isinstance(constant, TypedAttr) and integer_of(amount) == value_width(value) - value_width(
        op.result
    ):
        location = fused(op, source(amount))
        operands = [value, rewriter.constant(constant, location=location)]
        logical = rewriter.create(
            "arith.shrui", operands, [value.type], kept(shift, "isExact"), location=location
        )
        # Without its sign a negative value no longer fits, but `nuw` rules that value out.
        flags = flags_of(op, "overflowFlags")
        valid = overflow(flags if "nuw" in flags else [])
        rewriter.replace_with(op, op.name, logical.results, valid, location=location)


for _name, _outer, _inner, _rewrite in [
    ("BitcastOfBitcast", "bitcast", "bitcast", _skip_operand),
    ("ExtSIOfExtUI", "extsi", "extui", _skip_self),
    ("IndexCastOfIndexCast", "index_cast", "index_cast", _round_trip),
    ("IndexCastOfExtSI", "index_cast", "extsi", _skip_operand),
    ("IndexCastUIOfIndexCastUI", "index_castui", "index_castui", _round_trip),
    ("IndexCastUIOfExtUI", "index_castui", "extui", _skip_operand),
    ("TruncIExtSIToExtSI", "trunci", "extsi", _extend_less),
    ("TruncIExtUIToExtUI", "trunci", "extui", _extend_less),
    ("TruncIShrSIToTrunciShrUI", "trunci", "shrsi", _shift_unsigned),
    ("TruncFSIToFPToSIToFP", "truncf", "sitofp", _round_once),
    ("TruncFUIToFPToUIToFP", "truncf", "uitofp", _round_once),
]:
    canonical(_name, f"arith.{_outer}", operands=[f"arith.{_inner}"], benefit=2)(_rewrite)
