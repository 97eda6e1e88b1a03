"""The `tensor` operations that keep all elements, under another type."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, cast

from ...attributes.base import Attribute
from ...attributes.builtin import ArrayAttr, IntegerAttr
from ...attributes.types import DYNAMIC, FloatType, IntegerType, bit_width
from ...errors import Invalid
from ...inference import Inputs, Shape, ShapeRule, may_match
from ...verify.declared import shapes_agree
from ..shapes import concatenated, number, shaped, shaped_type
from ..shared import incompatible_cast, integers

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension


def _verify_cast(op: Operation) -> None:
    source, result = shaped(op, "source"), shaped_type(op.result)
    first, second = source.element_type, result.element_type
    fits = first is second
    if op.name == "tensor.bitcast" and all(
        isinstance(x, (IntegerType, FloatType)) for x in (first, second)
    ):
        fits = bit_width(first) == bit_width(second)
    if not fits or not shapes_agree((source, result)):
        raise incompatible_cast(op)


def _verify_reshape(op: Operation) -> None:
    source, result = shaped(op, "source"), shaped_type(op.result)
    if source.element_type is not result.element_type:
        raise Invalid("element types of source and destination tensor types should be the same")
    if source.has_static_shape and result.has_static_shape:
        if source.element_count != result.element_count:
            raise Invalid("source and destination tensor should have the same number of elements")
    length = shaped(op, "shape").shape[0]
    if result.has_rank and length == DYNAMIC:
        raise Invalid(
            "cannot use shape operand with dynamic length to reshape to "
            "statically-ranked tensor type"
        )
    if result.has_rank and length != len(result.shape):
        raise Invalid("length of shape operand differs from the result's tensor rank")


def _groups(reassociation: Attribute) -> list[list[int]]:
    return [
        [cast(IntegerAttr, each).value for each in cast(ArrayAttr, group).elements]
        for group in cast(ArrayAttr, reassociation).elements
    ]


def _collapsed(shape: Shape, groups: list[list[int]]) -> Shape:
    if groups and [each for group in groups for each in group] != list(range(len(shape))):
        raise Invalid("expected reassociation maps to be valid and contiguous")
    parts = [[shape[each] for each in group] for group in groups]
    return [DYNAMIC if DYNAMIC in each else prod(each) for each in parts]


def _verify_regrouping(op: Operation) -> None:
    source, result = shaped(op, "src"), shaped_type(op.result)
    expands = op.name == "tensor.expand_shape"
    few, many = (source.shape, result.shape) if expands else (result.shape, source.shape)
    if not source.has_rank or not result.has_rank:
        raise Invalid("expects ranked tensors")
    if expands:
        sizes = integers(op, "static_output_shape")
        if len(sizes) != len(many):
            raise Invalid(
                f"expected number of static shape dims to be equal to the output rank "
                f"({len(many)}) but found {len(sizes)} inputs instead"
            )
        if sizes.count(DYNAMIC) != len(op.operands) - 1:
            raise Invalid("mismatch in dynamic dims in output_shape and static_output_shape")
    groups = _groups(op.attributes["reassociation"])
    if len(many) < len(few):
        raise Invalid("expected the expanded type to have a higher (or same) rank than the other")
    if len(groups) != len(few):
        raise Invalid(
            f"expected collapsed rank ({len(few)}) to equal "
            f"the number of reassociation maps ({len(groups)})."
        )
    for dim, wanted in enumerate(_collapsed(many, groups)):
        if few[dim] != wanted:
            what = "dynamic" if wanted == DYNAMIC else f"static value of {wanted}"
            raise Invalid(f"expected dimension {dim} of collapsed type to be {what}")
    if source.element_type is not result.element_type:
        raise Invalid("expected the source and the result to have the same element type")


def _verify_concat(op: Operation) -> None:
    inputs, result = [shaped_type(each) for each in op.operands], shaped_type(op.result)
    along = number(op, "dim")
    if not inputs:
        raise Invalid("requires at least one input")
    if any(len(each.shape) != len(result.shape) for each in inputs):
        raise Invalid("rank of concatenated inputs must match result rank")
    if any(each.element_type is not result.element_type for each in inputs):
        raise Invalid("inputs and result element type must match")
    if not 0 <= along < len(result.shape):
        raise Invalid("concatenation dim must be less than the tensor rank")
    for dim in range(len(result.shape)):
        if dim != along and len({each.shape[dim] for each in inputs} - {DYNAMIC}) > 1:
            raise Invalid(
                f"static concatenation size mismatch along non-concatenated dimension {dim}"
            )
    if not may_match(concatenated(Inputs.of(op), along), result.shape):
        raise Invalid(f"result type '{result}' does not match inferred shape")


def extend(code: DialectExtension) -> None:
    code.op("cast bitcast", verify_types=_verify_cast)
    code.op("reshape", verify_types=_verify_reshape)
    code.op("collapse_shape expand_shape", verify_types=_verify_regrouping)
    code.op("concat", verify_types=_verify_concat)
    rules = {
        "cast reshape": ShapeRule(None),
        "bitcast": ShapeRule(Inputs.shape, None),
        "collapse_shape": ShapeRule(
            lambda inputs: _collapsed(inputs.shape(), _groups(inputs.attributes["reassociation"]))
        ),
        "expand_shape": ShapeRule(lambda inputs: inputs.integers("static_output_shape")),
        "concat": ShapeRule(lambda inputs: concatenated(inputs, inputs.number("dim"))),
    }
    for names, rule in rules.items():
        code.op(names, infer_results=rule)
