"""A table that makes equal things one object, and keeps none of them alive."""

from __future__ import annotations

from threading import RLock
from typing import Any, Final
from weakref import WeakValueDictionary, ref

_FEWEST_SWEPT: Final = 2048
_LOCK: Final = RLock()


class WeakTable:
    """Objects by key. A key holds its parts, so the entry of a dead object must go too.

    For a large object that happens at once. Those of small ones are swept now and then, which is
    several times cheaper than a callback for each.
    """

    def __init__(self) -> None:
        self._small: dict[object, ref[Any]] = {}
        self._large: WeakValueDictionary[object, Any] | None = None
        self._sweep_at = _FEWEST_SWEPT

    def intern(self, key: object, made: Any, is_large: bool) -> Any:
        """The live object for `key`, which is `made` if there is none yet."""
        if is_large:
            with _LOCK:
                if self._large is None:
                    self._large = WeakValueDictionary()
                return self._large.setdefault(key, made)
        if len(self._small) > self._sweep_at:
            self._sweep()
        while True:
            entry = self._small.setdefault(key, ref(made))
            found = entry()
            if found is not None:
                return found
            with _LOCK:  # so that no two threads remove it, and the second a new one
                if self._small.get(key) is entry:
                    del self._small[key]

    def _sweep(self) -> None:
        """Go from the newest back: removing a key may end the life of its parts, made earlier."""
        with _LOCK:
            keys = list(self._small)
            while keys:
                key = keys.pop()
                entry = self._small.get(key)
                if entry is not None and entry() is None:
                    del self._small[key]
            self._sweep_at = _FEWEST_SWEPT + 2 * len(self._small)

    def values(self) -> list[Any]:
        with _LOCK:
            small = [entry() for entry in list(self._small.values())]
            large = [] if self._large is None else list(self._large.values())
        return [each for each in small if each is not None] + large
