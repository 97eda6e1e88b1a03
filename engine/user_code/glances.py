"""Telling quickly that all which a snapshot has seen is as it was."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import chain
from operator import call, is_
from typing import Any

from .snapshot import Snapshot
from .values import PLAIN, Memory, Opaque

_BYTES_PER_ITEM = 30  # what can be hashed in the time that it takes to compare one item


class Glance:
    """It misses no change, but may raise a false alarm, which takes a new snapshot to tell."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._views, self._getters = snapshot.views, snapshot.getters
        self._is_elusive = snapshot.is_elusive
        self._volatile = [(look, old, _again(look, old)) for look, old in snapshot.volatile]
        self._names = [(x, list(x), _variables_in(x)) for x in snapshot.namespaces]
        self._sizes = list(map(len, self._views))
        self._items = [*chain.from_iterable(self._views), *map(call, self._getters)]
        is_slow = self._is_elusive or bool(self._volatile)
        self.size = len(self._items) * _BYTES_PER_ITEM + snapshot.size * is_slow
        """The work of one glance, as a number of bytes to hash."""

    def is_same(self) -> bool:
        items = chain(chain.from_iterable(self._views), map(call, self._getters))
        try:
            return (
                not self._is_elusive
                and list(map(len, self._views)) == self._sizes
                and all(map(is_, items, self._items))
                and all(list(x) == keys or _variables_in(x) == own for x, keys, own in self._names)
                and all(_are_alike(old, twin, look()) for look, old, twin in self._volatile)
            )
        except (Opaque, RuntimeError):  # a value holds itself, or another thread is changing it
            return False


def _variables_in(space: dict[str, Any]) -> list[str]:
    """The names in a module, but for those that the import of a submodule adds."""
    package = space.get("__name__")
    return [key for key in list(space) if f"{package}.{key}" not in sys.modules]


def _again(look: Callable[[], list[Any]], old: list[Any]) -> list[Any]:
    """A value's parts once more. An array's take long to make, and hold no new containers."""
    return old.copy() if Memory in map(type, old) else look()


def _are_alike(old: Any, twin: Any, new: Any) -> bool:
    """Taking a value apart makes new containers around the same objects.

    The `twin` was made when `old` was. A container that they share is one of those objects.
    """
    kind = type(old)
    if old is new or kind is not type(new) or kind is not type(twin):
        return old is new
    if old is twin and kind in (dict, list):
        return False
    if kind is dict:
        return _are_alike(*[[*each, *each.values()] for each in (old, twin, new)])
    if kind in (tuple, list):
        return len(old) == len(twin) == len(new) and all(map(_are_alike, old, twin, new))
    if kind in (float, complex):  # `==` is wrong about the sign of zero, and about NaN
        return repr(old) == repr(new)
    return (kind in PLAIN or kind is Memory) and old == new
