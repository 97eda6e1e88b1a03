"""What `check=True` needs of a job whose outcomes must not depend on the order of its tasks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from .job import Job
from .parallel import ParallelJob
from .results import Outcome


class Audit(Protocol):
    """How to find out whether the outcomes of one job depend on the order of its tasks."""

    def rehearsal(self) -> tuple[ParallelJob, list[Any]]:
        """A job and tasks for a trial run in another process, whose outcomes are only compared."""

    def excuse(self, why: str) -> None:
        """Tell the user why there can be no trial run."""

    def expect(self, rehearsed: list[Outcome]) -> None:
        """The job's tasks run here next. Have one fail if it differs from its rehearsal."""


class AuditedJob(Job):
    def audit(self, tasks: Sequence[Any]) -> Audit | None:
        """`None` if there is nothing to compare in this job."""
        raise NotImplementedError
