"""The fold of `builtin.unrealized_conversion_cast`."""

from __future__ import annotations

from ...engine import Constants, Folded, register_fold
from ...ir import Operation, Value
from .matching import defined_by, types_of


@register_fold("builtin.unrealized_conversion_cast")
def _cast(op: Operation, constants: Constants) -> Folded:
    """A cast goes if it changes no type, or undoes another."""
    operands, types = op.operands, types_of(op.results)
    if not operands or not types:
        return None
    if types_of(operands) == types:
        return _unless_own(op, operands)
    inner = defined_by(operands[0], op.name)
    if inner is not None and inner.results == operands and types_of(inner.operands) == types:
        return _unless_own(op, inner.operands)
    return None


def _unless_own(op: Operation, values: tuple[Value, ...]) -> Folded:
    """In a graph region or in unreachable code, a cast may lead back to itself."""
    return None if any(each.defining_op is op for each in values) else values
