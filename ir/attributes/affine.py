"""Affine expressions, simplified as MLIR does when it builds them, and their maps and sets."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import gcd
from typing import Final, cast

from .base import Attribute, Speller, require, unique

_LEAVES: Final = ("constant", "dim", "symbol")


class AffineExpr(Attribute):
    """A leaf (`constant`, `dim`, `symbol`) with a `value`, or `lhs kind rhs`.

    The binary kinds are `+`, `*`, `floordiv`, `ceildiv` and `mod`. Python's `+`, `-`, `*`, `//`
    and `%` build them, from expressions and integers.
    """

    def __init__(self, kind: str, value: int, sides: tuple[AffineExpr, ...]) -> None:
        super().__init__()
        self.kind = kind
        self.value = value
        self._sides = sides
        if value < 0 and kind in ("dim", "symbol"):
            raise ValueError(f"the position of a {kind} cannot be negative, as {value} is")
        # How many dimensions and symbols a map needs to hold this.
        self._dims: int = value + 1 if kind == "dim" else 0
        self._symbols: int = value + 1 if kind == "symbol" else 0
        for side in sides:
            self._dims = max(self._dims, side._dims)
            self._symbols = max(self._symbols, side._symbols)
        self.has_dims: bool = self._dims > 0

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

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return _combine("+", self, other)

    def __radd__(self, other: int) -> AffineExpr:
        return _combine("+", other, self)

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return _add(self, _combine("*", other, -1))

    def __rsub__(self, other: int) -> AffineExpr:
        return _combine("+", other, _scale(self, -1))

    def __neg__(self) -> AffineExpr:
        return _scale(self, -1)

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return _combine("*", self, other)

    def __rmul__(self, other: int) -> AffineExpr:
        return _combine("*", other, self)

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return _combine("floordiv", self, other)

    def __rfloordiv__(self, other: int) -> AffineExpr:
        return _combine("floordiv", other, self)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return _combine("mod", self, other)

    def __rmod__(self, other: int) -> AffineExpr:
        return _combine("mod", other, self)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        """Divide, rounding up."""
        return _combine("ceildiv", self, other)

    def substitute(
        self, dims: Sequence[AffineExpr | int] = (), symbols: Sequence[AffineExpr | int] = ()
    ) -> AffineExpr:
        """Put these in place of the first dimensions and symbols. The others stay."""
        if self._sides:
            lhs, rhs = self.lhs.substitute(dims, symbols), self.rhs.substitute(dims, symbols)
            return AffineExpr.binary(self.kind, lhs, rhs)
        given = dims if self.kind == "dim" else symbols
        if self.kind == "constant" or self.value >= len(given):
            return self
        return _expression(given[self.value])

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        """The value for these dimensions and symbols."""
        _check_inputs(self, len(dims), len(symbols), "the values given")
        if not self._sides:
            given = dims if self.kind == "dim" else symbols
            return self.value if self.kind == "constant" else given[self.value]
        lhs, rhs = self.lhs.evaluate(dims, symbols), self.rhs.evaluate(dims, symbols)
        if self.kind in ("+", "*"):
            return lhs + rhs if self.kind == "+" else lhs * rhs
        if rhs == 0 or (rhs < 0 and self.kind == "mod"):
            raise ValueError(f"'{self}' has no value where its right side is {rhs}")
        if self.kind == "mod":
            return lhs % rhs
        return lhs // rhs if self.kind == "floordiv" else -(-lhs // rhs)

    def simplified(self) -> AffineExpr:
        """An equal expression, with like terms gathered and common factors cancelled."""
        return _sum(_terms(self))

    def _spell(self, speller: Speller) -> str:
        return _spell(self, False)


def _expression(given: AffineExpr | int) -> AffineExpr:
    if isinstance(given, AffineExpr):
        return given
    require(given, int, "a number in an affine expression")
    if not _fits(given):
        raise ValueError(f"{given} is too large for an affine expression")
    return AffineExpr.constant(given + 0)


def _combine(kind: str, left: AffineExpr | int, right: AffineExpr | int) -> AffineExpr:
    lhs, rhs = _expression(left), _expression(right)
    if kind != "+" and rhs.has_dims and (kind != "*" or lhs.has_dims):
        side = "one side" if kind == "*" else "the right side"
        raise ValueError(f"'{_raw(kind, lhs, rhs)}' is not affine: {side} must hold no dimension")
    return AffineExpr.binary(kind, lhs, rhs)


def _check_inputs(expr: AffineExpr, dims: int, symbols: int, holder: str) -> None:
    if expr._dims > dims or expr._symbols > symbols:
        leaf = f"d{expr._dims - 1}" if expr._dims > dims else f"s{expr._symbols - 1}"
        inputs = _spell_inputs(dims, symbols)
        raise ValueError(f"'{expr}' uses {leaf}, which is not among {holder}: {inputs}")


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


def _terms(expr: AffineExpr) -> dict[AffineExpr, int]:
    """`expr` as a sum: the factor of each term that is no sum or multiple. The constant's is 1."""
    one = AffineExpr.constant(1)
    if not expr._sides:
        return {one: expr.value} if _is_constant(expr) else {expr: 1}
    kind, left, right = expr.kind, _terms(expr.lhs), _terms(expr.rhs)
    if kind == "+":
        return _gather(left, right, 1)
    by = _sum(right)
    if kind == "*" and _is_constant(by):
        return _gather({}, left, by.value)
    if not _is_constant(by) or by.value < 1:
        return _whole(AffineExpr.binary(kind, _sum(left), by))
    # What the divisor goes into leaves the division, and a common factor of the rest cancels.
    exact = {term: n // by.value for term, n in left.items() if n % by.value == 0}
    rest = {term: n for term, n in left.items() if term not in exact}
    if kind == "mod":
        return _whole(_modulo(_sum(rest), by))
    common = gcd(by.value, *rest.values())
    dividend = _sum({term: n // common for term, n in rest.items()})
    return _gather(exact, _whole(_divide(kind, dividend, _expression(by.value // common))), 1)


def _whole(expr: AffineExpr) -> dict[AffineExpr, int]:
    is_linear = expr.kind in ("+", "constant") or _by_constant(expr, "*")
    return _terms(expr) if is_linear else {expr: 1}


def _gather(
    total: dict[AffineExpr, int], terms: dict[AffineExpr, int], factor: int
) -> dict[AffineExpr, int]:
    for term, count in terms.items():
        total[term] = total.get(term, 0) + factor * count
    return total


def _rank(term: AffineExpr) -> tuple[int, int]:
    return {"dim": 0, "symbol": 1, "constant": 3}.get(term.kind, 2), term.value


def _sum(terms: dict[AffineExpr, int]) -> AffineExpr:
    total = AffineExpr.constant(0)
    for term in sorted(terms, key=_rank):
        total = _add(total, _combine("*", term, terms[term]))
    return total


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
        for each in results:
            _check_inputs(each, dims, symbols, "the map's inputs")

    @staticmethod
    def get(dims: int, symbols: int, results: Iterable[AffineExpr | int]) -> AffineMapAttr:
        exprs = tuple([_expression(each) for each in results])
        return cast(AffineMapAttr, unique((AffineMapAttr, dims, symbols, exprs)))

    @staticmethod
    def identity(dims: int) -> AffineMapAttr:
        return AffineMapAttr.get(dims, 0, [AffineExpr.dim(i) for i in range(dims)])

    @staticmethod
    def from_function(
        function: Callable[..., AffineExpr | int | Sequence[AffineExpr | int]], symbols: int = 0
    ) -> AffineMapAttr:
        """The map that `lambda i, j: (j, i + 1)` computes. Its last `symbols` inputs are those."""
        from inspect import signature

        dims = len(signature(function).parameters) - symbols
        if dims < 0 or symbols < 0:
            raise ValueError(f"a function of {dims + symbols} inputs cannot take {symbols} symbols")
        inputs = [AffineExpr.dim(i) for i in range(dims)]
        made = function(*inputs, *[AffineExpr.symbol(i) for i in range(symbols)])
        if isinstance(made, (AffineExpr, int)):
            return AffineMapAttr.get(dims, symbols, [made])
        return AffineMapAttr.get(dims, symbols, made)

    def compose(self, inner: AffineMapAttr) -> AffineMapAttr:
        """The map that applies `inner` and then this. Its symbols are these, then `inner`'s."""
        if len(inner.results) != self.dims:
            raise ValueError(
                f"'{self.body}' takes {self.dims} dimensions, "
                f"but '{inner.body}' gives {len(inner.results)}"
            )
        shifted = [AffineExpr.symbol(self.symbols + i) for i in range(inner.symbols)]
        dims = [each.substitute((), shifted) for each in inner.results]
        results = [each.substitute(dims) for each in self.results]
        return AffineMapAttr.get(inner.dims, self.symbols + inner.symbols, results)

    def simplified(self) -> AffineMapAttr:
        return AffineMapAttr.get(self.dims, self.symbols, [x.simplified() for x in self.results])

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> tuple[int, ...]:
        """The results for these dimensions and symbols."""
        if len(dims) != self.dims or len(symbols) != self.symbols:
            raise ValueError(
                f"'{self.body}' takes {self.dims} dimensions and {self.symbols} symbols, "
                f"not {len(dims)} and {len(symbols)}"
            )
        return tuple([each.evaluate(dims, symbols) for each in self.results])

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
        for expr, _ in constraints:
            _check_inputs(expr, dims, symbols, "the set's inputs")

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
