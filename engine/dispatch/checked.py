"""The second link, for `check=True`: find outcomes that depend on the order of tasks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

from ...instrument.output import CAPTURE
from ..errors import CannotCross
from ..executors.processes import ProcessExecutor
from ..executors.schedule import Schedule
from ..jobs.audits import Audit, AuditedJob
from ..jobs.job import NO_DEMANDS, Demands, Dispatch, Job
from ..jobs.results import Outcome
from ..jobs.tasks import Task


class Checked:
    """Runs tasks in a new process from last to first, and then here in order."""

    def __init__(self, inner: Dispatch) -> None:
        self._inner = inner

    def run(self, job: Job, tasks: Sequence[Task], demands: Demands = NO_DEMANDS) -> list[Outcome]:
        audit = job.audit(tasks) if tasks and isinstance(job, AuditedJob) else None
        if audit is None:
            return self._inner.run(job, tasks, demands)
        audit.expect(_rehearse(audit))
        with CAPTURE:
            return self._inner.run(job, tasks, demands._replace(stays_here=True))


def _rehearse(audit: Audit) -> list[Outcome]:
    job, tasks = audit.rehearsal()
    schedule = Schedule(job, tasks, 1, None)
    schedule.go_backwards()
    try:
        if obstacle := job.obstacle(True):
            raise CannotCross(obstacle)
        with closing(ProcessExecutor(None)) as executor:
            executor.run(job, schedule)
    except CannotCross as obstacle:
        audit.excuse(str(obstacle))
    return schedule.outcomes
