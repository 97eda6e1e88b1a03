"""What is known of a value: nothing at first, then perhaps a constant, then that it varies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from ...engine import constant_value, fold
from ...ir import Attribute, CallLike, Operation, Value, fit_constant


class Fact:
    """That a value is one constant, which `dialect` can make; with `None`, that it varies."""

    def __init__(self, constant: Attribute | None, dialect: str) -> None:
        self.constant = constant
        self.dialect = dialect


VARYING: Final = Fact(None, "")

Facts = Callable[[Value], Fact | None]


def folded_facts(op: Operation, operands: Sequence[Fact], facts: Facts) -> list[Fact] | None:
    result = op.results[0] if op.results and not operands else None
    constant = None if result is None else fit_constant(constant_value(result), result)
    folded = fold(op, [each.constant for each in operands]) if constant is None else (constant,)
    if folded is None or op.regions or op.interface(CallLike) is not None:
        return None
    dialect = op.name.partition(".")[0]
    return [
        facts(each) or VARYING if isinstance(each, Value) else Fact(each, dialect)
        for each in folded
    ]
