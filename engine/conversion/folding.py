"""Folding, which a conversion tries before its patterns."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from ...ir.attributes.base import Attribute
from ...ir.core import (
    ERASED,
    Operation,
    Value,
    destroy,
    holder_of,
    link_before,
    redirect_uses,
    unlink_op,
)
from ...ir.core.context import Context
from ...ir.core.signature import Signature
from ...ir.traits import IS_CONSTANT
from ..rewriting.constants import Materializers
from ..rewriting.folding import (
    is_out_of_order,
    move_constants_last,
    operand_constants,
    run_folds,
    stand_ins,
)
from ..rewriting.patterns import Update
from ..rewriting.registry import Fold

Plan: TypeAlias = list[Value | Signature]
"""For each result, the value or the constant that replaces it."""


class Folder:
    """Folds in two steps, so that all folds can see the input as it was, as they do in MLIR."""

    def __init__(self, context: Context, accepts: Callable[[str], bool]) -> None:
        self.count = 0
        self._accepts = accepts
        self._materializers = Materializers(context)
        self._moved: dict[Value, Value] = {}

    def plan(self, op: Operation, folds: tuple[Fold, ...]) -> Plan | None:
        """Make the folds that keep `op`, and return what should replace it, if anything."""
        if op._signature.bits & IS_CONSTANT:
            return None
        seen: list[tuple[tuple[Value, ...], Signature]] = []
        while True:
            folded = run_folds(folds, op, operand_constants(op._operands)) if folds else None
            if isinstance(folded, Update):
                seen.append((op._operands, op._signature))
                op.set_operands(folded.operands)
                for name, value in folded.attributes.items():
                    op.set_attribute(name, value)
                if (op._operands, op._signature) in seen:  # a fold may look through a ring
                    return None
            elif folded is not None:
                return self._materialized(op, stand_ins(op, folded))
            elif is_out_of_order(op):
                move_constants_last(op)
            else:
                return None
            self.count += 1

    def _materialized(self, op: Operation, entries: tuple[Value | Attribute, ...]) -> Plan | None:
        plan: Plan = []
        for index, entry in enumerate(entries):
            if isinstance(entry, Value):
                plan.append(entry)
                continue
            dialect, type = op._signature.kind.dialect, op._results[index]._type
            signature = self._materializers.signature(dialect, entry, type)
            if signature is None or not self._accepts(signature.name):
                return None
            plan.append(signature)
        return plan

    def commit(self, op: Operation, plan: Plan) -> list[Operation] | None:
        """Replace `op`, and return the constants that took."""
        plan = [self._current(each) if isinstance(each, Value) else each for each in plan]
        for each in plan:
            if isinstance(each, Value) and each._op is op:
                return None  # unreachable code may fold in a ring
        constants: list[Operation] = []
        for index, entry in enumerate(plan):
            if isinstance(entry, Signature):
                constants.append(Operation(entry, (), op._location, op._place))
                link_before(holder_of(op), constants[-1], op)
                value = constants[-1]._results[0]
            else:
                value = entry
            self._moved[op._results[index]] = value
            redirect_uses(op._results[index], value)
        unlink_op(op)
        destroy(op, ERASED)
        self.count += 1
        return constants

    def _current(self, value: Value) -> Value:
        while value in self._moved:
            value = self._moved[value]
        return value
