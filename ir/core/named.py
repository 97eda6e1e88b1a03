"""`op.named`: the parts of an operation by the names that its declaration gives them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from ..attributes.dense import DenseArrayAttr
from ..attributes.types import I32
from ..declare.definition import SEGMENTS, split_groups

if TYPE_CHECKING:
    from ..declare.constraints import Constraint
    from ..declare.definition import OpDefinition
    from .operations import Operation


@cache
def python_name(name: str) -> str:
    """A declared name as Python spells it: `lowerBound` as `lower_bound`, and `in` as `in_`."""
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W", "_", name).lower()
    return name + "_" if iskeyword(name) else "_" * name[:1].isdigit() + name


class Named:
    """An operation's operands, results, attributes, regions and successors, as attributes.

    A variadic part is a tuple, and an absent one `None`. Operands and attributes can be assigned.
    """

    __slots__ = ("_op",)
    _op: Operation

    def __init__(self, op: Operation) -> None:
        object.__setattr__(self, "_op", op)

    def __getattr__(self, name: str) -> Any:
        op = self._op
        definition = _definition(op, name)
        if found := _find(definition.operands, name):
            return _pick(definition.operands[found], op.operand_range(found), op.operands)
        if found := _find(definition.attributes, name):
            return op.get_attribute(found)
        for kind in ("results", "regions", "successors"):
            declared = getattr(definition, kind)
            if found := _find(declared, name):
                parts = getattr(op, kind)
                sizes = op.get_attribute("resultSegmentSizes") if kind == "results" else None
                segments = sizes.values if isinstance(sizes, DenseArrayAttr) else None
                positions = split_groups(declared, len(parts), segments)[found]
                return _pick(declared[found], positions, parts)
        raise AttributeError(f"'{op.name}' has no part '{name}', only: {', '.join(dir(self))}")

    def __setattr__(self, name: str, value: Any) -> None:
        op = self._op
        definition = _definition(op, name)
        if found := _find(definition.operands, name):
            _set_operands(op, definition, found, value)
        elif not (found := _find(definition.attributes, name)):
            raise AttributeError(f"'{op.name}' has no operand or attribute '{name}' to set")
        elif value is None:
            op.remove_attribute(found)
        else:
            op.set_attribute(found, value)

    def __dir__(self) -> list[str]:
        x = _definition(self._op, "")
        names = [*x.operands, *x.attributes, *x.results, *x.regions, *x.successors]
        return [python_name(name) for name in names if not name.endswith("SegmentSizes")]

    def __repr__(self) -> str:
        return f"<Named parts of {self._op!r}>"


def operand_named(op: Operation, name: str, stand_ins: Sequence[Any]) -> Any:
    """The entries of `stand_ins` at the positions of the operands that have this name."""
    declared = _definition(op, name).operands
    found = _find(declared, name)
    if not found:
        names = ", ".join(map(python_name, declared))
        raise AttributeError(f"'{op.name}' has no operand '{name}', only: {names}")
    return _pick(declared[found], op.operand_range(found), stand_ins)


def _definition(op: Operation, name: str) -> OpDefinition:
    kind = op._signature.kind
    if kind.definition is None:
        raise AttributeError(f"'{kind.name}' is not declared with its parts, so none is '{name}'")
    return kind.definition


def _find(declared: Mapping[str, Constraint], name: str) -> str:
    if name in declared:
        return name
    return next((each for each in declared if python_name(each) == name), "")


def _pick(constraint: Constraint, positions: range, parts: Sequence[Any]) -> Any:
    group = tuple(parts[positions.start : positions.stop])
    return group if constraint.is_variadic else group[0] if group else None


def _set_operands(op: Operation, definition: OpDefinition, name: str, given: Any) -> None:
    constraint = definition.operands[name]
    values = [] if given is None and constraint.is_optional else [given]
    if constraint.is_variadic:
        values = list(given)
    positions, operands = op.operand_range(name), list(op.operands)
    sizes = [len(values if x == name else op.operand_range(x)) for x in definition.operands]
    operands[positions.start : positions.stop] = values
    op.set_operands(operands)
    if definition.has_segments:
        op.set_attribute(SEGMENTS, DenseArrayAttr.get(sizes, I32))
