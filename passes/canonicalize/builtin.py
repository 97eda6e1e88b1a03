"""The fold of `builtin.unrealized_conversion_cast`."""

from __future__ import annotations

from ...engine import Constants, Folded, register_fold
from ...ir import Operation
from .matching import defined_by, types_of


@register_fold("builtin.unrealized_conversion_cast")
def _cast(op: Operation, constants: Constants) -> Folded:
    """A cast goes if it changes no type, or undoes another."""
    operands, types = op.operands, types_of(op.results)
    if not operands or not types:
        return None
    if types_of(operands) == types:
        return operands
    inner = defined_by(operands[0], op.name)
    if inner is not None and inner.results == operands and types_of(inner.operands) == types:
        return inner.operands
    return None
