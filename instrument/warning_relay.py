"""Python's warnings as events, so that a run shows the same ones on every executor.

Python shows a warning the first time that each process meets it. While the relay is on, every
one is raised and logged instead, and the run shows the first of each in IR order.
"""

from __future__ import annotations

import sys
import warnings
from threading import Lock
from typing import Any

from ..ir.core.context import DIVERTED

WARNING = "warning"
"""The target of a warning's events. The payload is one string, so that a cache can keep it."""

_ONCE = ("default", "module", "once")
_ALL_OTHERS = ("always", None, Warning, None, 0)


def _filters_in_force() -> list[Any]:
    """From Python 3.14, `catch_warnings` may keep them apart from `warnings.filters`."""
    module: Any = warnings
    filters: list[Any] = getattr(module, "_get_filters", lambda: module.filters)()
    return filters


class _Relay:
    """On while any thread is inside a `with`. The host's filters and `showwarning` then return."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        self._filters: list[Any] = []
        self._originals: dict[int, tuple[Any, Any]] = {}  # by the id of each one's stand-in
        self._show: Any = warnings.showwarning
        self._shown: set[str] = set()

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._filters = filters = _filters_in_force()
                for index, each in enumerate(filters):
                    if each[0] in _ONCE:
                        self._filters[index] = stand_in = ("always", *each[1:])
                        self._originals[id(stand_in)] = (stand_in, each)
                self._filters.append(_ALL_OTHERS)
                self._show = warnings.showwarning
                warnings.showwarning = self._take  # type: ignore[assignment]

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._filters[:] = self._hosts_filters()
                self._originals, self._shown = {}, set()
                if warnings.showwarning == self._take:
                    warnings.showwarning = self._show

    def _hosts_filters(self) -> list[Any]:
        known = self._originals
        return [known.get(id(x), (x, x))[1] for x in self._filters if x is not _ALL_OTHERS]

    def portable_filters(self) -> list[Any]:
        """The filters in force, with each category by its module and name."""
        filters = _filters_in_force()
        return [(a, b, (x.__module__, x.__qualname__), c, d) for a, b, x, c, d in filters]

    def adopt_filters(self, portable: list[Any]) -> None:
        """Use another process's filters. One whose category is not imported cannot apply yet."""
        filters = []
        for action, message, (module, name), *rest in portable:
            category = getattr(sys.modules.get(module), name, None)
            if isinstance(category, type):
                filters.append((action, message, category, *rest))
        warnings.resetwarnings()
        _filters_in_force()[:] = [_ALL_OTHERS if x == _ALL_OTHERS else x for x in filters]

    def _take(self, message: Any, category: Any, filename: str, lineno: int, *_: Any) -> None:
        parts = (category.__module__, category.__name__, filename, str(lineno), str(message))
        payload, sink = "\0".join(parts), getattr(DIVERTED, "sink", None)
        if sink is not None:
            sink((WARNING, payload))
        elif self.is_due(payload, self._shown):
            self._show(message, category, filename, lineno)

    def is_due(self, payload: str, shown: set[str]) -> bool:
        """Whether the host's filters show a warning, given those that are `shown` already."""
        category, _, line, text = _read(payload)
        for action, message, kind, module, number in self._hosts_filters():
            if issubclass(category, kind) and number in (0, line) and module is None:
                if message is None or message.match(text):
                    if action in ("always", "ignore"):
                        return bool(action == "always")
                    break
        is_new = payload not in shown
        shown.add(payload)
        return is_new

    def show(self, payload: str) -> None:
        category, filename, line, text = _read(payload)
        warning: Warning | str = text
        if category.__str__ is Warning.__str__:  # another may need fields that did not cross
            warning = Warning.__new__(category, text)  # its `__init__` may take other arguments
        self._show(warning, category, filename, line)


def _read(payload: str) -> tuple[type[Warning], str, int, str]:
    module, name, filename, line, text = payload.split("\0", 4)
    category = getattr(sys.modules.get(module), name, None)
    if not (isinstance(category, type) and issubclass(category, Warning)):
        category = type(name, (Warning,), {})
    return category, filename, int(line), text


RELAY = _Relay()
