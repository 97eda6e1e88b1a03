"""The `tensor` operations on a rectangular part of a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...attributes.types import DYNAMIC
from ...errors import Invalid
from ...inference import Inputs, Shape, ShapeRule
from ..shapes import may_match, shaped, shaped_type
from ..shared import integers, verify_index_list
from .elements import verify_element_region

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension


def _drops_only_ones(sizes: Sequence[int], shape: Sequence[int]) -> bool:
    position = 0
    for size in sizes:
        if position < len(shape) and shape[position] == size:
            position += 1
        elif size != 1:
            return False
    return position == len(shape)


def _verify_slice(op: Operation) -> None:
    extracts = op.name == "tensor.extract_slice"
    whole = shaped(op, "source" if extracts else "dest")
    part = shaped_type(op.result if extracts else op.operands[0])
    for what in ("offset", "size", "stride"):
        verify_index_list(op, what, len(whole.shape), f"{what}s", f"static_{what}s")
    offsets, sizes, strides = [integers(op, f"static_{x}") for x in ("offsets", "sizes", "strides")]
    for what, values in (("offsets", offsets), ("sizes", sizes)):
        for value in values:
            if DYNAMIC != value < 0:
                raise Invalid(f"expected {what} to be non-negative, but got {value}", prefix=False)
    if not _drops_only_ones(sizes, part.shape):
        raise Invalid(
            f"expected type '{part}' to have the slice's sizes, or a rank-reduced version"
        )
    if part.element_type is not whole.element_type:
        raise Invalid(f"expected element type to be '{whole.element_type}'")
    for dim, (bound, offset, size, stride) in enumerate(
        zip(whole.shape, offsets, sizes, strides, strict=True)
    ):
        if DYNAMIC in (bound, offset):
            continue
        if offset >= bound and size != 0:
            raise Invalid(f"offset {dim} is out-of-bounds: {offset} >= {bound}", prefix=False)
        last = offset + (size - 1) * stride
        if DYNAMIC not in (size, stride) and size != 0 and last >= bound:
            problem = f"slice along dimension {dim} runs out-of-bounds: {last} >= {bound}"
            raise Invalid(problem, prefix=False)


def _verify_parallel(op: Operation) -> None:
    parent = op.parent_op
    if parent is None or (parent.is_registered and not parent.name.endswith(".in_parallel")):
        raise Invalid("expected InParallelOpInterface parent", prefix=False)


def _padded(inputs: Inputs) -> Shape:
    lists = [inputs.shape(), inputs.integers("static_low"), inputs.integers("static_high")]
    if len({len(each) for each in lists}) > 1:
        raise Invalid("needs a low and a high padding for each dimension")
    return [DYNAMIC if DYNAMIC in each else sum(each) for each in zip(*lists, strict=True)]


def _verify_pad(op: Operation) -> None:
    source, result = shaped(op, "source"), shaped_type(op.result)
    for side in ("low", "high"):
        verify_index_list(op, side, len(source.shape), side, f"static_{side}")
    sizes = _padded(Inputs.of(op))
    loses_size = any(a == DYNAMIC != b for a, b in zip(result.shape, sizes, strict=False))
    if not may_match(sizes, result.shape) or loses_size:
        raise Invalid(f"specified type '{result}' does not match the inferred type", prefix=False)


def extend(code: DialectExtension) -> None:
    code.op("extract_slice insert_slice parallel_insert_slice", verify_types=_verify_slice)
    code.op("parallel_insert_slice", verify=_verify_parallel)
    sizes = ShapeRule(lambda inputs: inputs.integers("static_sizes"), encoding_of=0)
    code.op("extract_slice", infer_results=sizes)
    code.op("pad", infer_results=ShapeRule(_padded))
    code.op("pad", verify_types=_verify_pad, verify_regions=verify_element_region)
