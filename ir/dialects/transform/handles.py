"""The kinds of handle, lists of positions, and the options of a pass."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import Attribute, Type, quote
from ...attributes.builtin import UNIT, ArrayAttr, DictAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.dialect import DialectAttr, DialectType, is_declared_as
from ...declare.definition import Directive
from ...errors import Invalid
from ...text.format_elements import result_group
from ..shared import integers

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer

_HANDLE: Final = "TransformHandleTypeInterface"
_VALUE: Final = "TransformValueHandleTypeInterface"
_PARAMETER: Final = "TransformParamTypeInterface"
_KINDS: Final = {
    **dict.fromkeys(("any_op", "op"), _HANDLE),
    "any_value": _VALUE,
    **dict.fromkeys(("affine_map", "any_param", "param", "type"), _PARAMETER),
}
_MARKER: Final = "#transform.param_operand"


def _kind_of(type: Type) -> str | None:
    is_ours = isinstance(type, DialectType) and type.dialect == "transform"
    return _KINDS.get(cast(DialectType, type).mnemonic) if is_ours else None


def _may_be(kind: str, type: Type) -> bool:
    """Any other dialect may bring handles of its own."""
    return isinstance(type, DialectType) and _kind_of(type) in (kind, None)


def kinds_agree(first: Type, second: Type) -> bool:
    """Whether both may stand for operations, both for values, or both for parameters."""
    return any(_may_be(x, first) and _may_be(x, second) for x in (_HANDLE, _VALUE, _PARAMETER))


def _parse_signature(parser: Parser, state: OpState, operand: str, result: str, *flag: str) -> None:
    """`(type) -> types`, or only `type` where results may be absent."""
    if not flag and not parser.at("("):
        state.types[operand], state.types[result] = [parser.type()], []
        return
    type = parser.function_type()
    state.types[operand], state.types[result] = list(type.inputs), list(type.results)


def _print_signature(printer: Printer, op: Operation, operand: str, result: str, *_: str) -> None:
    inputs, results = op.operand_group(operand), result_group(op, result)
    printer.write(printer.function_type(inputs, results) if results else printer.types(inputs))


def _parse_positions(parser: Parser, state: OpState, name: str, inverted: str, every: str) -> None:
    positions: list[int] = []
    if parser.accept("all"):
        state.attributes[every] = UNIT
    elif parser.accept("except"):
        state.attributes[inverted] = UNIT
        positions = parser.enclosed("(", parser.integer, ")")
    else:
        positions = parser.separated(parser.integer)
    state.attributes[name] = DenseArrayAttr.get(positions)


def _print_positions(printer: Printer, op: Operation, name: str, inverted: str, every: str) -> None:
    text = "all" if op.get_attribute(every) else ", ".join(map(str, integers(op, name)))
    printer.write(f"except({text})" if op.get_attribute(inverted) else text)


def _verify_positions(op: Operation) -> None:
    positions = integers(op, "raw_dim_list") or integers(op, "raw_position_list")
    if op.get_attribute("is_all") is None:
        if not positions:
            raise Invalid("must request specific values in the list if 'all' is not specified")
    elif op.get_attribute("is_inverted") is not None:
        raise Invalid("cannot request both 'all' and 'inverted' values in the list")
    elif positions:
        raise Invalid("cannot both request 'all' and specific values in the list")
    if any(first == second for first, second in pairwise(positions)):
        raise Invalid("expected the listed values to be unique")


def _parse_option(parser: Parser, uses: list[Use], may_nest: bool = True) -> Attribute:
    """A value, a list of values, or an operand, for which a marker with its number stands."""
    if may_nest and parser.at("["):
        return ArrayAttr.get(parser.enclosed("[", lambda: _parse_option(parser, uses, False), "]"))
    if parser.at("%"):
        uses.append(parser.operand())
        return DialectAttr.get("transform", f"param_operand<index = {len(uses) - 1}>")
    start, value = parser.position(), parser.attribute()
    if any(_markers(value)):
        parser.fail(
            "the param_operand attribute is a marker reserved for indicating a value will be "
            "passed via params and is only used in the generic print format",
            start,
        )
    return value


def _markers(value: Attribute) -> Iterator[DialectAttr]:
    if isinstance(value, ArrayAttr):
        for each in value.elements:
            yield from _markers(each)
    elif is_declared_as(_MARKER, value):
        yield cast(DialectAttr, value)


def _parse_options(parser: Parser, state: OpState, name: str, dynamic: str) -> bool:
    if not parser.at("{"):
        return False
    uses = state.operands[dynamic] = []
    options: dict[str, Attribute] = {}

    def item() -> None:
        start, key = parser.position(), parser.string() if parser.at('"') else parser.keyword()
        if key in options:
            parser.fail("duplicate keys found in options dictionary", start)
        parser.expect("=", "after key in key-value pair")
        options[key] = _parse_option(parser, uses)

    parser.enclosed("{", item, "}", "in options dictionary")
    state.attributes[name] = DictAttr.get(options)
    return True


def _print_options(printer: Printer, op: Operation, name: str, dynamic: str) -> None:
    def spell(value: Attribute) -> str:
        if isinstance(value, ArrayAttr):
            return f"[{', '.join(map(spell, value.elements))}]"
        if is_declared_as(_MARKER, value):
            return printer.value(op.operand_group(dynamic)[cast(DialectAttr, value).index.value])
        return printer.attribute(value)

    options = cast(DictAttr, op.attributes[name]).entries
    items = [f"{quote(key)} = {spell(value)}" for key, value in options.items()]
    printer.write(f"{{{', '.join(items)}}}" if items else "")


def _verify_options(op: Operation) -> None:
    count, seen = len(op.operands) - 1, set[int]()
    for marker in _markers(
        ArrayAttr.get(cast(DictAttr, op.attributes["options"]).entries.values())
    ):
        index = marker.index.value
        if not 0 <= index < count:
            raise Invalid(
                f"dynamic option index {index} is out of bounds for the number of dynamic "
                f"options: {count}"
            )
        if index in seen:
            raise Invalid(f"dynamic option index {index} is already used in options")
        seen.add(index)
    if len(seen) < count:
        raise Invalid(
            "a param operand does not have a corresponding param_operand attr in the options dict"
        )


def extend(code: DialectExtension) -> None:
    for kind in (_HANDLE, _VALUE, _PARAMETER):
        code.predicate(kind, partial(_may_be, kind))
    code.directive("SemiFunctionType", Directive(_parse_signature, _print_signature))
    code.directive("TransformMatchDims", Directive(_parse_positions, _print_positions))
    code.directive("ApplyRegisteredPassOptions", Directive(_parse_options, _print_options))
    code.op(
        "get_operand get_result match.structured.dim match.structured.init match.structured.input",
        verify_types=_verify_positions,
    )
    code.op("apply_registered_pass", verify_types=_verify_options)
