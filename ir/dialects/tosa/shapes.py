"""Verifying the ranks and sizes of tosa's tensors. What is dynamic or unranked passes."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, cast

from ...attributes.base import TypedAttr
from ...attributes.types import DYNAMIC, ShapedType
from ...errors import Invalid
from ...inference import Inputs, Shape, ShapeRule, may_match, shape_if_ranked
from . import rules

if TYPE_CHECKING:
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension


def _shape(value: Value) -> Shape | None:
    return shape_if_ranked(value.type)


def _rank(value: Value) -> int:
    return rules.length_of(value.type)


def _rank_of_product(inputs: Inputs) -> Shape:
    """MLIR checks only the rank of the result of `tosa.mul`."""
    return [DYNAMIC] * len(rules.broadcast_operands(inputs))


def _verify_reshape(op: Operation) -> None:
    source, target = _shape(op.operands[0]), _shape(op.result)
    if target is not None and len(target) != _rank(op.operands[1]):
        raise Invalid("new shape does not match result rank")
    if source is not None and target is not None and DYNAMIC not in (*source, *target):
        if prod(source) != prod(target):
            raise Invalid(f"cannot reshape {prod(source)} elements into {prod(target)}")


def _verify_window(op: Operation) -> None:
    counts = rules.window_counts(Inputs.of(op), rules.KERNELS.get(op.name.removeprefix("tosa."), 0))
    found = (_shape(op.result) or ())[1:]
    for name, count, size in zip(rules.AXES[-len(counts) :], counts, found, strict=False):
        if not may_match([count], [size]):
            raise Invalid(
                f"calculated output {name} did not match expected: calculated={count}, "
                f"expected={size}"
            )


def _verify_constant(op: Operation) -> None:
    type = cast(ShapedType, cast(TypedAttr, op.attributes["values"]).type)
    if len(type.shape) != 1:
        raise Invalid("expect elements in attribute values with rank 1")
    count, rank = type.element_count, _rank(op.result)
    if count != rank and (count, rank) != (1, 0):
        raise Invalid(
            f"expect number of elements in attribute values ({count}) to be equal to the rank "
            f"({rank}) for the result shape type"
        )


def _verify_joined(op: Operation) -> None:
    if (total := sum(map(_rank, op.operands))) != _rank(op.result):
        raise Invalid(
            "requires output shape rank to be equal to the sum of the input shape ranks "
            f"({total}), got {_rank(op.result)}"
        )


def _verify_rank(values: dict[str, int]) -> None:
    if values["rank"] < 0:
        raise ValueError(f"invalid rank (must be >= 0): {values['rank']}")


def extend(code: DialectExtension) -> None:
    code.type("shape", verify=_verify_rank)
    for names, rule in rules.VERIFIED.items():
        code.op(names, infer_results=rule, verify_types=rule.verify_shape)
    for names, rule in rules.INFERRED.items():
        code.op(names, infer_results=rule)
    code.op("mul", verify_types=ShapeRule(_rank_of_product).verify_shape)
    code.op("reverse", verify_types=ShapeRule(rules.along_axis([DYNAMIC])).verify_shape)
    code.op("rfft2d", verify_types=ShapeRule(rules.lettered("NH. NH.")).verify_shape)
    code.op("reshape", verify_types=_verify_reshape)
    code.op(" ".join([*rules.KERNELS, "avg_pool2d", "max_pool2d"]), verify_types=_verify_window)
    code.op("const", infer_results=rules.constant_type)
    code.op("const_shape", infer_results=rules.constant_shape_type)
    code.op("while_loop", infer_results=lambda types, attributes: types["input_list"])
    code.op("const_shape", verify_types=_verify_constant)
    code.op("concat_shape", verify_types=_verify_joined)
