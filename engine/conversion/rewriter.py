"""The rewriter of conversion patterns: its edits may change the types of values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from ...ir.attributes.base import Type, TypedAttr, require
from ...ir.attributes.builtin import SymbolRefAttr
from ...ir.attributes.locations import Location
from ...ir.builder import Builder
from ...ir.core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    check_block_change,
    check_live,
    check_move,
    check_usable,
    describe,
    guard_of,
    owner_of,
    parent_of,
    refuse,
    set_arguments,
    thread_memo,
)
from ...ir.core.guards import note_leaving
from ...ir.errors import IRError
from ...ir.interfaces import BranchLike
from ...ir.symbols import SymbolTable, append_symbol, nearest_table
from ...ir.traits import IS_SYMBOL_TABLE
from ..errors import ReportedFailure
from ..rewriting.rewriter import Rewriter
from .bridges import Bridges
from .types import TypeConverter

if TYPE_CHECKING:
    from ..runner.state import PassState


class ConversionRewriter(Rewriter):
    """A `Rewriter` that takes replacements of other types, and casts them for the users left.

    Every edit happens at once, and none is undone. `types` is the conversion's `TypeConverter`.
    In `memo`, patterns may keep what they have worked out, until the conversion ends.
    """

    def __init__(self, root: Operation, types: TypeConverter, state: PassState | None) -> None:
        super().__init__(root)
        self.types = types
        self.memo: dict[object, Any] = {}
        self._pass = state
        self._bridges = Bridges(types)
        self._site = root  # what holds the matched operation, which may be gone by now
        self._touched: list[Operation] = []
        self._retyped: list[Block] = []  # the blocks with predecessors whose arguments changed
        self._declared: dict[Operation, dict[str, Operation]] = {}

    @property
    def root(self) -> Operation:
        """The operation that is being converted, or what has replaced it."""
        return self._root

    def _builder_at(self, place: Operation | Block) -> Builder:
        """What is made in place of the anchor starts out detached."""
        if isinstance(place, Operation) and self._is_anchor(place):
            return Builder(place.context, place.location)
        return super()._builder_at(place)

    def constant(
        self,
        value: TypedAttr,
        *,
        dialect: str = "arith",
        location: Location | None = None,
        before: Operation | None = None,
    ) -> Value:
        made = super().constant(value, dialect=dialect, location=location, before=before)
        if made._op is not None:
            self._touched.append(made._op)
        return made

    def notify(self, op: Operation) -> None:
        check_live(op)
        self._edits += 1
        self._touched.append(op)

    def _add(self, op: Operation) -> None:
        """A conversion comes to every operation by itself, so nothing needs queueing."""

    def replace(
        self, op: Operation, values: Value | Operation | Sequence[Value | Sequence[Value]]
    ) -> None:
        """Replace `op` by a value, another's results, or an entry for each result.

        An entry is a value of any type, or a list of values. The anchor of the pass may be
        replaced by an operation too.
        """
        if self._is_anchor(op):
            self._replace_anchor(op, values)
            return
        check_move(op, "replace")
        entries: Sequence[Value | Sequence[Value]]
        if isinstance(values, Value):
            entries = [values]
        else:
            entries = values.results if isinstance(values, Operation) else values
        results = op._results
        if len(entries) != len(results):
            refuse(op, f"has {len(results)} results, which {len(entries)} values cannot replace")
        self._bridges.replace(op, [_usable(each) for each in entries])
        if isinstance(values, Operation):
            self._root = values if op is self._root else self._root
            name, holder = values.symbol_name, parent_of(values)
            if name is not None and holder is not None and holder in self._symbols():
                self._symbols()[holder][name] = values
        self.erase(op)

    def replace_with(
        self,
        op: Operation,
        name: str,
        operands: Sequence[Value | Sequence[Value]] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        successors: Sequence[Block] = (),
        location: Location | None = None,
    ) -> Operation:
        """Replace `op` by a new operation with its converted result types, and return that."""
        types = [self.types.convert(each._type) for each in op.results]
        made = self.create(
            name, operands, types, attributes, successors=successors, location=location, before=op
        )
        self.replace(op, made)
        return made

    def replace_uses(
        self, value: Value, other: Value, users: Iterable[Operation] | None = None
    ) -> None:
        """As `Rewriter.replace_uses`, through a cast if `other` has another type."""
        super().replace_uses(value, self._like(value, other), users)

    def _replace_each(self, values: Sequence[Value], others: Sequence[Value]) -> None:
        super()._replace_each(values, [self._like(x, others[i]) for i, x in enumerate(values)])

    def _like(self, value: Value, other: Value) -> Value:
        """`other`, with the type that the users of `value` expect."""
        if other.type is value.type or not value._use_count:
            return other
        check_usable(other)
        return self._bridges.convert(other, (value._type,), self._matched, False)[0]

    def converted(self, value: Value) -> tuple[Value, ...]:
        """The values of converted types that stand for any value, as operands are given."""
        check_usable(value)
        return self._bridges.convert(value, self.types.expand(value._type), self._matched, True)

    def convert_block(
        self, block: Block, types: Sequence[Type | Sequence[Type]] | None = None
    ) -> list[tuple[Value, ...]]:
        """Convert the arguments of a block in place, and return those that stand for each.

        `types` has a type or a list for each argument; by default, what the converter gives.
        A branch to the block that is left unconverted at the end gets casts for what it passes.
        """
        check_block_change(block, "convert a block of")
        arguments, owner = block._arguments, owner_of(block)
        if types is None:
            groups = [self.types.expand(each._type) for each in arguments]
        else:
            groups = [(each,) if isinstance(each, Type) else tuple(each) for each in types]
            for type in [type for group in groups for type in group]:
                require(type, Type, "an argument's type")
        if owner is None or len(groups) != len(arguments):
            raise IRError(f"{block!r} has {len(arguments)} arguments, not {len(groups)}")
        made: list[tuple[Value, ...]] = []
        kept: list[BlockArgument] = []
        changes: list[tuple[Value, tuple[Value, ...]]] = []
        for index, argument in enumerate(arguments):
            group, parts = groups[index], [argument]
            if len(group) != 1:
                location, place = argument._location, argument._place
                parts = [BlockArgument(each, block, 0, location, place) for each in group]
            made.append(tuple(parts))
            kept += parts
            if len(group) != 1 or group[0] is not argument._type:
                changes.append((argument, made[-1]))
        if changes:
            self._bridges.divert(changes, owner)
            for index, type in enumerate([type for group in groups for type in group]):
                kept[index]._type = type
            set_arguments(block, tuple(kept))
            if block._branches:
                self._retyped.append(block)
            self._edits += 1
        return made

    def _cast_what_branches_pass(self) -> None:
        """Make the branches that no pattern took agree with their converted successors."""
        for block in self._retyped:
            for op in list(block._branches):
                interface = None if op._state else op.interface(BranchLike)
                if interface is not None:
                    for number, successor in enumerate(op._successors):
                        if successor is block:
                            self._cast_operands(op, interface.forwarded(op, number), block)

    def _cast_operands(self, op: Operation, positions: Sequence[int], block: Block) -> None:
        if len(positions) == len(block._arguments):
            for index, position in enumerate(positions):
                value, type = op._operands[position], block._arguments[index]._type
                if value._type is not type:
                    op.set_operand(position, self._bridges.convert(value, (type,), op, True)[0])

    def convert_region(self, region: Region) -> None:
        """Convert the arguments of every block of a region."""
        for block in region.blocks:
            self.convert_block(block)

    def lookup(self, symbol: str | SymbolRefAttr) -> Operation | None:
        """The symbol that this name means at the matched operation, such as a callee.

        Its header may be converted already, or not yet.
        """
        holder = self._matched.parent_op
        while holder is not None and not holder._signature.bits & IS_SYMBOL_TABLE:
            holder = holder.parent_op
        if holder is None:
            return None
        if not isinstance(symbol, str) and len(symbol.path) > 1:
            return SymbolTable(holder).lookup(symbol)
        # One index serves all the functions of a module, for as long as it proves right.
        name, memo = symbol if isinstance(symbol, str) else symbol.root, self._symbols()
        found = memo[holder].get(name) if holder in memo else None
        if (
            found is None
            or found._state
            or parent_of(found) is not holder
            or found.symbol_name != name
        ):
            memo.clear()
            memo[holder] = _by_name(holder)
            found = memo[holder].get(name)
        return found

    def _symbols(self) -> dict[Operation, dict[str, Operation]]:
        return thread_memo(self.context, "conversion symbols")

    def existing(self, name: str) -> Operation | None:
        """The symbol that already has a name which a pattern means to `declare`, if one has.

        Unlike `lookup`, this is quick where there is none. A `per_child` pass that runs on a child
        finds none: if the name turns out to be taken, it runs again on the whole module.
        """
        holder, state = nearest_table(self._site), self._pass
        if holder is None:
            return None
        if state is None or not self._is_beside(holder):
            return self._known_in(holder, name)
        guard = guard_of(holder)
        if state.is_per_child or guard is None:
            return None
        note_leaving(self._root)
        # The siblings do not change while passes run on them, so one index serves them all.
        memo, key = thread_memo(self.context, "sibling symbols"), (guard, guard.edits)
        found: Operation | None = memo[key].get(name) if key in memo else None
        if key not in memo or (found is not None and found._state):
            memo.clear()
            memo[key] = _by_name(holder)
            found = memo[key].get(name)
        return found

    def _is_beside(self, table: Operation) -> bool:
        """Whether a symbol table holds the anchor of the pass, and so cannot be changed now."""
        root = self._root
        return self._pass is not None and self._is_anchor(root) and not root.is_ancestor_of(table)

    def _known_in(self, table: Operation, name: str) -> Operation | None:
        """The symbol of this name that was declared here, or that was in a table which is ours."""
        names = self._declared.get(table)
        if names is None:
            names = self._declared[table] = {} if self._is_beside(table) else _by_name(table)
        known = names.get(name)
        if known is not None and known._state:  # it was converted, or erased
            names = self._declared[table] = _by_name(table)
        return names.get(name)

    def fail(self, op: Operation, message: str) -> NoReturn:
        """End the pass with an error on `op`, where leaving it as it is would be wrong too."""
        op.emit_error(message)
        raise ReportedFailure(message)

    def declare(self, symbol: Operation, *, at_start: bool = False) -> None:
        """Move a finished symbol, such as a runtime function, to the nearest symbol table.

        It goes to the end, unless `at_start`. It is not converted, and it is dropped if the table
        has its name already.
        """
        name = symbol.symbol_name
        if name is None:
            refuse(symbol, "cannot be declared: it has no `sym_name`")
        if symbol._block is not None:
            symbol.detach()
        self._touched = [each for each in self._touched if not symbol.is_ancestor_of(each)]
        self._edits += 1
        root, state = self._root, self._pass
        holder = nearest_table(self._site)
        if holder is None:
            raise IRError(f"{describe(root)} is not in a symbol table to declare '{name}' in")
        known = self._known_in(holder, name)
        self._declared[holder][name] = known or symbol
        if known is not None:
            if _kind_and_type(known) != _kind_and_type(symbol):
                raise IRError(f"conflicting declarations of symbol '{name}': {describe(known)}")
            symbol.erase()
        elif state is not None and self._is_beside(holder):
            state.declare(symbol, at_start=at_start)
        elif at_start:
            Builder.at_start(holder.regions[0].blocks[0]).insert(symbol)
        else:
            append_symbol(holder, symbol)

    def _is_anchor(self, op: Operation) -> bool:
        return op is self._root and (guard_of(op) is not None or op._block is None)

    def _replace_anchor(self, op: Operation, replacement: object) -> None:
        state = self._pass
        if state is None or guard_of(op) is None:
            refuse(op, "is the root of the conversion: only a pass's `state` can replace it")
        if not isinstance(replacement, Operation):
            refuse(op, "is the anchor of the pass, which only an operation can replace")
        state.replace_anchor(replacement)
        self._root = self._matched = self._site = replacement
        self._edits += 1


def _usable(entry: Value | Sequence[Value]) -> tuple[Value, ...]:
    values = (entry,) if isinstance(entry, Value) else tuple(entry)
    for each in values:
        check_usable(each)
    return values


def _by_name(table: Operation) -> dict[str, Operation]:
    return {each.symbol_name or "": each for each in SymbolTable(table)}


def _kind_and_type(symbol: Operation) -> tuple[str, object]:
    return symbol.name, symbol.get_attribute("function_type")
