"""The directives and predicates of MLIR's core, which any dialect from a table may name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.dense import DenseArrayAttr
from ..attributes.dialect import DialectType
from ..attributes.types import DYNAMIC, I1, ShapedType, TensorType, VectorType
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from .shared import integers, parse_index

if TYPE_CHECKING:
    from ..attributes.base import Type
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("common")

_BRACKETS: Final = {"Square": "[]", "Paren": "()", "Braces": "{}", "LessGreater": "<>"}


def _style(dynamic: str, rest: tuple[str, ...]) -> tuple[str, str, bool]:
    """An index list's brackets, its attribute of scalable flags, and whether values have types."""
    brackets = next((_BRACKETS[each] for each in rest if each in _BRACKETS), "[]")
    flags = [each for each in rest if each not in ("", "nullptr", dynamic, *_BRACKETS)]
    return brackets, "".join(flags), dynamic in rest


def _parse_indices(parser: Parser, state: OpState, dynamic: str, static: str, *rest: str) -> None:
    brackets, flags, is_typed = _style(dynamic, rest)
    uses = state.operands[dynamic] = []
    types: list[Type] = []

    def item() -> tuple[int, bool]:
        is_scalable = bool(flags) and parser.accept("[")
        value = parse_index(parser, uses)
        if is_typed and len(types) < len(uses):
            parser.expect(":")
            types.append(parser.type())
        if is_scalable:
            parser.expect("]")
        return value, is_scalable

    items = parser.enclosed(brackets[0], item, brackets[1], "in dynamic index list")
    state.attributes[static] = DenseArrayAttr.get([value for value, _ in items])
    if flags:
        state.attributes[flags] = DenseArrayAttr.get([int(flag) for _, flag in items], I1)
    if is_typed:
        state.types[dynamic] = types


def _print_indices(printer: Printer, op: Operation, dynamic: str, static: str, *rest: str) -> None:
    brackets, flags, is_typed = _style(dynamic, rest)
    values, scalable = list(op.operand_group(dynamic))[::-1], integers(op, flags)
    items: list[str] = []
    for index, number in enumerate(integers(op, static)):
        text = str(number)
        if number == DYNAMIC and values:
            value = values.pop()
            text = printer.value(value) + (" : " + printer.type(value.type) if is_typed else "")
        items.append(f"[{text}]" if index < len(scalable) and scalable[index] else text)
    printer.write(brackets[0] + ", ".join(items) + brackets[1])


def booleans_like(type: Type) -> Type:
    return type.with_element_type(I1) if isinstance(type, ShapedType) else I1


def _has_value_semantics(type: Type) -> bool:
    return isinstance(type, (VectorType, TensorType, DialectType))


CODE.directive("DynamicIndexList", Directive(_parse_indices, _print_indices))
CODE.predicate("getI1SameShape", booleans_like)
CODE.predicate("ValueSemantics", _has_value_semantics)
CODE.predicate("is_sorted", lambda values: list(values) == sorted(values))
