"""The tool's work as jobs for the dispatch chain: shards of a module, or one call on all of it."""

from __future__ import annotations

import signal
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...ir import Context
from ...ir.outline.reader import Node, OutlineError
from ..errors import PipelineError
from ..jobs.memos import CachedJob
from ..jobs.parallel import ParallelJob
from ..jobs.results import Failed, Outcome, Replaced
from ..programs import Running
from .calls import Call, Input
from .faults import Fault, blame, lost
from .memo import CallMemo, ShardMemo, ToolMemo, open_memo
from .reports import Row
from .results import Compiled, Output
from .shards import ANCHOR, Shards, split

# In characters. In a shard four times the best size, each operation takes a fifth longer.
_BEST_SHARD, _LARGEST_SHARD = 2_400_000, 32_000_000
_MANY_TASKS = 1000  # so many that batches are even in any order
_SHARDS_TO_CHECK = 32
_WAYS = 8  # to split a shard that is too much for the tool: each level costs a whole timeout

Result = Compiled | Fault | str
"""A string says why the module must go to the tool whole."""


class Task(NamedTuple):
    index: int  # type: ignore[assignment]
    size: int
    live_size: int = 0


class ToolJob(CachedJob):
    """Each outcome replaces its subject: by a `Result` for a shard, by an `Answer` for a call."""

    def __init__(self, context: Context, call: Call) -> None:
        super().__init__(context, False)
        self.call = call
        self.running = Running()
        self.kept: ToolMemo | None = None

    def title(self, tasks: Sequence[Any]) -> str:
        return self.call.title


class CallJob(ToolJob):
    """It is its own performer, and has one task."""

    says_in_order = "{title} is one call"

    def __init__(self, context: Context, call: Call, source: Input) -> None:
        super().__init__(context, call)
        self._source = source

    def here(self, share: int, is_logged: bool) -> CallJob:
        return self

    def prepare(self, batch: Sequence[Task]) -> None:
        """There is only the one task."""

    def run(self, task: Task) -> Outcome:
        return Outcome(task.index, Replaced(self.call.run(self._source, self.running)))

    def memo(self, log: Callable[[str], None]) -> ToolMemo | None:
        self.kept = open_memo(CallMemo, self.call, self._source, log)
        return self.kept


class ShardJob(ToolJob, ParallelJob):
    """Runs the tool on shards.

    If it `checks`, anchors go into as many separate shards as is affordable, to reveal a pass that
    depends on another anchor.
    """

    says_in_order = "{title} runs on one shard after another: {why}"
    says_shared = "{title}: {count} operations in shards, {jobs} {kind} workers"
    prefers_threads = True

    def __init__(self, context: Context, shards: Shards, checks: bool) -> None:
        super().__init__(context, shards.call)
        self._shards = shards
        self._checks = checks
        # Neighbours name the same symbols, so a shard of them shows less beside them.
        self.keeps_order = len(shards.nodes) > _MANY_TASKS

    def batch_sizes(self, total: int, jobs: int) -> tuple[int, int]:
        """Make equal batches, as many for each worker.

        Each shard repeats what its anchors name, so they grow with all that is no anchor.
        """
        shards = self._shards
        own = sum([len(x.text) for x in shards.nodes if shards.roles[x] == ANCHOR])
        most = min(max(_BEST_SHARD, 4 * (len(shards.source.data) - own)), _LARGEST_SHARD)
        count = jobs * -(-total // (jobs * most))
        size = total * 51 // (50 * max(count, 1)) + 1
        return size, size

    def here(self, *_: object) -> Caller:
        return Caller(self._shards, self._checks, self.running)

    for_thread = here  # type: ignore[assignment]

    def interrupt(self) -> None:
        self.running.stop()

    def payload(self, *_: object) -> Caller:
        return Caller(self._shards, self._checks, Running())

    def blame(self, task: Task, event: str) -> Outcome:
        node = self._shards.nodes[task.index]
        return _outcome(task.index, lost(node, self._shards.source, f"a worker {event}"))

    def memo(self, log: Callable[[str], None]) -> ToolMemo | None:
        self.kept = open_memo(ShardMemo, self.call, self._shards, log)
        return self.kept


class Caller:
    """Calls the tool for each batch of tasks. It is its own payload."""

    def __init__(self, shards: Shards, checks: bool, running: Running) -> None:
        self._shards = shards
        self._checks = checks
        self._running = running
        self._results: dict[Node, Result] = {}
        self._times: list[Row] = []

    def open(self, *_: object) -> Caller:
        return self

    def prepare(self, batch: Sequence[Task]) -> None:
        shards, self._results = self._shards, {}
        nodes = [shards.nodes[index] for index in sorted([task.index for task in batch])]
        for has_passes in (False, True):
            own = [node for node in nodes if shards.has_passes(node) == has_passes]
            count = min(len(own), _SHARDS_TO_CHECK if self._checks and has_passes else 1)
            for first in range(count):
                if not self._compile(own[first::count], has_passes):
                    return

    def _compile(self, own: Sequence[Node], has_passes: bool) -> bool:
        """Return whether all went well. If not, the first result says what went wrong."""
        shards = self._shards
        try:
            shard = shards.shard(own, has_passes)
            answer = shard.call.run(shard.input, self._running)
            if answer.finished.status in (None, -signal.SIGKILL) and len(own) > 1:
                return all(self._compile(part, has_passes) for part in split(own, _WAYS))
            if answer.finished.status is None:  # the timeout is for one operation
                fault = blame(shard.call, shard.input, answer, own[0], self._running)
                self._results[own[0]] = fault
                return False
            output = Output(shards, shard, answer)
            self._results.update(zip(own, output.compiled(list(own)), strict=True))
            self._times += output.times
            return True
        except OutlineError as doubt:
            self._results[own[0]] = str(doubt)
        except PipelineError as error:  # the tool is missing here, or is another
            self._results[own[0]] = lost(own[0], shards.source, str(error))
        return False

    def run(self, task: Task) -> Outcome:
        result = self._results.get(self._shards.nodes[task.index])
        # This task was skipped after another had failed, so it reports that failure.
        if result is None:
            result = next(x for x in self._results.values() if not isinstance(x, Compiled))
        outcome = _outcome(task.index, result)
        outcome.report, self._times = self._times, []
        return outcome


def _outcome(index: int, result: Result) -> Outcome:
    effect = Replaced(result)
    return Outcome(index, effect if isinstance(result, Compiled) else Failed("", effect, True))
