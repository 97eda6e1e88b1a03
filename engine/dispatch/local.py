"""Tasks that run in the coordinator, where a write to the user's variables simply takes effect."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from ..jobs.job import Demands, Job
from ..jobs.results import Outcome
from ..jobs.spans import Spans
from ..jobs.tasks import Task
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
        # Workers may follow an estimate, and a watch that exists must show them the present.
        watches |= estimate is not None and job.code is not None and job.code.has_watch
        watch = self._watch() if tasks and (watches or stops) else None
        spans = Spans(watch, self.demands.cuts, stops)

        def begin(task: Task) -> bool:
            meter.start(task.index)
            return estimate is None or estimate.favours_here(task)

        with watch or nullcontext():
            performer = job.here(self.share, self.demands.is_logged)
            for outcome in spans.perform(performer, tasks, job.fail_fast, begin):
                meter.finish(outcome.index)
                outcomes.append(outcome)
        if spans.variable and job.code is not None:
            job.code.note_write(spans.variable)
        return outcomes

    def run_shuffled(self, schedule: Schedule) -> None:
        """For the serial executor, which has a schedule only to shuffle it."""
        watch = self._watch()
        with watch or nullcontext():
            variable = schedule.empty_into(self._job.here(self.share, True), watch)
        schedule.note_write(variable)

    def is_over(self, tasks: Sequence[Task], outcomes: list[Outcome]) -> bool:
        """Whether nothing is to run after these first outcomes."""
        if not outcomes:
            return False
        job, last = self._job, outcomes[-1]
        is_stopped = self.demands.stops_at_write and bool(last.wrote)
        return len(outcomes) == len(tasks) or last.ends_run(job.fail_fast) or is_stopped
