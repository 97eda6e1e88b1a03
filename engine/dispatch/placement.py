"""The last link of the chain: which tasks run here, and which go to the executor."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ...instrument.output import CAPTURE, divert
from ...ir.blobs import WeightsNotSent
from ..work.jobs import CannotCross, Job
from ..work.results import Outcome
from ..work.tasks import Performer, Task, perform
from ..workers.crew import Crew
from .progress import Meter

if TYPE_CHECKING:
    from ..workers.schedule import Schedule

# For `auto`, in seconds: to start workers, and for each character of text, to parse and print
# it, or to send it to a process and back as objects.
_START_COST = {"thread": 0.02, "process": 0.08}
_TEXT_COST = 60e-9
_SENDING_COST = 40e-9
_TASK_COST = 20e-6  # to send a process one task's header, order and outcome
_SAMPLE_TIME = 0.02
_WARM_UP = 0.05  # the most that the first task is taken to spend on imports and memos


class Placement:
    """`shuffle` seeds a random schedule, and `progress` is told the share that is done."""

    def __init__(
        self,
        crew: Crew,
        shuffle: int | None,
        verbose: bool,
        progress: Callable[[float], object] | None,
    ) -> None:
        self._crew = crew
        self._shuffle = shuffle
        self._verbose = verbose
        self._meter = Meter(progress)
        self._sends_weights = False  # until a pass in a worker reads one

    def log(self, message: str) -> None:
        if self._verbose:
            from loguru import logger

            sink = divert(None)  # this is not the passes' output
            logger.opt(depth=1).info("{}", message)
            divert(sink)

    def _tell(self, message: str, job: Job, tasks: Sequence[Task], **facts: object) -> None:
        if self._verbose:
            self.log(message.format(title=job.title(tasks), count=len(tasks), **facts))

    def run(self, job: Job, tasks: Sequence[Task]) -> list[Outcome]:
        if self._verbose and (notice := job.notice()):
            self.log(notice)
        if not tasks:
            return []
        with self._meter.stage(tasks):
            return self._place(job, tasks)

    def _place(self, job: Job, tasks: Sequence[Task]) -> list[Outcome]:
        crew = self._crew
        kind, share = crew.kind_for(job), self._share(tasks)
        if job.is_audited:
            return self._run_here(job, tasks, 0)
        obstacle = job.obstacle(crew.shares_files)
        if obstacle or (kind == "serial" and self._shuffle is None):
            why = obstacle if kind != "serial" else "the executor is serial"
            self._tell(job.says_in_order, job, tasks, why=why)
            return self._run_here(job, tasks, share)
        outcomes: list[Outcome] = []
        if crew.is_auto and self._shuffle is None and not job.prefers_threads:
            outcomes = self._run_here(job, tasks, share, _Estimate(tasks, kind, crew.jobs))
            if len(outcomes) == len(tasks) or (outcomes and outcomes[-1].ends_run(job.fail_fast)):
                self._tell(job.says_too_little, job, tasks)
                return outcomes
            tasks = tasks[len(outcomes) :]
        was_logged, job.is_logged = job.is_logged, True
        try:
            with CAPTURE:
                return outcomes + self._fan_out(job, tasks, kind)
        except CannotCross as refusal:
            self._tell(job.says_in_order, job, tasks, why=refusal)
        job.is_logged = was_logged  # outside the `except`, which would show in a pass's traceback
        return outcomes + self._run_here(job, tasks, share)

    def _share(self, tasks: Sequence[Task]) -> int:
        """The size above which a task would keep one worker busy long after the others."""
        return sum([task.size for task in tasks]) // (self._crew.jobs * 2)

    def _run_here(
        self, job: Job, tasks: Sequence[Task], share: int, estimate: _Estimate | None = None
    ) -> list[Outcome]:
        """With an `estimate`, stop once workers would finish the rest sooner."""
        return self._metered(job, job.here(share), tasks, estimate)

    def _metered(
        self, job: Job, performer: Performer, tasks: Sequence[Task], estimate: _Estimate | None
    ) -> list[Outcome]:
        meter, outcomes = self._meter, []

        def begin(task: Task) -> bool:
            meter.start(task.index)
            return estimate is None or estimate.favours_here(task)

        for outcome in perform(performer, tasks, job.fail_fast, begin):
            meter.finish(outcome.index)
            outcomes.append(outcome)
        return outcomes

    def _fan_out(self, job: Job, tasks: Sequence[Task], kind: str) -> list[Outcome]:
        share, is_near = self._share(tasks), kind in ("serial", "thread")
        shared: list[Task] = []
        kept: list[Task] = []
        for task in tasks:
            is_sent = not job.divides(task, share) and job.is_worth_sending(task, is_near)
            (shared if is_sent else kept).append(task)
        executor = self._crew.executor(kind) if shared and kind != "serial" else None
        schedule = self._schedule(job, shared)
        if executor is not None:
            try:
                executor.run(job, schedule)
            except WeightsNotSent:
                self.log("a pass reads weights, so the workers get their bytes from now on")
                self._sends_weights = True
                schedule = self._schedule(job, shared)
                executor.run(job, schedule)
            reason = "auto: enough work to share; " if self._crew.is_auto else ""
            self._tell(reason + job.says_shared, job, shared, jobs=schedule.jobs, kind=kind)
        performer = job.here(share)
        schedule.empty_into(performer)  # all is left if the executor is serial, and shuffled
        outcomes = schedule.outcomes
        end = min([x.index for x in outcomes if x.ends_run(job.fail_fast)], default=sys.maxsize)
        outcomes += self._metered(job, performer, [x for x in kept if x.index < end], None)
        return sorted(outcomes, key=lambda outcome: outcome.index)

    def _schedule(self, job: Job, tasks: list[Task]) -> Schedule:
        from ..workers.schedule import Schedule

        random = None
        if self._shuffle is not None:
            from random import Random

            random = Random(self._shuffle)
        schedule = Schedule(job, tasks, max(min(self._crew.jobs, len(tasks)), 1), random)
        schedule.sends_weights = self._sends_weights
        schedule.on_finish = self._meter.finish
        return schedule


class _Estimate:
    """Times the tasks that `auto` runs here, to tell when workers would repay their start."""

    def __init__(self, tasks: Sequence[Task], kind: str, jobs: int) -> None:
        self._kind = kind
        self._jobs = jobs
        self._total = self._left = sum([task.size for task in tasks])
        self._live = sum([task.live_size for task in tasks])
        self._largest = max([task.size for task in tasks])
        self._count = len(tasks)
        self._begun = 0
        self._start = time.perf_counter()
        self._has_ended = False

    def favours_here(self, task: Task) -> bool:
        """Asked before each task in turn. After one no, the answer stays no."""
        if self._has_ended:
            return False
        now, left = time.perf_counter(), self._left
        if self._begun == 1:
            self._start += min(now - self._start, _WARM_UP)
        rate = _TEXT_COST * (left - self._live) / left
        if now - self._start > _SAMPLE_TIME and self._begun:
            rate = max(rate, (now - self._start) / (self._total - left))
        saved = rate * (left - max(min(self._largest, left), left / self._jobs))
        cost = _START_COST[self._kind]
        if self._kind == "process":
            cost += _SENDING_COST * self._live + _TASK_COST * (self._count - self._begun)
        self._has_ended = saved > cost
        self._left, self._live = left - task.size, self._live - task.live_size
        self._begun += 1
        return not self._has_ended
