"""What a job asks its workers to copy, such as its passes, and who watches that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from threading import local
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from ..origins import this_process

if TYPE_CHECKING:
    from .watch import Watch

_THREAD = local()
_SERIALS = count()
_LIVE: WeakValueDictionary[object, Subject] = WeakValueDictionary()


class Subject:
    """A worker that is forked while this lives can find its own copy by the `serial`."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.serial = (this_process(), next(_SERIALS))
        _LIVE[self.serial] = self


def inherited(serial: object) -> Subject | None:
    return _LIVE.get(serial)


def active_watches() -> list[Watch]:
    """Those under which this thread runs tasks."""
    found: list[Watch] = vars(_THREAD).setdefault("watches", [])
    return found


def keep_watching(root: object) -> None:
    """Have this thread's watches cover what lasts from task to task but is held by no pass."""
    for watch in active_watches():
        watch.add(root)


@contextmanager
def setting_up() -> Iterator[None]:
    """What `initialize` does meanwhile is no write."""
    with ExitStack() as stack:
        for watch in active_watches():
            stack.enter_context(watch.paused())
        yield
