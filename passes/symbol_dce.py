"""The `symbol-dce` pass. It reads headers and reported symbol uses, so bodies stay flat."""

from __future__ import annotations

from ..engine import Pass, PassFailure, PassState, register_pass
from ..ir import Operation, SymbolRefAttr, SymbolTable, is_internal_symbol, symbol_uses, traits
from ._common import children


@register_pass
class SymbolDCE(Pass):
    """Erase the symbols that nothing visible from outside refers to."""

    name = "symbol-dce"

    def run(self, op: Operation, state: PassState) -> None:
        if not op.has_trait(traits.SYMBOL_TABLE):
            state.fail(
                f"'{op.name}' op  was scheduled to run under SymbolDCE, "
                "but does not define a symbol table"
            )
        search = _Search(op)
        search.run()
        dead = [
            each
            for table in search.tables
            for each in children(table)
            if each not in search.live and not any(x.use_count for x in each.results)
        ]
        for each in dead:
            each.erase()
        state.count("num-dce'd", len(dead))
        if dead:
            state.preserve(SymbolTable)  # a table forgets erased symbols by itself
        else:
            state.preserve_all()


class _Search:
    """Finds the live operations of a symbol table, and of the live tables inside it."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._pending: list[tuple[Operation, Operation]] = []
        self.tables: dict[Operation, SymbolTable] = {}
        self.live: set[Operation] = set()

    def run(self) -> None:
        self._open(self._root)
        for use in self._root.symbol_refs:  # a module's attribute may name its entry point
            self._follow(use, self._root)
        while self._pending:
            op, table = self._pending.pop()
            uses = symbol_uses(op)
            if uses is None:
                op.emit_error(
                    "operation contains potentially unknown symbol table, "
                    "meaning that we can't reliable compute symbol uses"
                )
                raise PassFailure(f"the symbol uses of '{op.name}' are unknown")
            for use in uses:
                self._follow(use, table)

    def _open(self, table: Operation) -> None:
        self.tables[table] = SymbolTable(table)
        for op in children(table):
            if not is_internal_symbol(op, self._root):
                self._keep(op, table)

    def _keep(self, op: Operation, table: Operation) -> None:
        if op not in self.live:
            self.live.add(op)
            self._pending.append((op, table))
            if op.has_trait(traits.SYMBOL_TABLE):
                self._open(op)

    def _follow(self, use: SymbolRefAttr, table: Operation) -> None:
        """Keep a symbol, and those on the way to it."""
        for symbol in self.tables[table].resolve(use):
            self._keep(symbol, table)
            table = symbol
