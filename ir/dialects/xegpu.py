"""The `xegpu` dialect: descriptors of tensors and of shared memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.builtin import DictAttr
from ..attributes.dialect import DialectAttr
from ..declare import parameters
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from .shared import integers, parse_index_list, print_index_list, spell_shaped, verify_index_list

if TYPE_CHECKING:
    from ..attributes.base import Attribute
    from ..core import Operation
    from ..declare.parametric import Values
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("xegpu")

# By mnemonic, the parameter of a descriptor that an attribute after its shape gives.
_ROLES: Final = {
    "block_tdesc_attr": "encoding",
    "scatter_tdesc_attr": "encoding",
    "layout": "layout",
    "mem_layout": "mem_layout",
}
_SPACE: Final = parameters.of(parameters.declared("#xegpu.memory_space")).optional(text="global")
_ONE: Final = parameters.ATTRIBUTE.optional(text="1")


def _parse_descriptor(parser: Parser, roles: tuple[str, ...]) -> Values:
    parser.expect("<")
    values: Values = {"shape": tuple(parser.dimensions()), "elementType": parser.type()}
    while parser.accept(","):
        start, found = parser.position(), parser.attribute()
        role = _ROLES.get(found.mnemonic) if isinstance(found, DialectAttr) else None
        if role not in roles:
            parser.fail(f"expected {' or '.join(roles)}, but got '{found}'", start)
        is_default = found is DialectAttr.get("xegpu", "block_tdesc_attr<>")
        values[role] = None if is_default else found
    parser.expect(">")
    return values


def _print_descriptor(printer: Printer, values: Values) -> None:
    extras = [values[role] for role in dict.fromkeys(_ROLES.values()) if values.get(role)]
    printer.write(
        f"<{', '.join([spell_shaped(printer, values), *map(printer.attribute, extras)])}>"
    )


def _parse_layout(parser: Parser) -> Values:
    def entry() -> tuple[str, Attribute]:
        name = parser.keyword()
        parser.expect("=")
        return name, parser.attribute()

    start, entries = parser.position(), parser.enclosed("<", entry, ">")
    if len(dict(entries)) < len(entries):
        parser.fail("duplicate key in mem layout attribute", start)
    return {"attrs": DictAttr.get(dict(entries))}


def _print_layout(printer: Printer, values: Values) -> None:
    items = [f"{name} = {printer.attribute(x)}" for name, x in values["attrs"].entries.items()]
    printer.write(f"<{', '.join(items)}>")


def _parse_offsets(parser: Parser, state: OpState, dynamic: str, static: str) -> None:
    if parser.at("["):
        parse_index_list(parser, state, dynamic, static)


def _print_offsets(printer: Printer, op: Operation, dynamic: str, static: str) -> None:
    if integers(op, static):
        print_index_list(printer, op, dynamic, static)


def _verify_offsets(op: Operation) -> None:
    verify_index_list(op, "offset", len(integers(op, "const_offsets")), "offsets", "const_offsets")


CODE.type(
    "tensor_desc",
    parse=lambda parser: _parse_descriptor(parser, ("encoding", "layout")),
    print=_print_descriptor,
)
CODE.type(
    "mem_desc",
    parse=lambda parser: _parse_descriptor(parser, ("mem_layout",)),
    print=_print_descriptor,
)
CODE.attribute("mem_layout", parse=_parse_layout, print=_print_layout)
CODE.attribute(
    "block_tdesc_attr",
    parameters={
        "memory_space": _SPACE,
        "array_length": _ONE,
        "boundary_check": parameters.ATTRIBUTE.optional(text="true"),
    },
)
CODE.attribute("scatter_tdesc_attr", parameters={"memory_space": _SPACE, "chunk_size": _ONE})
CODE.directive("OptionalDynamicIndexList", Directive(_parse_offsets, _print_offsets))
CODE.op("create_nd_tdesc load_nd prefetch_nd store_nd", verify_types=_verify_offsets)
