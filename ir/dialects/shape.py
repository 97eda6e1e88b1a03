"""The `shape` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.builtin import StringAttr, SymbolRefAttr
from ..attributes.dense import DenseElementsAttr
from ..attributes.types import INDEX, TensorType
from ..declare.extension import DialectExtension
from ..errors import Invalid
from ..verify.declared import quoted
from .shapes import may_match, number
from .shared import (
    entry_arguments,
    numbers_in,
    parse_arrow_types,
    plain_type,
    spell_arrow_types,
    types_of,
    verify_exits,
    yielded,
)

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("shape")


def _parse_assuming(parser: Parser, state: OpState) -> None:
    state.operands["witness"] = [parser.operand()]
    state.types["results"] = parse_arrow_types(parser)
    parser.region(state, "doRegion")
    parser.attr_dict(state)


def _print_assuming(printer: Printer, op: Operation) -> None:
    printer.write(" " + printer.values(op.operands))
    printer.write(f" -> ({printer.types(op.results)}) " if op.results else " ")
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(op.results))
    printer.write(printer.attr_dict(op))


def _parse_constant(parser: Parser, state: OpState) -> None:
    parser.attr_dict(state)
    sizes = parser.enclosed("[", parser.integer, "]")
    state.attributes["shape"] = DenseElementsAttr.get(sizes, TensorType.get([len(sizes)], INDEX))
    parser.expect(":")
    state.types["result"] = [parser.type()]


def _print_constant(printer: Printer, op: Operation) -> None:
    sizes = ", ".join(map(str, numbers_in(op.attributes["shape"])))
    printer.write(f" {printer.attr_dict(op, ('shape',))}[{sizes}] : {printer.types(op.results)}")


def _verify_constant(op: Operation) -> None:
    count, type = len(numbers_in(op.attributes["shape"])), op.result.type
    if isinstance(type, TensorType) and not may_match(type.shape, [count]):
        raise Invalid(f"has {count} extents, which do not fit '{type}'")


def _parse_library(parser: Parser, state: OpState) -> None:
    state.attributes["sym_name"] = StringAttr.get(parser.symbol_name())
    parser.attr_dict(state, keyword=True)
    parser.region(state, "body")
    parser.expect("mapping")
    state.attributes["mapping"] = parser.dictionary()


def _print_library(printer: Printer, op: Operation) -> None:
    printer.write(" " + printer.attribute(SymbolRefAttr.get(op.symbol_name or "")))
    printer.write(printer.attr_dict(op, ("sym_name", "mapping"), keyword=True) + " ")
    printer.region(op.regions[0], entry_arguments=False, terminator=False)
    printer.write(" mapping " + printer.attribute(op.attributes["mapping"]))


def _parse_reduce(parser: Parser, state: OpState) -> None:
    uses = parser.operands("(", ")")
    parser.expect(":")
    state.operands["shape"], state.operands["initVals"] = uses[:1], uses[1:]
    state.types["shape"] = [parser.type()]
    state.types["initVals"] = state.types["result"] = parse_arrow_types(parser)
    parser.region(state, "region", terminate=False)
    parser.attr_dict(state)


def _print_reduce(printer: Printer, op: Operation) -> None:
    printer.write(f"({printer.values(op.operands)}) : {printer.type(op.operands[0].type)}")
    printer.write(spell_arrow_types(printer, op) + " ")
    printer.region(op.regions[0])
    printer.write(printer.attr_dict(op))


def _verify_reduce(op: Operation) -> None:
    extent = INDEX if isinstance(op.operands[0].type, TensorType) else plain_type("shape", "size")
    expected = [INDEX, extent, *types_of(op.operands[1:])]
    if types_of(entry_arguments(op)) != expected:
        raise Invalid(f"expects its body to take {quoted(expected)}")
    if not types_of(yielded(op)) == types_of(op.results) == expected[2:]:
        raise Invalid(
            "expects its initial values, yielded values and results to have the same types"
        )


CODE.op("assuming", parse=_parse_assuming, print=_print_assuming, verify_regions=verify_exits)
CODE.op("const_shape", parse=_parse_constant, print=_print_constant, verify_types=_verify_constant)
CODE.op("const_size", result_names=lambda op: [f"c{number(op, 'value')}"])
CODE.op("func", like="func.func")
CODE.op("function_library", parse=_parse_library, print=_print_library)
CODE.op("reduce", parse=_parse_reduce, print=_print_reduce, verify_regions=_verify_reduce)
