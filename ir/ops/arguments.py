"""Which parameter each argument of a builder is for, and the shorter ways to give some."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..attributes.affine import AffineMapAttr
from ..attributes.base import Type
from ..attributes.types import DYNAMIC, ShapedType, TensorType
from ..core import Operation, Value
from ..declare.definition import OpDefinition
from .signatures import Slot, mixed_lists, operands_first, signature_of, slots_of


def is_value(given: object) -> bool:
    """Whether it is a value, or an operation that stands for its only result."""
    return isinstance(given, Value) or (isinstance(given, Operation) and len(given.results) == 1)


def listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, Sequence) else [given]


def _chosen_order(
    definition: OpDefinition, positional: Sequence[Any], named: dict[str, Any]
) -> list[Slot]:
    """A call that starts with a value has its operands first."""
    other = operands_first(definition)
    if other is None:
        return slots_of(definition)
    if not positional:
        lists = mixed_lists(definition)
        has_operands_first = bool(lists) and named.keys().isdisjoint(lists)
    elif other[0].constraint.is_variadic and isinstance(positional[0], (list, tuple)):
        # A `linalg.generic` may have no inputs, but it always has maps.
        is_inputs = not positional[0] and definition.name == "linalg.generic"
        has_operands_first = is_inputs or any(map(is_value, positional[0]))
    else:
        has_operands_first = is_value(positional[0])
    return other if has_operands_first else slots_of(definition)


def bind(
    definition: OpDefinition, function: str, positional: Sequence[Any], named: dict[str, Any]
) -> dict[str, Any]:
    """The arguments, under the names that `slots_of` gives. Raises `TypeError` as Python does."""
    slots = _chosen_order(definition, positional, named)
    signature = signature_of(slots)
    try:
        bound = signature.bind(*positional, **named)
    except TypeError as error:
        raise TypeError(f"{function}{signature}: {error}") from None
    bound.apply_defaults()
    usual = {(slot.role, slot.name): slot.parameter for slot in slots_of(definition)}
    given = {usual[x.role, x.name]: bound.arguments[x.parameter] for x in slots}
    given["attributes"] = bound.arguments["attributes"]
    for static, dynamic in mixed_lists(definition).items():
        entries = given[usual["attribute", static]]
        if isinstance(entries, (list, tuple)) and any(map(is_value, entries)):
            if given.get(usual["operand", dynamic]):
                raise TypeError(f"{function}: both '{static}' and '{dynamic}' have values")
            given[usual["attribute", static]], given[usual["operand", dynamic]] = _split(entries)
    if definition.name == "tensor.empty":
        _spread_sizes(given)
    elif definition.name == "linalg.elementwise":
        _default_to_identity_maps(given)
    return given


def _split(entries: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The numbers of a mixed list, with `DYNAMIC` in place of each value; and those values."""
    return [DYNAMIC if is_value(x) else x for x in entries], [x for x in entries if is_value(x)]


def _spread_sizes(given: dict[str, Any]) -> None:
    """`tensor.empty([2, n], f32)` has all its sizes in the list, and only the element's type."""
    element = given["type"]
    if isinstance(element, Type) and not isinstance(element, TensorType):
        shape, given["dynamic_sizes"] = _split(listed(given["dynamic_sizes"]))
        given["type"] = TensorType.get(shape, element)


def _default_to_identity_maps(given: dict[str, Any]) -> None:
    operands = listed(given["inputs"]) + listed(given["outputs"])
    if given["indexing_maps"] is None and operands and is_value(operands[-1]):
        last = operands[-1].result if isinstance(operands[-1], Operation) else operands[-1]
        rank = len(last.type.shape) if isinstance(last.type, ShapedType) else 0
        given["indexing_maps"] = [AffineMapAttr.identity(rank)] * len(operands)
