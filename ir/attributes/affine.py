"""Affine expressions, simplified as MLIR does when it builds them, and their maps and sets."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd
from typing import Final, cast

from .base import Attribute, Speller, unique

_LEAVES: Final = ("constant", "dim", "symbol")


class AffineExpr(Attribute):
    """A leaf (`constant`, `dim`, `symbol`) with a `value`, or `lhs kind rhs`.

    The binary kinds are `+`, `*`, `floordiv`, `ceildiv` and `mod`.
    """

    def __init__(self, kind: str, value: int, sides: tuple[AffineExpr, ...]) -> None:
        super().__init__()
        self.kind = kind
        self.value = value
        self._sides = sides
        self.has_dims: bool = kind == "dim" or any(side.has_dims for side in sides)

    @property
    def lhs(self) -> AffineExpr:
        return self._sides[0]

    @property
    def rhs(self) -> AffineExpr:
        return self._sides[1]

    @staticmethod
    def constant(value: int) -> AffineExpr:
        return cast(AffineExpr, unique((AffineExpr, "constant", value, ())))

    @staticmethod
    def dim(position: int) -> AffineExpr:
        return cast(AffineExpr, unique((AffineExpr, "dim", position, ())))

    @staticmethod
    def symbol(position: int) -> AffineExpr:
        return cast(AffineExpr, unique((AffineExpr, "symbol", position, ())))

    @staticmethod
    def binary(kind: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        if kind == "+":
            return _add(lhs, rhs)
        if kind == "*":
            return _multiply(lhs, rhs)
        if kind == "mod":
            return _modulo(lhs, rhs)
        if kind not in ("floordiv", "ceildiv"):
            raise ValueError(f"no affine operator is named {kind!r}")
        return _divide(kind, lhs, rhs)

    def _spell(self, speller: Speller) -> str:
        return _spell(self, False)


def _raw(kind: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return cast(AffineExpr, unique((AffineExpr, kind, 0, (lhs, rhs))))


def _is_constant(expr: AffineExpr) -> bool:
    return expr.kind == "constant"


def _by_constant(expr: AffineExpr, kind: str) -> bool:
    return expr.kind == kind and _is_constant(expr.rhs)


def _fits(value: int) -> bool:
    return -(1 << 63) <= value < 1 << 63


def _fold(kind: str, lhs: AffineExpr, rhs: AffineExpr, value: int) -> AffineExpr:
    return AffineExpr.constant(value) if _fits(value) else _raw(kind, lhs, rhs)


def _scale(expr: AffineExpr, factor: int) -> AffineExpr:
    return _multiply(expr, AffineExpr.constant(factor))


def _belongs_right(lhs: AffineExpr, rhs: AffineExpr) -> bool:
    """Whether a commutative operator swaps its sides: dimensions, symbols, then constants."""
    return _is_constant(lhs) or (not lhs.has_dims and rhs.has_dims)


def _commutative(kind: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if lhs.kind == rhs.kind and lhs.kind in ("dim", "symbol") and lhs.value > rhs.value:
        lhs, rhs = rhs, lhs
    return _raw(kind, lhs, rhs)


def _add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return _simpler_sum(lhs, rhs) or _commutative("+", lhs, rhs)


def _simpler_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if _is_constant(lhs) and _is_constant(rhs):
        return _fold("+", lhs, rhs, lhs.value + rhs.value)
    if _belongs_right(lhs, rhs):
        return _add(rhs, lhs)
    if _is_constant(rhs) and rhs.value == 0:
        return lhs
    if _by_constant(lhs, "+") and _is_constant(rhs):
        total = _add(lhs.rhs, rhs)
        return _add(lhs.lhs, total) if _is_constant(total) else None
    first, m = (lhs.lhs, lhs.rhs.value) if _by_constant(lhs, "*") else (lhs, 1)
    second, n = (rhs.lhs, rhs.rhs.value) if _by_constant(rhs, "*") else (rhs, 1)
    if first is second:
        return _scale(first, m + n) if _fits(m + n) else None
    if _by_constant(lhs, "+"):
        return _add(_add(lhs.lhs, rhs), lhs.rhs)
    return _as_remainder(lhs, rhs) if rhs.kind == "*" else None


def _as_remainder(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    """Recognize `x - (x floordiv q) * q` as `x mod q`, also where `x` ends a longer sum."""
    product, factor = rhs.lhs, rhs.rhs
    if _is_constant(factor) and factor.value == -1 and product.kind == "*":
        quotient = product.lhs
        if quotient.kind == "floordiv" and quotient.rhs is product.rhs and quotient.lhs is lhs:
            return _modulo(lhs, product.rhs)
    if product.kind != "floordiv":
        return None
    divisor = product.rhs
    if _is_constant(divisor) and divisor.value > 0:
        if product.lhs is lhs and divisor is _scale(factor, -1):
            return _modulo(lhs, divisor)
    tail = _simpler_sum(lhs.rhs, rhs) if lhs.kind == "+" else None
    return None if tail is None else _add(lhs.lhs, tail)


def _multiply(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if _is_constant(lhs) and _is_constant(rhs):
        return _fold("*", lhs, rhs, lhs.value * rhs.value)
    if lhs.has_dims and rhs.has_dims:
        return _commutative("*", lhs, rhs)
    if _belongs_right(lhs, rhs):
        return _multiply(rhs, lhs)
    if _is_constant(rhs) and rhs.value in (0, 1):
        return lhs if rhs.value else rhs
    if _by_constant(lhs, "*"):
        if not _is_constant(rhs):
            return _multiply(_multiply(lhs.lhs, rhs), lhs.rhs)
        factor = _multiply(lhs.rhs, rhs)
        if _is_constant(factor):
            return _multiply(lhs.lhs, factor)
    return _commutative("*", lhs, rhs)


def _known_divisor(expr: AffineExpr) -> int:
    if expr.kind in _LEAVES:
        return abs(expr.value) if _is_constant(expr) else 1
    left, right = _known_divisor(expr.lhs), _known_divisor(expr.rhs)
    if expr.kind == "*":
        return left * right
    if expr.kind in ("+", "mod"):
        return gcd(left, right)
    return left // right if _is_constant(expr.rhs) and right and left % right == 0 else 1


def _divide(kind: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    by = rhs.value
    if not _is_constant(rhs) or by == 0:
        return _raw(kind, lhs, rhs)
    if _is_constant(lhs):
        return _fold(kind, lhs, rhs, lhs.value // by if kind == "floordiv" else -(-lhs.value // by))
    if by == 1:
        return lhs
    if _by_constant(lhs, "*") and lhs.rhs.value % by == 0:
        return _scale(lhs.lhs, lhs.rhs.value // by)
    if kind == "floordiv" and lhs.kind == "+":
        if _known_divisor(lhs.lhs) % by == 0 or _known_divisor(lhs.rhs) % by == 0:
            return _add(_divide(kind, lhs.lhs, rhs), _divide(kind, lhs.rhs, rhs))
    return _raw(kind, lhs, rhs)


def _modulo(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    by = rhs.value
    if not _is_constant(rhs) or by < 1:
        return _raw("mod", lhs, rhs)
    if _is_constant(lhs):
        return AffineExpr.constant(lhs.value % by)
    if _known_divisor(lhs) % by == 0:
        return AffineExpr.constant(0)
    if lhs.kind == "+" and _known_divisor(lhs.lhs) % by == 0:
        return _modulo(lhs.rhs, rhs)
    if lhs.kind == "+" and _known_divisor(lhs.rhs) % by == 0:
        return _modulo(lhs.lhs, rhs)
    if _by_constant(lhs, "mod") and lhs.rhs.value >= 1 and lhs.rhs.value % by == 0:
        return _modulo(lhs.lhs, rhs)
    return _raw("mod", lhs, rhs)


def _spell(expr: AffineExpr, tight: bool) -> str:
    if expr.kind in _LEAVES:
        return ("" if _is_constant(expr) else expr.kind[0]) + str(expr.value)
    lhs, rhs = expr.lhs, expr.rhs
    if _by_constant(expr, "*") and rhs.value == -1:
        text = "-" + _spell(lhs, True)
    elif expr.kind != "+":
        text = f"{_spell(lhs, True)} {expr.kind} {_spell(rhs, True)}"
    elif _by_constant(rhs, "*") and rhs.rhs.value == -1:
        text = f"{_spell(lhs, False)} - {_spell(rhs.lhs, rhs.lhs.kind == '+')}"
    elif _by_constant(rhs, "*") and rhs.rhs.value < -1:
        text = f"{_spell(lhs, False)} - {_spell(rhs.lhs, True)} * {-rhs.rhs.value}"
    elif _is_constant(rhs) and rhs.value < 0:
        text = f"{_spell(lhs, False)} - {-rhs.value}"
    else:
        text = f"{_spell(lhs, False)} + {_spell(rhs, False)}"
    return f"({text})" if tight else text


def _spell_inputs(dims: int, symbols: int) -> str:
    text = "(" + ", ".join([f"d{i}" for i in range(dims)]) + ")"
    return text + "[" + ", ".join([f"s{i}" for i in range(symbols)]) + "]" if symbols else text


class AffineMapAttr(Attribute):
    """`affine_map<(d0)[s0] -> (d0 + s0)>`."""

    def __init__(self, dims: int, symbols: int, results: tuple[AffineExpr, ...]) -> None:
        super().__init__()
        self.dims = dims
        self.symbols = symbols
        self.results = results

    @staticmethod
    def get(dims: int, symbols: int, results: Iterable[AffineExpr]) -> AffineMapAttr:
        return cast(AffineMapAttr, unique((AffineMapAttr, dims, symbols, tuple(results))))

    @property
    def is_identity(self) -> bool:
        return self.results == tuple([AffineExpr.dim(i) for i in range(self.dims)])

    @property
    def body(self) -> str:
        """The text between the angle brackets."""
        results = ", ".join([_spell(each, False) for each in self.results])
        return f"{_spell_inputs(self.dims, self.symbols)} -> ({results})"

    def _alias_name(self) -> str:
        return "#map"

    def _spell(self, speller: Speller) -> str:
        return f"affine_map<{self.body}>"


class IntegerSetAttr(Attribute):
    """`affine_set<...>`. Each constraint is an expression and whether it is `== 0`, not `>= 0`."""

    def __init__(
        self, dims: int, symbols: int, constraints: tuple[tuple[AffineExpr, bool], ...]
    ) -> None:
        super().__init__()
        self.dims = dims
        self.symbols = symbols
        self.constraints = constraints

    @staticmethod
    def get(
        dims: int, symbols: int, constraints: Iterable[tuple[AffineExpr, bool]]
    ) -> IntegerSetAttr:
        return cast(IntegerSetAttr, unique((IntegerSetAttr, dims, symbols, tuple(constraints))))

    def _alias_name(self) -> str:
        return "#set"

    def _spell(self, speller: Speller) -> str:
        rows = [
            _spell(expr, False) + (" == 0" if equal else " >= 0")
            for expr, equal in self.constraints
        ]
        return f"affine_set<{_spell_inputs(self.dims, self.symbols)} : ({', '.join(rows)})>"
