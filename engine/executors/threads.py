"""The thread executor: workers change their anchors in place."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

from ...instrument.output import name_worker
from ...ir import Operation
from ..plan import Plan, Step
from ..runner import Runner
from ..task import Job, run_task
from .base import Clones
from .schedule import Schedule


class ThreadExecutor:
    """Clones stay warm between runs. Threads do not, so that the process can still fork."""

    def __init__(self, jobs: int) -> None:
        self._workers = [Clones() for _ in range(jobs)]

    def run(
        self, runner: Runner, step: Step | None, parent: Operation, job: Job, schedule: Schedule
    ) -> None:
        plans: list[dict[Plan | None, Plan]] = [{} for _ in range(schedule.jobs)]
        if step is not None:
            for clones, own in zip(self._workers, plans, strict=False):
                copies = clones.plans(step.serial, lambda: deepcopy(step.blueprint or []), parent)
                own.update(zip(step.plans, copies, strict=True))
        with ThreadPoolExecutor(schedule.jobs, "nestpass") as threads:
            try:
                futures = [
                    threads.submit(self._work, number, runner, plans[number], job, schedule)
                    for number in range(schedule.jobs)
                ]
                for future in futures:
                    future.result()
            finally:
                schedule.cancel()

    def _work(
        self,
        number: int,
        coordinator: Runner,
        plans: dict[Plan | None, Plan],
        job: Job,
        schedule: Schedule,
    ) -> None:
        name_worker(f"thread-{number + 1}")
        runner = Runner(coordinator.context, coordinator.verify_each, coordinator.fail_fast)
        runner.identity = self._workers[number].identity
        while batch := schedule.take():
            time.sleep(schedule.delay())
            for task in batch:
                if schedule.is_wanted(task):
                    schedule.finish(run_task(runner, job, task, plans.get(task.plan), True))

    def close(self) -> None:
        self._workers.clear()
