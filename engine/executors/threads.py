"""The thread executor: workers change their anchors in place."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import Any

from ...instrument.output import name_worker
from ...ir import Operation
from ..plan import Plan, Step
from ..runner import Runner
from ..task import Job, Outcome, Task, run_task
from .base import CannotCross, Clones
from .schedule import Schedule
from .whole_files import Blueprint, Compiler, FileTask


class ThreadExecutor:
    """Clones stay warm between runs. Threads do not, so that the process can still fork."""

    def __init__(self, jobs: int) -> None:
        self._workers = [Clones() for _ in range(jobs)]

    def run(
        self,
        runner: Runner,
        step: Step | None,
        parent: Operation,
        job: Job,
        schedule: Schedule[Task],
    ) -> None:
        plans: list[dict[Plan | None, Plan]] = [{} for _ in range(schedule.jobs)]
        if step is not None:
            for clones, own in zip(self._workers, plans, strict=False):
                copies = clones.plans(step.serial, lambda: deepcopy(step.blueprint or []), parent)
                own.update(zip(step.plans, copies, strict=True))

        def worker(number: int) -> Callable[[Task], Outcome]:
            own = Runner(runner.context, runner.verify_each, runner.fail_fast)
            own.identity = self._workers[number].identity
            return lambda task: run_task(own, job, task, plans[number].get(task.plan), True)

        _share(schedule, worker)

    def run_files(self, blueprint: Blueprint, schedule: Schedule[FileTask]) -> None:
        try:
            compilers = [Compiler.cloned(deepcopy(blueprint)) for _ in range(schedule.jobs)]
        except Exception as error:
            raise CannotCross(f"it cannot be copied ({error})") from None
        _share(schedule, lambda number: compilers[number].run)

    def close(self) -> None:
        self._workers.clear()


def _share(schedule: Schedule[Any], worker: Callable[[int], Callable[[Any], Outcome]]) -> None:
    """Empty the schedule. Each thread calls `worker` once, for the function that runs its tasks."""

    def work(number: int) -> None:
        name_worker(f"thread-{number + 1}")
        run = worker(number)
        while batch := schedule.take():
            time.sleep(schedule.delay())
            for task in batch:
                if schedule.is_wanted(task):
                    schedule.finish(run(task))

    with ThreadPoolExecutor(schedule.jobs, "nestpass") as threads:
        try:
            for future in [threads.submit(work, number) for number in range(schedule.jobs)]:
                future.result()
        finally:
            schedule.cancel()
