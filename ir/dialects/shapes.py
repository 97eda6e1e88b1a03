"""Reading the shapes, maps and lists of numbers that rules on shaped types are about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ..attributes.affine import AffineMapAttr
from ..attributes.builtin import ArrayAttr, IntegerAttr, StringAttr
from ..attributes.dialect import DialectAttr
from ..attributes.types import DYNAMIC, ShapedType
from ..errors import Invalid
from ..inference import may_match as may_match

if TYPE_CHECKING:
    from ..attributes.base import Attribute
    from ..core import Operation, Value
    from ..inference import Inputs, Shape


def shaped(op: Operation, name: str) -> ShapedType:
    """The type of a single operand that its constraint makes a shaped one."""
    return shaped_type(op.operand_group(name)[0])


def shaped_type(value: Value) -> ShapedType:
    if not isinstance(value.type, ShapedType):
        raise Invalid(f"expected a tensor, memref or vector, but got '{value.type}'")
    return value.type


def number(op: Operation, name: str) -> int:
    return cast(IntegerAttr, op.get_attribute(name)).value


def elements(op: Operation, name: str) -> Sequence[Attribute]:
    found = op.get_attribute(name)
    return found.elements if isinstance(found, ArrayAttr) else ()


def numbers(op: Operation, name: str) -> list[int]:
    """The values of an attribute such as `[1, 2]`."""
    return [cast(IntegerAttr, each).value for each in elements(op, name)]


def map_of(op: Operation, name: str) -> AffineMapAttr:
    found = op.get_attribute(name)
    if not isinstance(found, AffineMapAttr):
        raise Invalid(f"requires an affine map attribute '{name}'")
    return found


def concatenated(inputs: Inputs, axis: int) -> Shape:
    """The shape of all operands, put end to end along `axis`."""
    shapes = inputs.ranked_shapes(inputs.types)
    if len({len(each) for each in shapes}) > 1:
        raise Invalid("expect all operands to have the same rank")
    if not 0 <= axis < len(shapes[0]):
        raise Invalid(f"specified axis is outside the rank of the tensor: {axis}")
    sizes = []
    for dim, column in enumerate(zip(*shapes, strict=True)):
        if dim == axis:
            is_known = DYNAMIC not in column and len(shapes) == len(inputs.types)
            sizes.append(sum(column) if is_known else DYNAMIC)
        elif len(set(column) - {DYNAMIC}) > 1:
            raise Invalid("expect all operand shapes to have the same sizes on non-axis dimensions")
        else:
            sizes.append(max(column))
    return sizes


def broadcast(shapes: Sequence[Shape]) -> Shape:
    """The shape that results where shapes of one rank stretch their sizes of 1."""
    sizes = [set(column) - {1} for column in zip(*shapes, strict=True)]
    if any(len(each - {DYNAMIC}) > 1 for each in sizes):
        raise Invalid("operands don't have broadcast-compatible shapes")
    return [max(each, default=1) for each in sizes]


def is_permutation(order: Sequence[int], count: int) -> bool:
    return len(order) == count and set(order) == set(range(count))


def is_projection(map: AffineMapAttr, *, zeros: bool = False) -> bool:
    """Whether each result is another dimension, or with `zeros` the constant 0."""
    dims = [x for x in map.results if not (zeros and x.kind == "constant" and x.value == 0)]
    return all(each.kind == "dim" for each in dims) and len(set(dims)) == len(dims)


def iterators_from_strings(
    dialect: str, given: Attribute | None, cases: Sequence[str]
) -> ArrayAttr:
    """`["parallel"]`, as custom syntax has it, becomes `[#dialect.iterator_type<parallel>]`."""
    if not isinstance(given, ArrayAttr):
        raise ValueError("expected iterator_types array attribute")
    items = list(given.elements)
    for index, each in enumerate(items):
        if isinstance(each, StringAttr):
            if each.value not in cases:
                raise ValueError(f"unexpected iterator_type ({each.value})")
            items[index] = DialectAttr.get(dialect, f"iterator_type<{each.value}>")
    return ArrayAttr.get(items)


def iterator_names(op: Operation) -> list[str]:
    return [cast(DialectAttr, each).parameters["value"] for each in elements(op, "iterator_types")]


def iterators_as_strings(op: Operation) -> ArrayAttr:
    return ArrayAttr.get([StringAttr.get(each) for each in iterator_names(op)])
