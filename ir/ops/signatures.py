"""The parameters of an operation's builder, which follow from its declaration."""

from __future__ import annotations

from functools import cache
from inspect import Parameter, Signature
from typing import Literal, TypeAlias

from ..core.named import python_name
from ..declare.constraints import Constraint
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, OpDefinition, is_variable

Role: TypeAlias = Literal["attribute", "operand", "successor", "result", "region"]


class Slot:
    """A parameter, and the declared part that it gives."""

    def __init__(self, role: Role, name: str, constraint: Constraint, parameter: str) -> None:
        self.role = role
        self.name = name
        self.constraint = constraint
        self.parameter = parameter
        self.is_required = role not in ("result", "region") and not is_variable(constraint)
        self.is_keyword = role == "region" or (role == "attribute" and not self.is_required)


@cache
def slots_of(definition: OpDefinition) -> list[Slot]:
    """Required attributes, operands and successors; the others of those; result types; the rest."""
    derived = {SEGMENTS, RESULT_SEGMENTS, *[x.segments for x in definition.operands.values()]}
    slots: list[Slot] = []
    taken = {"location", "attributes"}

    def add(role: Role, name: str, constraint: Constraint, parameter: str) -> None:
        while parameter in taken:
            parameter += "_"
        taken.add(parameter)
        slots.append(Slot(role, name, constraint, parameter))

    for name, each in definition.attributes.items():
        if name not in derived:
            add("attribute", name, each, python_name(name))
    for name, each in definition.operands.items():
        add("operand", name, each, python_name(name))
    for name, each in definition.successors.items():
        add("successor", name, each, python_name(name))
    for name, each in definition.results.items():
        stem = python_name(name).rstrip("_") + "_" if len(definition.results) > 1 else ""
        add("result", name, each, stem + ("types" if each.is_variadic else "type"))
    for name, each in definition.regions.items():
        if each.is_variadic:
            add("region", name, each, python_name(name))
    return sorted(slots, key=lambda slot: (slot.is_keyword, not slot.is_required))


@cache
def signature_of(definition: OpDefinition) -> Signature:
    parameters = [
        Parameter(
            slot.parameter,
            Parameter.KEYWORD_ONLY if slot.is_keyword else Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if slot.is_required else None,
        )
        for slot in slots_of(definition)
    ]
    extras = [
        Parameter(x, Parameter.KEYWORD_ONLY, default=None) for x in ("attributes", "location")
    ]
    return Signature(parameters + extras)


def gives_value(definition: OpDefinition) -> bool:
    """Whether the builder returns the only result, rather than the operation."""
    results = list(definition.results.values())
    return len(results) == 1 and not is_variable(results[0]) and not definition.regions
