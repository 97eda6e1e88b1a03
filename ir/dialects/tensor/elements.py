"""The `tensor` operations that make tensors, or touch single elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...attributes.types import DYNAMIC, INDEX
from ...errors import Invalid
from ...inference import Shape, ShapeRule
from ...interfaces import ConditionallySpeculatable
from ..shapes import shaped, shaped_type
from ..shared import constant_of, integers

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension


def _verify_sizes(op: Operation) -> None:
    count = len(op.operands) - (op.name == "tensor.splat")
    wanted = shaped_type(op.result).shape.count(DYNAMIC)
    if count != wanted:
        raise Invalid(f"incorrect number of dynamic sizes, has {count}, expected {wanted}")


def _verify_indices(op: Operation) -> None:
    is_read = op.name == "tensor.extract"
    if len(op.operand_group("indices")) != len(shaped(op, "tensor" if is_read else "dest").shape):
        raise Invalid("incorrect number of indices" + " for extract_element" * is_read)


def verify_element_region(op: Operation) -> None:
    """The region takes an element's indices, and yields that element."""
    type, body = shaped_type(op.result), op.regions[0].blocks[0]
    if len(body.arguments) != len(type.shape):
        raise Invalid(f"expected the block to have {len(type.shape)} arguments")
    for position, argument in enumerate(body.arguments, 1):
        if argument.type is not INDEX:
            raise Invalid(f"expected block argument {position} to be an index")
    if body.operations[-1].operands[0].type is not type.element_type:
        raise Invalid("expected yield type to match shape element type")


def _is_in_range(op: Operation) -> bool:
    index, type = constant_of(op.operands[1]), shaped(op, "source")
    return index is not None and 0 <= index < len(type.shape)


def _gathered(whole: Shape, indices: Shape, dims: Sequence[int]) -> Shape:
    return (*indices[:-1], *[1 if dim in dims else size for dim, size in enumerate(whole)])


def _verify_gather(op: Operation) -> None:
    """A `scatter` is a `gather` whose source and result have changed places."""
    gathers = op.name == "tensor.gather"
    name = "gather_dims" if gathers else "scatter_dims"
    whole, indices = shaped(op, "source" if gathers else "dest"), shaped(op, "indices").shape
    dims, part = list(integers(op, name)), shaped_type(op.result if gathers else op.operands[0])
    if not dims or dims != sorted(set(dims)) or dims[0] < 0 or dims[-1] >= len(whole.shape):
        raise Invalid(f"{name} must be non-empty, strictly increasing and within the rank")
    if indices[-1:] != (len(dims),):
        raise Invalid(f"{name} length must match the size of last dimension of indices")
    if not gathers and op.get_attribute("unique") is None:
        raise Invalid("requires 'unique' attribute to be set")
    dropped = [size for dim, size in enumerate(whole.shape) if dim not in dims]
    shapes = (_gathered(whole.shape, indices, dims), (*indices[:-1], *dropped))
    if part.shape not in shapes or part.element_type is not whole.element_type:
        raise Invalid(f"{'result' if gathers else 'source'} type mismatch: got '{part}'")


def extend(code: DialectExtension) -> None:
    code.op("empty splat generate", verify_types=_verify_sizes)
    code.op("generate", verify_regions=verify_element_region)
    code.op("extract insert", verify_types=_verify_indices)
    code.op("dim", traits=[ConditionallySpeculatable(_is_in_range)])
    code.op("gather scatter", verify_types=_verify_gather)
    gather = ShapeRule(lambda x: _gathered(x.shape(0), x.shape(1), x.integers("gather_dims")))
    code.op("gather", infer_results=gather)
    code.op("scatter", infer_results=lambda types, attributes: types["dest"])
    code.op("splat", infer_results=ShapeRule(None))
    code.op("from_elements", infer_results=ShapeRule(lambda inputs: [len(inputs.types)]))
