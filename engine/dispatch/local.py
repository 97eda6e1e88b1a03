"""Tasks that run in the coordinator, where a write to the user's variables simply takes effect."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from ..jobs.job import Demands, Job
from ..jobs.results import Outcome
from ..jobs.tasks import Task, perform
from .estimate import Estimate
from .progress import Meter

if TYPE_CHECKING:
    from ..executors.schedule import Schedule
    from ..user_code.watch import Watch


class Local:
    """Runs tasks in the coordinator. A task that is larger than `share` may hand out its parts."""

    def __init__(self, job: Job, meter: Meter, share: int, demands: Demands) -> None:
        self.share = share
        self.demands = demands
        self._job = job
        self._meter = meter

    def logged(self) -> Local:
        """A copy that logs each task's output, for tasks that may finish out of order."""
        return Local(self._job, self._meter, self.share, self.demands._replace(is_logged=True))

    def _watch(self) -> Watch | None:
        code = self._job.code
        return None if code is None or code.is_stock else code.watch

    def run(
        self,
        tasks: Sequence[Task],
        estimate: Estimate | None = None,
        *,
        watches: bool = False,
        stops: bool = False,
    ) -> list[Outcome]:
        """With an `estimate`, stop once workers would finish the rest sooner.

        If it `watches`, outcomes say what they `wrote`, and if it `stops`, a write ends it. The
        demands may ask for both.
        """
        job, meter, outcomes = self._job, self._meter, list[Outcome]()
        stops = stops or self.demands.stops_at_write
        watch = self._watch() if tasks and (watches or stops) else None

        def begin(task: Task) -> bool:
            meter.start(task.index)
            return estimate is None or estimate.favours_here(task)

        checked = 0
        with watch or nullcontext():
            performer = job.here(self.share, self.demands.is_logged)
            for outcome in perform(performer, tasks, job.fail_fast, begin):
                meter.finish(outcome.index)
                outcomes.append(outcome)
                if watch is not None:
                    # A gap in the indices is a task that has run elsewhere. It must not have missed
                    # a write, so a full check is made before each gap.
                    following = tasks[len(outcomes) : len(outcomes) + 1]
                    is_gap = not following or following[0].index != outcome.index + 1
                    if self._has_written(watch, is_gap, stops, outcomes, checked) and stops:
                        return outcomes
                    checked = len(outcomes) if watch.is_certain else checked
            if watch is not None and checked < len(outcomes):
                self._has_written(watch, True, stops, outcomes, checked)
        return outcomes

    def _has_written(
        self, watch: Watch, is_thorough: bool, stops: bool, outcomes: list[Outcome], checked: int
    ) -> bool:
        variable, code = watch.check(is_thorough, stops), self._job.code
        if variable and code is not None:
            code.note_write(variable)
            for outcome in outcomes[checked:]:
                outcome.wrote = variable
        return bool(variable)

    def run_shuffled(self, schedule: Schedule) -> None:
        """For the serial executor, which has a schedule only to shuffle it."""
        watch = self._watch()
        with watch or nullcontext():
            schedule.empty_into(self._job.here(self.share, True))
        if watch is not None and schedule.outcomes:
            self._has_written(watch, True, False, schedule.outcomes, 0)

    def is_over(self, tasks: Sequence[Task], outcomes: list[Outcome]) -> bool:
        """Whether nothing is to run after these first outcomes."""
        if not outcomes:
            return False
        job, last = self._job, outcomes[-1]
        is_stopped = self.demands.stops_at_write and bool(last.wrote)
        return len(outcomes) == len(tasks) or last.ends_run(job.fail_fast) or is_stopped
