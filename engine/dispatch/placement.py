"""The last link of the chain: which tasks run here, and which go to the executor."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import takewhile
from typing import TYPE_CHECKING

from ...instrument.output import CAPTURE, divert, send
from ...ir.blobs import WeightsNotSent
from ..errors import CannotCross, StateChanged
from ..executors.executor_pool import ExecutorPool
from ..jobs.job import NO_DEMANDS, Demands, Job
from ..jobs.parallel import ParallelJob
from ..jobs.results import Outcome
from ..jobs.tasks import Task
from .estimate import Estimate
from .local import Local
from .progress import Meter

if TYPE_CHECKING:
    from ..executors.schedule import Schedule

_IRREVOCABLE = (
    "a pass changes {}, and {} ran out of order in this process, so the result may differ from a "
    "serial run's. The `auto` and `process` executors give that result"
)


class Placement:
    """Decides which tasks run in the coordinator, and gives the rest to the executor.

    `shuffle` seeds a random schedule, and `progress` is told the share that is done.
    """

    def __init__(
        self,
        executors: ExecutorPool,
        shuffle: int | None,
        verbose: bool,
        progress: Callable[[float], object] | None,
    ) -> None:
        self._executors = executors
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

    def run(self, job: Job, tasks: Sequence[Task], demands: Demands = NO_DEMANDS) -> list[Outcome]:
        if not tasks:
            return []
        with self._meter.stage(tasks):
            if isinstance(job, ParallelJob) and not demands.stays_here:
                return self._place(job, tasks, demands)
            if not demands.stays_here:
                self._tell(job.says_in_order, job, tasks, why="it cannot be divided")
            return Local(job, self._meter, 0, demands).run(tasks)

    def _place(self, job: ParallelJob, tasks: Sequence[Task], demands: Demands) -> list[Outcome]:
        executors = self._executors
        kind, local = executors.kind_for(job), Local(job, self._meter, self._share(tasks), demands)
        obstacle = job.obstacle(executors.shares_files)
        if obstacle or (kind == "serial" and self._shuffle is None):
            why = obstacle if kind != "serial" else "the executor is serial"
            self._tell(job.says_in_order, job, tasks, why=why)
            return local.run(tasks)
        outcomes: list[Outcome] = []
        if executors.is_auto and self._shuffle is None and not job.prefers_threads:
            outcomes = local.run(tasks, Estimate(tasks, kind, executors.jobs))
            if local.is_over(tasks, outcomes):
                if len(outcomes) == len(tasks) or not outcomes[-1].wrote:
                    self._tell(job.says_too_little, job, tasks)
                return outcomes
        obstacle = self._try_here(job, local, kind, tasks, outcomes)
        if not obstacle and not local.is_over(tasks, outcomes):
            try:
                with CAPTURE:
                    rest = tasks[len(outcomes) :]
                    obstacle = self._fan_out(job, local.logged(), kind, rest, outcomes)
                local = local.logged()  # what follows must come after what has been logged
            except CannotCross as refusal:
                obstacle = str(refusal)
        if obstacle and not local.is_over(tasks, outcomes):
            self._tell(job.says_in_order, job, tasks, why=obstacle)
            with CAPTURE if local.demands.is_logged else nullcontext():
                outcomes += local.run(tasks[len(outcomes) :])
        return outcomes

    def _share(self, tasks: Sequence[Task]) -> int:
        """The size above which a task would keep one worker busy long after the others."""
        return sum([task.size for task in tasks]) // (self._executors.jobs * 2)

    def _try_here(
        self,
        job: ParallelJob,
        local: Local,
        kind: str,
        tasks: Sequence[Task],
        outcomes: list[Outcome],
    ) -> str:
        """Why the user's code keeps the rest of the tasks here, if it does.

        Most passes that change their variables do so on every anchor. To find that out here costs
        one task, and nothing has to be done twice. It adds to the `outcomes`.
        """
        code, is_near, is_auto = job.code, self._executors.is_near(kind), self._executors.is_auto
        if code is None or code.is_stock:
            return ""
        while not (obstacle := code.obstacle(not is_auto, is_near)):
            task = tasks[len(outcomes)]
            # If the user's code holds locks, a task may wait for another, so none is tried alone.
            is_tried = not code.snapshot().has_locks if is_near else is_auto
            if not is_tried or len(tasks) == 1 or (not is_near and task.size > local.share // 4):
                break
            outcomes += local.run([task], watches=True)
            if local.is_over(tasks, outcomes) or not outcomes[-1].wrote:
                break
        return obstacle

    def _fan_out(
        self,
        job: ParallelJob,
        local: Local,
        kind: str,
        tasks: Sequence[Task],
        outcomes: list[Outcome],
    ) -> str:
        """Run tasks on the executor, and add to the `outcomes`. If some must run here, return
        why."""
        is_in_place, code = kind in ("serial", "thread"), job.code
        shared: list[Task] = []
        kept: list[Task] = []
        for task in tasks:
            is_sent = not job.divides(task, local.share) and job.is_worth_sending(task, is_in_place)
            (shared if is_sent else kept).append(task)
        executor = self._executors.executor(kind) if shared and kind != "serial" else None
        schedule = self._schedule(job, shared, local.demands)
        if executor is not None:
            try:
                try:
                    executor.run(job, schedule)
                except WeightsNotSent:
                    self.log("a pass reads weights, so the workers get their bytes from now on")
                    self._sends_weights = True
                    schedule = self._schedule(job, shared, local.demands)
                    executor.run(job, schedule)
            except StateChanged as change:
                assert code is not None
                code.note_write(str(change), is_last=True)
                done = {outcome.index: outcome for outcome in schedule.outcomes}
                outcomes += [done[x.index] for x in takewhile(lambda x: x.index in done, tasks)]
                schedule.settle(outcomes)
                return code.obstacle(False, False)
            reason = "auto: enough work to share; " if self._executors.is_auto else ""
            self._tell(reason + job.says_shared, job, shared, jobs=schedule.jobs, kind=kind)
        else:
            local.run_shuffled(schedule)
        found = schedule.outcomes
        variable = next((each.wrote for each in found if each.wrote), "")
        end = min([x.index for x in found if x.ends_run(job.fail_fast)], default=sys.maxsize)
        here = local.run([x for x in kept if x.index < end], watches=True, stops=not is_in_place)
        if here and here[-1].wrote and not is_in_place:  # later tasks should have seen that write
            found = [each for each in found if each.index < here[-1].index]
        elif not variable and any(each.wrote for each in here) and shared:
            variable = next(each.wrote for each in here if each.wrote)
        outcomes += sorted(found + here, key=lambda outcome: outcome.index)
        schedule.settle(found)
        if variable:
            send(
                "stderr", f"nestpass: warning: {_IRREVOCABLE.format(variable, job.title(tasks))}\n"
            )
        elif code is not None and len(found + here) < len(tasks) and here and here[-1].wrote:
            if not (local.demands.stops_at_write or here[-1].ends_run(job.fail_fast)):
                code.note_write(here[-1].wrote, is_last=True)
                return code.obstacle(False, False)
        return ""

    def _schedule(self, job: ParallelJob, tasks: list[Task], demands: Demands) -> Schedule:
        from ..executors.schedule import Schedule

        random = None
        if self._shuffle is not None:
            from random import Random

            random = Random(self._shuffle)
        schedule = Schedule(job, tasks, max(min(self._executors.jobs, len(tasks)), 1), random)
        schedule.sends_weights, schedule.cuts = self._sends_weights, demands.cuts
        schedule.on_finish, schedule.on_arrival = self._meter.finish, demands.on_arrival
        return schedule
