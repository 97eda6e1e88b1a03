"""The second link, for `check=True`: find outcomes that depend on the order of tasks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

from ...instrument.output import CAPTURE
from ..errors import CannotCross
from ..work.jobs import Audit, Dispatch, Job
from ..work.results import Outcome
from ..work.tasks import Task
from ..workers.processes import ProcessExecutor
from ..workers.schedule import Schedule


class Checked:
    """Runs tasks in a new process from last to first, and then here in order."""

    def __init__(self, inner: Dispatch) -> None:
        self._inner = inner

    def run(self, job: Job, tasks: Sequence[Task]) -> list[Outcome]:
        audit = job.audit(tasks) if tasks else None
        if audit is None:
            return self._inner.run(job, tasks)
        audit.expect(_rehearse(audit))
        job.is_audited = True
        with CAPTURE:
            return self._inner.run(job, tasks)


def _rehearse(audit: Audit) -> list[Outcome]:
    job, tasks = audit.rehearsal()
    job.is_logged = True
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
