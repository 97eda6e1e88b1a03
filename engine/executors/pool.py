"""The choice of where an adaptor's tasks run."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...instrument import Instrumentation
from ...instrument.output import CAPTURE
from ...ir import Operation, traits
from ...ir.core import describe
from ..adaptor import ends_run
from ..plan import Step
from ..runner import Runner
from ..task import Job, Outcome, Task, run_task
from .base import CannotCross, ClusterError, Executor
from .progress import Meter
from .schedule import Schedule, T

if TYPE_CHECKING:
    from random import Random

EXECUTORS = ("auto", "serial", "thread", "process", "dask")

# For `auto`, in seconds: to start workers, and for each character of text, to parse and print
# it, or to send it to a process and back as objects.
_START_COST = {"thread": 0.02, "process": 0.08}
_TEXT_COST = 60e-9
_SENDING_COST = 40e-9
_TASK_COST = 80e-6  # to send a process one task's header, order and outcome
_SAMPLE_TIME = 0.02
_WARM_UP = 0.05  # the most that the first task is taken to spend on imports and memos


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """A pass manager's executors, started on demand and kept between runs."""

    def __init__(
        self,
        executor: str,
        jobs: int | None,
        timeout: float | None,
        shuffle: int | None,
        verbose: bool,
        scheduler: Any = None,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        if scheduler is not None and executor not in ("auto", "dask"):
            raise ValueError(f"a scheduler is for the dask executor, not for the {executor} one")
        if scheduler is not None or executor == "dask":
            executor = "dask"
            _check_dask(scheduler, timeout)
        self.jobs = jobs or available_cores()
        self.timeout = timeout
        self.meter = Meter(progress)
        # In a worker that compiles whole files: told the name of each pass before it runs.
        self.announce: Callable[[str], None] | None = None
        self._most_jobs = jobs
        self._scheduler = scheduler
        self._shuffle = shuffle
        self._verbose = verbose
        self._is_auto = executor == "auto" and timeout is None
        has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
        preferred = "process" if has_gil or timeout is not None else "thread"
        self.kind = preferred if executor == "auto" else executor
        if self._is_auto and self.jobs == 1:
            self.kind = "serial"
        self._executor: Executor | None = None

    def log(self, message: str) -> None:
        if self._verbose:
            from loguru import logger

            from ...instrument.output import divert

            sink = divert(None)  # this is not the passes' output
            logger.opt(depth=1).info("{}", message)
            divert(sink)

    def run(
        self, runner: Runner, step: Step | None, parent: Operation, job: Job, tasks: list[Task]
    ) -> list[Outcome]:
        """Run the tasks, or those before the one that ends the run; return outcomes in order."""
        with self.meter.stage(tasks):
            return self._run(runner, step, parent, job, tasks)

    def _run(
        self, runner: Runner, step: Step | None, parent: Operation, job: Job, tasks: list[Task]
    ) -> list[Outcome]:
        name = "reading and printing" if step is None else f"'{step}'"
        outcomes: list[Outcome] = []
        if step is not None and all(task.plan is None for task in tasks):
            self.log(f"{name} finds nothing to run on in {describe(parent)}")
            name = "reading and printing"
        if not tasks:
            return outcomes
        if runner.checks and step is not None:
            from ..checking import run_checked

            def run_here(task: Task) -> Outcome:
                return self._run_one(runner, job, task, not self._stays_here(task, 0))

            return run_checked(runner, step, parent, job, tasks, run_here)
        twins = [each.split() for each in runner.hooks]
        obstacle = _obstacle(runner, step, twins)
        if obstacle or (self.kind == "serial" and self._shuffle is None):
            why = obstacle if obstacle and self.kind != "serial" else "the executor is serial"
            self.log(f"{name} runs in this process, in order: {why}")
            return self._run_here(runner, job, tasks, False)
        if self._is_auto and self._shuffle is None:
            outcomes = self._run_here(runner, job, tasks, True)
            tasks = tasks[len(outcomes) :]
            if not tasks or (outcomes and ends_run(outcomes[-1], runner.fail_fast)):
                self.log(f"auto: {name} ran serial: too little work to share between workers")
                return outcomes
        job.twins = [each for each in twins if each is not None]
        with CAPTURE:
            outcomes += self._fan_out(runner, step, parent, job, tasks, name)
        return outcomes

    def _stays_here(self, task: Task, total: int) -> bool:
        """Whether a task holds so much of the work that its own children should be shared out."""
        if task.plan is None:
            has_children = task.op.has_trait(traits.SYMBOL_TABLE)
        else:
            has_children = task.plan.has_adaptors and task.op.has_trait(traits.SYMBOL_TABLE)
        return has_children and (task.is_opened_here or task.size * self.jobs * 2 > total)

    def _run_here(
        self, runner: Runner, job: Job, tasks: list[Task], for_now: bool
    ) -> list[Outcome]:
        """Run tasks in order. With `for_now`, stop once workers would finish the rest sooner."""
        outcomes: list[Outcome] = []
        total = left = sum(task.size for task in tasks)
        live = sum(task.live_size for task in tasks)
        largest = max(task.size for task in tasks)
        start = time.perf_counter()
        for task in tasks:
            elapsed = time.perf_counter() - start
            count = len(tasks) - len(outcomes)
            if for_now and self.wants_workers(elapsed, total, left, largest, live, count):
                break
            whole = not self._stays_here(task, total)
            outcomes.append(self._run_one(runner, job, task, whole))
            left, live = left - task.size, live - task.live_size
            if len(outcomes) == 1:
                start += min(time.perf_counter() - start, _WARM_UP)
            if ends_run(outcomes[-1], runner.fail_fast):
                break
        return outcomes

    def wants_workers(
        self, elapsed: float, total: int, left: int, largest: int, live: int, count: int = 0
    ) -> bool:
        """Whether `auto` should stop working here, with `left` of `total` characters to go."""
        if not self._is_auto or self._shuffle is not None or self.kind == "serial":
            return True
        rate = _TEXT_COST * (left - live) / left
        if elapsed > _SAMPLE_TIME and left < total:
            rate = max(rate, elapsed / (total - left))
        saved = rate * (left - max(min(largest, left), left / self.jobs))
        sending = _SENDING_COST * live + _TASK_COST * count if self.kind == "process" else 0.0
        return saved > _START_COST[self.kind] + sending

    def _run_one(self, runner: Runner, job: Job, task: Task, whole: bool) -> Outcome:
        runner.pool = None if whole else self
        self.meter.start(task.index)
        try:
            outcome = run_task(runner, job, task, task.plan, whole)
        finally:
            runner.pool = self
        self.meter.finish(task.index)
        return outcome

    def _fan_out(
        self,
        runner: Runner,
        step: Step | None,
        parent: Operation,
        job: Job,
        tasks: list[Task],
        name: str,
    ) -> list[Outcome]:
        total = sum(task.size for task in tasks)
        nested = {task for task in tasks if self._stays_here(task, total)}
        here = [task for task in tasks if task in nested or not self._is_worth_sending(task)]
        kept = set(here)
        shared = [task for task in tasks if task not in kept]
        executor = self.start() if shared and self.kind != "serial" else None
        schedule = self.schedule(shared, runner.fail_fast)
        is_refused = False
        if executor is not None:
            try:
                executor.run(runner, step, parent, job, schedule)
                reason = "auto: enough work to share; " if self._is_auto else ""
                self.log(
                    f"{reason}{name}: {len(shared)} tasks, {schedule.jobs} {self.kind} workers"
                )
            except CannotCross as obstacle:
                self.log(f"{name} runs in this process, in order: {obstacle}")
                is_refused = True
        if is_refused:  # outside the `except`, which would show in a pass's traceback
            job.twins = job.twins if job.must_log else None
            return self._run_here(runner, job, tasks, False)
        while batch := schedule.take():  # the serial executor, shuffled
            for task in batch:
                schedule.finish(self._run_one(runner, job, task, True))
        ended = [x.index for x in schedule.outcomes if ends_run(x, runner.fail_fast)]
        for task in here:
            if not ended or task.index < min(ended):
                schedule.finish(self._run_one(runner, job, task, task not in nested))
        return sorted(schedule.outcomes, key=lambda outcome: outcome.index)

    def _is_worth_sending(self, task: Task) -> bool:
        """Packing objects for a process costs as much as printing them here."""
        if not task.op.has_trait(traits.ISOLATED):
            return False
        is_near = self.kind in ("serial", "thread")
        return task.plan is not None or is_near or task.live_size * 2 < task.size

    def schedule(self, tasks: list[T], fail_fast: bool) -> Schedule[T]:
        random: Random | None = None
        if self._shuffle is not None:
            import random as module

            random = module.Random(self._shuffle)
        schedule = Schedule(tasks, max(min(self.jobs, len(tasks)), 1), fail_fast, random)
        schedule.on_finish = self.meter.finish
        return schedule

    def start(self) -> Executor:
        """The executor. On a cluster, `jobs` follows the number of threads that it has now."""
        if self.kind == "dask":
            from .cluster import ClusterExecutor

            if not isinstance(self._executor, ClusterExecutor):
                self._executor = ClusterExecutor(self._scheduler, self.jobs)
            if self._scheduler is not None:
                self.jobs = min(self._executor.threads(), self._most_jobs or sys.maxsize)
        elif self._executor is None and self.kind == "thread":
            from .threads import ThreadExecutor

            self._executor = ThreadExecutor(self.jobs)
        elif self._executor is None:
            from .processes import ProcessExecutor

            self._executor = ProcessExecutor(self.timeout)
        return self._executor

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.close()


def _check_dask(scheduler: Any, timeout: float | None) -> None:
    from importlib.util import find_spec

    if timeout is not None:
        raise ValueError("a task timeout needs processes: a dask task cannot be stopped")
    if not (scheduler is None or isinstance(scheduler, str) or hasattr(scheduler, "submit")):
        raise TypeError(f"the scheduler is an address or a distributed.Client, not {scheduler!r}")
    if find_spec("distributed") is None:
        raise ClusterError("the dask executor needs the extra: pip install 'nestpass[cluster]'")


def _obstacle(runner: Runner, step: Step | None, twins: list[Instrumentation | None]) -> str:
    """Why tasks must run here and in IR order, if they must."""
    if runner.handlers:
        return "an action handler, such as a debug counter, must see actions in serial order"
    for hook, twin in zip(runner.hooks, twins, strict=True):
        if twin is None:
            return f"instrumentation {type(hook).__name__} cannot split and merge"
    return "" if step is None else step.why_uncopyable
