"""Telling quickly whether what a snapshot has seen may have changed."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from itertools import chain
from operator import call, is_
from typing import Any

from .snapshot import Snapshot
from .values import PLAIN, Memory, Opaque

_LONGEST_LOOK = 100e-6  # seconds, at one volatile value


class Glance:
    """Whether views and getters still give the very same objects."""

    def __init__(
        self, views: list[Collection[Any]], getters: Collection[Callable[[], object]] = ()
    ) -> None:
        self._views, self._getters = views, getters
        self._sizes, self._items = self._look()

    def _look(self) -> tuple[list[int], list[object]]:
        views, getters = self._views, self._getters
        return list(map(len, views)), [*chain.from_iterable(views), *map(call, getters)]

    def is_same(self) -> bool:
        sizes, items = self._look()
        return sizes == self._sizes and all(map(is_, items, self._items))


class QuickGlance(Glance):
    """At all but the insides of large containers and arrays.

    It is cheap enough to follow each task, and so sees a write that a later task would undo.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.views, snapshot.getters)
        self._tables, self._lengths = snapshot.tables, list(map(len, snapshot.tables))
        self._small = []
        for value, take_apart in snapshot.small:
            parts, start = take_apart(value).parts, time.thread_time()
            is_steady = _are_alike(parts, take_apart(value).parts)
            if is_steady and time.thread_time() - start < _LONGEST_LOOK:
                self._small.append((value, take_apart, parts))

    def is_same(self) -> bool:
        if not super().is_same():
            return False
        if not self._tables and not self._small:
            return True
        if list(map(len, self._tables)) != self._lengths:
            return False
        try:
            return all(_are_alike(parts, look(value).parts) for value, look, parts in self._small)
        except Opaque:
            return False


def _are_alike(old: Any, new: Any) -> bool:
    """Taking a value apart makes new tuples and lists around the same objects."""
    kind = type(old)
    if old is new or kind is not type(new):
        return old is new
    if kind in (tuple, list):
        return len(old) == len(new) and all(map(_are_alike, old, new))
    return (kind in PLAIN or kind is Memory) and old == new
