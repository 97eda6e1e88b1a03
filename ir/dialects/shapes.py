"""Reading the shapes, maps and lists of numbers that rules on shaped types are about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ..attributes.affine import AffineMapAttr
from ..attributes.builtin import ArrayAttr, IntegerAttr, StringAttr
from ..attributes.dialect import DialectAttr
from ..attributes.types import ShapedType
from ..errors import Invalid
from ..inference import may_match as may_match

if TYPE_CHECKING:
    from ..attributes.base import Attribute
    from ..core import Operation, Value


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
