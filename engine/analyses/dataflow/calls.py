"""Which function each call reaches, and which functions have no other callers."""

from __future__ import annotations

from ....ir import (
    CallLike,
    FunctionLike,
    Operation,
    SymbolTable,
    is_internal_symbol,
    symbol_uses,
    traits,
)
from ....ir.core import children_of


class Calls:
    """The direct calls inside a symbol table, and the tables within it."""

    def __init__(self, root: Operation, without: set[Operation]) -> None:
        self.targets: dict[Operation, Operation] = {}
        self.closed: set[Operation] = set()  # functions that only the calls in `targets` reach
        if not root.has_trait(traits.SYMBOL_TABLE):
            return
        self._without = without
        self._escaped: set[Operation] = set()
        self._is_complete = True
        self._tables = [root]
        while self._tables:
            self._scan(self._tables.pop(), root)
        self.closed = self.closed - self._escaped if self._is_complete else set()

    def _scan(self, holder: Operation, root: Operation) -> None:
        table = SymbolTable(holder)
        pending = [op for op in children_of(holder) if op not in self._without]
        for op in pending:
            if _has_body(op) and is_internal_symbol(op, root):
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

    def _note_uses(self, op: Operation, table: SymbolTable) -> None:
        call = op.interface(CallLike)
        callee = None if call is None else call.callee(op)
        for ref in op.symbol_refs:
            symbol = table.lookup(ref)
            if symbol is not None and _has_body(symbol):
                if ref is callee:
                    self.targets[op] = symbol
                else:
                    self._escaped.add(symbol)


def _has_body(op: Operation) -> bool:
    """Whether it is a function whose body tells what a call to it does."""
    function = op.interface(FunctionLike)
    if function is None or op.is_declaration:
        return False
    return function.is_plain is None or function.is_plain(op)
