"""Running an operation's folds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...ir.attributes.base import Attribute
from ...ir.borders import is_wrapped
from ...ir.core import Operation, Value, describe, refuse
from ...ir.errors import IRError
from ...ir.traits import IS_COMMUTATIVE, IS_CONSTANT
from .constants import constant_value
from .patterns import Constants, Folded, Update
from .registry import Fold, folds_of

_ALL_UNKNOWN: Final[list[Constants]] = [(None,) * count for count in range(4)]


def fold(
    op: Operation, constants: Sequence[Attribute | None] | None = None
) -> tuple[Value | Attribute, ...] | None:
    """Return a value or a constant for each result, or `None`. Nothing is changed.

    `constants` says what to assume of each operand; by default, what defines it.
    """
    operands = op.operands
    known = operand_constants(operands) if constants is None else tuple(constants)
    if len(known) != len(operands):
        refuse(op, f"has {len(operands)} operands, but {len(known)} constants were given")
    folded = run_folds(folds_of(op._signature.kind.key), op, known)
    if folded is None or isinstance(folded, Update):
        return None
    return stand_ins(op, folded)


def operand_constants(operands: tuple[Value, ...]) -> Constants:
    if len(operands) == 2:
        first, second = constant_value(operands[0]), constant_value(operands[1])
        return _ALL_UNKNOWN[2] if first is None and second is None else (first, second)
    for each in operands:
        if len(operands) > 3 or constant_value(each) is not None:
            return tuple([constant_value(value) for value in operands])
    return _ALL_UNKNOWN[len(operands)]


def run_folds(folds: tuple[Fold, ...], op: Operation, constants: Constants) -> Folded:
    for each in folds:
        folded = each(op, constants)
        # In unreachable code an operation can be its own operand.
        if folded is not None and not (isinstance(folded, Value) and folded._op is op):
            return None if is_wrapped(op) else folded
    return None


def stand_ins(
    op: Operation, folded: Value | Attribute | tuple[Value | Attribute, ...]
) -> tuple[Value | Attribute, ...]:
    """Check what a fold gave, and return it as one entry for each result."""
    entries: tuple[Value | Attribute, ...] = folded if isinstance(folded, tuple) else (folded,)
    results = op._results
    if len(entries) != len(results):
        raise IRError(f"a fold of {describe(op)} gave {len(entries)} of {len(results)} results")
    for index, entry in enumerate(entries):
        if not isinstance(entry, (Value, Attribute)):
            raise TypeError(f"a fold of {describe(op)} gave {entry!r}, not a Value or Attribute")
        if isinstance(entry, Value) and entry._type is not results[index]._type:
            raise IRError(
                f"a fold of {describe(op)} gave a value of type {entry._type} "
                f"for a result of type {results[index]._type}"
            )
    return entries


def _is_constant(value: Value) -> bool:
    op = value._op
    return op is not None and op._signature.bits & IS_CONSTANT != 0


def is_out_of_order(op: Operation) -> bool:
    """Whether a commutative operation has a constant operand before one that is not."""
    if not op._signature.bits & IS_COMMUTATIVE:
        return False
    after_constant = False
    for value in op._operands:
        if _is_constant(value):
            after_constant = True
        elif after_constant:
            return True
    return False


def move_constants_last(op: Operation) -> None:
    operands = [each for each in op._operands if not _is_constant(each)]
    operands += [each for each in op._operands if _is_constant(each)]
    op._operands = tuple(operands)
    for value in operands:
        value._users.append(op)  # a moved use counts as the latest
