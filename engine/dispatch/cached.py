"""The first link of the chain: look tasks up, run the rest, and keep their outcomes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...instrument.output import CAPTURE
from ...ir.body.portable import DamagedEntry
from ..cache.store import KEYS_PER_READ, Store
from ..jobs.job import NO_DEMANDS, Demands, Dispatch, Job
from ..jobs.memos import CachedJob, Memo
from ..jobs.results import Outcome
from ..jobs.tasks import Task

_WRITTEN_AT_ONCE = 2_000_000  # bytes


class _EarlyWriter:
    """Makes and writes entries while the workers are busy."""

    def __init__(self, memo: Memo, store: Store, keys: dict[int, bytes]) -> None:
        self._memo = memo
        self._store = store
        self._keys = keys
        self._size = 0
        self._is_open = True  # each try on a locked cache would wait again
        self.waiting: dict[bytes, bytes] = {}

    def take(self, outcome: Outcome) -> None:
        entry = self._memo.early_entry(outcome)
        if entry is not None:
            self.waiting[self._keys[outcome.index]] = entry
            self._size += len(entry)
        if self._size > _WRITTEN_AT_ONCE and self._is_open:
            self._is_open = self._store.add(self.waiting)
            if self._is_open:
                self.waiting, self._size = {}, 0


class Cached:
    """Answers tasks from the cache. If it `checks`, hits are computed too, and compared."""

    def __init__(
        self, inner: Dispatch, store: Store, checks: bool, log: Callable[[str], None]
    ) -> None:
        self._inner = inner
        self._store = store
        self._checks = checks
        self._log = log

    def run(self, job: Job, tasks: Sequence[Task], demands: Demands = NO_DEMANDS) -> list[Outcome]:
        memo = job.memo(self._log) if isinstance(job, CachedJob) else None
        if memo is None:
            return self._inner.run(job, tasks, demands)
        keys = {task.index: key for task in tasks if (key := memo.key(task)) is not None}
        if not keys:
            outcomes = self._inner.run(job, tasks, demands)
            memo.report(0, self._log)
            return outcomes
        hits, stored = self._look_up(memo, [task for task in tasks if task.index in keys], keys)
        served = {} if self._checks else hits
        early = _EarlyWriter(memo, self._store, keys)
        # Tasks are logged, so that the hits can go between them.
        demands = demands._replace(is_logged=True, on_arrival=None if self._checks else early.take)
        with CAPTURE:
            computed, served = self._compute(job, tasks, served, demands._replace(cuts=memo.cuts()))
        hits = hits if self._checks else served
        entries = memo.entries(computed, list(served.values()))
        by_index = {task.index: task for task in tasks} if self._checks else {}
        for outcome in computed:
            if (index := outcome.index) in hits and outcome.bad_input is None:
                if memo.confirm(by_index[index], outcome, entries.get(index), stored[index]):
                    entries.pop(index, None)
        waiting = early.waiting | {keys[x]: entry for x, entry in entries.items()}
        self._store.write(waiting, [keys[x] for x in hits])
        memo.report(len(hits), self._log)
        return sorted([*computed, *served.values()], key=lambda outcome: outcome.index)

    def _compute(
        self, job: Job, tasks: Sequence[Task], hits: dict[int, Outcome], demands: Demands
    ) -> tuple[list[Outcome], dict[int, Outcome]]:
        """Run the misses. Return their outcomes, and the hits that still hold.

        Keys describe the user's variables as they were at the start. So from the first task that
        changes one, all must run, and nothing is kept.
        """
        misses = [task for task in tasks if task.index not in hits]
        computed = self._inner.run(job, misses, demands)
        first = next((each for each in computed if each.wrote), None)
        if first is None:
            return computed, hits
        done = {each.index for each in computed}
        hits = {index: hit for index, hit in hits.items() if index < first.index}
        if not any(each.ends_run(job.fail_fast) for each in computed):
            rest = [x for x in tasks if x.index > first.index and x.index not in done]
            computed += self._inner.run(job, rest, demands._replace(cuts=None, on_arrival=None))
        for outcome in computed:
            outcome.wrote = first.wrote if outcome.index >= first.index else ""
        return computed, hits

    def _look_up(
        self, memo: Memo, tasks: list[Task], keys: dict[int, bytes]
    ) -> tuple[dict[int, Outcome], dict[int, bytes]]:
        """The hits, and for a check their entries. Otherwise only a few are held at a time."""
        hits: dict[int, Outcome] = {}
        entries: dict[int, bytes] = {}
        for start in range(0, len(tasks), KEYS_PER_READ):
            some = tasks[start : start + KEYS_PER_READ]
            stored = self._store.read([keys[task.index] for task in some])
            if stored is None:
                break
            for task in some:
                entry = stored.get(keys[task.index])
                try:
                    if entry is not None and (hit := memo.recall(task, entry)) is not None:
                        hits[task.index] = hit
                        if self._checks:
                            entries[task.index] = entry
                except DamagedEntry:
                    self._store.warn("has damaged entries")
        return memo.in_whole_spans(hits), entries
