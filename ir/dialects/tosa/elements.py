"""The rules about the elements of tosa's tensors."""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING, cast

from ...attributes.base import Type, TypedAttr
from ...attributes.builtin import FloatAttr, IntegerAttr
from ...attributes.dialect import is_declared_as
from ...attributes.types import FloatType, IntegerType, TensorType, element_type_of
from ...errors import Invalid
from ..quant import is_quantized, storage_of

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension


def _stored(value: Value) -> Type:
    """The type of its elements. A quantized one counts as its storage, unsigned if it is so."""
    element = element_type_of(value.type)
    storage = storage_of(element)
    if is_quantized(element) and isinstance(storage, IntegerType):
        if not getattr(element, "is_signed", True):
            return IntegerType.get(storage.width, "u")
    return storage


def _verify_kept(op: Operation) -> None:
    """The result has the elements of the operands that hold the data."""
    sources = {"tosa.concat": op.operands, "tosa.select": op.operands[1:]}
    target = op.results[0]
    for source in sources.get(op.name, op.operands[:1]):
        if _stored(source) is not _stored(target):
            raise Invalid(
                "expect input and output to have same element type, "
                f"got '{element_type_of(source.type)}' and '{element_type_of(target.type)}'"
            )


def _verify_zero_points(op: Operation) -> None:
    if op.name in ("tosa.avg_pool2d", "tosa.negate"):
        pairs = {"input": (op.operands[0], op.operands[1]), "output": (op.result, op.operands[2])}
    else:
        names = ("a", "b") if op.name == "tosa.matmul" else ("input", "weight")
        pairs = {x: (op.operand_group(x)[0], op.operand_group(x + "_zp")[0]) for x in names}
    for name, (value, zero) in pairs.items():
        if _stored(value) is not _stored(zero):
            raise Invalid(
                f"expect both {name} and its zero point are the same element type, "
                f"got '{_stored(value)}' and '{_stored(zero)}'"
            )


def _verify_constant(op: Operation) -> None:
    type = cast(TypedAttr, op.attributes["values"]).type
    if not isinstance(type, TensorType):
        raise Invalid("expected tensors for attr/result type")
    if type.element_type not in (element_type_of(op.result.type), _stored(op.result)):
        raise Invalid("expected same attr/result element types")


def _verify_clamp(op: Operation) -> None:
    low, high = [cast("IntegerAttr | FloatAttr", op.attributes[x]) for x in ("min_val", "max_val")]
    element = _stored(op.result)
    if low.type is not element or high.type is not element:
        raise Invalid("min/max attributes types are incompatible with input/output element types.")
    if isinstance(element, FloatType) and (isnan(low.value) or isnan(high.value)):
        raise Invalid(f"min/max attributes should not be 'NaN', got min_val={low}, max_val={high}")
    if low.value > high.value:
        raise Invalid(f"expected min_val <= max_val, got min_val={low}, max_val={high}")


def _verify_mul(op: Operation) -> None:
    left, right, result = map(_stored, (*op.operands[:2], op.result))
    if not isinstance(result, IntegerType):
        if left is not result or right is not result:
            raise Invalid("requires the same element type for all operands and results")
    elif left is not right or not isinstance(left, IntegerType):
        raise Invalid("requires the same element type for all operands")
    elif left.width > result.width:
        raise Invalid("invalid data type size for operands or result")


def _verify_rescale(op: Operation) -> None:
    for what, value in (("input", op.operands[0]), ("output", op.result)):
        if not isinstance(_stored(value), IntegerType):
            raise Invalid(f"expect {what} to have integer element type, got '{_stored(value)}'")
    flag, found = op.attributes["scale32"], _stored(op.operands[1])
    width = 32 if cast(IntegerAttr, flag).value else 16
    if not isinstance(found, IntegerType) or found.width != width:
        raise Invalid(
            f"expect i{width} element type for multiplier for scale32={flag}, got '{found}'"
        )


def extend(code: DialectExtension) -> None:
    code.predicate("HasNo0Dimensions", lambda type: 0 not in getattr(type, "shape", ()))
    code.predicate("AllDimensionsAreSizeOne", lambda type: set(getattr(type, "shape", ())) <= {1})
    code.predicate("QuantizedType", is_quantized)
    code.predicate("getStorageTypeIntegralWidth", lambda x: getattr(storage_of(x), "width", 0))
    code.predicate("isa_tosa_shape_type", lambda type: is_declared_as("!tosa.shape", type))
    code.op(
        "concat gather max_pool2d negate pad reshape reverse scatter select slice tile",
        verify_types=_verify_kept,
    )
    code.op(
        "avg_pool2d conv2d conv3d depthwise_conv2d matmul negate transpose_conv2d",
        verify_types=_verify_zero_points,
    )
    code.op("const", verify_types=_verify_constant)
    code.op("clamp", verify_types=_verify_clamp)
    code.op("mul", verify_types=_verify_mul)
    code.op("rescale", verify_types=_verify_rescale)
