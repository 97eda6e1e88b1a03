"""Ending the life of operations and blocks, with no checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from .links import blocks_in, drop_use, ops_in, set_successors
from .watching import touch

if TYPE_CHECKING:
    from .blocks import Block, Region
    from .operations import Operation

# How the life of an operation or block ended.
ERASED: Final = 1
STALE: Final = 2
STALE_ADVICE: Final = "was erased, or replaced by a run of passes; look it up again"


def destroy(root: Operation, state: int) -> None:
    """End this operation's life, and break its cycles so that no collector need find them."""
    if not root._regions:
        _destroy_alone(root, state)
        return
    doomed = [root]
    while doomed:
        op = doomed.pop()
        for region in op._regions:
            for block in blocks_in(region):
                doomed.extend(_release(block, state))
            touch(region)
            region._op = region._first = region._last = region._blocks = region._tree = None
        _destroy_alone(op, state)


def _destroy_alone(op: Operation, state: int) -> None:
    if state == ERASED:
        for value in op._operands:
            drop_use(value)
    for result in op._results:
        result._op = None
    if op._successors:
        set_successors(op, ())
    op._state = state
    op._operands = op._results = ()
    op._block = op._previous = op._next = None
    if op._regions or op._stored is not None:
        op._regions, op._stored = (), None


def destroy_block(block: Block, state: int) -> None:
    for op in _release(block, state):
        destroy(op, state)


def _release(block: Block, state: int) -> list[Operation]:
    """End this block's life, and return its operations for the caller to end."""
    ops = ops_in(block)
    for argument in block._arguments:
        argument._block = None
    block._state = state
    block._arguments = ()
    block._region = block._first = block._last = block._previous = block._next = None
    block._operations = None
    return ops


def clear_region(region: Region, state: int) -> None:
    touch(region)
    for block in blocks_in(region):
        destroy_block(block, state)
    region._first = region._last = region._blocks = region._tree = None
