"""Symbol tables, and the uses of symbols."""

from __future__ import annotations

from collections.abc import Iterator

from .attributes.base import has_symbol_refs
from .attributes.builtin import StringAttr, SymbolRefAttr
from .core import (
    Operation,
    blocks_in,
    children_of,
    describe,
    find_dialect,
    open_regions,
    parent_of,
    refuse,
    visible_signature,
)
from .core.guards import check_read
from .core.signature import symbol_refs_in
from .core.stored import Summary, known_summary, outline_of
from .errors import IRError
from .interfaces import CallLike
from .limits import HEADROOM
from .traits import IS_SYMBOL_TABLE, SYMBOL, TERMINATOR


class SymbolTable:
    """The symbols directly inside one operation, such as a module, by name."""

    def __init__(self, op: Operation) -> None:
        if not op._signature.bits & IS_SYMBOL_TABLE:
            refuse(op, "is not a symbol table")
        self.op = op
        self._symbols: dict[str, Operation] = {}
        self._nested: dict[Operation, SymbolTable] = {}
        self._suffix = 0
        for child in children_of(op):
            name = child.symbol_name
            if name is not None:
                self._symbols.setdefault(name, child)

    @staticmethod
    def nearest(op: Operation) -> SymbolTable:
        """The table of `op` if it is one, else of the closest that holds it."""
        holder = nearest_table(op)
        if holder is None:
            raise IRError(f"{describe(op)} is not inside a symbol table")
        return SymbolTable(holder)

    def lookup(self, symbol: str | SymbolRefAttr) -> Operation | None:
        path = (symbol,) if isinstance(symbol, str) else symbol.path
        table = self
        for name in path[:-1]:
            holder = table.lookup(name)
            if holder is None or not holder._signature.bits & IS_SYMBOL_TABLE:
                return None
            if holder not in self._nested:
                self._nested[holder] = SymbolTable(outline_of(holder))
            table = self._nested[holder]
        found = table._symbols.get(path[-1])
        return found if found is not None and table._holds(found, path[-1]) else None

    def resolve(self, symbol: SymbolRefAttr) -> list[Operation]:
        """The symbols that a reference names, outermost first, as far as it can be followed.

        The rest may name something in a symbol that is no table, as a port of a circuit does.
        """
        found: list[Operation] = []
        for count in range(len(symbol.path)):
            nested = symbol.path[1 : count + 1]
            each = self.lookup(SymbolRefAttr.get(symbol.root, *nested) if nested else symbol.root)
            if each is None:
                break
            found.append(each)
        return found

    def _holds(self, op: Operation, name: str) -> bool:
        """Whether a symbol has not since been erased, moved away or renamed."""
        return parent_of(op) is self.op and op.symbol_name == name

    def __contains__(self, symbol: str | SymbolRefAttr) -> bool:
        return self.lookup(symbol) is not None

    def insert(self, symbol: Operation) -> str:
        """Append a detached symbol, renamed if its name is taken, and return its name.

        The call that outlining has left for a function follows it to the new name.
        """
        stem = name = symbol.symbol_name
        if name is None:
            refuse(symbol, "has no `sym_name`")
        while self.lookup(name) is not None:
            name = f"{stem}_{self._suffix}"
            self._suffix += 1
        append_symbol(self.op, symbol)
        symbol.set_attribute("sym_name", StringAttr.get(name))
        for region in symbol._regions:
            call, region._call = region._call, None
            if call is not None and name != stem and not call.is_erased:
                call.set_attribute("callee", SymbolRefAttr.get(name))
        self._symbols[name] = symbol
        return name

    def __iter__(self) -> Iterator[Operation]:
        return iter([op for name, op in self._symbols.items() if self._holds(op, name)])

    def __repr__(self) -> str:
        return f"<SymbolTable of {describe(self.op)}>"


def has_same_symbols(kept: SymbolTable, fresh: SymbolTable) -> bool:
    return {name: op for name, op in kept._symbols.items() if not op.is_erased} == fresh._symbols


def nearest_table(op: Operation | None) -> Operation | None:
    while op is not None and not op._signature.bits & IS_SYMBOL_TABLE:
        op = parent_of(op)
    return op


def append_symbol(table: Operation, symbol: Operation) -> None:
    """Put `symbol` at the end of a symbol table, before its terminator if it has one."""
    block = table.regions[0].blocks[0]
    last = block.last_op
    block.insert(symbol, last if last is not None and last.has_trait(TERMINATOR) else None)


def is_internal_symbol(op: Operation, root: Operation) -> bool:
    """Whether `op` is a symbol inside `root` that nothing outside `root` can refer to."""
    kind = _visibility(op)
    if kind != "nested":
        return kind == "private"
    table = op.parent_op
    while table is not None and _visibility(table) not in (None, "private"):
        if table is root:
            return root.parent_op is None
        table = table.parent_op
    return True


def _visibility(op: Operation) -> str | None:
    """`None` if `op` is not a symbol."""
    if not op.has_trait(SYMBOL) or op.symbol_name is None:
        return None
    given = op.get_attribute("sym_visibility")
    return given.value if isinstance(given, StringAttr) else "public"


def symbol_uses(op: Operation) -> list[SymbolRefAttr] | None:
    """The symbols that `op` and all inside it refer to, once each, without entering symbol tables.

    `None` means that they cannot be known: an unknown operation might be a symbol table. A body
    that a worker has reported on is not rebuilt for this.
    """
    refs: dict[SymbolRefAttr, None] = dict.fromkeys(visible_signature(op).symbol_refs)
    if may_be_symbol_table(op):
        return None
    if op._regions and not op._signature.bits & IS_SYMBOL_TABLE:
        check_read(op)
        with HEADROOM:
            if not collect_uses(op, refs):
                return None
    return list(refs)


def count_symbol_uses(op: Operation) -> dict[SymbolRefAttr, int]:
    """How many operations refer to each symbol, among `op` and all inside it but symbol tables.

    A body that a worker has reported on is not rebuilt for this.
    """
    counts: dict[SymbolRefAttr, int] = {}
    pending = [op]
    while pending:
        op = pending.pop()
        for ref in visible_signature(op).symbol_refs:
            counts[ref] = counts.get(ref, 0) + 1
        if op._regions and not op._signature.bits & IS_SYMBOL_TABLE:
            summary = _counted_summary(op)
            if summary is None:
                for ref in argument_refs(op):
                    counts[ref] = counts.get(ref, 0) + 1
                pending += [x for x in children_of(op) if x._regions or x._signature.symbol_refs]
                continue
            for index, count in enumerate(summary.counts or ()):
                counts[summary.refs[index]] = counts.get(summary.refs[index], 0) + count
    return counts


def argument_refs(op: Operation) -> list[SymbolRefAttr]:
    """The references in the types of the arguments of its own blocks, for each argument."""
    found: list[SymbolRefAttr] = []
    for region in open_regions(op):
        for block in blocks_in(region):
            for argument in block._arguments:
                if has_symbol_refs(argument._type):
                    found += symbol_refs_in([argument._type])
    return found


def called_symbols(function: Operation) -> list[SymbolRefAttr]:
    """Those that are called inside, in the order of their first calls. Tables are not entered."""
    summary = _counted_summary(function)
    if summary is not None:
        return summary.callees or []
    found: dict[SymbolRefAttr, None] = {}
    pending = [function]
    while pending:
        op = pending.pop()
        call = op.interface(CallLike) if op._signature.symbol_refs else None
        callee = None if call is None else call.callee(op)
        if isinstance(callee, SymbolRefAttr):
            found[callee] = None
        if op._regions and not op._signature.bits & IS_SYMBOL_TABLE:
            pending.extend(children_of(op)[::-1])
    return list(found)


def _counted_summary(op: Operation) -> Summary | None:
    check_read(op)
    summary = known_summary(op)
    return summary if summary is not None and (summary.counts or not summary.refs) else None


def may_be_symbol_table(op: Operation) -> bool:
    if op._signature.kind.definition is not None:
        return False
    return len(op._regions) == 1 and find_dialect(op.context, op._signature.kind.dialect) is None


def collect_uses(op: Operation, refs: dict[SymbolRefAttr, None]) -> bool:
    """Add the references inside `op` to `refs`; return whether those are all."""
    summary = known_summary(op)
    if summary is not None:
        refs.update(dict.fromkeys(summary.refs))
        return summary.is_complete
    complete = True
    for ref in argument_refs(op):
        refs[ref] = None
    for region in open_regions(op):
        for block in blocks_in(region):
            inner = block._first
            while inner is not None:
                for ref in inner._signature.symbol_refs:
                    refs[ref] = None
                if inner._regions and not inner._signature.bits & IS_SYMBOL_TABLE:
                    if not collect_uses(inner, refs) or may_be_symbol_table(inner):
                        complete = False
                inner = inner._next
    return complete
