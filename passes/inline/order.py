"""The order in which functions are worked on, and erasing those that have died on the way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from ...engine import CallGraph
from ...ir import Operation, SymbolTable, count_symbol_uses, is_internal_symbol, traits
from .._common import children, is_defined_function
from .calls import NO_THRESHOLD, Group, Survey
from .uses import Ledger, functions_among, reaches_far

# Callees first, each function of a chain would get a copy of all below it. So from this level of
# the call graph up, one with a single use is inlined as it is, and its calls after it.
_MOST_LEVELS: Final = 32


class Order:
    """One run over one symbol table."""

    def __init__(self, root: Operation, graph: CallGraph, threshold: int) -> None:
        self._threshold = threshold
        self._groups = [Group(list(x)) for x in graph.bottom_up() if not x[0].is_declaration]
        self._callees = {function: set(graph.callees(function)) for function in graph.functions}
        self._tables: dict[Operation, SymbolTable] = {}  # of each function with a body
        self._cyclic: set[Operation] = set()  # the functions that may be recursive
        self._copied: set[Operation] = set()
        self._far: set[Operation] = set()  # those that refer into other tables
        self._uses: dict[Operation, set[Operation]] = {}  # at least what each function uses now
        others = self._index(root)
        self._ledger = Ledger({x for x in self._tables if is_internal_symbol(x, root)})
        for op, table in others + list(self._tables.items()):
            symbols = count_symbol_uses(op)
            self._ledger.set_uses(op, functions_among(symbols, table))
            self._uses[op] = set(self._ledger.uses_of(op))
            if reaches_far(symbols):
                self._far.add(op)

    def _index(self, root: Operation) -> list[tuple[Operation, SymbolTable]]:
        """Find each function's table, and return the other operations with theirs."""
        others: list[tuple[Operation, SymbolTable]] = []
        pending = [root]
        while pending:
            table = SymbolTable(pending.pop())
            if table.op is root:  # a module's attribute may name its entry point
                others.append((root, table))
            for op in children(table.op):
                if is_defined_function(op):
                    self._tables[op] = table
                    continue
                others.append((op, table))
                if op.has_trait(traits.SYMBOL_TABLE):
                    pending.append(op)
        return others

    def waves(self) -> list[list[Group]]:
        """The groups, in lists that can be worked on at once with the result of working in turn.

        Where an address is taken, simplifying may reveal a call that the graph lacks. Such a
        group, like any that calls it, therefore has a wave to itself.
        """
        waves: list[list[Group]] = []
        after: dict[Operation, int] = {}
        unpredictable: set[Operation] = set()
        floor = 0
        for group in self._groups:
            callees = {x for function in group.functions for x in self._callees[function]}
            used = {x for function in group.functions for x in self._ledger.uses_of(function)}
            if used <= callees and unpredictable.isdisjoint(callees):
                level = max([floor] + [after.get(callee, 0) for callee in callees])
            else:
                unpredictable.update(group.functions)
                level, floor = len(waves), len(waves) + 1
            if len(group.functions) > 1 or group.functions[0] in unpredictable:
                self._cyclic.update(group.functions)
            group.waits = level >= _MOST_LEVELS and self._may_wait(group.functions[0])
            if level == len(waves):
                waves.append([])
            waves[_MOST_LEVELS if group.waits else level].append(group)
            for function in group.functions:
                after[function] = max(level, _MOST_LEVELS + 1) if group.waits else level + 1
        return waves

    def _may_wait(self, function: Operation) -> bool:
        if self._threshold != NO_THRESHOLD or self._is_recursive(function):
            return False
        return self._ledger.is_used_once(function)

    def _is_recursive(self, function: Operation) -> bool:
        return function in self._cyclic or function in self._callees[function]

    def left_waiting(self) -> Iterator[list[Group]]:
        """Last waves, for each group whose caller did not take it in after all. Callers first."""
        for group in reversed(self._groups):
            if group.waits and group.functions[0] not in self._copied:
                group.waits = False
                yield [group]

    def survey(self, functions: list[Operation] | None = None) -> Survey:
        """What inlining must know of these functions, or of all."""
        if functions is None:
            return Survey(self._threshold, self._callees, self._cyclic, self._ledger.unused())
        callees = {each: self._callees[each] for each in functions}
        unused = {each for each in functions if self._ledger.is_unused(each)}
        return Survey(self._threshold, callees, self._cyclic.intersection(functions), unused)

    def is_alone(self, group: Group) -> bool:
        """Whether it is one function, which needs only finished ones and changes no other."""
        function = group.functions[0]
        return function not in self._cyclic and function.has_trait(traits.ISOLATED)

    def needed_by(self, functions: list[Operation]) -> list[Operation] | None:
        """The siblings whose bodies may be copied into these; `None` if it takes more than that."""
        reached, pending = set(functions), functions.copy()
        for function in pending:
            if function in self._far or not function.has_trait(traits.ISOLATED):
                return None
            pending += self._uses[function] - reached
            reached |= self._uses[function]
        return pending[len(functions) :]

    def note(self, group: Group) -> None:
        """Take in what has been done in a group."""
        self._far.update(group.far)
        for changes in group.rounds:
            for change in changes:
                if change.callee is None:
                    self._uses[change.caller] = set(change.uses)
                else:
                    self._uses[change.caller].update(change.uses)
                    self._copied.add(change.callee)

    @property
    def inlined(self) -> int:
        return sum([group.inlined for group in self._groups])

    @property
    def functions(self) -> list[Operation]:
        """Those with a body."""
        return list(self._tables)

    def erase_dead(self) -> int:
        """Erase the functions that have lost their last use, and return how many there were."""
        for group in self._groups:
            for changes in group.rounds:
                self._ledger.replay(changes)
        dead = self._ledger.dead
        # A pipeline may have added uses that no order of the logs accounts for.
        survivors = [function for function in self._tables if function not in dead]
        while dead and survivors:
            survivor = survivors.pop()
            for function in functions_among(count_symbol_uses(survivor), self._tables[survivor]):
                if function in dead:
                    del dead[function]
                    survivors.append(function)
        for function in dead:
            function.erase()
        return len(dead)
