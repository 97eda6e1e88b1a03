"""The choice of where an adaptor's tasks run."""

from __future__ import annotations

import os
import sys
import time
from typing import TYPE_CHECKING

from ...instrument import Instrumentation
from ...instrument.output import CAPTURE
from ...ir import Operation
from ...ir.traits import IS_ISOLATED, IS_SYMBOL_TABLE
from ..adaptor import ends_run
from ..plan import Step
from ..runner import Runner
from ..task import Job, Outcome, Task, run_task
from .base import CannotCross, Executor
from .schedule import Schedule

if TYPE_CHECKING:
    from random import Random

EXECUTORS = ("auto", "serial", "thread", "process")

# For `auto`, in seconds: to start workers, and for each character of text, to parse and print
# it, or to send it to a process and back as objects.
_START_COST = {"thread": 0.02, "process": 0.08}
_TEXT_COST = 60e-9
_SENDING_COST = 40e-9
_SAMPLE_TIME = 0.02


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """A pass manager's executors, started on demand and kept between runs."""

    def __init__(
        self, executor: str, jobs: int, timeout: float | None, shuffle: int | None, verbose: bool
    ) -> None:
        self.jobs = jobs
        self._timeout = timeout
        self._shuffle = shuffle
        self._verbose = verbose
        self._is_auto = executor == "auto" and timeout is None
        has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
        preferred = "process" if has_gil or timeout is not None else "thread"
        self.kind = preferred if executor == "auto" else executor
        if self._is_auto and jobs == 1:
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
        name = "reading and printing" if step is None else f"'{step}'"
        outcomes: list[Outcome] = []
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
            has_children = task.op._signature.bits & IS_SYMBOL_TABLE != 0
        else:
            has_children = task.plan.has_adaptors and task.op._signature.bits & IS_SYMBOL_TABLE != 0
        return has_children and task.size * self.jobs * 2 > total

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
            if for_now:
                elapsed = time.perf_counter() - start
                rate = _TEXT_COST * (left - live) / left
                if elapsed > _SAMPLE_TIME:
                    rate = max(rate, elapsed / (total - left))
                saved = rate * (left - max(min(largest, left), left / self.jobs))
                sending = _SENDING_COST * live if self.kind == "process" else 0.0
                if saved > _START_COST[self.kind] + sending:
                    break
            whole = not self._stays_here(task, total)
            outcomes.append(self._run_one(runner, job, task, whole))
            left, live = left - task.size, live - task.live_size
            if ends_run(outcomes[-1], runner.fail_fast):
                break
        return outcomes

    def _run_one(self, runner: Runner, job: Job, task: Task, whole: bool) -> Outcome:
        runner.pool = None if whole else self
        try:
            return run_task(runner, job, task, task.plan, whole)
        finally:
            runner.pool = self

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
        schedule = self._schedule(shared, runner.fail_fast)
        if shared and self.kind != "serial":
            try:
                self._start().run(runner, step, parent, job, schedule)
                reason = "auto: enough work to share; " if self._is_auto else ""
                self.log(
                    f"{reason}{name}: {len(shared)} tasks, {schedule.jobs} {self.kind} workers"
                )
            except CannotCross as obstacle:
                self.log(f"{name} runs in this process, in order: {obstacle}")
                job.twins = None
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
        if not task.op._signature.bits & IS_ISOLATED:
            return False
        return task.plan is not None or self.kind != "process" or task.live_size * 2 < task.size

    def _schedule(self, tasks: list[Task], fail_fast: bool) -> Schedule:
        random: Random | None = None
        if self._shuffle is not None:
            import random as module

            random = module.Random(self._shuffle)
        return Schedule(tasks, max(min(self.jobs, len(tasks)), 1), fail_fast, random)

    def _start(self) -> Executor:
        if self._executor is None and self.kind == "thread":
            from .threads import ThreadExecutor

            self._executor = ThreadExecutor(self.jobs)
        elif self._executor is None:
            from .processes import ProcessExecutor

            self._executor = ProcessExecutor(self._timeout)
        return self._executor

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.close()


def _obstacle(runner: Runner, step: Step | None, twins: list[Instrumentation | None]) -> str:
    """Why tasks must run here and in IR order, if they must."""
    if runner.handlers:
        return "an action handler, such as a debug counter, must see actions in serial order"
    for hook, twin in zip(runner.hooks, twins, strict=True):
        if twin is None:
            return f"instrumentation {type(hook).__name__} cannot split and merge"
    return "" if step is None else step.why_uncopyable
