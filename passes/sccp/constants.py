"""The search for constants. A value has no fact at first, then perhaps a constant, then varies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...engine import SparseForwardAnalysis, constant_value, fold
from ...ir import Attribute, CallLike, Operation, Value


class Fact:
    """That a value is one constant, which `dialect` can make; with `None`, that it varies."""

    def __init__(self, constant: Attribute | None, dialect: str) -> None:
        self.constant = constant
        self.dialect = dialect


_VARYING: Final = Fact(None, "")


class ConstantAnalysis(SparseForwardAnalysis[Fact]):
    def unknown(self, value: Value) -> Fact:
        return _VARYING

    def join(self, first: Fact, second: Fact) -> Fact:
        return first if first.constant is second.constant else _VARYING

    def constant(self, fact: Fact) -> Attribute | None:
        return fact.constant

    def transfer(self, op: Operation, operands: Sequence[Fact]) -> list[Fact] | None:
        constant = None if operands else constant_value(op.results[0])
        folded = fold(op, [each.constant for each in operands]) if constant is None else (constant,)
        if folded is None or op.regions or op.interface(CallLike) is not None:
            return None
        dialect = op.name.partition(".")[0]
        return [
            self.fact(each) or _VARYING if isinstance(each, Value) else Fact(each, dialect)
            for each in folded
        ]
