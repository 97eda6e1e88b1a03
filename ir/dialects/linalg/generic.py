"""`linalg.generic`, and the operations that belong in the body of a structured one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ... import traits
from ...attributes.builtin import EMPTY, DictAttr, entries_of
from ...core import Operation, thread_memo
from ...errors import Invalid
from ..shapes import iterator_names, iterators_as_strings, iterators_from_strings, number
from ..shared import parse_arrow_types, spell_arrow_types
from .structured import (
    argument_names,
    element_of,
    maps_of,
    parse_operands,
    spell_attributes,
    spell_operands,
    split,
    structured,
    verify_maps,
)

if TYPE_CHECKING:
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_LEADING: Final = ("doc", "indexing_maps", "iterator_types", "library_call")
_STRUCTURED: Final = traits.Trait("LinalgOp")


def _parse_generic(parser: Parser, state: OpState) -> None:
    start, leading = parser.position(), parser.attribute()
    if not isinstance(leading, DictAttr):
        parser.fail("invalid kind of attribute specified", start)
    state.attributes.update(entries_of(leading))
    given, cases = state.attributes.get("iterator_types"), ("parallel", "reduction")
    state.attributes["iterator_types"] = iterators_from_strings("linalg", given, cases)
    parse_operands(parser, state)
    if parser.accept("attrs"):
        parser.expect("=")
        parser.attr_dict(state)
    parser.region(state, "region", terminate=False)
    state.types["results"] = parse_arrow_types(parser)


def _leading(op: Operation) -> DictAttr:
    """The dictionary that the syntax starts with. A model has a few, each thousands of times."""
    known: dict[DictAttr, DictAttr] = thread_memo(op.context, "linalg.generic dictionaries")
    properties = op.properties
    found = known.get(properties)
    if found is None:
        entries = {x: each for x, each in entries_of(properties).items() if x in _LEADING}
        entries["iterator_types"] = iterators_as_strings(op)
        found = known[properties] = DictAttr.get(entries)
    return found


def _print_generic(printer: Printer, op: Operation) -> None:
    printer.write(" " + printer.attribute(_leading(op)) + spell_operands(printer, op))
    others = "" if op.discardable_attributes is EMPTY else spell_attributes(printer, op, _LEADING)
    printer.write(f" attrs = {others} " if others else " ")
    printer.region(op.regions[0])
    printer.write(spell_arrow_types(printer, op))


def _holder(op: Operation) -> Operation:
    parent = op.parent_op
    if parent is None or not parent.has_trait(_STRUCTURED):
        raise Invalid("expected parent op with LinalgOp interface")
    return parent


def _verify_yield(op: Operation) -> None:
    outputs = split(_holder(op))[1]
    if len(op.operands) != len(outputs):
        raise Invalid(
            f"expected number of yield values ({len(op.operands)}) to match the number of "
            f"inits / outs operands of the enclosing LinalgOp ({len(outputs)})"
        )
    for position, (value, output) in enumerate(zip(op.operands, outputs, strict=True), 1):
        if value.type is not element_of(output.type):
            raise Invalid(
                f"type of yield operand {position} ('{value.type}') doesn't match the element "
                f"type of the enclosing linalg.generic op ('{element_of(output.type)}')"
            )


def _verify_index(op: Operation) -> None:
    maps = maps_of(_holder(op))
    if maps and number(op, "dim") >= maps[0].dims:
        raise Invalid(
            f"expected dim ({number(op, 'dim')}) to be lower than the number of loops "
            f"({maps[0].dims}) of the enclosing LinalgOp"
        )


def _parse_yield(parser: Parser, state: OpState) -> None:
    uses = state.operands["values"] = parser.operands()
    parser.attr_dict(state)
    if uses:
        parser.expect(":")
        state.types["values"] = parser.types()


def _print_yield(printer: Printer, op: Operation) -> None:
    printer.write(f" {printer.values(op.operands)}" if op.operands else "")
    printer.write(printer.attr_dict(op))
    printer.write(f" : {printer.types(op.operands)}" if op.operands else "")


def extend(code: DialectExtension) -> None:
    code.op(
        "generic",
        parse=_parse_generic,
        print=_print_generic,
        argument_names=argument_names("out"),
        **structured(lambda op: verify_maps(op, len(iterator_names(op)))),
    )
    code.op("yield", parse=_parse_yield, print=_print_yield, verify=_verify_yield)
    code.op("index", verify=_verify_index)
