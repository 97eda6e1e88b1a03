"""Affine expressions as `arith`, whose divisions round toward zero."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from ...engine import Declined
from ...ir import AffineExpr, AffineMapAttr, IndexType, Value, ops

arith = ops.arith


def number(value: int) -> Value:
    return arith.constant(value, IndexType.get())


def check_divisors(exprs: Iterable[AffineExpr]) -> None:
    pending = list(exprs)
    while pending:
        expr = pending.pop()
        if expr.kind not in ("constant", "dim", "symbol"):
            if expr.kind not in "+*" and expr.rhs.kind == "constant" and expr.rhs.value < 1:
                raise Declined(f"'{expr}' divides by a number that is not positive")
            pending += [expr.lhs, expr.rhs]


def compute(expr: AffineExpr, dims: int, operands: Sequence[Value]) -> Value:
    """The value of `expr`, given its dimensions and then its symbols."""
    if expr.kind == "constant":
        return number(expr.value)
    if expr.kind in ("dim", "symbol"):
        return operands[expr.value + (dims if expr.kind == "symbol" else 0)]
    lhs, rhs = compute(expr.lhs, dims, operands), compute(expr.rhs, dims, operands)
    return _OPERATORS[expr.kind](lhs, rhs)


def compute_map(map: AffineMapAttr, operands: Sequence[Value]) -> list[Value]:
    check_divisors(map.results)
    return [compute(each, map.dims, operands) for each in map.results]


def extreme(values: Sequence[Value], greatest: bool) -> Value:
    return reduce(lambda a, b: arith.maxsi(a, b) if greatest else arith.minsi(a, b), values)


def modulo(a: Value, b: Value) -> Value:
    rest = arith.remsi(a, b)
    return arith.select(arith.cmpi("slt", rest, 0), arith.addi(rest, b), rest)


def _round_down(a: Value, b: Value) -> Value:
    """For a negative `a`, this is the complement of what its complement gives."""
    zero, minus_one = number(0), number(-1)
    is_negative = arith.cmpi("slt", a, zero)
    quotient = arith.divsi(arith.select(is_negative, arith.subi(minus_one, a), a), b)
    return arith.select(is_negative, arith.subi(minus_one, quotient), quotient)


def _round_up(a: Value, b: Value) -> Value:
    """Toward zero is up for a negative `a`. Negating it instead would overflow for the least."""
    zero, one = number(0), number(1)
    is_low = arith.cmpi("sle", a, zero)
    quotient = arith.divsi(arith.select(is_low, a, arith.subi(a, one)), b)
    return arith.select(is_low, quotient, arith.addi(quotient, one))


_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": lambda a, b: arith.addi(a, b),
    "*": lambda a, b: arith.muli(a, b, overflow_flags="nsw"),
    "mod": modulo,
    "floordiv": _round_down,
    "ceildiv": _round_up,
}
