"""Affine maps and integer sets, from text."""

from __future__ import annotations

from collections.abc import Callable

from ..attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from .scanner import Scanner, is_digit, is_letter


class AffineParser:
    """Reads one `(dims)[symbols] -> (...)` or `(dims)[symbols] : (...)`.

    With `value` it reads expressions of `%i` and `symbol(%n)` instead. That function takes the
    operand, is told whether it is a symbol, and returns what stands for it.
    """

    def __init__(self, scanner: Scanner, value: Callable[[bool], AffineExpr] | None = None) -> None:
        self._scanner = scanner
        self._value = value
        self._names: dict[str, AffineExpr] = {}
        self._dims = self._symbols = 0
        if value is not None:
            return
        self._dims = len(scanner.enclosed("(", self._dimension, ")"))
        self._symbols = len(scanner.enclosed("[", self._symbol, "]")) if scanner.at("[") else 0

    def expression(self) -> AffineExpr:
        return self._sum()

    def map(self) -> AffineMapAttr:
        self._scanner.expect("->")
        results = self._scanner.enclosed("(", self._sum, ")", "in affine map range")
        return AffineMapAttr.get(self._dims, self._symbols, results)

    def set(self) -> IntegerSetAttr:
        self._scanner.expect(":")
        constraints = self._scanner.enclosed("(", self._constraint, ")")
        always = [(AffineExpr.constant(0), True)]
        return IntegerSetAttr.get(self._dims, self._symbols, constraints or always)

    def _dimension(self) -> AffineExpr:
        return self.declare(AffineExpr.dim(len(self._names)))

    def _symbol(self) -> AffineExpr:
        return self.declare(AffineExpr.symbol(len(self._names) - self._dims))

    def declare(self, expr: AffineExpr) -> AffineExpr:
        """Take a name, which stands for `expr` from here on."""
        start = self._scanner.position()
        name = self._scanner._word() or self._scanner._missing("expected bare identifier")
        if name in self._names:
            self._scanner.fail(f"redefinition of identifier '{name}'", start)
        self._names[name] = expr
        return expr

    def _constraint(self) -> tuple[AffineExpr, bool]:
        scanner = self._scanner
        lhs = self._sum()
        for relation in "><=":
            if scanner.accept(relation) and scanner.accept("="):
                rhs = self._sum()
                lhs, rhs = (rhs, lhs) if relation == "<" else (lhs, rhs)
                return AffineExpr.binary("+", lhs, _negate(rhs)), relation == "="
        scanner.fail("expected '== affine-expr' or '>= affine-expr' at end of affine constraint")

    def _sum(self) -> AffineExpr:
        total = self._product()
        while True:
            if self._scanner.accept("+"):
                total = AffineExpr.binary("+", total, self._product())
            elif self._scanner.accept("-"):
                total = AffineExpr.binary("+", total, _negate(self._product()))
            else:
                return total

    def _product(self) -> AffineExpr:
        scanner = self._scanner
        lhs = self._operand()
        while True:
            start = scanner.position()
            kind = "*" if scanner.accept("*") else ""
            kind = kind or scanner.optional_keyword(("floordiv", "ceildiv", "mod"))
            if not kind:
                return lhs
            rhs = self._operand()
            if rhs.has_dims and kind != "*":
                problem = f"right operand of {kind}"
            elif rhs.has_dims and lhs.has_dims:
                problem = "at least one of the multiply operands"
            else:
                lhs = AffineExpr.binary(kind, lhs, rhs)
                continue
            scanner.fail(
                f"non-affine expression: {problem} has to be either a constant or symbolic", start
            )

    def _operand(self) -> AffineExpr:
        scanner = self._scanner
        char, start = scanner._peek(), scanner._position
        scanner._descend()
        if scanner.accept("("):
            expr = self._sum()
            scanner.expect(")")
        elif scanner.accept("-"):
            expr = _negate(self._operand())
        elif is_digit(char):
            expr = AffineExpr.constant(scanner.integer("affine expression"))
            if expr.value >> 63:
                scanner.fail("constant too large for index", start)
        elif self._value is not None and char == 37:  # %
            expr = self._value(False)
        elif self._value is not None and scanner.accept("symbol"):
            scanner.expect("(")
            expr = self._value(True)
            scanner.expect(")")
        elif is_letter(char):
            found = self._names.get(scanner._word())
            expr = found or scanner.fail("use of undeclared identifier", start)
        else:
            scanner.fail("expected affine expression")
        scanner._depth -= 1
        return expr


def _negate(expr: AffineExpr) -> AffineExpr:
    return AffineExpr.binary("*", expr, AffineExpr.constant(-1))
