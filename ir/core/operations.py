"""Operations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ..attributes.base import Attribute, require
from ..attributes.builtin import DictAttr, StringAttr, SymbolRefAttr, to_attribute
from ..attributes.dense import DenseArrayAttr
from ..attributes.locations import Location, UnknownLocation, located
from ..attributes.types import MemRefType
from ..declare.definition import SEGMENTS, split_groups
from ..endless import may_not_end
from ..traits import (
    HAS_BUFFER_EFFECTS,
    HAS_RECURSIVE_EFFECTS,
    IS_TERMINATOR,
    IS_UNBOUNDED,
    IS_UNREGISTERED,
    Effect,
    Trait,
    bits_of,
)
from .attribute_view import AttributeView
from .blocks import Block, Region
from .checks import (
    check_block_change,
    check_change,
    check_erase,
    check_live,
    check_move,
    holder_of,
    move_op,
    visible_signature,
)
from .guards import Guard, check_read, describe, note_leaving, refuse
from .lifetime import ERASED, STALE, destroy
from .links import (
    add_user,
    children_of,
    drop_use,
    has_no_blocks,
    move_edge,
    open_regions,
    parent_of,
    unlink_op,
)
from .signature import OperandGroups, Signature
from .upward import UPWARD
from .values import Value, check_usable

if TYPE_CHECKING:
    from mypy_extensions import i64

    from ..text.options import PrintOptions
    from ..text.source import Source
    from .context import Context
    from .stored import StoredBody

T = TypeVar("T")


class Operation:
    """One operation. Make one with a `Builder`, or by parsing."""

    def __init__(
        self, signature: Signature, operands: tuple[Value, ...], location: Location, place: int
    ) -> None:
        # Compiled fields lie in this order, so those that every walk reads come first.
        self._signature = signature
        self._operands = operands
        self._results: tuple[Value, ...] = ()
        self._regions: tuple[Region, ...] = ()
        self._next: Operation | None = None
        self._state: i64 = 0
        self._mark: i64 = 0  # that of the worklist that has taken it last
        self._block: Block | None = None
        self._order: i64 = 0
        self._successors: tuple[Block, ...] = ()
        self._keeper: Guard | None = None
        self._stored: StoredBody | None = None
        self._previous: Operation | None = None
        self._guard: Guard | None = None
        self._location = location
        self._place = place
        self._source: Source | None = None
        self._tag = 0
        self._packed_at = 0  # its position in the packer that has taken it last
        for value in operands:
            add_user(value, self)
        types = signature.types
        if len(types) == 1:
            self._results = (Value(types[0], self, 0),)
        elif types:
            self._results = tuple([Value(each, self, i) for i, each in enumerate(types)])

    def _check_fresh(self) -> None:
        if self._state == STALE or (self._keeper is not None and not self._state):
            check_live(self)

    @property
    def name(self) -> str:
        self._check_fresh()
        return self._signature.name

    @property
    def context(self) -> Context:
        return self._signature.kind.context

    @property
    def signature(self) -> object:
        """A token that is identical for operations of one name, attributes and result types."""
        return visible_signature(self)

    @property
    def location(self) -> Location:
        self._check_fresh()
        guard = self._guard
        if guard is None or guard.is_visible():
            return located(self._location, self._place)
        return located(guard.location, guard.place)

    @property
    def has_location(self) -> bool:
        """Whether the location is other than unknown. This is cheaper than asking for it."""
        return self._place != 0 or not isinstance(self.location, UnknownLocation)

    def set_location(self, location: Location) -> None:
        require(location, Location, "a location")
        check_change(self, "change")
        self._location, self._place = location, 0

    @property
    def is_erased(self) -> bool:
        """Whether this operation is gone: erased, or replaced by a run of passes."""
        return self._state != 0

    @property
    def is_registered(self) -> bool:
        return not self._signature.bits & IS_UNREGISTERED

    @property
    def is_declaration(self) -> bool:
        """Whether all its regions are empty. This is part of the header: it loads no body."""
        check_live(self)
        guard = self._guard
        if guard is None or guard.is_visible():
            return has_no_blocks(self)
        return guard.is_declaration

    def has_trait(self, trait: Trait) -> bool:
        bits = bits_of(trait)
        if bits:
            return self._signature.bits & bits != 0
        definition = self._signature.kind.definition
        return definition is not None and trait in definition.traits

    def interface(self, kind: type[T]) -> T | None:
        """This operation's implementation of an interface, if it has one."""
        definition = self._signature.kind.definition
        if definition is not None:
            for each in definition.interfaces:
                if isinstance(each, kind):
                    return each
        return None

    @property
    def effects(self) -> int:
        """The `Effect` bits of running this operation, nested operations included."""
        effects = own_effects(self)
        if self._signature.bits & HAS_RECURSIVE_EFFECTS:
            pending = children_of(self)
            while pending:
                inner = pending.pop()
                effects |= own_effects(inner)
                if inner._signature.bits & HAS_RECURSIVE_EFFECTS:
                    pending.extend(children_of(inner))
        return effects

    @property
    def is_trivially_dead(self) -> bool:
        """Whether nothing uses its results and erasing it cannot change what the program does."""
        check_live(self)
        for result in self._results:
            if result.use_count:
                return False
        if self._signature.bits & IS_TERMINATOR or "sym_name" in self._signature.entries:
            return False
        return not self.effects & ~(Effect.READ | Effect.ALLOCATE)

    @property
    def attributes(self) -> AttributeView:
        """The properties and other attributes, as a mutable mapping."""
        self._check_fresh()
        return AttributeView(self)

    @property
    def properties(self) -> DictAttr:
        """The part of `attributes` that generic form writes as `<{...}>`."""
        return visible_signature(self).properties

    @property
    def discardable_attributes(self) -> DictAttr:
        """The part of `attributes` that generic form writes as `{...}`."""
        return visible_signature(self).attributes

    def get_attribute(self, name: str) -> Attribute | None:
        return visible_signature(self).entries.get(name)

    def set_attribute(self, name: str, value: object) -> None:
        """Set an attribute. A bool, int, float, str or list stands for the attribute like it."""
        check_change(self, "change")
        require(name, str, "an attribute's name")
        if not name:
            refuse(self, "cannot take an attribute with an empty name")
        self._change_attribute(name, to_attribute(value))

    def remove_attribute(self, name: str) -> None:
        check_change(self, "change")
        self._change_attribute(name, None)

    def _change_attribute(self, name: str, value: Attribute | None) -> None:
        signature = self._signature.with_attribute(name, value)
        # A stored body counts as verified, which a new property such as the type may undo.
        if signature.properties is not self._signature.properties and not name.startswith("sym_"):
            open_regions(self)
        self._signature = signature

    @property
    def symbol_name(self) -> str | None:
        name = self.get_attribute("sym_name")
        return name.value if isinstance(name, StringAttr) else None

    @property
    def symbol_refs(self) -> tuple[SymbolRefAttr, ...]:
        """The symbols that its own attributes refer to, once each. See also `symbol_uses`."""
        return visible_signature(self).symbol_refs

    @property
    def operands(self) -> tuple[Value, ...]:
        check_live(self)
        return self._operands

    @property
    def named(self) -> Any:
        """Its declared parts by name, as in `op.named.lhs` and `op.named.lower_bound = value`."""
        from .named import Named

        return Named(self)

    def operand_range(self, name: str) -> range:
        """The positions of the operands that the declaration calls `name`."""
        return self._groups_with(name).positions[name]

    def operand_group(self, name: str) -> tuple[Value, ...]:
        """The operands that the declaration calls `name`."""
        return self._operands[self._groups_with(name).slices[name]]

    def _groups_with(self, name: str) -> OperandGroups:
        signature = visible_signature(self)
        definition, groups = signature.kind.definition, signature.groups
        if definition is None or name not in definition.operands:
            refuse(self, f"declares no operand named '{name}'")
        if groups is None or groups.count != len(self._operands):
            sizes = signature.entries.get(SEGMENTS) if definition.has_segments else None
            segments = sizes.values if isinstance(sizes, DenseArrayAttr) else None
            positions = split_groups(definition.operands, len(self._operands), segments)
            groups = signature.groups = OperandGroups(len(self._operands), positions)
        return groups

    def set_operand(self, index: int, value: Value) -> None:
        operands = list(self.operands)
        check_change(self, "change")
        if not -len(operands) <= index < len(operands):
            raise IndexError(f"{describe(self)} has no operand #{index}")
        operands[index]._check_release()
        check_usable(value)
        drop_use(operands[index])
        add_user(value, self)
        operands[index] = value
        self._operands = tuple(operands)

    def set_operands(self, values: Iterable[Value]) -> None:
        check_change(self, "change")
        operands = tuple(values)
        for value in self._operands:
            value._check_release()
        for value in operands:
            check_usable(value)
        for value in self._operands:
            drop_use(value)
        self._operands = operands
        for value in operands:
            add_user(value, self)

    @property
    def results(self) -> tuple[Value, ...]:
        check_live(self)
        return self._results

    @property
    def result(self) -> Value:
        """The only result."""
        results = self.results
        if len(results) != 1:
            refuse(self, f"has {len(results)} results, not one")
        return results[0]

    def replace_all_uses_with(self, replacement: Value | Sequence[Value]) -> None:
        """Make the users of each result use the value at its position instead."""
        results = self.results
        values: Sequence[Value] = (replacement,) if isinstance(replacement, Value) else replacement
        if len(values) != len(results):
            refuse(self, f"has {len(results)} results, which {len(values)} values cannot replace")
        for value in values:
            check_usable(value)
        for index, result in enumerate(results):
            result.replace_all_uses_with(values[index])

    @property
    def successors(self) -> tuple[Block, ...]:
        check_live(self)
        return self._successors

    def set_successor(self, index: int, block: Block) -> None:
        check_change(self, "change")
        require(block, Block, "a successor")
        check_block_change(block, "branch into")
        blocks = list(self._successors)
        if not -len(blocks) <= index < len(blocks):
            raise IndexError(f"{describe(self)} has no successor #{index}")
        move_edge(self, blocks[index], block)
        blocks[index] = block
        self._successors = tuple(blocks)

    @property
    def regions(self) -> tuple[Region, ...]:
        check_live(self)
        if not self._regions:
            return self._regions
        check_read(self)
        return open_regions(self)

    def walk(self) -> Iterator[Operation]:
        """Yield this operation and all inside it, parents first. Erased ones are skipped."""
        check_live(self)
        pending = [self]
        while pending:
            op = pending.pop()
            if not op._state:
                yield op
                if op._regions and not op._state:
                    children = children_of(op)
                    children.reverse()
                    pending.extend(children)

    @property
    def parent_block(self) -> Block | None:
        self._check_fresh()
        if self._guard is not None:
            note_leaving(self)
        return self._block

    @property
    def parent_region(self) -> Region | None:
        block = self.parent_block
        return None if block is None else block._region

    @property
    def parent_op(self) -> Operation | None:
        self._check_fresh()
        if self._guard is not None:
            note_leaving(self)
        return parent_of(self)

    @property
    def next_op(self) -> Operation | None:
        check_live(self)
        if self._guard is not None:
            note_leaving(self)
        return self._next

    @property
    def previous_op(self) -> Operation | None:
        check_live(self)
        if self._guard is not None:
            note_leaving(self)
        return self._previous

    def is_before(self, other: Operation) -> bool:
        """Whether this comes before `other`, which must be in the same block."""
        check_live(self)
        if self._block is None or self._block is not other._block:
            refuse(self, f"is not in the same block as {describe(other)}")
        return self._order < other._order

    def is_ancestor_of(self, other: Operation | None) -> bool:
        """Whether `other` is this operation or lies inside it."""
        while other is not None and other is not self:
            other = parent_of(other)
        return other is self

    def detach(self) -> None:
        """Take this operation out of its block, to insert it elsewhere."""
        check_move(self, "move")
        unlink_op(self)

    def move_before(self, other: Operation) -> None:
        require(other, Operation, "what to move before")
        if other is not self:
            move_op(holder_of(other), self, other)

    def move_after(self, other: Operation) -> None:
        require(other, Operation, "what to move after")
        if other is not self and other._next is not self:
            move_op(holder_of(other), self, other._next)

    def move_to_end(self, block: Block) -> None:
        require(block, Block, "what to move into")
        move_op(block, self, None)

    def erase(self) -> None:
        """Remove this operation and all inside it. Refused while its results are used."""
        check_erase(self)
        unlink_op(self)
        destroy(self, ERASED)

    def clone(self, mapping: dict[Any, Any] | None = None) -> Operation:
        """Return a detached deep copy.

        `mapping` gives replacements for values and blocks, and receives those that are copied.
        """
        return UPWARD.clone_op(self, {} if mapping is None else mapping)

    def emit_error(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("error", str(message), notes)

    def emit_warning(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("warning", str(message), notes)

    def emit_remark(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("remark", str(message), notes)

    def _emit(self, severity: str, message: str, notes: Sequence[tuple[Location, str]]) -> None:
        self.context.emit(UPWARD.diagnostic_on(self, severity, message, notes, False))

    def verify(self) -> None:
        """Check this operation and all inside it, or raise `VerificationError`."""
        check_live(self)
        UPWARD.verify(self)

    def to_text(self, options: PrintOptions | None = None) -> str:
        """Return MLIR text. Invalid IR comes out in generic form."""
        check_live(self)
        return UPWARD.to_text(self, options)

    def to_bytecode(self, version: int | None = None) -> bytes:
        """Return MLIR bytecode, by default of the newest version. Raises `BytecodeWriteError`."""
        check_live(self)
        return UPWARD.to_bytecode(self, version)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Operation {describe(self)}{', erased' if self._state else ''}>"

    def _repr_pretty_(self, pretty: Any, is_cycle: bool) -> None:
        """What IPython and Jupyter show: the text without its weights."""
        pretty.text(repr(self) if self._state else UPWARD.preview(self))

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{describe(self)} cannot be pickled; send its text instead")


def own_effects(op: Operation) -> int:
    """The `Effect` bits of an operation, without those of what it holds."""
    signature = visible_signature(op)
    if signature.bits & HAS_BUFFER_EFFECTS:
        if not any(isinstance(value._type, MemRefType) for value in op._operands):
            return Effect.NONE
    if signature.bits & IS_UNBOUNDED and may_not_end(op):
        return signature.effects | Effect.WRITE
    return signature.effects
