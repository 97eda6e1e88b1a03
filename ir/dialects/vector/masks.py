"""The `vector` operations that make masks, and `vector.mask`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ... import traits
from ...attributes.types import I1, VectorType
from ...errors import Invalid
from ..shapes import map_of
from ..shared import integers, parse_arrow_types
from .dimensions import dimensions, vector_of
from .memory import mask_type

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_MASKABLE: Final = traits.Trait("MaskableOpInterface")


def _verify_create(op: Operation) -> None:
    if len(op.operands) != max(len(dimensions(op.result.type)), 1):
        raise Invalid("must specify an operand for each result vector dimension")


def _verify_constant(op: Operation) -> None:
    dims, sizes = dimensions(op.result.type) or [(1, False)], integers(op, "mask_dim_sizes")
    if len(sizes) != len(dims):
        raise Invalid("must specify array attr of size equal vector result rank")
    for size, (bound, is_scalable) in zip(sizes, dims, strict=True):
        if not 0 <= size <= bound:
            raise Invalid("array attr of size out of bounds of vector result dimension size")
        if is_scalable and size not in (0, bound):
            raise Invalid("only supports 'none set' or 'all set' scalable dimensions")
    if 0 in sizes and any(sizes):
        raise Invalid("expected all mask dim sizes to be zeros, as a result of conjunction")


def _parse_mask(parser: Parser, state: OpState) -> None:
    state.operands["mask"] = [parser.operand()]
    state.operands["passthru"] = [parser.operand()] if parser.accept(",") else []
    parser.wrapping_region(state, "maskRegion")
    parser.attr_dict(state)
    parser.expect(":")
    state.types["mask"] = [parser.type()]
    results = state.types["results"] = parse_arrow_types(parser)
    if state.operands["passthru"] and not results:
        raise ValueError("expects a result if passthru operand is provided")
    state.types["passthru"] = results[: len(state.operands["passthru"])]


def _print_mask(printer: Printer, op: Operation) -> None:
    printer.write(f" {printer.values(op.operands)} {{ ")
    printer.operation(op.regions[0].blocks[0].operations[0])
    printer.write(f" }}{printer.attr_dict(op)} : {printer.type(op.operands[0].type)}")
    printer.write(f" -> {printer.result_types(op.results)}" if op.results else "")


def _mask_for(op: Operation) -> VectorType | None:
    """The type of the mask of a transfer, a reduction or a gather."""
    reads = op.name in ("vector.transfer_read", "vector.gather")
    vector = (op.results if reads else op.operands)[:1]
    if not vector or not isinstance(type := vector[0].type, VectorType):
        return None
    if op.name in ("vector.transfer_read", "vector.transfer_write"):
        return mask_type(type, map_of(op, "permutation_map"))
    if op.name in ("vector.reduction", "vector.multi_reduction", "vector.gather"):
        return vector_of(dimensions(type), I1)
    return None


def _verify_mask(op: Operation) -> None:
    *masked, last = op.regions[0].blocks[0].operations
    types = [each.type for each in op.results]
    if len(masked) > 1:
        raise Invalid("expects only one operation to mask")
    if [each.type for each in last.operands] != types:
        raise Invalid("expects its results to match the mask region's yielded values")
    if masked and not masked[0].has_trait(_MASKABLE) and masked[0].is_registered:
        raise Invalid("expects a MaskableOpInterface within the mask region")
    if masked and masked[0].results != last.operands:
        raise Invalid("expects all the results from the MaskableOpInterface to be yielded")
    wanted = _mask_for(masked[0]) if masked else None
    if wanted is not None and wanted is not op.operands[0].type:
        raise Invalid(f"expects a '{wanted}' mask for the maskable operation")
    if op.operands[1:] and [op.operands[1].type] != types:
        raise Invalid("expects passthru type to match result type")


def extend(code: DialectExtension) -> None:
    code.op("create_mask", verify_types=_verify_create)
    code.op("constant_mask", verify_types=_verify_constant)
    code.op("mask", parse=_parse_mask, print=_print_mask, verify_regions=_verify_mask)
