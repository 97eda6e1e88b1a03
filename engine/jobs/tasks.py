"""Tasks, who performs them, and the one loop in which that happens."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from .results import Outcome

if TYPE_CHECKING:
    from ..user_code.copies import Copy

T = TypeVar("T")

_MOST_KEPT = 64


class Ordered(Protocol):
    @property
    def index(self) -> int:
        """Its place in the order of results."""


class Task(Ordered, Protocol):
    """One piece of a job, such as a body or a file."""

    @property
    def size(self) -> int:
        """Its weight, in characters of text."""

    @property
    def live_size(self) -> int:
        """How much of that is objects, which must be packed to reach another process."""


class Performer(Protocol):
    """Does the tasks of one job, on one thread."""

    def prepare(self, batch: Sequence[Any]) -> None:
        """Do whatever is quicker for several tasks at once. They come to `run` next."""

    def run(self, task: Any) -> Outcome: ...


def perform(
    performer: Performer,
    batch: Sequence[Ordered],
    fail_fast: bool,
    begin: Callable[[Any], bool] | None = None,
) -> Iterator[Outcome]:
    """Run a batch, but for the tasks that a failure cancels and those that `begin` turns down."""
    cutoff = sys.maxsize
    performer.prepare(batch)
    for task in batch:
        if task.index < cutoff and (begin is None or begin(task)):
            outcome = performer.run(task)
            yield outcome
            if outcome.ends_run(fail_fast):
                cutoff = task.index


class WorkerState:
    """One worker, as jobs see it. It lasts from one job to the next."""

    def __init__(self, announce: Callable[[str], None] | None = None) -> None:
        self.announce = announce
        """Tells the coordinator which pass to blame if this worker dies."""
        self.identity: dict[Any, Any] = {}
        """Stands for this worker, so that dynamic pipelines stay initialized for it."""
        self.copy: Copy | None = None
        """Its copy of the present job's subject."""
        self._kept: dict[object, Any] = {}

    def adopt(self, key: object, make: Callable[[], Copy]) -> Copy:
        """The copy that it has for this key, unless a task has changed that; or else a new one."""
        known: Copy | None = self._kept.get(key)
        if known is not None and not known.is_unchanged():
            del self._kept[key]
        self.copy = self.keep(key, make)
        return self.copy

    def keep(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gave for this key, unless that was many other keys ago."""
        found: T = self._kept.pop(key) if key in self._kept else make()
        self._kept[key] = found
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        return found
