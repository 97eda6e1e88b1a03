"""The operands of affine maps: their syntax, and which values may be dimensions or symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from ... import traits
from ...attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from ...attributes.types import INDEX
from ...errors import Invalid
from ...text.affine_parser import AffineParser

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...text.op_state import Use
    from ...text.parser import Parser
    from ...text.printer import Printer

_INPUT: Final = re.compile(r"\b([ds])([0-9]+)")
_SCOPE: Final = traits.Trait("AffineScope")
_OF_DIMS: Final = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
# A value that takes more steps than this to judge is accepted, so that verifying stays linear.
_MOST_STEPS: Final = 64


class Expressions:
    """Reads expressions of values, such as `%i + symbol(%n)`. Each value becomes one input."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._inputs: dict[str, AffineExpr] = {}
        self.dims: list[Use] = []
        self.symbols: list[Use] = []

    @property
    def read(self) -> AffineParser:
        """Not a field, as the cycle would keep the body's parser alive."""
        return AffineParser(self._parser, lambda symbol: self.input(self._parser.operand(), symbol))

    def input(self, use: Use, is_symbol: bool) -> AffineExpr:
        if use.name not in self._inputs:
            uses = self.symbols if is_symbol else self.dims
            self._inputs[use.name] = (AffineExpr.symbol if is_symbol else AffineExpr.dim)(len(uses))
            uses.append(use)
        return self._inputs[use.name]

    def map(self, results: Sequence[AffineExpr]) -> tuple[AffineMapAttr, list[Use]]:
        map = AffineMapAttr.get(len(self.dims), len(self.symbols), results)
        return map, self.dims + self.symbols


def parse_subscripts(parser: Parser) -> tuple[AffineMapAttr, list[Use]]:
    """Read `[%i + 1, symbol(%n)]`."""
    found = Expressions(parser)
    return found.map(parser.enclosed("[", found.read.expression, "]", "in affine map"))


def spell_results(printer: Printer, map: AffineMapAttr, values: Sequence[Value]) -> list[str]:
    """Each result of a map, with the values in the places of its inputs."""

    def name(match: re.Match[str]) -> str:
        if match[1] == "d":
            return printer.value(values[int(match[2])])
        return f"symbol({printer.value(values[map.dims + int(match[2])])})"

    return [_INPUT.sub(name, str(each)) for each in map.results]


def spell_subscripts(printer: Printer, map: AffineMapAttr, values: Sequence[Value]) -> str:
    return f"[{', '.join(spell_results(printer, map, values))}]"


def parse_inputs(parser: Parser, of: AffineMapAttr | IntegerSetAttr | None) -> list[Use]:
    """Read `(%dims)[%symbols]`, as many of each as `of` takes."""
    dims = parser.operands("(", ")")
    symbols = parser.operands("[", "]") if parser.at("[") else []
    if of is not None and (len(dims), len(symbols)) != (of.dims, of.symbols):
        what = "map" if isinstance(of, AffineMapAttr) else "integer set"
        part = "dim" if len(dims) != of.dims else "symbol"
        raise ValueError(f"{part} operand count and {what} {part} count must match")
    return dims + symbols


def spell_applied(
    printer: Printer, of: AffineMapAttr | IntegerSetAttr, values: Sequence[Value]
) -> str:
    text = f"{printer.attribute(of)}({printer.values(values[: of.dims])})"
    return f"{text}[{printer.values(values[of.dims :])}]" if values[of.dims :] else text


def verify_inputs(op: Operation, values: Sequence[Value], dims: int) -> None:
    """The first `dims` values must be valid dimensions, and the others valid symbols."""
    for index, value in enumerate(values):
        if not is_valid(op, value, index < dims):
            what = "dimension id" if index < dims else "symbol"
            raise Invalid(f"operand cannot be used as a {what}")


def is_valid(user: Operation, value: Value, as_dim: bool) -> bool:
    """A symbol has one value throughout the nearest scope. A dimension may also follow a loop."""
    pending = [(value, as_dim)]
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        value, as_dim = pending.pop()
        block, definer = value.block, value.defining_op
        holder = None if block is None else block.parent_op
        if value.type is not INDEX:
            return False
        if holder is None or _is_scope(holder):
            continue
        if as_dim and definer is None and _is_counter(holder, value):
            continue
        if definer is not None and definer.has_trait(traits.CONSTANT):
            continue
        if not _scope_lies_outside(user, holder):
            continue
        if definer is None:
            return False
        if definer.name in ("memref.dim", "tensor.dim"):
            continue
        if definer.regions or definer.effects:
            return False
        pending += [(each, as_dim and definer.name in _OF_DIMS) for each in definer.operands]
    return True


def _is_counter(loop: Operation, argument: Value) -> bool:
    return loop.name == "affine.parallel" or (loop.name == "affine.for" and argument.index == 0)


def _is_scope(op: Operation) -> bool:
    return op.has_trait(traits.ISOLATED) or op.has_trait(_SCOPE) or not op.is_registered


def _scope_lies_outside(user: Operation, holder: Operation) -> bool:
    """Whether no scope begins between `holder` and the `user` inside it."""
    parent = user.parent_op
    while parent is not None and parent is not holder:
        if _is_scope(parent):
            return False
        parent = parent.parent_op
    return True
