"""The operations whose dictionary has enums as bare words: `{nan_mode = IGNORE}`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import Attribute, quote_if_needed
from ...attributes.builtin import UNIT
from ...attributes.dialect import DialectAttr, is_declared_as

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

# By the name of an entry, the attribute that a bare word in it stands for.
_ENUMS: Final = {
    "block_size": "block_size",
    "mode": "resize_mode",
    "nan_mode": "nan_mode",
    "rounding_mode": "rounding_mode",
}


def _value(parser: Parser, name: str) -> Attribute:
    start = parser.position()
    if name not in _ENUMS:
        return parser.attribute()
    found = parser.attempt(parser.attribute)
    if found is None:
        word = parser.keyword()
        found = DialectAttr.get("tosa", f"{_ENUMS[name]}<{word}>")
        if not found.parameters:
            parser.fail(f"invalid {name} value: {word}", start)
    return found


def _parse(parser: Parser, state: OpState) -> None:
    def entry() -> None:
        start, name = parser.position(), parser.string() if parser.at('"') else parser.keyword()
        if name in state.attributes:
            parser.fail(f"duplicate key '{name}' in dictionary attribute", start)
        state.attributes[name] = _value(parser, name) if parser.accept("=") else UNIT

    state.operands["operands"] = parser.operands()
    if parser.at("{"):
        parser.enclosed("{", entry, "}")
    parser.expect(":")
    type = parser.function_type()
    state.types["operands"], state.types["results"] = list(type.inputs), list(type.results)


def _print(printer: Printer, op: Operation) -> None:
    items: list[str] = []
    for name, value in sorted(op.attributes.items()):
        is_enum = is_declared_as(f"#tosa.{_ENUMS.get(name)}", value)
        text = cast(DialectAttr, value).value if is_enum else printer.attribute(value)
        if text != "PROPAGATE":
            items.append(f"{quote_if_needed(name)} = {text}")
    printer.write(f" {printer.values(op.operands)}" + (f" {{{', '.join(items)}}}" if items else ""))
    printer.write(" : " + printer.function_type(op.operands, op.results))


def extend(code: DialectExtension) -> None:
    code.op(
        "apply_scale argmax cast_from_block_scaled cast_to_block_scaled clamp "
        "matmul_t_block_scaled max_pool2d maximum minimum reduce_max reduce_min rescale resize",
        parse=_parse,
        print=_print,
    )
