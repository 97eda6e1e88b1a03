"""A table that makes equal things one object, and keeps none of them alive for long."""

from __future__ import annotations

from threading import RLock
from typing import Any, Final
from weakref import WeakValueDictionary, ref

_FEWEST_SWEPT: Final = 2048
_LOCK: Final = RLock()


class InternTable:
    """Objects by key. Small ones are held in `recent`, and only weakly after `let_go`.

    Most runs end before that, and so never pay for weak references. A key holds its parts, so the
    entry of a dead object must go too. For a large object that happens at once. Those of small
    ones are swept now and then, which is several times cheaper than a callback for each.
    """

    def __init__(self) -> None:
        self.recent: dict[Any, Any] = {}
        """Any thread may look here first, with no lock."""
        self._small: dict[object, ref[Any]] = {}
        self._large: WeakValueDictionary[object, Any] | None = None
        self._sweep_at = _FEWEST_SWEPT

    def intern(self, key: object, made: Any, is_large: bool) -> Any:
        """The live object for `key`, which is `made` if there is none yet."""
        _LOCK.acquire()  # `with` takes three times as long once compiled
        try:
            if is_large:
                if self._large is None:
                    self._large = WeakValueDictionary()
                return self._large.setdefault(key, made)
            entry = self._small.get(key) if self._small else None
            found = None if entry is None else entry()
            return self.recent.setdefault(key, made if found is None else found)
        finally:
            _LOCK.release()

    def let_go(self) -> None:
        """From now on, each object in `recent` lives only while something else holds it."""
        with _LOCK:
            for key, each in self.recent.copy().items():
                self._small[key] = ref(each)
            self.recent.clear()
            if len(self._small) > self._sweep_at:
                self._sweep()

    def _sweep(self) -> None:
        """Go from the newest back: removing a key may end the life of its parts, made earlier."""
        keys = list(self._small)
        while keys:
            key = keys.pop()
            if self._small[key]() is None:
                del self._small[key]
        self._sweep_at = _FEWEST_SWEPT + 2 * len(self._small)

    def values(self) -> list[Any]:
        with _LOCK:
            found = [*self.recent.values(), *[entry() for entry in self._small.values()]]
            found += [] if self._large is None else list(self._large.values())
        return [each for each in dict.fromkeys(found) if each is not None]
