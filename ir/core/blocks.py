"""Blocks and regions: the linked lists that hold operations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..attributes.base import Type, require
from ..attributes.locations import UNKNOWN, Location
from ..errors import IRError, StaleHandleError
from .checks import check_add, check_block_change, check_live, move_op
from .guards import Guard, check_kept, check_read, check_write, describe, refuse
from .lifetime import ERASED, STALE_ADVICE, destroy_block
from .links import (
    append_op,
    blocks_in,
    link_block,
    open_regions,
    ops_in,
    owner_of,
    parent_of,
    unlink_block,
    unlink_op,
)
from .upward import UPWARD
from .values import BlockArgument
from .watching import Watch

if TYPE_CHECKING:
    from .operations import Operation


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
        self._keeper: Guard | None = None

    def _check_live(self) -> None:
        if self._state:
            raise StaleHandleError(f"this block {STALE_ADVICE}")
        if self._keeper is not None:
            check_kept(self._keeper)

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The operations as they are now; later edits do not change the tuple."""
        self._check_live()
        operations = self._operations
        if operations is None:
            operations = self._operations = tuple(ops_in(self))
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
        return owner_of(self)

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
                for _ in range(edges):
                    sources.append(op._block)
        return sources

    @property
    def unique_predecessor(self) -> Block | None:
        """The one block that branches here, along one edge or several, if there is just one."""
        self._check_live()
        return next(iter(self._branches))._block if len(self._branches) == 1 else None

    def add_argument(self, type: Type, location: Location = UNKNOWN) -> BlockArgument:
        return self.add_arguments([type], location)[0]

    def add_arguments(
        self, types: Iterable[Type], location: Location = UNKNOWN
    ) -> list[BlockArgument]:
        """Add several at once, which for thousands is much quicker than one by one."""
        require(location, Location, "a location")
        check_block_change(self, "add a block argument in")
        added: list[BlockArgument] = []
        for type in types:
            require(type, Type, "an argument's type")
            added.append(BlockArgument(type, self, len(self._arguments) + len(added), location, 0))
        self._arguments = (*self._arguments, *added)
        return added

    def erase_argument(self, index: int) -> None:
        """Remove an unused argument. The branches here are left as they are."""
        self.erase_arguments([index])

    def erase_arguments(self, indices: Iterable[int]) -> None:
        """Remove several unused arguments at once."""
        check_block_change(self, "erase a block argument in")
        arguments = self._arguments
        doomed: set[BlockArgument] = set()
        for index in indices:
            if not -len(arguments) <= index < len(arguments):
                raise IndexError(f"{self._describe()} has no argument #{index}")
            if arguments[index]._use_count:
                user = describe(arguments[index].users[0])
                what = f"argument #{index} of {self._describe()}"
                raise IRError(f"{what} cannot be erased: {user} uses it")
            doomed.add(arguments[index])
        set_arguments(self, tuple([each for each in arguments if each not in doomed]))

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Put a detached operation before another of this block, or at the end."""
        if op._block is not None:
            refuse(op, "is in a block already; move it, or insert a clone")
        move_op(self, op, before)

    def split_before(self, op: Operation) -> Block:
        """Move `op` and all after it into a new block that follows this one, and return that."""
        check_block_change(self, "split a block of")
        if op._block is not self or self._region is None:
            refuse(op, "is not in the block to split")
        tail = Block()
        link_block(self._region, tail, self._next)
        current: Operation | None = op
        while current is not None:
            following = current._next
            unlink_op(current)
            append_op(tail, current)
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
        check_block_change(self, "move a block of")
        if region is None:
            raise IRError("the block to move before is not in a region")
        region._check_write("move a block into")
        holder, parent = region._op, owner_of(self)
        if parent is not None and parent.context is not region.parent_op.context:
            raise IRError(f"{self._describe()} belongs to another context")
        while holder is not None:
            if holder._block is self:
                refuse(holder, "cannot receive the block that holds it")
            holder = parent_of(holder)
        unlink_block(self)
        link_block(region, self, before)

    def erase(self) -> None:
        """Remove this block. Refused while other blocks branch here or use its values."""
        erase_blocks([self])

    def _describe(self) -> str:
        region = self._region
        if region is None or region._op is None:
            return "a block"
        return f"^bb{blocks_in(region).index(self)} in {describe(region._op)}"

    def __repr__(self) -> str:
        return "<Block, erased>" if self._state else f"<Block {self._describe()}>"


def set_arguments(block: Block, arguments: tuple[BlockArgument, ...]) -> None:
    """Give a block these arguments. Its others, which must be unused, end."""
    for argument in block._arguments:
        argument._block = None
    for position, argument in enumerate(arguments):
        argument._block, argument._index = block, position
    block._arguments = arguments


def erase_blocks(blocks: Iterable[Block]) -> None:
    """Erase blocks that may use one another, but that nothing else uses."""
    doomed = dict.fromkeys(blocks)
    for block in doomed:
        check_block_change(block, "erase a block of")
        users = list(block._branches)
        for argument in block._arguments:
            users.extend(argument.users)
        for op in ops_in(block):
            for result in op._results:
                users.extend(result.users)
        for user in users:
            holder: Operation | None = user
            while holder is not None and holder._block not in doomed:
                holder = parent_of(holder)
            if holder is None:
                problem = f"cannot be erased: {describe(user)} depends on it"
                raise IRError(f"{block._describe()} {problem}")
    for block in doomed:
        unlink_block(block)
        destroy_block(block, ERASED)


class Region:
    """A list of blocks inside an operation."""

    def __init__(self, op: Operation | None) -> None:
        self._op = op
        self._first: Block | None = None
        self._last: Block | None = None
        self._blocks: tuple[Block, ...] | None = None
        self._watch: Watch | None = None
        self._tree: object = None  # its last dominator tree, which knows whether it still holds
        self._call: Operation | None = None  # of an outlined function that is in no table yet

    def _check_write(self, action: str) -> None:
        check_write(self.parent_op, action, None)
        open_regions(self.parent_op)

    @property
    def parent_op(self) -> Operation:
        if self._op is None:
            raise StaleHandleError(f"this region {STALE_ADVICE}")
        return self._op

    @property
    def entry(self) -> Block | None:
        """The first block, if there is one."""
        op = self.parent_op
        check_live(op)
        check_read(op)
        open_regions(op)
        return self._first

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The blocks as they are now; later edits do not change the tuple."""
        if self.entry is None:
            return ()
        blocks = self._blocks
        if blocks is None:
            blocks = self._blocks = tuple(blocks_in(self))
        return blocks

    def add_block(
        self, argument_types: Iterable[Type] = (), *, before: Block | None = None
    ) -> Block:
        """Make a block, at the end unless `before` is given."""
        check_add(self, before)
        block, op = Block(), self.parent_op
        arguments: list[BlockArgument] = []
        for type in argument_types:
            require(type, Type, "an argument's type")
            arguments.append(BlockArgument(type, block, len(arguments), op._location, op._place))
        block._arguments = tuple(arguments)
        link_block(self, block, before)
        return block

    def clone_into(
        self, target: Region, mapping: dict[Any, Any] | None = None, *, before: Block | None = None
    ) -> list[Block]:
        """Copy the blocks into `target` and return the copies. See `Operation.clone`.

        The copies lack those of their arguments that `mapping` already replaces.
        """
        return UPWARD.clone_blocks(self, target, before, {} if mapping is None else mapping)

    def __repr__(self) -> str:
        op = self._op
        if op is None:
            return "<Region, erased>"
        return f"<Region #{op._regions.index(self)} of {describe(op)}>"


def add_regions(op: Operation, count: int) -> None:
    op._regions = tuple([Region(op) for _ in range(count)])
