"""The transformations of structured operations: their sizes, and the loops that they give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ...attributes.builtin import IntegerAttr, StringAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import DYNAMIC
from ...declare.constraints import STRING_ATTR, defaulted
from ...declare.definition import Directive
from ...errors import Invalid
from ...text.format_elements import result_group
from ..shapes import is_permutation, number
from ..shared import integers, parse_index, parse_index_list, print_index_list

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_COPY_BACK: Final = StringAttr.get("bufferization.materialize_in_destination")
# By operation: the operands that stand for the dynamic entries of each list of sizes.
_LISTS: Final = {
    "fuse": ("tile_sizes", "tile_interchange"),
    "pack": ("packed_sizes",),
    "pack_greedily": ("matmul_packed_sizes",),
    "pad": ("pad_to_multiple_of",),
    "pad_tiling_interface": ("padding_sizes",),
    "tile_using_forall": ("num_threads", "tile_sizes"),
    "vectorize": ("vector_sizes",),
}


def _parse_one_result(parser: Parser, state: OpState, target: str, *results: str) -> None:
    """A function type, whose one result is the type of all."""
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != 1 or len(type.results) != 1:
        parser.fail("expects a trailing functional type with one argument and one result", start)
    state.types[target] = list(type.inputs)
    state.types.update({name: list(type.results) for name in results})


def _print_one_result(printer: Printer, op: Operation, *_: str) -> None:
    printer.write(printer.function_type(op.operands, op.results[:1]))


def _verify_one_result(op: Operation) -> None:
    if len({each.type for each in op.results}) > 1:
        raise Invalid("expects all results type to be the same")


def _parse_packed(parser: Parser, state: OpState, packed: str, dynamic: str, static: str) -> None:
    if parser.accept("*"):
        parser.expect("(")
        state.operands[packed] = [parser.operand()]
        parser.expect(")")
        state.attributes[static] = DenseArrayAttr.get([])
    else:
        parse_index_list(parser, state, dynamic, static)


def _print_packed(printer: Printer, op: Operation, packed: str, dynamic: str, static: str) -> None:
    if values := op.operand_group(packed):
        printer.write(f"*({printer.values(values)})")
    else:
        print_index_list(printer, op, dynamic, static)


def _parse_split(parser: Parser, state: OpState) -> None:
    state.operands["target"] = [parser.operand()]
    parser.expect("after")
    uses = state.operands["dynamic_chunk_sizes"] = []
    state.attributes["static_chunk_sizes"] = IntegerAttr.get(parse_index(parser, uses))
    parser.attr_dict(state)
    parser.expect(":")
    state.types["target"] = state.types["split_list"] = [parser.type()]
    if uses:
        parser.expect(",")
        state.types["dynamic_chunk_sizes"] = [parser.type()]


def _print_split(printer: Printer, op: Operation) -> None:
    point = printer.values(op.operands[1:]) or number(op, "static_chunk_sizes")
    printer.write(f" {printer.value(op.operands[0])} after {point} ")
    printer.write(
        f"{printer.attr_dict(op, ('static_chunk_sizes',))} : {printer.types(op.operands)}"
    )


def _verify_split(op: Operation) -> None:
    if (number(op, "static_chunk_sizes") == DYNAMIC) != bool(op.operands[1:]):
        raise Invalid("expects either a dynamic or a static split point to be provided")


def _verify_list(op: Operation, dynamic: str, static: str) -> None:
    count = integers(op, static).count(DYNAMIC)
    if count != len(op.operand_range(dynamic)):
        raise Invalid(f"expected {count} operands for the dynamic entries of '{static}'")


def _verify_lists(op: Operation) -> None:
    for name in _LISTS[op.name.rpartition(".")[2]]:
        _verify_list(op, name, f"static_{name}")


def _verify_forall(op: Operation) -> None:
    given = [
        bool(integers(op, f"static_{name}")) + len(op.operand_range(f"packed_{name}"))
        for name in ("num_threads", "tile_sizes")
    ]
    for name, count in zip(("num_threads", "tile_sizes"), given, strict=True):
        if count > 1:
            raise Invalid(f"{name} and packed_{name} are mutually exclusive")
    if not any(given):
        raise Invalid("either (packed_)num_threads or (packed_)tile_sizes must be specified")


def _verify_tiling(op: Operation) -> None:
    _verify_list(op, "dynamic_sizes", "static_sizes")
    sizes, loops = integers(op, "static_sizes"), len(result_group(op, "loops"))
    if (expected := len(sizes) - sizes.count(0)) != loops:
        raise Invalid(
            f"expected number of loops to tile ({expected}) to match number of `loops` "
            f"results ({loops})"
        )


def _verify_interchange(op: Operation) -> None:
    order = integers(op, "iterator_interchange")
    if not is_permutation(order, len(order)):
        listed = ", ".join(map(str, order))
        raise Invalid(f"expects iterator_interchange to be a permutation, found {listed}")


def extend(code: DialectExtension) -> None:
    for name in ("MultitileSizesTypes", "ContinuousTileSizeTypes"):
        code.directive(name, Directive(_parse_one_result, _print_one_result))
    code.directive("PackedOrDynamicIndexList", Directive(_parse_packed, _print_packed))
    code.op(" ".join([f"structured.{each}" for each in _LISTS]), verify_types=_verify_lists)
    code.op(
        "structured.multitile_sizes structured.continuous_tile_sizes",
        verify_types=_verify_one_result,
    )
    code.op("structured.split", parse=_parse_split, print=_print_split, verify_types=_verify_split)
    code.op("structured.pad", attributes={"copy_back_op": defaulted(STRING_ATTR, _COPY_BACK)})
    code.op("structured.tile_using_for", verify_types=_verify_tiling)
    code.op("structured.tile_using_forall", verify_types=_verify_forall)
    code.op("structured.interchange", verify_types=_verify_interchange)
