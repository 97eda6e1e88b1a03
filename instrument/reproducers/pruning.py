"""Cutting a copy of a module down to one anchor, and declarations of what that refers to."""

from __future__ import annotations

from collections.abc import Iterable

from ...ir import FunctionLike, Operation, SymbolTable, VerificationError, traits
from ...ir.body import header_copy
from ...ir.core import STALE, children_of, destroy, holder_of, unlink_op
from ...ir.symbols import nearest_table
from ..anchors import lineage


def prune(anchor: Operation) -> None:
    """Erase all that `anchor` does not need from the symbol tables around it."""
    chain = lineage(anchor)
    needs = _Needs(chain)
    for op in chain:
        needs.add(op)
    needs.settle()
    for table in needs.opened:
        for op in children_of(table):
            if op not in needs.kept:
                replace(op, None)
    # First, so that it fails before the pass meets any declaration.
    for op in chain[1:]:
        if op.parent_op in needs.opened and not op.operands:
            op.move_before(holder_of(op).operations[0])


def replace(op: Operation, new: Operation | None) -> None:
    """Put a detached operation, or nothing, in the place of `op`."""
    if new is not None:
        holder_of(op).insert(new, op)
        new.set_operands(op.operands)
        op.replace_all_uses_with(new.results)
    unlink_op(op)
    destroy(op, STALE)


class _Needs:
    """The operations to keep. Of an `opened` symbol table, only the header is kept for sure."""

    def __init__(self, chain: list[Operation]) -> None:
        self.kept: set[Operation] = set()
        self.opened: list[Operation] = []
        self._chain = chain
        self._pending: list[Operation] = []
        self._tables: dict[Operation, SymbolTable] = {}

    def add(self, op: Operation) -> None:
        if op not in self.kept:
            self.kept.add(op)
            self._pending.append(op)

    def settle(self) -> None:
        declared: list[tuple[Operation, Operation]] = []
        while self._pending:
            op = self._pending.pop()
            is_inside = op is self._chain[-1] or not self._is_in_opened_tables(op)
            declaration = None if is_inside or op in self._chain else _declaration(op)
            if declaration is not None:
                declared.append((op, declaration))
                self._follow([op])
            elif op.has_trait(traits.SYMBOL_TABLE) and not is_inside:
                self.opened.append(op)
                self._follow([op])
                for terminator in children_of(op)[-1:]:
                    if terminator.has_trait(traits.TERMINATOR):
                        self.add(terminator)
            else:
                self._follow(op.walk())
        for op, declaration in declared:
            replace(op, declaration)
            self.kept.add(declaration)

    def _is_in_opened_tables(self, op: Operation) -> bool:
        """Whether `op` is outside the anchor, and outside all else that is kept whole."""
        return all(
            each.has_trait(traits.SYMBOL_TABLE) and each is not self._chain[-1]
            for each in lineage(op)[:-1]
        )

    def _follow(self, users: Iterable[Operation]) -> None:
        for user in users:
            for value in user.operands:
                source = value.defining_op
                if source is not None and source.parent_op is nearest_table(source.parent_op):
                    self.add(source)
            for reference in user.symbol_refs:
                # Each dialect decides which table it looks in, so try all that are around.
                for holder in lineage(user):
                    self._resolve(holder, reference.path)

    def _resolve(self, holder: Operation, path: Iterable[str]) -> None:
        for name in path:
            if not holder.has_trait(traits.SYMBOL_TABLE):
                return
            if holder not in self._tables:
                self._tables[holder] = SymbolTable(holder)
            found = self._tables[holder].lookup(name)
            if found is None:
                return
            self.add(found)
            holder = found


def _declaration(op: Operation) -> Operation | None:
    """A function without its body, if it has one and is valid that way."""
    if op.interface(FunctionLike) is None or op.is_declaration:
        return None
    declaration = header_copy(op)
    if str(op.get_attribute("sym_visibility")) != '"nested"':
        declaration.set_attribute("sym_visibility", "private")
    for name in ("linkage", "comdat"):  # an `llvm.func` without a body must be plainly external
        declaration.remove_attribute(name)
    try:
        declaration.verify()
    except VerificationError:
        return None
    return declaration
