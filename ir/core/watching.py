"""Noticing that anything under an operation has changed, at no cost to what is not watched."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .blocks import Region
    from .operations import Operation


class Watch:
    """What was worked out about `scope`. Any edit inside that empties `known` for good."""

    def __init__(self, scope: Operation) -> None:
        self.scope: Operation | None = scope
        self.known: dict[object, object] = {}


def touch(region: Region | None) -> None:
    if region is not None and region._watch is not None:
        watch, region._watch = region._watch, None
        watch.scope = None
        watch.known.clear()


def touch_op(op: Operation) -> None:
    """Note a change to `op`, or to what it holds directly."""
    if op._regions:
        touch(op._regions[0])
    elif op._block is not None:
        touch(op._block._region)


def current_watch(scope: Operation) -> Watch | None:
    """The watch on `scope`, if nothing in it has changed since that began."""
    watch = scope._regions[0]._watch
    return watch if watch is not None and watch.scope is scope else None


def start_watch(scope: Operation) -> Watch:
    """Watch an operation with regions. This ends any other watch on them."""
    watch, pending = Watch(scope), list(scope._regions)
    while pending:
        region = pending.pop()
        touch(region)
        region._watch = watch
        block = region._first
        while block is not None:
            op = block._first
            while op is not None:
                pending.extend(op._regions)
                op = op._next
            block = block._next
    return watch
