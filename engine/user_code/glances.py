"""Telling quickly that all which a snapshot has seen is as it was."""

from __future__ import annotations

from itertools import chain
from operator import call, is_
from typing import Any

from .snapshot import Snapshot
from .values import PLAIN, Memory, Opaque

_BYTES_PER_ITEM = 30  # what can be hashed in the time that it takes to compare one item


class Glance:
    """It misses no change, but takes an object that was replaced by an equal one to be a change."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._views, self._getters = snapshot.views, snapshot.getters
        self._volatile = snapshot.volatile
        self._sizes = list(map(len, self._views))
        self._items = [*chain.from_iterable(self._views), *map(call, self._getters)]
        self.size = len(self._items) * _BYTES_PER_ITEM + (snapshot.size if self._volatile else 0)
        """The work of one glance, as a number of bytes to hash."""

    def is_same(self) -> bool:
        items = chain(chain.from_iterable(self._views), map(call, self._getters))
        try:
            return (
                list(map(len, self._views)) == self._sizes
                and all(map(is_, items, self._items))
                and all(_are_alike(old, take_apart()) for take_apart, old in self._volatile)
            )
        except (Opaque, RuntimeError):  # a value holds itself, or another thread is changing it
            return False


def _are_alike(old: Any, new: Any) -> bool:
    """Taking a value apart makes new containers around the same objects."""
    kind = type(old)
    if old is new or kind is not type(new):
        return old is new
    if kind is dict:
        return _are_alike([*old, *old.values()], [*new, *new.values()])
    if kind in (tuple, list):
        return len(old) == len(new) and all(map(_are_alike, old, new))
    if kind in (float, complex):  # `==` is wrong about the sign of zero, and about NaN
        return repr(old) == repr(new)
    return (kind in PLAIN or kind is Memory) and old == new
