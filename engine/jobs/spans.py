"""Running tasks under a watch on the user's variables.

A span is some tasks that are neighbours in IR order, and that run in that order with no check for
writes between them. If a span leaves the variables as it found them, it has done just what it
would do in the serial run, even if one of its tasks has changed them and another has undone that.
So a check is needed only where a span ends, and a span stands or falls as a whole.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .results import Outcome
from .tasks import Ordered, Performer, perform

if TYPE_CHECKING:
    from ..user_code.watch import Watch

# A check that could be left out is made if it takes at most these seconds, or this share of the
# span's time. The cache gains much by short spans. Without it, they only show a passing value,
# which a memo may keep, or another thread may see.
_FOR_CACHE = (200e-6, 0.25)
_OTHERWISE = (50e-6, 0.01)
_SPARE_TIME = 0.5  # seconds in each batch, for checks that only make later runs miss less


class Spans:
    """Runs batches on one thread, and checks the `watch`, if there is one, after each span.

    With `cuts`, the outcomes are for the cache. Spans are then as short as is affordable, and
    should end before the tasks with these indices. If it `stops`, no task runs after a span that
    has written.
    """

    def __init__(self, watch: Watch | None, cuts: Collection[int] | None, stops: bool) -> None:
        self.variable = ""
        """In words, the first variable that a span has changed."""
        self._watch = watch
        self._cuts = cuts
        self._stops = stops
        self._open: list[Outcome] = []
        self._start = 0.0
        self._spare = _SPARE_TIME  # what is left for the `cuts`

    def perform(
        self,
        performer: Performer,
        batch: Sequence[Ordered],
        fail_fast: bool,
        begin: Callable[[Any], bool],
    ) -> Iterator[Outcome]:
        """As `tasks.perform`. The outcomes have their `wrote` and `span` once this has ended."""
        if self._watch is None:
            return perform(performer, batch, fail_fast, begin)
        return self._watched(self._watch, performer, batch, fail_fast, begin)

    def _watched(
        self,
        watch: Watch,
        performer: Performer,
        batch: Sequence[Ordered],
        fail_fast: bool,
        begin: Callable[[Any], bool],
    ) -> Iterator[Outcome]:
        def begins(task: Ordered) -> bool:
            if self._open and not self.variable and self._ends_before(task, watch):
                self._close(watch)
            if not self._open:
                self._start = time.perf_counter()
            return not (self.variable and self._stops) and begin(task)

        for outcome in perform(performer, batch, fail_fast, begins):
            self._open.append(outcome)
            yield outcome
        if self._open:
            self._close(watch)

    def _ends_before(self, task: Ordered, watch: Watch) -> bool:
        if task.index != self._open[-1].index + 1:
            return True
        if self._cuts is None and self._stops and not watch.snapshot.memos:
            return False
        if task.index in (self._cuts or ()) and self._spare > 0:
            self._spare -= watch.cost
            return True
        cheap, share = _OTHERWISE if self._cuts is None else _FOR_CACHE
        return watch.cost <= max(cheap, (time.perf_counter() - self._start) * share)

    def _close(self, watch: Watch) -> None:
        found = watch.check(self._stops, any(each.events for each in self._open))
        outcomes, self._open, self.variable = self._open, [], self.variable or found
        is_shared = self._cuts is not None and len(outcomes) > 1
        span = range(outcomes[0].index, outcomes[-1].index + 1) if is_shared else None
        for outcome in outcomes:
            outcome.wrote, outcome.span = self.variable, span
