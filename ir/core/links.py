"""Walking and rewiring the graph with no checks, for code that has made its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from .watching import touch

if TYPE_CHECKING:
    from ..text.source import Source
    from .blocks import Block, Region
    from .operations import Operation
    from .signature import OpKind
    from .values import Value


_ORDER_GAP: Final = 1 << 20
_FEW: Final = 8  # so many are searched sooner than hashed


def parent_of(op: Operation) -> Operation | None:
    block = op._block
    return None if block is None else owner_of(block)


def root_of(op: Operation) -> Operation:
    root = op
    while (above := parent_of(root)) is not None:
        root = above
    return root


def depth_of(op: Operation) -> int:
    """How many operations hold this one."""
    depth, holder = 0, parent_of(op)
    while holder is not None:
        depth, holder = depth + 1, parent_of(holder)
    return depth


def children_of(op: Operation) -> list[Operation]:
    children: list[Operation] = []
    for region in op.regions:
        block = region._first
        while block is not None:
            inner = block._first
            while inner is not None:
                children.append(inner)
                inner = inner._next
            block = block._next
    return children


def open_regions(op: Operation) -> tuple[Region, ...]:
    stored = op._stored
    if stored is not None:
        stored.load(op)
    return op._regions


def has_no_blocks(op: Operation) -> bool:
    for region in op._regions:
        if region._first is not None:
            return False
    return op._stored is None


def set_successors(op: Operation, blocks: tuple[Block, ...]) -> None:
    for block in op._successors:
        block._branches.pop(op, None)
    op._successors = blocks
    for block in blocks:
        block._branches[op] = block._branches.get(op, 0) + 1


def move_edge(op: Operation, old: Block, new: Block) -> None:
    """Note in both blocks that one edge of `op` now goes to `new`, and leave its others alone."""
    old._branches[op] -= 1
    if not old._branches[op]:
        del old._branches[op]
    new._branches[op] = new._branches.pop(op, 0) + 1


def unlink_op(op: Operation) -> None:
    """Not shared with `_chain`: compiled code reads a field directly only if it knows the class."""
    block, previous, following = op._block, op._previous, op._next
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
    touch(block._region)
    op._block = op._previous = op._next = None


def owner_of(block: Block) -> Operation | None:
    region = block._region
    return None if region is None else region._op


def ops_in(block: Block) -> list[Operation]:
    ops: list[Operation] = []
    op = block._first
    while op is not None:
        ops.append(op)
        op = op._next
    return ops


def append_op(block: Block, op: Operation) -> None:
    last = block._last
    op._block = block
    if last is None:
        block._first = op
    else:
        op._previous = last
        op._order = last._order + _ORDER_GAP
        last._next = op
    block._last = op
    block._operations = None


def link_before(block: Block, op: Operation, before: Operation) -> None:
    previous = before._previous
    op._block, op._previous, op._next = block, previous, before
    before._previous = op
    block._operations = None
    touch(block._region)
    if previous is None:
        block._first = op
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


def blocks_in(region: Region) -> list[Block]:
    blocks: list[Block] = []
    block = region._first
    while block is not None:
        blocks.append(block)
        block = block._next
    return blocks


def _chain(region: Region, block: Block | None, following: Block | None) -> None:
    """Make two blocks neighbours. `None` stands for the region's start or end."""
    if block is None:
        region._first = following
    else:
        block._next = following
    if following is None:
        region._last = block
    else:
        following._previous = block
    touch(region)
    region._blocks = None


def link_block(region: Region, block: Block, before: Block | None) -> None:
    block._region = region
    _chain(region, region._last if before is None else before._previous, block)
    _chain(region, block, before)


def unlink_block(block: Block) -> None:
    if block._region is not None:
        _chain(block._region, block._previous, block._next)
        block._region = block._previous = block._next = None


def take_blocks(region: Region, other: Region) -> None:
    """Move the blocks of `other` into this empty region."""
    touch(region)
    touch(other)
    region._first, region._last, region._blocks = other._first, other._last, None
    other._first = other._last = other._blocks = None
    for block in blocks_in(region):
        block._region = region


def add_user(value: Value, op: Operation) -> None:
    value._use_count += 1
    value._users.append(op)


def drop_use(value: Value) -> None:
    value._use_count -= 1
    if not value._use_count:
        value._users.clear()


def distinct_users(value: Value) -> list[Operation]:
    # An operation's last entry gives its place, so tidying the list never changes the order.
    if len(value._users) == 1 and value._use_count == 1:
        return value._users.copy()
    users = _last_of_each(value._users)
    if len(value._users) != value._use_count:  # some are former users
        value._users = [op for op in users for each in op._operands if each is value]
        users = _last_of_each(value._users)
    return users


def _last_of_each(ops: list[Operation]) -> list[Operation]:
    if len(ops) > _FEW:
        return list(dict.fromkeys(ops[::-1]))[::-1]
    found: list[Operation] = []
    for index, op in enumerate(ops):
        later = index + 1
        while later < len(ops) and ops[later] is not op:
            later += 1
        if later == len(ops):
            found.append(op)
    return found


def redirect_uses(value: Value, other: Value) -> None:
    moved: list[Operation] = []
    for op in reversed(value._users):
        operands, count = op._operands, len(moved)
        for each in operands:
            if each is value:
                moved.append(op)
        if len(moved) > count:
            op._operands = tuple([other if each is value else each for each in operands])
            if len(moved) == value._use_count:
                break
    for op in reversed(moved):
        add_user(other, op)
    value._users.clear()
    value._use_count = 0


def kind_of(op: Operation) -> OpKind:
    return op._signature.kind


def order_of(op: Operation) -> int:
    """A number that grows along the block."""
    return op._order


def regions_of(op: Operation) -> tuple[Region, ...]:
    """The regions as they are. Those of a closed body are empty."""
    return op._regions


def stands_alone(op: Operation) -> bool:
    """Whether it has no operands, results or successors."""
    return not op._operands and not op._results and not op._successors


def source_of(op: Operation) -> Source | None:
    """The input that `op` was parsed from, if it is the root of that."""
    return op._source


def set_source(op: Operation, source: Source | None) -> None:
    op._source = source


def tag_of(op: Operation) -> int:
    """The number that recognizes a nested anchor when it comes back from a worker."""
    return op._tag


def set_tag(op: Operation, tag: int) -> None:
    op._tag = tag
