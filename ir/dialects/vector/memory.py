"""The `vector` operations that read and write memrefs and tensors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from ... import traits
from ...attributes.affine import AffineExpr, AffineMapAttr
from ...attributes.builtin import ArrayAttr, IntegerAttr
from ...attributes.types import I1, MemRefType, ShapedType, TensorType, VectorType, element_type_of
from ...effects import EffectsOn
from ...errors import Invalid
from ...traits import Effect
from ..shapes import is_projection, map_of, numbers, shaped, shaped_type
from .dimensions import dimensions, vector_of, vector_type

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def _minor_identity(dims: int, results: int) -> AffineMapAttr:
    return AffineMapAttr.get(dims, 0, [AffineExpr.dim(x) for x in range(dims - results, dims)])


def _default_map(base: ShapedType, vector: VectorType) -> AffineMapAttr:
    rank = len(vector.shape) - len(dimensions(base.element_type))
    if not 0 <= rank <= len(base.shape):
        raise ValueError("expected a custom permutation_map when rank(source) != rank(destination)")
    return _minor_identity(len(base.shape), rank)


def mask_type(vector: VectorType, map: AffineMapAttr) -> VectorType:
    """A mask has the dimensions that are not broadcast, in the order that memory has them."""
    pairs = zip(map.results, dimensions(vector), strict=False)
    dims = sorted((result.value, dim) for result, dim in pairs if result.kind == "dim")
    return vector_of([dim for _, dim in dims] or [(1, False)], I1)


def _transfer(writes: bool) -> dict[str, Any]:
    def parse(parser: Parser, state: OpState) -> None:
        operands = state.operands
        if writes:
            operands["valueToStore"] = [parser.operand()]
            parser.expect(",")
        operands["base"], operands["indices"] = [parser.operand()], parser.operands("[", "]")
        if not writes:
            parser.expect(",")
            operands["padding"] = [parser.operand()]
        operands["mask"] = [parser.operand()] if parser.accept(",") else []
        parser.attr_dict(state)
        parser.expect(":")
        types = parser.types()
        if len(types) != 2:
            raise ValueError("requires two types")
        base, vector = types[writes], vector_type(types[not writes])
        if not isinstance(base, (MemRefType, TensorType)) or not base.has_rank:
            raise ValueError("requires memref or ranked tensor type")
        _complete(state, base, vector)
        if writes:
            state.types["valueToStore"] = [vector]
            state.types["result"] = [base] if isinstance(base, TensorType) else []
        else:
            state.types.update(padding=[base.element_type], vector=[vector])

    def print(printer: Printer, op: Operation) -> None:
        indices, after = (
            op.operand_range("indices"),
            op.operands[op.operand_range("indices").stop :],
        )
        printer.write(f" {printer.values(op.operands[: indices.start])}")
        printer.write(f"[{printer.values(op.operand_group('indices'))}]")
        printer.write(f", {printer.values(after)}" if after else "")
        map, elided = map_of(op, "permutation_map"), []
        if map.dims >= len(map.results) and map is _minor_identity(map.dims, len(map.results)):
            elided.append("permutation_map")
        if not any(numbers(op, "in_bounds")):
            elided.append("in_bounds")
        types = op.operands[:2] if writes else (op.operands[0], op.result)
        printer.write(f"{printer.attr_dict(op, elided)} : {printer.types(types)}")

    return {
        "parse": parse,
        "print": print,
        "traits": [traits.BUFFER_EFFECTS],
        "effects": EffectsOn(base=Effect.WRITE if writes else Effect.READ),
        "verify_types": _verify_transfer,
    }


def _complete(state: OpState, base: ShapedType, vector: VectorType) -> None:
    """Fill in what the text of a transfer may leave out."""
    map = state.attributes.get("permutation_map") or _default_map(base, vector)
    if not isinstance(map, AffineMapAttr):
        raise ValueError("requires 'permutation_map' to be an affine map")
    state.attributes["permutation_map"] = map
    nowhere = ArrayAttr.get([IntegerAttr.get(0, I1)] * len(map.results))
    state.attributes.setdefault("in_bounds", nowhere)
    state.types["base"] = [base]
    state.types["mask"] = [mask_type(vector, map)] if state.operands["mask"] else []


def _verify_transfer(op: Operation) -> None:
    writes = op.name == "vector.transfer_write"
    base, map = shaped(op, "base"), map_of(op, "permutation_map")
    vector = cast(VectorType, (op.operands[0] if writes else op.result).type)
    if not isinstance(base, (MemRefType, TensorType)) or not base.has_rank:
        raise Invalid("requires source to be a memref or ranked tensor type")
    if len(op.operand_group("indices")) != len(base.shape):
        raise Invalid(f"requires {len(base.shape)} indices")
    if len(map.results) != len(vector.shape) - len(dimensions(base.element_type)):
        raise Invalid(
            "requires a permutation_map with result dims of the same rank as the vector type"
        )
    if map.symbols:
        raise Invalid("requires permutation_map without symbols")
    if map.dims != len(base.shape):
        raise Invalid(
            "requires a permutation_map with input dims of the same rank as the source type"
        )
    if not is_projection(map, zeros=True):
        raise Invalid("requires a projected permutation_map")
    if writes and not is_projection(map):
        raise Invalid("should not have broadcast dimensions")
    if len(numbers(op, "in_bounds")) != len(map.results):
        raise Invalid("expects the in_bounds attr of same rank as permutation_map results")
    for mask in op.operand_group("mask"):
        if mask.type is not mask_type(vector, map):
            raise Invalid(
                f"inferred mask type ('{mask_type(vector, map)}') and "
                f"mask operand type ('{mask.type}') don't match"
            )
    if not writes and op.operand_group("padding")[0].type is not base.element_type:
        raise Invalid("requires formal padding and source of the same elemental type")
    if writes and [x.type for x in op.results] != ([base] if isinstance(base, TensorType) else []):
        raise Invalid("expects a result of the type of a tensor that it writes, and no other")


def _verify_access(op: Operation) -> None:
    """The rules of loads and stores, whether masked, compressed or scattered."""
    name, base = op.name.removeprefix("vector."), shaped(op, "base")
    loads, is_scattered = name.endswith("load") or name == "gather", name in ("gather", "scatter")
    vector = shaped_type(op.result) if loads else shaped(op, "valueToStore")
    what = "result" if loads else "valueToStore"
    if name in ("load", "store") and isinstance(base.element_type, VectorType):
        if base.element_type is not vector:
            raise Invalid(f"base memref and {what} vector types should match")
    if element_type_of(base.element_type) is not vector.element_type:
        raise Invalid(
            f"base and {what} element type{'s' * (name in ('load', 'store'))} should match"
        )
    if len(op.operand_group("offsets" if is_scattered else "indices")) != len(base.shape):
        raise Invalid(f"requires {len(base.shape)} indices")
    if name in ("load", "store"):
        if len(base.shape) < len(vector.shape):
            raise Invalid(
                "destination memref has lower rank than the result vector"
                if loads
                else "source memref has lower rank than the vector to store"
            )
        return
    is_packed = name in ("expandload", "compressstore")  # only their first sizes must agree
    compared, noun = (slice(1), "dim") if is_packed else (slice(None), "shape")
    for other in ("indices", "mask") if is_scattered else ("mask",):
        if shaped(op, other).shape[compared] != vector.shape[compared]:
            raise Invalid(f"expected {what} {noun} to match {other} {noun}")
    if loads and shaped(op, "pass_thru") is not vector:
        raise Invalid("expected pass_thru of same type as result type")


def extend(code: DialectExtension) -> None:
    code.op("transfer_read", **_transfer(False))
    code.op("transfer_write", **_transfer(True))
    code.op(
        "load store maskedload maskedstore expandload compressstore gather scatter",
        verify_types=_verify_access,
    )
