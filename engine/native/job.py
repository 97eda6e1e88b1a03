"""Shards as work for the dispatch chain: a task is one operation, and a batch is one call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...ir import Context
from ..errors import PipelineError
from ..work.jobs import Job
from ..work.results import Outcome
from .memo import ShardMemo
from .reports import Row
from .sharded import Result, Shards, outcome_of

_CALLS_PER_WORKER = 4  # each costs the tool's start-up
_LEAST_WORTH_A_CALL = 200_000  # characters
_LARGEST_SHARD = 8_000_000
_SHARDS_TO_CHECK = 32


class Item(NamedTuple):
    """The task for one operation of the module."""

    index: int  # type: ignore[assignment]
    size: int
    live_size: int = 0


class ShardJob(Job):
    """If it `checks`, functions are kept apart as far as is bearable, to show what that changes."""

    prefers_threads = True
    says_in_order = "{title} runs on one shard after another: {why}"
    says_shared = "{title}: {count} operations in shards, {jobs} {kind} workers"

    def __init__(self, context: Context, shards: Shards, title: str, checks: bool) -> None:
        super().__init__(context, False)
        self.name = title
        self.kept: ShardMemo | None = None
        self._shards = shards
        self._checks = checks
        self.tasks = [Item(i, len(x.text)) for i, x in enumerate(shards.sharder.layout.items)]

    def title(self, tasks: Sequence[Any]) -> str:
        return self.name

    def batch_sizes(self, total: int, jobs: int) -> tuple[int, int]:
        least = max(total // (jobs * _CALLS_PER_WORKER), min(_LEAST_WORTH_A_CALL, total // jobs))
        return min(least, _LARGEST_SHARD), _LARGEST_SHARD

    def here(self, *_: object) -> Caller:
        return Caller(self._shards, self._checks)

    for_thread = parcel = here  # type: ignore[assignment]

    def interrupt(self) -> None:
        self._shards.running.stop()

    def blame(self, task: Item, event: str) -> Outcome:
        return outcome_of(task.index, self._shards.lost(task.index, f"a worker {event}"))

    def memo(self, log: Callable[[str], None]) -> ShardMemo:
        self.kept = ShardMemo(self._shards, self.name)
        return self.kept


class Caller:
    """Calls the tool once for each batch. It is its own parcel."""

    def __init__(self, shards: Shards, checks: bool) -> None:
        self._shards = shards
        self._checks = checks
        self._results: dict[int, Result] = {}
        self._times: list[Row] = []

    def open(self, *_: object) -> Caller:
        return Caller(self._shards, self._checks)

    def prepare(self, batch: Sequence[Item]) -> None:
        own = sorted([task.index for task in batch])
        is_all = len(own) == len(self._shards.sharder.layout.items)
        count = min(len(own), _SHARDS_TO_CHECK if self._checks else 2 if is_all else 1)
        self._results = {}
        try:
            for first in range(count):
                self._results |= self._shards.run(own[first::count], self._times)
        except PipelineError as error:  # the tool is missing here, or is another
            self._results = {own[0]: self._shards.lost(own[0], str(error))}

    def run(self, task: Item) -> Outcome:
        outcome = outcome_of(task.index, self._results.get(task.index, "an earlier one has failed"))
        outcome.report, self._times = self._times, []
        return outcome
