"""The order and batches in which workers take tasks."""

from __future__ import annotations

import time
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Final

from ..jobs.parallel import ParallelJob
from ..jobs.results import Outcome
from ..jobs.spans import Spans
from ..jobs.tasks import Performer, Task

if TYPE_CHECKING:
    from random import Random

    from ..user_code.watch import Watch

_BATCHES_PER_WORKER: Final = 3
_LONGEST_DELAY: Final = 0.002
_SLOW_CHECK: Final = 1_000_000  # characters: shuffling keeps spans whole if they need more


class Schedule:
    """Hands out tasks, largest first, in batches that shrink towards the end."""

    def __init__(
        self, job: ParallelJob, tasks: list[Task], jobs: int, random: Random | None
    ) -> None:
        self.jobs = jobs
        self.fail_fast = job.fail_fast
        self.sends_weights = False
        """Whether other processes get the bytes of weights, and not just their digests."""
        self.cuts: frozenset[int] | None = None
        """As in `Demands`."""
        self.outcomes: list[Outcome] = []
        # Told the index of each task that finishes, by one thread at a time.
        self.on_finish: Callable[[int], None] | None = None
        # Given each outcome from another process, once that is finished.
        self.on_arrival: Callable[[Outcome], None] | None = None
        # Given the indices of the outcomes that stand, once that is known.
        self.on_settle: Callable[[list[int]], None] | None = None
        self._random = random
        self._lock = Lock()
        self._left = sum([task.size for task in tasks])
        self._smallest, self._largest = job.batch_sizes(self._left, jobs)
        # Each span costs a check, so small tasks stay with their neighbours.
        check = job.check_size()
        has_memos = job.has_memos()
        if random is not None and not has_memos:
            self._waiting = _shuffled(tasks, random, check if check > _SLOW_CHECK else 0)
        elif job.keeps_order or has_memos:
            self._waiting = sorted(tasks, key=lambda task: -task.index)
        else:
            small = self._smallest if check else 0
            self._waiting = sorted(tasks, key=lambda task: (max(task.size, small), -task.index))
        self._cutoff = max([task.index for task in tasks], default=0)

    def go_backwards(self) -> None:
        """Hand tasks out from the last in IR order to the first."""
        self._waiting.sort(key=lambda task: task.index)

    def take(self) -> list[Task]:
        """The next batch; empty when there is none."""
        with self._lock:
            share = self._left // (self.jobs * _BATCHES_PER_WORKER)
            room = min(max(share, self._smallest), self._largest)
            if self._random is not None:
                room = self._random.randrange(2 * room + 1)
            batch: list[Task] = []
            while self._waiting and (not batch or self._waiting[-1].size <= room):
                task = self._waiting.pop()
                self._left -= task.size
                room -= task.size
                batch.append(task)
            return batch

    def empty_into(self, performer: Performer, watch: Watch | None) -> str:
        """Have a performer in this process do batches, for as long as there are any.

        Return a variable that they have changed, if any.
        """
        spans = Spans(watch, self.cuts, False)
        while batch := self.take():
            time.sleep(self.delay())
            for outcome in spans.perform(performer, batch, self.fail_fast, self.is_wanted):
                self.finish(outcome)
        return spans.variable

    def note_write(self, variable: str) -> None:
        """Tasks have run out of order in this process, so any of them may have seen that write."""
        for outcome in self.outcomes if variable else ():
            outcome.wrote = variable

    def settle(self, outcomes: list[Outcome]) -> None:
        """These outcomes stand. Any others are dropped."""
        if self.on_settle is not None:
            self.on_settle([each.index for each in outcomes])

    def delay(self) -> float:
        """How long a worker waits before its batch: no time, unless shuffling."""
        return 0.0 if self._random is None else self._random.random() * _LONGEST_DELAY

    def is_wanted(self, task: Task) -> bool:
        return task.index <= self._cutoff

    def finish(self, outcome: Outcome) -> None:
        with self._lock:
            self.outcomes.append(outcome)
            if self.on_finish is not None:
                self.on_finish(outcome.index)
            if outcome.ends_run(self.fail_fast) and outcome.index <= self._cutoff:
                self._cutoff = -1 if outcome.bad_input is not None else outcome.index
                self._requeue([])

    def give_back(self, tasks: list[Task]) -> None:
        with self._lock:
            self._requeue(tasks)

    def cancel(self) -> None:
        with self._lock:
            self._cutoff = -1
            self._requeue([])

    def _requeue(self, tasks: list[Task]) -> None:
        """Only an earlier failure can still matter, so what is left goes in IR order."""
        wanted = [task for task in self._waiting + tasks if self.is_wanted(task)]
        self._waiting = sorted(wanted, key=lambda task: -task.index)
        self._left = sum([task.size for task in wanted])


def _shuffled(tasks: list[Task], random: Random, span: int) -> list[Task]:
    """The first comes last. Neighbours stay together until they have `span` characters."""
    groups: list[list[Task]] = []
    room = 0
    for task in tasks:
        if room <= 0:
            groups.append([])
            room = span
        groups[-1].append(task)
        room -= task.size
    random.shuffle(groups)
    return [task for group in groups for task in reversed(group)]
