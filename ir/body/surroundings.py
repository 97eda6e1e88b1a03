"""Packing the headers that others may read, without the bodies."""

from __future__ import annotations

from ..core import (
    Operation,
    blocks_in,
    children_of,
    guard_of,
    ops_in,
    parent_of,
    root_of,
    source_of,
)
from ..traits import IS_SYMBOL_TABLE
from .packing import PackedBody, Packer


def pack_headers(table: Operation) -> PackedBody:
    """Pack a symbol table and those inside it, with no other bodies."""
    tables = [table]
    for each in tables:
        tables += [op for op in children_of(each) if op._signature.bits & IS_SYMBOL_TABLE]
    packer = Packer(set(tables), None)
    packer.operation(table)
    return packer.finish(None)


def surroundings_of(parent: Operation) -> list[Operation]:
    """All that a task under `parent` may read: the ancestors and their children, parents first."""
    found, opened = [], _with_ancestors(parent)
    pending = [root_of(parent)]
    while pending:
        op = pending.pop()
        guard = guard_of(op)
        if guard is not None and guard.stand_in is not None and guard.is_visible():
            op = guard.stand_in
        found.append(op)
        if op in opened:
            inside = [x for each in op._regions for block in blocks_in(each) for x in ops_in(block)]
            pending.extend(inside[::-1])
    return found


def _with_ancestors(op: Operation | None) -> set[Operation]:
    found: set[Operation] = set()
    while op is not None:
        found.add(op)
        op = parent_of(op)
    return found


def pack_surroundings(parent: Operation, readable: list[Operation]) -> PackedBody:
    """The headers of `surroundings_of(parent)`, in its order, and the `readable` bodies."""
    root = root_of(parent)
    source = source_of(root)
    packer = Packer(_with_ancestors(parent), None, None if source is None else source.plain)
    packer.whole = set(readable)
    packer.operation(root)
    return packer.finish(None)
