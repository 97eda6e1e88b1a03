"""The `vector` operations that move lanes about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, cast

from ...attributes.dense import DenseArrayAttr
from ...attributes.types import DYNAMIC, FloatType, IntegerType, VectorType, element_type_of
from ...declare.definition import DerivedType
from ...errors import Invalid
from ...interfaces import NamesUsers
from ...verify.declared import check_inferred
from ..shapes import is_permutation, number, numbers, shaped, shaped_type
from ..shared import constant_of, integers
from .dimensions import dimensions, vector_of, vector_type

if TYPE_CHECKING:
    from ...attributes.base import Attribute, Type
    from ...core import Operation
    from ...declare.extension import DialectExtension

_POISON = -1
_MOST_ELEMENTS = 1 << 24


def _verify_position(op: Operation) -> None:
    inserts = op.name == "vector.insert"
    whole = shaped(op, "dest" if inserts else "source")
    part, position = (
        (op.operands[0] if inserts else op.result).type,
        integers(op, "static_position"),
    )
    if position.count(DYNAMIC) != len(op.operand_group("dynamic_position")):
        raise Invalid("mismatch between dynamic and static positions")
    if len(position) > len(whole.shape):
        raise Invalid("expected position attribute of rank no greater than vector rank")
    for dim, index in enumerate(position):
        if index != DYNAMIC and not _POISON <= index < whole.shape[dim]:
            raise Invalid(
                f"expected position attribute #{dim + 1} to be a non-negative integer smaller "
                "than the corresponding vector dimension or poison (-1)"
            )
    if isinstance(part, VectorType) and not part.shape:
        raise Invalid("expected a scalar instead of a 0-d vector")
    rest = dimensions(whole)[len(position) :]
    if inserts and len(dimensions(part)) != len(rest):
        raise Invalid("expected position attribute rank + source rank to match dest vector rank")
    if not inserts and (rest or dimensions(part) != [(1, False)]):
        check_inferred(
            [vector_of(rest, whole.element_type) if rest else whole.element_type], [part]
        )


def _verify_broadcast(op: Operation) -> None:
    source, result = dimensions(op.operands[0].type), dimensions(op.result.type)
    if len(source) > len(result):
        raise Invalid("source rank higher than destination rank")
    for first, second in zip(source[::-1], result[::-1], strict=False):
        if first not in (second, (1, False)):
            raise Invalid(f"dimension mismatch ({first[0]} vs. {second[0]})")


def _verify_shape_cast(op: Operation) -> None:
    source, result = shaped(op, "source"), shaped_type(op.result)
    if source.element_type is not result.element_type:
        raise Invalid("has different source and result element types")
    if prod(source.shape) != prod(result.shape):
        raise Invalid(
            f"has different number of elements at source ({prod(source.shape)}) "
            f"and result ({prod(result.shape)})"
        )
    if len({sum(flag for _, flag in dimensions(each)) for each in (source, result)}) > 1:
        raise Invalid("has different number of scalable dims at source and result")


def _verify_bitcast(op: Operation) -> None:
    source, result = shaped(op, "source"), shaped_type(op.result)
    if source.shape[:-1] != result.shape[:-1]:
        raise Invalid("dimension size mismatch")
    widths = {
        prod(each.shape[-1:]) * each.element_type.width
        for each in (source, result)
        if isinstance(each.element_type, (IntegerType, FloatType))  # an index has no fixed width
    }
    if len(widths) > 1:
        raise Invalid("source/result bitwidth of the minor 1-D vectors must be equal")


def _verify_transpose(op: Operation) -> None:
    source, order = dimensions(op.operands[0].type), integers(op, "permutation")
    if not is_permutation(order, len(source)):
        raise Invalid(f"expected a permutation of the {len(source)} dimensions")
    if [source[each] for each in order] != dimensions(op.result.type):
        raise Invalid("dimension size mismatch")


def _shuffled(
    types: Mapping[str, Sequence[Type]], attributes: Mapping[str, Attribute]
) -> list[Type]:
    first, count = vector_type(types["v1"][0]), len(cast(DenseArrayAttr, attributes["mask"]).values)
    return [VectorType.get([count, *first.shape[1:]], first.element_type)]


def _verify_shuffle(op: Operation) -> None:
    first, second, mask = shaped(op, "v1").shape, shaped(op, "v2").shape, integers(op, "mask")
    if len(first) != len(second) or first[1:] != second[1:]:
        raise Invalid("dimension mismatch")
    if shaped_type(op.result).shape != (len(mask), *first[1:]):
        raise Invalid("mask length mismatch")
    for position, index in enumerate(mask, 1):
        if not _POISON <= index < prod(first[:1]) + prod(second[:1]):
            raise Invalid(f"mask index #{position} out of range")


def _verify_strided(op: Operation) -> None:
    inserts = op.name == "vector.insert_strided_slice"
    whole = shaped(op, "dest" if inserts else "source").shape
    offsets, strides = numbers(op, "offsets"), numbers(op, "strides")
    sizes = list(shaped(op, "valueToStore").shape) if inserts else numbers(op, "sizes")
    if len(sizes) != len(strides) or len(offsets) != (len(whole) if inserts else len(sizes)):
        raise Invalid("expected offsets, sizes and strides attributes of matching size")
    if len(sizes) > len(whole):
        raise Invalid("expected a slice of rank no greater than the vector's rank")
    if any(each != 1 for each in strides):
        raise Invalid("expected strides to be confined to [1, 2)")
    sizes = [1] * (len(offsets) - len(sizes)) + sizes
    for dim, (offset, size) in enumerate(zip(offsets, sizes, strict=True)):
        if offset < 0 or size < 1 or offset + size > whole[dim]:
            raise Invalid(f"expected dimension {dim} to be confined to [0, {whole[dim]})")
    if not inserts and shaped_type(op.result).shape != (*sizes, *whole[len(sizes) :]):
        raise Invalid("expected the result to have the shape of the slice")


def _all_elements(type: Type) -> list[Type] | None:
    if not isinstance(type, VectorType) or prod(type.shape) > _MOST_ELEMENTS:
        return None
    return [type.element_type] * prod(type.shape)


def _resized(type: Type, halve: bool) -> Type | None:
    """The vector with its last dimension halved or doubled."""
    *rest, (size, is_scalable) = dimensions(type) or [(1, False)]
    if not isinstance(type, VectorType) or (halve and size % 2):
        return None
    return vector_of([*rest, (size // 2 if halve else size * 2, is_scalable)], type.element_type)


def _verify_scalable_part(op: Operation) -> None:
    part = shaped_type(op.operands[0] if op.name.endswith("insert") else op.result)
    if number(op, "pos") % prod(part.shape):
        raise Invalid("failed to verify that position is a multiple of the length of the part")


def _verify_type_cast(op: Operation) -> None:
    source, result = shaped(op, "memref"), shaped_type(op.result)
    flat = [
        (*each.shape, *[size for size, _ in dimensions(each.element_type)])
        for each in (source, result)
    ]
    if element_type_of(source.element_type) is not element_type_of(result.element_type):
        raise Invalid("expects result and operand with same underlying scalar type")
    if flat[0] != flat[1]:
        raise Invalid("expects concatenated result and operand shapes to be equal")


def _multiple_name(vscale: Operation, user: Operation) -> str:
    """`%c4_vscale`, for a product with a constant."""
    factors = [constant_of(each) for each in user.operands if each is not vscale.result]
    if user.name != "arith.muli" or len(factors) != 1 or factors[0] is None:
        return ""
    return f"c{factors[0]}_vscale"


def extend(code: DialectExtension) -> None:
    code.op("extract insert", verify_types=_verify_position)
    code.op("broadcast", verify_types=_verify_broadcast)
    code.op("shape_cast", verify_types=_verify_shape_cast)
    code.op("bitcast", verify_types=_verify_bitcast)
    code.op("type_cast", verify_types=_verify_type_cast)
    code.op("transpose", verify_types=_verify_transpose)
    code.op("shuffle", infer_results=_shuffled, verify_types=_verify_shuffle)
    code.op("extract_strided_slice insert_strided_slice", verify_types=_verify_strided)
    code.op("scalable.extract scalable.insert", verify_types=_verify_scalable_part)
    code.op("vscale", result_names=["vscale"], traits=[NamesUsers(_multiple_name)])
    for name, whole in (("from_elements", "dest"), ("to_elements", "source")):
        summary = f"shaped type '{whole}' matches 'elements' element count and types"
        code.op(name, types=[DerivedType("elements", whole, _all_elements, summary)])
    code.predicate("ResultIsDoubleSourceVectorType", lambda type: _resized(type, False))
    code.predicate(
        "SourceVectorEvenElementCount", lambda op: bool(_resized(op.operands[0].type, True))
    )
    code.predicate(
        "the trailing dimension of the results is half the width of source trailing dimension",
        lambda type: _resized(type, True),
    )
