"""Operations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ..attribute_view import AttributeView
from ..attributes.base import Attribute, require
from ..attributes.builtin import DictAttr, StringAttr, SymbolRefAttr, to_attribute
from ..attributes.dense import DenseArrayAttr
from ..attributes.locations import Location, UnknownLocation, located
from ..declare.definition import SEGMENTS, split_groups
from ..diagnostics import describe_location
from ..errors import IRError, StaleHandleError
from ..isolation import Guard, check_read, check_write, note_leaving
from ..signature import Signature
from ..traits import HAS_RECURSIVE_EFFECTS, IS_TERMINATOR, IS_UNREGISTERED, Effect, Trait
from .blocks import Block, Region
from .values import ERASED, STALE, STALE_ADVICE, Value, check_usable

if TYPE_CHECKING:
    from ..context import Context
    from ..flat.body import FlatBody
    from ..text.options import PrintOptions
    from ..text.source import Source

T = TypeVar("T")


class Operation:
    """One operation. Make one with a `Builder`, or by parsing."""

    def __init__(
        self, signature: Signature, operands: tuple[Value, ...], location: Location, place: int
    ) -> None:
        self._signature = signature
        self._operands = operands
        self._location = location
        self._place = place
        self._results: tuple[Value, ...] = ()
        self._regions: tuple[Region, ...] = ()
        self._successors: tuple[Block, ...] = ()
        self._block: Block | None = None
        self._previous: Operation | None = None
        self._next: Operation | None = None
        self._order = 0
        self._state = 0
        self._guard: Guard | None = None
        self._flat: FlatBody | None = None
        self._source: Source | None = None  # set on the root of what was parsed
        self._tag = 0  # recognizes a nested anchor when it comes back from a worker
        self._queue: object = None  # names the rewriter's worklist that holds it
        for value in operands:
            value._add_user(self)
        types = signature.types
        if len(types) == 1:
            self._results = (Value(types[0], self, 0),)
        elif types:
            self._results = tuple([Value(each, self, i) for i, each in enumerate(types)])

    def _parent(self) -> Operation | None:
        block = self._block
        return None if block is None else block._parent()

    def _root(self) -> Operation:
        root = self
        while (above := root._parent()) is not None:
            root = above
        return root

    def _depth(self) -> int:
        """How many operations hold this one."""
        depth, holder = 0, self._parent()
        while holder is not None:
            depth, holder = depth + 1, holder._parent()
        return depth

    def _header(self) -> Signature:
        """The signature as this thread may see it: a sibling's is the one it began with."""
        self._check_fresh()
        guard = self._guard
        return self._signature if guard is None or guard.is_visible() else guard.signature

    def _describe(self) -> str:
        guard = self._guard
        if guard is None or guard.is_visible():
            guard = Guard(self, False)
        name = guard.signature.entries.get("sym_name")
        symbol = f" @{name.value}" if isinstance(name, StringAttr) else ""
        where = describe_location(located(guard.location, guard.place))
        return f"'{self._signature.name}'{symbol} at {where}"

    def _refuse(self, problem: str) -> NoReturn:
        raise IRError(f"{self._describe()} {problem}")

    def _check_fresh(self) -> None:
        if self._state == STALE:
            self._check_live()

    def _check_live(self) -> None:
        if self._state:
            raise StaleHandleError(f"{self._describe()} {STALE_ADVICE}")

    def _check_write(self, action: str) -> None:
        self._check_live()
        check_write(self, action, self)

    def _check_move(self, action: str) -> None:
        self._check_live()
        check_write(self._parent(), action, self)
        if self._guard is not None:
            self._refuse("is the anchor of a running pass, and must stay where it is")

    def _load(self) -> tuple[Region, ...]:
        flat = self._flat
        if flat is not None:
            flat.load(self)
        return self._regions

    def _is_declaration(self) -> bool:
        return self._flat is None and all(each._first is None for each in self._regions)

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
        signature = self._header()
        return signature.normal or signature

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
        self._check_write("change")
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
        self._check_live()
        guard = self._guard
        if guard is None or guard.is_visible():
            return self._is_declaration()
        return guard.is_declaration

    def has_trait(self, trait: Trait) -> bool:
        if trait._bits:
            return self._signature.bits & trait._bits != 0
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
        effects = self._header().effects
        if self._signature.bits & HAS_RECURSIVE_EFFECTS:
            pending = self._children()
            while pending:
                inner = pending.pop()
                effects |= inner._header().effects
                if inner._signature.bits & HAS_RECURSIVE_EFFECTS:
                    pending.extend(inner._children())
        return effects

    @property
    def is_trivially_dead(self) -> bool:
        """Whether nothing uses its results and erasing it cannot change what the program does."""
        self._check_live()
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
        return self._header().properties

    @property
    def discardable_attributes(self) -> DictAttr:
        """The part of `attributes` that generic form writes as `{...}`."""
        return self._header().attributes

    def get_attribute(self, name: str) -> Attribute | None:
        return self._header().entries.get(name)

    def set_attribute(self, name: str, value: object) -> None:
        """Set an attribute. A bool, int, float, str or list stands for the attribute like it."""
        self._check_write("change")
        require(name, str, "an attribute's name")
        if not name:
            self._refuse("cannot take an attribute with an empty name")
        self._change_attribute(name, to_attribute(value))

    def remove_attribute(self, name: str) -> None:
        self._check_write("change")
        self._change_attribute(name, None)

    def _change_attribute(self, name: str, value: Attribute | None) -> None:
        signature = self._signature.with_attribute(name, value)
        # A flat body counts as verified, which a new property such as the type may undo.
        if signature.properties is not self._signature.properties and not name.startswith("sym_"):
            self._load()
        self._signature = signature

    @property
    def symbol_name(self) -> str | None:
        name = self.get_attribute("sym_name")
        return name.value if isinstance(name, StringAttr) else None

    @property
    def symbol_refs(self) -> tuple[SymbolRefAttr, ...]:
        """The symbols that its own attributes refer to, once each. See also `symbol_uses`."""
        return self._header().symbol_refs

    @property
    def operands(self) -> tuple[Value, ...]:
        self._check_live()
        return self._operands

    def operand_range(self, name: str) -> range:
        """The positions of the operands that the declaration calls `name`."""
        definition = self._signature.kind.definition
        if definition is None or name not in definition.operands:
            self._refuse(f"declares no operand named '{name}'")
        sizes = self.get_attribute(SEGMENTS) if definition.has_segments else None
        segments = sizes.values if isinstance(sizes, DenseArrayAttr) else None
        return split_groups(definition.operands, len(self._operands), segments)[name]

    def operand_group(self, name: str) -> tuple[Value, ...]:
        """The operands that the declaration calls `name`."""
        positions = self.operand_range(name)
        return self._operands[positions.start : positions.stop]

    def set_operand(self, index: int, value: Value) -> None:
        operands = list(self.operands)
        self._check_write("change")
        if not -len(operands) <= index < len(operands):
            raise IndexError(f"{self._describe()} has no operand #{index}")
        operands[index]._check_release()
        check_usable(value)
        operands[index]._drop_use()
        value._add_user(self)
        operands[index] = value
        self._operands = tuple(operands)

    def set_operands(self, values: Iterable[Value]) -> None:
        self._check_write("change")
        operands = tuple(values)
        for value in self._operands:
            value._check_release()
        for value in operands:
            check_usable(value)
        for value in self._operands:
            value._drop_use()
        self._operands = operands
        for value in operands:
            value._add_user(self)

    @property
    def results(self) -> tuple[Value, ...]:
        self._check_live()
        return self._results

    @property
    def result(self) -> Value:
        """The only result."""
        results = self.results
        if len(results) != 1:
            self._refuse(f"has {len(results)} results, not one")
        return results[0]

    def replace_all_uses_with(self, replacement: Value | Sequence[Value]) -> None:
        """Make the users of each result use the value at its position instead."""
        results = self.results
        values: Sequence[Value] = (replacement,) if isinstance(replacement, Value) else replacement
        if len(values) != len(results):
            self._refuse(f"has {len(results)} results, which {len(values)} values cannot replace")
        for value in values:
            check_usable(value)
        for index, result in enumerate(results):
            result.replace_all_uses_with(values[index])

    @property
    def successors(self) -> tuple[Block, ...]:
        self._check_live()
        return self._successors

    def set_successor(self, index: int, block: Block) -> None:
        self._check_write("change")
        require(block, Block, "a successor")
        block._check_write("branch into")
        blocks = list(self._successors)
        if not -len(blocks) <= index < len(blocks):
            raise IndexError(f"{self._describe()} has no successor #{index}")
        blocks[index] = block
        self._set_successors(tuple(blocks))

    def _set_successors(self, blocks: tuple[Block, ...]) -> None:
        for block in self._successors:
            block._branches.pop(self, None)
        self._successors = blocks
        for block in blocks:
            block._branches[self] = block._branches.get(self, 0) + 1

    @property
    def regions(self) -> tuple[Region, ...]:
        self._check_live()
        if not self._regions:
            return self._regions
        check_read(self)
        return self._load()

    def _add_regions(self, count: int) -> None:
        self._regions = tuple([Region(self) for _ in range(count)])

    def _children(self) -> list[Operation]:
        children: list[Operation] = []
        for region in self.regions:
            for block in region._block_list():
                children.extend(block._op_list())
        return children

    def walk(self) -> Iterator[Operation]:
        """Yield this operation and all inside it, parents first. Erased ones are skipped."""
        self._check_live()
        pending = [self]
        while pending:
            op = pending.pop()
            if not op._state:
                yield op
                if op._regions and not op._state:
                    children = op._children()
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
        return self._parent()

    @property
    def next_op(self) -> Operation | None:
        self._check_live()
        if self._guard is not None:
            note_leaving(self)
        return self._next

    @property
    def previous_op(self) -> Operation | None:
        self._check_live()
        if self._guard is not None:
            note_leaving(self)
        return self._previous

    def is_before(self, other: Operation) -> bool:
        """Whether this comes before `other`, which must be in the same block."""
        self._check_live()
        if self._block is None or self._block is not other._block:
            self._refuse(f"is not in the same block as {other._describe()}")
        return self._order < other._order

    def is_ancestor_of(self, other: Operation | None) -> bool:
        """Whether `other` is this operation or lies inside it."""
        while other is not None and other is not self:
            other = other._parent()
        return other is self

    def detach(self) -> None:
        """Take this operation out of its block, to insert it elsewhere."""
        self._check_move("move")
        self._unlink()

    def _unlink(self) -> None:
        block, previous, following = self._block, self._previous, self._next
        if block is None:
            return
        if previous is None:
            block._first = following
        else:
            previous._next = following
        if following is None:
            block._last = previous
        else:
            following._previous = previous
        block._operations = None
        self._block = self._previous = self._next = None

    def move_before(self, other: Operation) -> None:
        require(other, Operation, "what to move before")
        if other is not self:
            other._holder()._move(self, other)

    def move_after(self, other: Operation) -> None:
        require(other, Operation, "what to move after")
        if other is not self and other._next is not self:
            other._holder()._move(self, other._next)

    def move_to_end(self, block: Block) -> None:
        require(block, Block, "what to move into")
        block._move(self, None)

    def _holder(self) -> Block:
        self._check_live()
        if self._block is None:
            self._refuse("is not in a block")
        return self._block

    def erase(self) -> None:
        """Remove this operation and all inside it. Refused while its results are used."""
        self._check_erase()
        self._unlink()
        self._destroy(ERASED)

    def _check_erase(self) -> None:
        self._check_move("erase")
        for result in self._results:
            if result._use_count:
                for user in result.users:
                    if not self.is_ancestor_of(user):
                        self._refuse(f"cannot be erased: {user._describe()} uses its result")

    def _destroy(self, state: int) -> None:
        """End this operation's life, and break its cycles so that no collector need find them."""
        if not self._regions:
            self._destroy_alone(state)
            return
        doomed = [self]
        while doomed:
            op = doomed.pop()
            for region in op._regions:
                for block in region._block_list():
                    doomed.extend(block._release(state))
                region._op = region._first = region._last = region._blocks = None
            op._destroy_alone(state)

    def _destroy_alone(self, state: int) -> None:
        if state == ERASED:
            for value in self._operands:
                value._drop_use()
        for result in self._results:
            result._op = None
        if self._successors:
            self._set_successors(())
        self._state = state
        self._operands = self._results = self._regions = ()
        self._block = self._previous = self._next = self._flat = None

    def clone(self, mapping: dict[Any, Any] | None = None) -> Operation:
        """Return a detached deep copy.

        `mapping` gives replacements for values and blocks, and receives those that are copied.
        """
        from ..cloning import clone_op

        return clone_op(self, {} if mapping is None else mapping)

    def emit_error(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("error", str(message), notes)

    def emit_warning(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("warning", str(message), notes)

    def emit_remark(self, message: object, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("remark", str(message), notes)

    def _emit(self, severity: str, message: str, notes: Sequence[tuple[Location, str]]) -> None:
        from ..text.writing import diagnostic_on

        self.context.emit(diagnostic_on(self, severity, message, notes))

    def verify(self) -> None:
        """Check this operation and all inside it, or raise `VerificationError`."""
        from ..verify.verifier import verify_or_raise

        self._check_live()
        verify_or_raise(self)

    def to_text(self, options: PrintOptions | None = None) -> str:
        """Return MLIR text. Invalid IR comes out in generic form."""
        from ..text.writing import to_text

        self._check_live()
        return to_text(self, options)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Operation {self._describe()}{', erased' if self._state else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{self._describe()} cannot be pickled; send its text instead")
