"""Counting the uses of functions, to find those that inlining leaves dead.

Groups are worked on in waves, but whether a function dies depends on the order in which its uses
go. So each group logs its changes, and the logs are replayed one group at a time, as MLIR works.
"""

from __future__ import annotations

from typing import TypeAlias

from ...ir import Operation, SymbolRefAttr, SymbolTable
from .._common import is_defined_function

Counts: TypeAlias = dict[Operation, int]


def functions_among(symbols: dict[SymbolRefAttr, int], table: SymbolTable) -> Counts:
    """The counts of those symbols that are functions with a body."""
    counts: Counts = {}
    for symbol, count in symbols.items():
        for found in filter(is_defined_function, table.resolve(symbol)):
            counts[found] = counts.get(found, 0) + count
    return counts


def reaches_far(symbols: dict[SymbolRefAttr, int]) -> bool:
    """Whether one lies inside another symbol, where a worker may not look."""
    return any(len(each.path) > 1 for each in symbols)


class Change:
    """That `caller` was simplified and now has `uses`, or inlined `callee` and gained them."""

    def __init__(self, caller: Operation, callee: Operation | None, uses: Counts) -> None:
        self.caller = caller
        self.callee = callee
        self.uses = uses


class Ledger:
    """How often each function is used, and by which."""

    def __init__(self, discardable: set[Operation]) -> None:
        self._discardable = discardable
        self._totals: Counts = {}
        self._held: dict[Operation, Counts] = {}
        self.dead: dict[Operation, None] = {}

    def is_unused(self, function: Operation) -> bool:
        return function in self._discardable and not self._totals.get(function)

    def unused(self) -> set[Operation]:
        return {each for each in self._discardable if self.is_unused(each)}

    def is_used_once(self, function: Operation) -> bool:
        return function in self._discardable and self._totals.get(function) == 1

    def uses_of(self, user: Operation) -> Counts:
        return self._held[user]

    def set_uses(self, user: Operation, uses: Counts) -> None:
        for function, count in self._held.pop(user, {}).items():
            self._totals[function] -= count
        self._add(user, uses)

    def _add(self, user: Operation, uses: Counts) -> None:
        held = self._held.setdefault(user, {})
        for function, count in uses.items():
            held[function] = held.get(function, 0) + count
            self._totals[function] = self._totals.get(function, 0) + count

    def replay(self, changes: list[Change]) -> None:
        """Apply one round of one group: all that was simplified, then all that was inlined."""
        simplified = [x for x in changes if x.callee is None and x.caller not in self.dead]
        for change in simplified:
            self.set_uses(change.caller, change.uses)
        for change in simplified:
            if self.is_unused(change.caller):
                self.dead[change.caller] = None
        for change in changes:
            callee = change.callee
            if callee is not None and change.caller not in self.dead:
                self._add(change.caller, change.uses)
                self._add(change.caller, {callee: -1})
                if self.is_unused(callee):
                    self.set_uses(callee, {})
                    self.dead[callee] = None
