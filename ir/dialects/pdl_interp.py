"""The `pdl_interp` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ..attributes.builtin import UNIT
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from . import pdl
from .shared import entry_arguments

if TYPE_CHECKING:
    from ..attributes.base import Type
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("pdl_interp")


def _parse_results(parser: Parser, state: OpState, name: str, _: str, inferred: str) -> None:
    if not parser.accept("->"):
        return
    if parser.accept("<"):
        parser.expect("inferred")
        parser.expect(">")
        state.attributes[inferred] = UNIT
        return
    parser.expect("(")
    state.operands[name] = parser.operands()
    parser.expect(":")
    state.types[name] = parser.types()
    parser.expect(")")


def _print_results(printer: Printer, op: Operation, name: str, _: str, inferred: str) -> None:
    if op.get_attribute(inferred) is not None:
        printer.write(" -> <inferred>")
    elif values := op.operand_group(name):
        printer.write(f" -> ({printer.values(values)} : {printer.types(values)})")


def _verify_creation(op: Operation) -> None:
    pdl.verify_named(op, "inputAttributes", "inputAttributeNames")
    if op.get_attribute("inferredResultTypes") and op.operand_group("inputResultTypes"):
        raise Invalid("with inferred results cannot also have explicit result types")


def _parse_foreach(parser: Parser, state: OpState) -> None:
    start, variable = parser.position(), parser.argument(typed=True)
    parser.expect("in", "after loop variable")
    state.operands["values"] = [parser.operand()]
    type = pdl.range_of(cast("Type", variable.type))
    state.types["values"] = [type or parser.fail("expected a pdl type that is no range", start)]
    parser.region(state, "region", [variable])
    parser.attr_dict(state)
    parser.expect("->")
    state.successors["successor"] = [parser.successor()]


def _print_foreach(printer: Printer, op: Operation) -> None:
    variable = entry_arguments(op)[0]
    printer.write(f" {printer.value(variable)} : {printer.type(variable.type)}")
    printer.write(f" in {printer.values(op.operands)} ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(f"{printer.attr_dict(op)} -> {printer.successor(op.successors[0])}")


def _verify_foreach(op: Operation) -> None:
    if len(entry_arguments(op)) != 1:
        raise Invalid("requires exactly one argument")
    if pdl.range_of(entry_arguments(op)[0].type) is not op.operands[0].type:
        raise Invalid("operand must be a range of loop variable type")


def _value_of(type: Type) -> Type:
    return pdl.VALUE if pdl.element_of(type) is type else pdl.VALUES


CODE.predicate("RangeType.get", pdl.range_of)
CODE.predicate("getGetValueTypeOpValueType", _value_of)
CODE.directive("CreateOperationOpAttributes", pdl.NAMED_ATTRIBUTES)
CODE.directive("CreateOperationOpResults", Directive(_parse_results, _print_results))
CODE.op("create_operation", verify_types=_verify_creation)
CODE.op("create_range", verify_types=pdl.verify_range)
CODE.op("foreach", parse=_parse_foreach, print=_print_foreach, verify=_verify_foreach)
CODE.op("func", like="func.func")
