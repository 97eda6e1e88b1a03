"""Which function each call reaches, and which functions have no other callers."""

from __future__ import annotations

from collections.abc import Iterable

from ....ir import (
    CallLike,
    Operation,
    SymbolRefAttr,
    SymbolTable,
    is_internal_symbol,
    is_plain_function,
    symbol_uses,
    traits,
)
from ....ir.core import children_of
from ....ir.symbols import argument_refs


class Calls:
    """The direct calls inside a symbol table, and the tables within it."""

    def __init__(self, root: Operation, without: set[Operation]) -> None:
        self.targets: dict[Operation, Operation] = {}
        self.closed: set[Operation] = set()  # functions that only the calls in `targets` reach
        if not root.has_trait(traits.SYMBOL_TABLE):
            return
        self._without = without
        self._escaped: set[Operation] = set()
        self._plain: dict[Operation, bool] = {}
        self._is_complete = True
        self._tables = [root]
        while self._tables:
            self._scan(self._tables.pop(), root)
        self.closed = self.closed - self._escaped if self._is_complete else set()

    def _scan(self, holder: Operation, root: Operation) -> None:
        table = SymbolTable(holder)
        pending = [op for op in children_of(holder) if op not in self._without]
        if holder is root:  # a module's attribute may name its entry point
            self._escape(root.symbol_refs, table)
        for op in pending:
            if is_internal_symbol(op, root) and is_plain_function(op):
                self.closed.add(op)
        while pending:
            op = pending.pop()
            if op.symbol_refs:
                self._note_uses(op, table)
            if op.has_trait(traits.SYMBOL_TABLE):
                self._tables.append(op)
            elif not op.is_registered and len(op.regions) == 1 and symbol_uses(op) is None:
                self._is_complete = False  # it may be a symbol table, where names mean other things
            elif op.regions:
                pending.extend(children_of(op))
                self._escape(argument_refs(op), table)

    def _escape(self, refs: Iterable[SymbolRefAttr], table: SymbolTable) -> None:
        self._escaped.update([each for ref in refs for each in table.resolve(ref)])

    def _note_uses(self, op: Operation, table: SymbolTable) -> None:
        call = op.interface(CallLike)
        callee = None if call is None else call.callee(op)
        for ref in op.symbol_refs:
            if ref is not callee:
                self._escape([ref], table)
            elif (symbol := table.lookup(ref)) is not None and self._is_plain(symbol):
                self.targets[op] = symbol

    def _is_plain(self, function: Operation) -> bool:
        if function not in self._plain:
            self._plain[function] = is_plain_function(function)
        return self._plain[function]
