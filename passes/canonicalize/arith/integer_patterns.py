"""Patterns of integer arithmetic. Benefits, and which locations fuse, are as in MLIR."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final

from ....engine import Rewriter, constant_value
from ....ir import IntegerAttr, Operation, ShapedType, element_type_of, traits, value_width
from ..matching import canonical, flags_of, fused, overflow, source
from ..numbers import INDEX, filled, integer_of, is_all_ones, unsigned, wrap
from ..predicates import SIGNED_LESS, bool_like

_ADD: Final = "arith.addi"
_SUB: Final = "arith.subi"
_MUL: Final = "arith.muli"


def _shared_flags(first: Operation, second: Operation) -> list[str]:
    others = flags_of(second, "overflowFlags")
    return [word for word in flags_of(first, "overflowFlags") if word in others]


def _flag_holds(
    flag: str, name: str, combine: Callable[[int, int], int], c0: int, c1: int, width: int
) -> bool:
    """Whether one operation on the combined constant wraps only where one of the two did."""
    half = 1 << (width - 1)
    if name == _MUL:
        # A product that does not fit leaves only 0 as a valid operand, and for this one also -1.
        return flag == "nuw" or combine(c0, c1) != half
    if flag == "nsw":
        return -half <= combine(c0, c1) < half
    return 0 <= combine(unsigned(c0, width), unsigned(c1, width)) < 2 * half


def _reassociate(
    outer_side: int,
    inner_side: int,
    name: str,
    side: int,
    combine: Callable[[int, int], int],
    op: Operation,
    rewriter: Rewriter,
) -> None:
    """Combine the constants of two nested operations. Each side is where a constant stands."""
    inner = source(op.operands[1 - outer_side])
    outer_value, inner_value = op.operands[outer_side], inner.operands[inner_side]
    c0, c1, type = integer_of(inner_value), integer_of(outer_value), op.result.type
    if c0 is None or c1 is None or isinstance(type, ShapedType):
        return
    width = value_width(op.result)
    number = wrap(combine(c0, c1), width)
    if type is INDEX and number != wrap(number, 64):
        return  # no attribute holds it
    location = fused(op, source(inner_value if outer_side else outer_value))
    combined = IntegerAttr.get(number, type)
    operands = [inner.operands[1 - inner_side]]
    operands.insert(side, rewriter.constant(combined, location=location))
    flags = [
        each for each in _shared_flags(op, inner) if _flag_holds(each, name, combine, c0, c1, width)
    ]
    rewriter.replace_with(op, name, operands, overflow(flags), location=location)


def _nested(
    label: str, outer: str, outer_side: int, inner: str, inner_side: int, name: str, side: int,
    combine: Callable[[int, int], int],
) -> None:  # fmt: skip
    operands = (inner, traits.CONSTANT) if outer_side else (traits.CONSTANT, inner)
    rewrite = partial(_reassociate, outer_side, inner_side, name, side, combine)
    canonical(label, outer, operands=operands, benefit=2)(rewrite)


_nested("AddIAddConstant", _ADD, 1, _ADD, 1, _ADD, 1, lambda c0, c1: c0 + c1)
_nested("AddISubConstantRHS", _ADD, 1, _SUB, 1, _ADD, 1, lambda c0, c1: c1 - c0)
_nested("AddISubConstantLHS", _ADD, 1, _SUB, 0, _SUB, 0, lambda c0, c1: c0 + c1)
_nested("MulIMulIConstant", _MUL, 1, _MUL, 1, _MUL, 1, lambda c0, c1: c0 * c1)
_nested("SubIRHSAddConstant", _SUB, 1, _ADD, 1, _ADD, 1, lambda c0, c1: c0 - c1)
_nested("SubILHSAddConstant", _SUB, 0, _ADD, 1, _SUB, 0, lambda c0, c1: c1 - c0)
_nested("SubIRHSSubConstantRHS", _SUB, 1, _SUB, 1, _SUB, 1, lambda c0, c1: c0 + c1)
_nested("SubIRHSSubConstantLHS", _SUB, 1, _SUB, 0, _SUB, 0, lambda c0, c1: c0 - c1)
_nested("SubILHSSubConstantRHS", _SUB, 0, _SUB, 1, _SUB, 0, lambda c0, c1: c0 + c1)
_nested("SubILHSSubConstantLHS", _SUB, 0, _SUB, 0, _ADD, 1, lambda c0, c1: c1 - c0)


def _add_negation(side: int, op: Operation, rewriter: Rewriter) -> None:
    """`x + y * -1` is `x - y`."""
    negative, factor = source(op.operands[side]).operands
    if is_all_ones(constant_value(factor)):
        operands = [op.operands[1 - side], negative]
        rewriter.replace_with(op, _SUB, operands, location=fused(op, source(factor)))


canonical("AddIMulNegativeOneRhs", _ADD, operands=[None, _MUL], benefit=2)(
    partial(_add_negation, 1)
)
canonical("AddIMulNegativeOneLhs", _ADD, operands=[_MUL], benefit=2)(partial(_add_negation, 0))


@canonical("SubISubILHSRHSLHS", _SUB, operands=[_SUB], benefit=2)
def _subtract_minuend(op: Operation, rewriter: Rewriter) -> None:
    """`(x - y) - x` is `0 - y`."""
    inner = source(op.operands[0])
    zero = filled(0, op.result.type) if inner.operands[0] is op.operands[1] else None
    if zero is not None:
        location = fused(op, inner)
        operands = [rewriter.constant(zero, location=location), inner.operands[1]]
        flags = overflow(_shared_flags(op, inner))
        rewriter.replace_with(op, _SUB, operands, flags, location=location)


def _narrow_result(name: str, op: Operation, rewriter: Rewriter) -> None:
    """An extended operation whose second result is unused is the plain one."""
    low, high = op.results
    if not high.use_count:
        rewriter.replace_uses(low, rewriter.create(name, op.operands, [low.type]).result)
        rewriter.erase(op)


canonical("AddUIExtendedToAddI", "arith.addui_extended")(partial(_narrow_result, _ADD))
canonical("MulSIExtendedToMulI", "arith.mulsi_extended")(partial(_narrow_result, _MUL))
canonical("MulUIExtendedToMulI", "arith.mului_extended")(partial(_narrow_result, _MUL))


@canonical("MulSIExtendedRHSOne", "arith.mulsi_extended", operands=[None, traits.CONSTANT])
def _multiply_by_one(op: Operation, rewriter: Rewriter) -> None:
    """The high half of `x * 1` is the sign of `x`."""
    value, factor = op.operands
    zero = filled(0, value.type)
    # Nothing extends to `index`.
    if zero is not None and integer_of(factor) == 1 and element_type_of(value.type) is not INDEX:
        operands, predicate = [value, rewriter.constant(zero)], {"predicate": SIGNED_LESS}
        sign = rewriter.create("arith.cmpi", operands, [bool_like(value.type)], predicate)
        high = rewriter.create("arith.extsi", sign.results, [value.type])
        rewriter.replace(op, [value, high.result])


def _extend_last(op: Operation, rewriter: Rewriter) -> None:
    """A bitwise operation on two like extensions is done before extending."""
    left, right = source(op.operands[0]), source(op.operands[1])
    first, second = left.operands[0], right.operands[0]
    if first.type is second.type:
        location = fused(op, left, right)
        narrow = rewriter.create(op.name, [first, second], [first.type], location=location)
        rewriter.replace_with(op, left.name, narrow.results, location=location)


for _stem, _root in [("And", "arith.andi"), ("Or", "arith.ori"), ("XOrI", "arith.xori")]:
    for _kind in ("UI", "SI"):
        _both = [f"arith.ext{_kind.lower()}"] * 2
        canonical(f"{_stem}OfExt{_kind}", _root, operands=_both, benefit=3)(_extend_last)
