"""Blocks and regions: the linked lists that hold operations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final

from ..attributes.base import Type, require
from ..attributes.locations import UNKNOWN, Location
from ..errors import IRError, StaleHandleError
from ..isolation import check_read, check_write
from .values import ERASED, STALE_ADVICE, BlockArgument

if TYPE_CHECKING:
    from .operations import Operation

_ORDER_GAP: Final = 1 << 20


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
        self._branches: dict[Operation, int] = {}  # with how many edges each has here
        self._state = 0

    def _parent(self) -> Operation | None:
        region = self._region
        return None if region is None else region._op

    def _check_live(self) -> None:
        if self._state:
            raise StaleHandleError(f"this block {STALE_ADVICE}")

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
        sources: list[Block] = []
        for op, edges in self._branches.items():
            if op._block is not None:
                sources.extend([op._block] * edges)
        return sources

    @property
    def unique_predecessor(self) -> Block | None:
        """The one block that branches here, along one edge or several, if there is just one."""
        self._check_live()
        return next(iter(self._branches))._block if len(self._branches) == 1 else None

    def add_argument(self, type: Type, location: Location = UNKNOWN) -> BlockArgument:
        require(type, Type, "an argument's type")
        require(location, Location, "a location")
        self._check_write("add a block argument in")
        argument = BlockArgument(type, self, len(self._arguments), location, 0)
        self._arguments = (*self._arguments, argument)
        return argument

    def erase_argument(self, index: int) -> None:
        """Remove an unused argument. The branches here are left as they are."""
        self._check_write("erase a block argument in")
        arguments = list(self._arguments)
        if not -len(arguments) <= index < len(arguments):
            raise IndexError(f"{self._describe()} has no argument #{index}")
        if arguments[index]._use_count:
            user = arguments[index].users[0]._describe()
            what = f"argument #{index} of {self._describe()}"
            raise IRError(f"{what} cannot be erased: {user} uses it")
        arguments.pop(index)._block = None
        for position, argument in enumerate(arguments):
            argument._index = position
        self._arguments = tuple(arguments)

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Put a detached operation before another of this block, or at the end."""
        if op._block is not None:
            op._refuse("is in a block already; move it, or insert a clone")
        self._move(op, before)

    def _check_insert(self, before: Operation | None) -> None:
        self._check_write("insert into")
        if before is not None and before._holder() is not self:
            before._refuse("is not in the block to insert into")

    def _move(self, op: Operation, before: Operation | None) -> None:
        self._check_insert(before)
        op._check_move("move")
        if op._regions and op.is_ancestor_of(self._parent()):
            op._refuse("cannot go inside itself")
        parent = self._parent()
        if parent is not None and parent.context is not op.context:
            if op._block is not None:
                op._refuse("belongs to another context")
            # What a pass built in `initialize` may serve modules of several contexts.
            for each in op.walk():
                each._signature = each._signature.in_context(parent.context)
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
        require(other, Block, "what to move before")
        if other is not self:
            self._move_into(other.parent_region, other)

    def move_to_end(self, region: Region) -> None:
        require(region, Region, "what to move into")
        self._move_into(region, None)

    def _move_into(self, region: Region | None, before: Block | None) -> None:
        self._check_write("move a block of")
        if region is None:
            raise IRError("the block to move before is not in a region")
        region._check_write("move a block into")
        holder, parent = region._op, self._parent()
        if parent is not None and parent.context is not region.parent_op.context:
            raise IRError(f"{self._describe()} belongs to another context")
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
        for op in self._release(state):
            op._destroy(state)

    def _release(self, state: int) -> list[Operation]:
        """End this block's life, and return its operations for the caller to end."""
        ops = self._op_list()
        for argument in self._arguments:
            argument._block = None
        self._state = state
        self._arguments = ()
        self._region = self._first = self._last = self._previous = self._next = None
        self._operations = None
        return ops

    def _describe(self) -> str:
        region = self._region
        if region is None or region._op is None:
            return "a block"
        return f"^bb{region._block_list().index(self)} in {region._op._describe()}"

    def __repr__(self) -> str:
        return "<Block, erased>" if self._state else f"<Block {self._describe()}>"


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
                problem = f"cannot be erased: {user._describe()} depends on it"
                raise IRError(f"{block._describe()} {problem}")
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

    def _check_add(self, before: Block | None) -> None:
        self._check_write("add a block to")
        if before is not None and before._region is not self:
            raise IRError(f"{before._describe()} is not in the region to insert into")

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
            raise StaleHandleError(f"this region {STALE_ADVICE}")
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
        self._check_add(before)
        block, op = Block(), self.parent_op
        arguments: list[BlockArgument] = []
        for type in argument_types:
            require(type, Type, "an argument's type")
            arguments.append(BlockArgument(type, block, len(arguments), op._location, op._place))
        block._arguments = tuple(arguments)
        self._link(block, before)
        return block

    def clone_into(
        self, target: Region, mapping: dict[Any, Any] | None = None, *, before: Block | None = None
    ) -> list[Block]:
        """Copy the blocks into `target` and return the copies. See `Operation.clone`.

        The copies lack those of their arguments that `mapping` already replaces.
        """
        from ..cloning import clone_blocks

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
        op = self._op
        if op is None:
            return "<Region, erased>"
        return f"<Region #{op._regions.index(self)} of {op._describe()}>"
