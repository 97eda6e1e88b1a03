"""Shards as work for the dispatch chain: a task is one operation, and a batch is one call."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from ...ir import Context
from ..errors import PipelineError
from ..work.jobs import Job
from ..work.results import UNCHANGED, Failed, Outcome, Replaced
from .faults import Fault
from .process import encode
from .reports import Row
from .sharded import Made, Result, Shards
from .tool import facts_of, file_digest

_FORMAT = "native 1"  # of entries, and of what a shard shows an operation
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
        self.hits = self.misses = 0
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
        return _outcome(task.index, self._shards.lost(task.index, f"a worker {event}"))

    def memo(self, log: Callable[[str], None]) -> _Memo:
        return _Memo(self, self._shards)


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
        outcome = _outcome(task.index, self._results.get(task.index, "an earlier one has failed"))
        outcome.report, self._times = self._times, []
        return outcome


def _outcome(index: int, result: Result) -> Outcome:
    if isinstance(result, Made):
        return Outcome(index, Replaced(result))
    if isinstance(result, Fault):
        return Outcome(index, Failed(result.problem, Replaced(result), True))
    return Outcome(index, Failed(result, UNCHANGED, True))


def result_of(outcome: Outcome) -> Result:
    effect, result = outcome.effect, outcome.result
    if isinstance(result, Failed) and not isinstance(effect, Replaced):
        return result.reason
    assert isinstance(effect, Replaced) and isinstance(effect.new, (Made, Fault))
    return effect.new


class _Memo:
    def __init__(self, job: ShardJob, shards: Shards) -> None:
        self._job = job
        self._shards = shards
        call = shards.call
        arguments = [word for word in call.arguments() if word != "--mlir-timing"]
        # An option may name a file for the pass to read.
        words = {word for each in arguments for word in re.split(r"[=,{}()\s\"']+", each)}
        files = [file_digest(word) for word in sorted(words) if os.path.isfile(word)]
        # Without locations in the output, an operation may move within its file, or to another.
        self._with_lines = call.output.debug_info
        name = shards.filename if self._with_lines else ""
        facts = [_FORMAT, facts_of(call.tool).identity(), name, *arguments, *files]
        self._prefix = sha256(encode("\0".join(facts))).digest()

    def key(self, task: Item) -> bytes:
        shown = self._shards.sharder.digest(task.index, self._with_lines)
        return sha256(self._prefix + shown).digest()

    def recall(self, task: Item, entry: bytes) -> Outcome:
        return _outcome(task.index, Made.from_bytes(entry))

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        results = [(outcome.index, result_of(outcome)) for outcome in computed]
        return {index: made.to_bytes() for index, made in results if isinstance(made, Made)}

    def confirm(self, task: Any, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        if (
            entry is None
            or Made.from_bytes(entry).piece.text == Made.from_bytes(earlier).piece.text
        ):
            return True
        problem = f"the cached result of {self._job.name} differs from a new one"
        computed.result = _outcome(task.index, self._shards.lost(task.index, problem)).result
        return False

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        job = self._job
        job.hits, job.misses = hits, len(job.tasks) - hits
        log(f"cache: {job.name}: {job.hits} hits, {job.misses} misses")
