"""The parameters of an operation's builder, which follow from its declaration."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cache
from inspect import Parameter, Signature
from typing import Literal, TypeAlias

from ..core.named import python_name
from ..declare.constraints import Constraint
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, OpDefinition, is_variable
from ..inference import ImpliedBody

Role: TypeAlias = Literal["attribute", "operand", "successor", "result", "region", "body"]


class Slot:
    """A parameter, and the declared part that it gives."""

    def __init__(self, role: Role, name: str, constraint: Constraint, parameter: str) -> None:
        self.role = role
        self.name = name
        self.constraint = constraint
        self.parameter = parameter
        self.is_required = role in ("attribute", "operand", "successor")
        self.is_required = self.is_required and not is_variable(constraint)
        self.is_keyword = role in ("region", "body")
        self.is_keyword = self.is_keyword or (role == "attribute" and not self.is_required)
        self.default: int | None = None


def _is_zero_by_default(definition: OpDefinition, operand: str) -> bool:
    """Whether it is a zero point of `tosa`, its value for padding, or its shift of a product."""
    if not definition.name.startswith("tosa.") or definition.name == "tosa.rescale":
        return False
    is_shift = (definition.name, operand) == ("tosa.mul", "shift")
    return is_shift or operand == "pad_const" or operand.endswith("_zp")


def mixed_lists(definition: OpDefinition) -> dict[str, str]:
    """Each attribute such as `static_sizes`, with the operands for its dynamic entries."""
    pairs = {f"static_{name}": name for name, x in definition.operands.items() if x.is_variadic}
    return {static: name for static, name in pairs.items() if static in definition.attributes}


def implied_body_of(definition: OpDefinition) -> ImpliedBody | None:
    return next((each for each in definition.interfaces if isinstance(each, ImpliedBody)), None)


def terminator_of(definition: OpDefinition) -> str:
    """The operation that ends the blocks of its regions, if that is always the same."""
    return "stablehlo.return" if definition.name.startswith("stablehlo.") else definition.terminator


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
        if _is_zero_by_default(definition, name):
            slots[-1].is_required, slots[-1].default = False, 0
    for name, each in definition.successors.items():
        add("successor", name, each, python_name(name))
    for name, each in definition.results.items():
        stem = python_name(name).rstrip("_") + "_" if len(definition.results) > 1 else ""
        add("result", name, each, stem + ("types" if each.is_variadic else "type"))
    for name, each in definition.regions.items():
        if each.is_variadic:
            add("region", name, each, python_name(name))
        elif len(definition.regions) == 1 and terminator_of(definition) and "body" not in taken:
            if implied_body_of(definition) is None:
                add("body", name, each, "body")
    return sorted(slots, key=lambda slot: (slot.is_keyword, not slot.is_required))


@cache
def operands_first(definition: OpDefinition) -> list[Slot] | None:
    """The other order of parameters, for an operation with both operands and required attributes.

    It has the operands, then those attributes, then the rest. A list of numbers and values, which
    is stored as an attribute and operands, is one parameter here, named after the operands.
    """
    lists = mixed_lists(definition)
    slots = [copy(each) for each in slots_of(definition)]
    slots = [x for x in slots if x.role != "operand" or x.name not in lists.values()]
    operands = {x.name: x for x in slots if x.role == "operand"}
    leading = [operands[name] for name in definition.operands if name in operands]
    leading = [x for x in leading if x.is_required or x.constraint.is_variadic]
    attributes = [x for x in slots if x.role == "attribute" and x.is_required]
    if not leading or not attributes or definition.successors:
        return None
    for slot in leading:
        slot.is_required = True
    for slot in attributes:
        slot.parameter = lists.get(slot.name, slot.parameter)
    return leading + attributes + [x for x in slots if not x.is_required]


def signature_of(slots: Sequence[Slot]) -> Signature:
    parameters = [
        Parameter(
            slot.parameter,
            Parameter.KEYWORD_ONLY if slot.is_keyword else Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if slot.is_required else slot.default,
        )
        for slot in slots
    ]
    extras = [
        Parameter(x, Parameter.KEYWORD_ONLY, default=None) for x in ("attributes", "location")
    ]
    return Signature(parameters + extras)


def is_complete(definition: OpDefinition) -> bool:
    """Whether it has no regions that are left to the user. Its only result then stands for it."""
    return not definition.regions or implied_body_of(definition) is not None
