"""What `help` says about a builder."""

from __future__ import annotations

from ..declare.definition import OpDefinition, is_variable
from .signatures import Slot, is_complete, operands_first, signature_of, slots_of


def _explain(slot: Slot) -> str:
    if slot.role == "body":
        return "a function that gets the region's arguments, and returns what it yields"
    if slot.role == "region":
        return "the number of regions"
    role = slot.role + "s" * slot.constraint.is_variadic
    return f"{role}, {slot.constraint.summary}"


def returned_by(definition: OpDefinition) -> tuple[bool, bool]:
    """Whether the builder may return a value, and whether it may return the operation."""
    results = list(definition.results.values())
    fixed = sum(not is_variable(each) for each in results)
    may_be_value = is_complete(definition) and bool(results) and fixed <= 1
    return may_be_value, not may_be_value or len(results) > fixed


def describe(definition: OpDefinition, function: str) -> str:
    """The docstring of `function`, which builds this operation."""
    returned = {
        (True, False): "its result",
        (False, True): "it",
        (True, True): "its result if it has just one, or else the operation",
    }[returned_by(definition)]
    orders = [
        each for each in (operands_first(definition), slots_of(definition)) if each is not None
    ]
    lines = [f"Build a `{definition.name}`, and return {returned}.", ""]
    lines += [f"{function}{signature_of(each)}" for each in orders]
    lines += ["", *[f"{slot.parameter}: {_explain(slot)}" for slot in orders[0]]]
    return "\n".join(lines)
