"""Folds of integer arithmetic. What is undefined, such as division by zero, is left alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from ....engine import Constants, Folded, register_fold
from ....ir import Attribute, Operation, Value, value_width
from ..matching import defined_by, flags_of, negated, source
from ..numbers import (
    POISON,
    elementwise,
    filled,
    integer_in,
    is_all_ones,
    is_one,
    is_zero,
    unsigned,
)


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _divides(a: int, b: int, width: int) -> bool:
    """Whether signed division is defined."""
    return b != 0 and not (b == -1 and a == -(1 << (width - 1)))


def _ceiling(a: int, b: int, width: int) -> int | None:
    # MLIR computes this with magnitudes, so it gives up on the one number that has none.
    if not b or (a and -(1 << (width - 1)) in (a, b)):
        return None
    return -(-a // b)


# From two signed numbers and their width to the result, which is then wrapped.
_COMPUTE: Final[dict[str, Callable[[int, int, int], int | None]]] = {
    "arith.addi": lambda a, b, w: a + b,
    "arith.subi": lambda a, b, w: a - b,
    "arith.muli": lambda a, b, w: a * b,
    "arith.andi": lambda a, b, w: a & b,
    "arith.ori": lambda a, b, w: a | b,
    "arith.xori": lambda a, b, w: a ^ b,
    "arith.maxsi": lambda a, b, w: max(a, b),
    "arith.minsi": lambda a, b, w: min(a, b),
    "arith.maxui": lambda a, b, w: max(unsigned(a, w), unsigned(b, w)),
    "arith.minui": lambda a, b, w: min(unsigned(a, w), unsigned(b, w)),
    "arith.divsi": lambda a, b, w: _quotient(a, b) if _divides(a, b, w) else None,
    "arith.floordivsi": lambda a, b, w: a // b if _divides(a, b, w) else None,
    "arith.ceildivsi": _ceiling,
    "arith.divui": lambda a, b, w: unsigned(a, w) // unsigned(b, w) if b else None,
    "arith.ceildivui": lambda a, b, w: -(-unsigned(a, w) // unsigned(b, w)) if b else None,
    "arith.remsi": lambda a, b, w: a - b * _quotient(a, b) if b else None,
    "arith.remui": lambda a, b, w: unsigned(a, w) % unsigned(b, w) if b else None,
    "arith.shli": lambda a, b, w: a << b if 0 <= b < w else None,
    "arith.shrsi": lambda a, b, w: a >> b if 0 <= b < w else None,
    "arith.shrui": lambda a, b, w: unsigned(a, w) >> b if 0 <= b < w else None,
    # Of two results, the second.
    "arith.addui_extended": lambda a, b, w: (unsigned(a, w) + unsigned(b, w)) >> w,
    "arith.mulsi_extended": lambda a, b, w: a * b >> w,
    "arith.mului_extended": lambda a, b, w: unsigned(a, w) * unsigned(b, w) >> w,
}


def _computed(op: Operation, constants: Constants) -> Attribute | None:
    if constants[0] is None and constants[1] is None:
        return None
    return _compute(op.name, op.results[-1], value_width(op.operands[0]), constants)


def _compute(name: str, result: Value, width: int, constants: Constants) -> Attribute | None:
    compute = _COMPUTE[name]
    return elementwise(constants, result, lambda pair: compute(pair[0], pair[1], width))


def _other_operand(op: Operation | None, value: Value) -> Value | None:
    """If `value` is one operand of a binary operation, the other."""
    if op is None:
        return None
    operands = op.operands
    if operands[1] is value:
        return operands[0]
    return operands[1] if operands[0] is value else None


def _minuend(difference: Value, subtrahend: Value) -> Value | None:
    op = defined_by(difference, "arith.subi")
    return op.operands[0] if op is not None and op.operands[1] is subtrahend else None


def _add(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if is_zero(constants[1]):
        return left
    return _minuend(left, right) or _minuend(right, left) or _computed(op, constants)


def _subtract(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if left is right:
        return filled(0, left.type)
    if is_zero(constants[1]):
        return left
    return _other_operand(defined_by(left, "arith.addi"), right) or _computed(op, constants)


def _multiply(op: Operation, constants: Constants) -> Folded:
    if is_zero(constants[1]):
        return op.operands[1]
    return op.operands[0] if is_one(constants[1]) else _computed(op, constants)


def _divide(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if is_one(constants[1]):
        return left
    product = defined_by(left, "arith.muli")
    flag = _NO_WRAP.get(op.name)
    if product is not None and flag in flags_of(product, "overflowFlags"):
        return _other_operand(product, right) or _computed(op, constants)
    return _computed(op, constants)


def _remainder(op: Operation, constants: Constants) -> Folded:
    return filled(0, op.result.type) if is_one(constants[1]) else _computed(op, constants)


def _shift(op: Operation, constants: Constants) -> Folded:
    if is_zero(constants[1]):
        return op.operands[0]
    return None if POISON in constants else _computed(op, constants)


def _and(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if is_zero(constants[1]):
        return right
    if is_all_ones(constants[1]):
        return left
    if negated(right) is left or negated(left) is right:
        return filled(0, left.type)
    if _other_operand(defined_by(left, "arith.andi"), right) is not None:
        return left
    if _other_operand(defined_by(right, "arith.andi"), left) is not None:
        return right
    return _computed(op, constants) or (left if left is right else None)


def _or(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if is_zero(constants[1]):
        return left
    if is_all_ones(constants[1]):
        return constants[1]
    if negated(right) is left:
        return source(right).operands[1]
    if negated(left) is right:
        return source(left).operands[1]
    return _computed(op, constants) or (left if left is right else None)


def _xor(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if is_zero(constants[1]):
        return left
    if left is right:
        return filled(0, left.type)
    return (
        _other_operand(defined_by(left, "arith.xori"), right)
        or _other_operand(defined_by(right, "arith.xori"), left)
        or _computed(op, constants)
    )


def _extreme(op: Operation, constants: Constants) -> Folded:
    left, right = op.operands
    if left is right:
        return right
    bound = integer_in(constants[1])
    if bound is not None:
        name = op.name
        least = -(1 << value_width(left) >> 1) if name.endswith("si") else 0
        if bound == least or bound == ~least:
            return right if (bound == least) == name.startswith("arith.min") else left
    return _computed(op, constants)


def _extended(op: Operation, constants: Constants) -> Folded:
    left, name, factor = op.operands[0], op.name, constants[1]
    adds = name == "arith.addui_extended"
    if is_zero(factor) if adds else (is_one(factor) and name == "arith.mului_extended"):
        zero = filled(0, op.results[1].type)
        return None if zero is None else (left, zero)
    if factor is not None and is_zero(factor):
        return factor, factor
    low = _compute(
        "arith.addi" if adds else "arith.muli", op.results[0], value_width(left), constants
    )
    high = _computed(op, constants)
    return None if low is None or high is None else (low, high)


_NO_WRAP: Final = {"arith.divsi": "nsw", "arith.divui": "nuw"}

register_fold("arith.addi")(_add)
register_fold("arith.subi")(_subtract)
register_fold("arith.muli")(_multiply)
register_fold(*_NO_WRAP, "arith.ceildivsi", "arith.ceildivui", "arith.floordivsi")(_divide)
register_fold("arith.remsi", "arith.remui")(_remainder)
register_fold("arith.shli", "arith.shrsi", "arith.shrui")(_shift)
register_fold("arith.andi")(_and)
register_fold("arith.ori")(_or)
register_fold("arith.xori")(_xor)
register_fold("arith.maxsi", "arith.maxui", "arith.minsi", "arith.minui")(_extreme)
register_fold("arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended")(_extended)
