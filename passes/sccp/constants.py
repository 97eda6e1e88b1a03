"""The search for constants."""

from __future__ import annotations

from collections.abc import Sequence

from ...engine import SparseForwardAnalysis
from ...ir import Attribute, Operation, Value
from .facts import VARYING, Fact, folded_facts


class ConstantAnalysis(SparseForwardAnalysis[Fact]):
    def unknown(self, value: Value) -> Fact:
        return VARYING

    def join(self, first: Fact, second: Fact) -> Fact:
        return first if first.constant is second.constant else VARYING

    def constant(self, fact: Fact) -> Attribute | None:
        return fact.constant

    def transfer(self, op: Operation, operands: Sequence[Fact]) -> list[Fact] | None:
        return folded_facts(op, operands, self.fact)
