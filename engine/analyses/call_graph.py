"""The call graph."""

from __future__ import annotations

from collections.abc import Iterator

from ...ir import FunctionLike, Operation, SymbolRefAttr, SymbolTable, traits
from ...ir.symbols import called_symbols


class CallGraph:
    """The direct calls among the functions of a symbol table, and of the tables inside it.

    Declarations are functions too. A body that a worker has reported on is not rebuilt for this.
    """

    def __init__(self, op: Operation) -> None:
        self._callees: dict[Operation, tuple[Operation, ...]] = {}
        self._add_table(SymbolTable(op))
        self._callers: dict[Operation, list[Operation]] = {each: [] for each in self._callees}
        for caller, callees in self._callees.items():
            for callee in callees:
                self._callers[callee].append(caller)

    def _add_table(self, table: SymbolTable) -> None:
        for op in table.op.regions[0].blocks[0].operations:
            if op.interface(FunctionLike) is not None:
                self._callees[op] = _callees_of(op, table)
            elif op.has_trait(traits.SYMBOL_TABLE):
                self._add_table(SymbolTable(op))

    @property
    def functions(self) -> tuple[Operation, ...]:
        """Every function, in IR order."""
        return tuple(self._callees)

    def callees(self, function: Operation) -> tuple[Operation, ...]:
        """The functions that `function` calls by name, in the order of their first calls."""
        return self._callees[function]

    def callers(self, function: Operation) -> tuple[Operation, ...]:
        """The functions that call `function` by name, in IR order."""
        return tuple(self._callers[function])

    def bottom_up(self) -> list[tuple[Operation, ...]]:
        """The groups of functions that call one another, each after those that it calls."""
        # Tarjan's algorithm, with a stack of its own.
        groups: list[tuple[Operation, ...]] = []
        lowest: dict[Operation, int] = {}
        finished = len(self._callees)
        open_functions: list[Operation] = []
        path: list[tuple[Operation, int, Iterator[Operation]]] = []
        roots = iter(self._callees)
        while True:
            reached = next(path[-1][2] if path else roots, None)
            if reached is None:
                if not path:
                    return groups
                reached, position, _ = path.pop()
                if lowest[reached] == position:
                    groups.append(tuple(reversed(open_functions[position:])))
                    del open_functions[position:]
                    lowest.update(dict.fromkeys(groups[-1], finished))
            elif reached not in lowest:
                lowest[reached] = len(open_functions)
                path.append((reached, len(open_functions), iter(self._callees[reached])))
                open_functions.append(reached)
                continue
            if path:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[reached])


def _function_named(symbol: SymbolRefAttr, table: SymbolTable) -> Operation | None:
    found = table.lookup(symbol)
    return found if found is not None and found.interface(FunctionLike) is not None else None


def _callees_of(function: Operation, table: SymbolTable) -> tuple[Operation, ...]:
    found = [_function_named(each, table) for each in called_symbols(function)]
    return tuple([each for each in found if each is not None])
