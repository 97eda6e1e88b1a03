"""The IR graph: values, operations, blocks and regions, which all refer to one another.

Public members check for stale handles and for isolation. Members with an underscore check
nothing, and serve the parser, printer and verifier.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final, NoReturn, TypeVar, cast

from .attribute_view import AttributeView
from .attributes.base import Attribute, Type
from .attributes.builtin import StringAttr, to_attribute
from .attributes.dense import DenseArrayAttr
from .attributes.locations import UNKNOWN, Location, located
from .declare.definition import SEGMENTS, split_groups
from .diagnostics import describe_location
from .errors import IRError, StaleHandleError
from .isolation import Guard, check_read, check_write
from .signature import Signature
from .traits import HAS_RECURSIVE_EFFECTS, IS_TERMINATOR, IS_UNREGISTERED, Effect, Trait

if TYPE_CHECKING:
    from .context import Context
    from .flat.body import FlatBody
    from .text.options import PrintOptions
    from .text.source import Source

T = TypeVar("T")

ERASED: Final = 1
STALE: Final = 2
_ORDER_GAP: Final = 1 << 20
_STALE_ADVICE: Final = "was erased, or replaced by a run of passes; look it up again"


class Value:
    """An operation's result or a block's argument."""

    def __init__(self, type: Type, op: Operation | None, index: int) -> None:
        self._type = type
        self._op = op
        self._index = index
        self._use_count = 0
        # Every user, and perhaps former ones: dropping a use only lowers the count.
        self._users: list[Operation] = []

    def _home(self) -> Block | None:
        op = self._op
        return None if op is None else op._block

    def _check_live(self) -> None:
        if self._op is None and self._home() is None:
            raise StaleHandleError(f"this value of type {self._type} {_STALE_ADVICE}")

    def _check_write(self, action: str) -> None:
        block = self._home()
        if block is not None:
            check_write(block._parent(), action, self._op)
        elif self._op is None:
            self._check_live()

    def _add_user(self, op: Operation) -> None:
        self._use_count += 1
        self._users.append(op)

    def _drop_use(self) -> None:
        self._use_count -= 1
        if not self._use_count:
            self._users = []

    @property
    def type(self) -> Type:
        self._check_live()
        return self._type

    @property
    def index(self) -> int:
        """The position among its owner's results or arguments."""
        return self._index

    @property
    def defining_op(self) -> Operation | None:
        """The operation whose result this is; `None` for a block argument."""
        self._check_live()
        return self._op

    @property
    def block(self) -> Block | None:
        """The block that defines this value."""
        self._check_live()
        return self._home()

    @property
    def location(self) -> Location:
        self._check_live()
        return cast(Operation, self._op).location

    @property
    def use_count(self) -> int:
        """How many operands are this value."""
        self._check_live()
        return self._use_count

    @property
    def users(self) -> list[Operation]:
        """The operations that use this value, once each, earliest use first."""
        self._check_live()
        users = self._users
        if len(users) != self._use_count:
            users = [op for op in dict.fromkeys(users) for each in op._operands if each is self]
            self._users = users
        return users.copy() if len(users) < 2 else list(dict.fromkeys(users))

    def set_type(self, type: Type) -> None:
        self._check_write("retype a value of")
        self._type = type
        op = self._op
        if op is not None:
            op._signature = op._signature.with_types(tuple([each._type for each in op._results]))

    def replace_all_uses_with(self, other: Value) -> None:
        self._check_write("replace a value of")
        other._check_write("use a value of")
        if other is not self:
            self._redirect(other)

    def _redirect(self, other: Value) -> None:
        for op in self._users:
            operands = op._operands
            count = 0
            for each in operands:
                if each is self:
                    count += 1
                    other._users.append(op)
            if count:
                op._operands = tuple([other if each is self else each for each in operands])
                other._use_count += count
        self._users = []
        self._use_count = 0

    def __repr__(self) -> str:
        op = self._op
        owner = "a block" if op is None else op._describe()
        return f"<{type(self).__name__} #{self._index} of {owner}: {self._type}>"


class BlockArgument(Value):
    """A value that a block receives."""

    def __init__(self, type: Type, block: Block, index: int, location: Location, place: int):
        super().__init__(type, None, index)
        self._block: Block | None = block
        self._location = location
        self._place = place

    def _home(self) -> Block | None:
        return self._block

    @property
    def location(self) -> Location:
        self._check_live()
        return located(self._location, self._place)

    def set_location(self, location: Location) -> None:
        self._check_write("change an argument of")
        self._location, self._place = location, 0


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
            raise StaleHandleError(f"{self._describe()} {_STALE_ADVICE}")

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

    def set_location(self, location: Location) -> None:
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
            for inner in self._children():
                effects |= inner.effects
        return effects

    @property
    def is_trivially_dead(self) -> bool:
        """Whether nothing uses its results and erasing it cannot change what the program does."""
        self._check_live()
        for result in self._results:
            if result._use_count:
                return False
        if self._signature.bits & IS_TERMINATOR or "sym_name" in self._signature.entries:
            return False
        return not self.effects & ~(Effect.READ | Effect.ALLOCATE)

    @property
    def attributes(self) -> AttributeView:
        """The properties and other attributes, as a mutable mapping."""
        self._check_fresh()
        return AttributeView(self)

    def get_attribute(self, name: str) -> Attribute | None:
        return self._header().entries.get(name)

    def set_attribute(self, name: str, value: object) -> None:
        """Set an attribute. A bool, int, float, str or list stands for the attribute like it."""
        self._check_write("change")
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
        operands[index]._check_write("stop using a value of")
        value._check_write("use a value of")
        operands[index]._drop_use()
        value._add_user(self)
        operands[index] = value
        self._operands = tuple(operands)

    def set_operands(self, values: Iterable[Value]) -> None:
        self._check_write("change")
        operands = tuple(values)
        for value in self._operands + operands:
            value._check_write("use a value of")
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

    def replace_all_uses_with(self, values: Sequence[Value]) -> None:
        """Make the users of each result use the value at its position instead."""
        results = self.results
        if len(values) != len(results):
            self._refuse(f"has {len(results)} results, which {len(values)} values cannot replace")
        for index, result in enumerate(results):
            result.replace_all_uses_with(values[index])

    @property
    def successors(self) -> tuple[Block, ...]:
        self._check_live()
        return self._successors

    def set_successor(self, index: int, block: Block) -> None:
        self._check_write("change")
        block._check_write("branch into")
        blocks = list(self._successors)
        blocks[index] = block
        self._set_successors(tuple(blocks))

    def _set_successors(self, blocks: tuple[Block, ...]) -> None:
        for block in self._successors:
            block._branches.pop(self, None)
        self._successors = blocks
        for block in blocks:
            block._branches[self] = None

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
        return self._block

    @property
    def parent_region(self) -> Region | None:
        block = self.parent_block
        return None if block is None else block._region

    @property
    def parent_op(self) -> Operation | None:
        self._check_fresh()
        return self._parent()

    @property
    def next_op(self) -> Operation | None:
        self._check_live()
        return self._next

    @property
    def previous_op(self) -> Operation | None:
        self._check_live()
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
        if other is not self:
            other._holder()._move(self, other)

    def move_after(self, other: Operation) -> None:
        if other is not self and other._next is not self:
            other._holder()._move(self, other._next)

    def move_to_end(self, block: Block) -> None:
        block._move(self, None)

    def _holder(self) -> Block:
        self._check_live()
        if self._block is None:
            self._refuse("is not in a block")
        return self._block

    def erase(self) -> None:
        """Remove this operation and all inside it. Refused while its results are used."""
        self._check_move("erase")
        for result in self._results:
            if result._use_count:
                for user in result.users:
                    if not self.is_ancestor_of(user):
                        self._refuse(f"cannot be erased: {user._describe()} uses its result")
        self._unlink()
        self._destroy(ERASED)

    def _destroy(self, state: int) -> None:
        """End this operation's life, and break its cycles so that no collector need find them."""
        if state == ERASED:
            for value in self._operands:
                value._drop_use()
        for result in self._results:
            result._op = None
        if self._successors:
            self._set_successors(())
        for region in self._regions:
            region._clear(state)
            region._op = None
        self._state = state
        self._operands = self._results = self._regions = ()
        self._block = self._previous = self._next = self._flat = None

    def clone(self, mapping: dict[Any, Any] | None = None) -> Operation:
        """Return a detached deep copy.

        `mapping` gives replacements for values and blocks, and receives those that are copied.
        """
        from .cloning import clone_op

        return clone_op(self, {} if mapping is None else mapping)

    def emit_error(self, message: str, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("error", message, notes)

    def emit_warning(self, message: str, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("warning", message, notes)

    def emit_remark(self, message: str, notes: Sequence[tuple[Location, str]] = ()) -> None:
        self._emit("remark", message, notes)

    def _emit(self, severity: str, message: str, notes: Sequence[tuple[Location, str]]) -> None:
        from .text.writing import diagnostic_on

        self.context.emit(diagnostic_on(self, severity, message, notes))

    def verify(self) -> None:
        """Check this operation and all inside it, or raise `VerificationError`."""
        from .verify.verifier import verify_or_raise

        self._check_live()
        verify_or_raise(self)

    def to_text(self, options: PrintOptions | None = None) -> str:
        """Return MLIR text. Invalid IR comes out in generic form."""
        from .text.writing import to_text

        self._check_live()
        return to_text(self, options)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Operation {self._describe()}{', erased' if self._state else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{self._describe()} cannot be pickled; send its text instead")


class Block:
    """A list of operations, with arguments. Make one with `region.add_block`."""

    def __init__(self) -> None:
        self._region: Region | None = None
        self._arguments: tuple[BlockArgument, ...] = ()
        self._first: Operation | None = None
        self._last: Operation | None = None
        self._previous: Block | None = None
        self._next: Block | None = None
        self._operations: tuple[Operation, ...] | None = None
        self._branches: dict[Operation, None] = {}
        self._state = 0

    def _parent(self) -> Operation | None:
        region = self._region
        return None if region is None else region._op

    def _check_live(self) -> None:
        if self._state:
            raise StaleHandleError(f"this block {_STALE_ADVICE}")

    def _check_write(self, action: str) -> None:
        self._check_live()
        check_write(self._parent(), action, None)

    def _op_list(self) -> list[Operation]:
        ops: list[Operation] = []
        op = self._first
        while op is not None:
            ops.append(op)
            op = op._next
        return ops

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The operations as they are now; later edits do not change the tuple."""
        self._check_live()
        operations = self._operations
        if operations is None:
            operations = self._operations = tuple(self._op_list())
        return operations

    @property
    def first_op(self) -> Operation | None:
        self._check_live()
        return self._first

    @property
    def last_op(self) -> Operation | None:
        self._check_live()
        return self._last

    @property
    def arguments(self) -> tuple[BlockArgument, ...]:
        self._check_live()
        return self._arguments

    @property
    def parent_region(self) -> Region | None:
        self._check_live()
        return self._region

    @property
    def parent_op(self) -> Operation | None:
        self._check_live()
        return self._parent()

    @property
    def is_entry(self) -> bool:
        return self.parent_region is not None and self._previous is None

    @property
    def successors(self) -> tuple[Block, ...]:
        last = self.last_op
        return () if last is None else last._successors

    @property
    def predecessors(self) -> list[Block]:
        """The blocks that branch here, once for each edge."""
        self._check_live()
        return [
            op._block
            for op in self._branches
            for target in op._successors
            if target is self and op._block is not None
        ]

    def add_argument(self, type: Type, location: Location = UNKNOWN) -> BlockArgument:
        self._check_write("add a block argument in")
        argument = BlockArgument(type, self, len(self._arguments), location, 0)
        self._arguments = (*self._arguments, argument)
        return argument

    def erase_argument(self, index: int) -> None:
        """Remove an unused argument. The branches here are left as they are."""
        self._check_write("erase a block argument in")
        arguments = list(self._arguments)
        if arguments[index]._use_count:
            user = arguments[index].users[0]._describe()
            raise IRError(f"block argument #{index} cannot be erased: {user} uses it")
        arguments.pop(index)._block = None
        for position, argument in enumerate(arguments):
            argument._index = position
        self._arguments = tuple(arguments)

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Put a detached operation before another of this block, or at the end."""
        if op._block is not None:
            op._refuse("is in a block already; move it, or insert a clone")
        self._move(op, before)

    def _move(self, op: Operation, before: Operation | None) -> None:
        self._check_write("insert into")
        op._check_move("move")
        if before is not None and before._block is not self:
            before._refuse("is not in the block to insert into")
        if op._regions and op.is_ancestor_of(self._parent()):
            op._refuse("cannot go inside itself")
        parent = self._parent()
        if parent is not None and parent.context is not op.context:
            op._refuse("belongs to another context")
        op._unlink()
        if before is None:
            self._append(op)
        else:
            self._link_before(op, before)

    def _append(self, op: Operation) -> None:
        last = self._last
        op._block = self
        if last is None:
            self._first = op
        else:
            op._previous = last
            op._order = last._order + _ORDER_GAP
            last._next = op
        self._last = op
        self._operations = None

    def _link_before(self, op: Operation, before: Operation) -> None:
        previous = before._previous
        op._block, op._previous, op._next = self, previous, before
        before._previous = op
        self._operations = None
        if previous is None:
            self._first = op
            op._order = before._order - _ORDER_GAP
            return
        previous._next = op
        # Spread out the fewest followers that leave room: amortized O(log n), and mostly none.
        base, count = previous._order, 2
        end: Operation | None = before
        while end is not None and end._order - base < count * count:
            end, count = end._next, count + 1
        step = _ORDER_GAP if end is None else (end._order - base) // count
        current: Operation | None = op
        while current is not None and current is not end:
            base += step
            current._order = base
            current = current._next

    def split_before(self, op: Operation) -> Block:
        """Move `op` and all after it into a new block that follows this one, and return that."""
        self._check_write("split a block of")
        if op._block is not self or self._region is None:
            op._refuse("is not in the block to split")
        tail = Block()
        self._region._link(tail, self._next)
        current: Operation | None = op
        while current is not None:
            following = current._next
            current._unlink()
            tail._append(current)
            current = following
        return tail

    def move_before(self, other: Block) -> None:
        if other is not self:
            self._move_into(other.parent_region, other)

    def move_to_end(self, region: Region) -> None:
        self._move_into(region, None)

    def _move_into(self, region: Region | None, before: Block | None) -> None:
        self._check_write("move a block of")
        if region is None:
            raise IRError("the block to move before is not in a region")
        region._check_write("move a block into")
        holder = region._op
        while holder is not None:
            if holder._block is self:
                holder._refuse("cannot receive the block that holds it")
            holder = holder._parent()
        self._unlink()
        region._link(self, before)

    def _unlink(self) -> None:
        region, previous, following = self._region, self._previous, self._next
        if region is None:
            return
        if previous is None:
            region._first = following
        else:
            previous._next = following
        if following is None:
            region._last = previous
        else:
            following._previous = previous
        region._blocks = None
        self._region = self._previous = self._next = None

    def erase(self) -> None:
        """Remove this block. Refused while other blocks branch here or use its values."""
        erase_blocks([self])

    def _destroy(self, state: int) -> None:
        op = self._first
        while op is not None:
            following = op._next
            op._destroy(state)
            op = following
        for argument in self._arguments:
            argument._block = None
        self._state = state
        self._arguments = ()
        self._region = self._first = self._last = self._previous = self._next = None
        self._operations = None

    def __repr__(self) -> str:
        parent = self._parent()
        return f"<Block{'' if parent is None else ' in ' + parent._describe()}>"


def erase_blocks(blocks: Iterable[Block]) -> None:
    """Erase blocks that may use one another, but that nothing else uses."""
    doomed = dict.fromkeys(blocks)
    for block in doomed:
        block._check_write("erase a block of")
        users = list(block._branches)
        for argument in block._arguments:
            users.extend(argument.users)
        for op in block._op_list():
            for result in op._results:
                users.extend(result.users)
        for user in users:
            holder: Operation | None = user
            while holder is not None and holder._block not in doomed:
                holder = holder._parent()
            if holder is None:
                raise IRError(f"a block cannot be erased: {user._describe()} depends on it")
    for block in doomed:
        block._unlink()
        block._destroy(ERASED)


class Region:
    """A list of blocks inside an operation."""

    def __init__(self, op: Operation | None) -> None:
        self._op = op
        self._first: Block | None = None
        self._last: Block | None = None
        self._blocks: tuple[Block, ...] | None = None

    def _check_write(self, action: str) -> None:
        check_write(self.parent_op, action, None)
        self.parent_op._load()

    def _block_list(self) -> list[Block]:
        blocks: list[Block] = []
        block = self._first
        while block is not None:
            blocks.append(block)
            block = block._next
        return blocks

    @property
    def parent_op(self) -> Operation:
        if self._op is None:
            raise StaleHandleError(f"this region {_STALE_ADVICE}")
        return self._op

    @property
    def entry(self) -> Block | None:
        """The first block, if there is one."""
        op = self.parent_op
        check_read(op)
        op._load()
        return self._first

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The blocks as they are now; later edits do not change the tuple."""
        if self.entry is None:
            return ()
        blocks = self._blocks
        if blocks is None:
            blocks = self._blocks = tuple(self._block_list())
        return blocks

    def add_block(
        self, argument_types: Iterable[Type] = (), *, before: Block | None = None
    ) -> Block:
        """Make a block, at the end unless `before` is given."""
        self._check_write("add a block to")
        if before is not None and before._region is not self:
            raise IRError("the block to insert before is not in this region")
        block = Block()
        op = self.parent_op
        block._arguments = tuple(
            [
                BlockArgument(each, block, index, op._location, op._place)
                for index, each in enumerate(argument_types)
            ]
        )
        self._link(block, before)
        return block

    def clone_into(
        self, target: Region, mapping: dict[Any, Any] | None = None, *, before: Block | None = None
    ) -> list[Block]:
        """Copy the blocks into `target` and return the copies. See `Operation.clone`."""
        from .cloning import clone_blocks

        return clone_blocks(self, target, before, {} if mapping is None else mapping)

    def _link(self, block: Block, before: Block | None) -> None:
        previous = self._last if before is None else before._previous
        block._region, block._previous, block._next = self, previous, before
        if previous is None:
            self._first = block
        else:
            previous._next = block
        if before is None:
            self._last = block
        else:
            before._previous = block
        self._blocks = None

    def _take(self, other: Region) -> None:
        """Move the blocks of `other` into this empty region."""
        self._first, self._last, self._blocks = other._first, other._last, None
        other._first = other._last = other._blocks = None
        for block in self._block_list():
            block._region = self

    def _clear(self, state: int) -> None:
        for block in self._block_list():
            block._destroy(state)
        self._first = self._last = self._blocks = None

    def __repr__(self) -> str:
        return f"<Region{'' if self._op is None else ' of ' + self._op._describe()}>"
