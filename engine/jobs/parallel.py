"""What placement and the executors need of a job whose tasks may go to workers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from .job import Job
from .results import Outcome
from .tasks import Performer, WorkerState

if TYPE_CHECKING:
    from .link import Link

# Smaller batches cost more in messages than they gain in balance.
_SMALLEST_BATCH = 20_000
_LARGEST_BATCH = 600_000
# After each batch, the user's variables are checked for writes. That check may hash this many bytes
# for each character of the batch.
_BYTES_HASHED = 10


class Payload(Protocol):
    """A job as it is pickled for another process."""

    def open(self, worker_state: WorkerState, link: Link) -> Performer:
        """The performer there. It is given what `ParallelJob.order` makes of each task."""


class ParallelJob(Job):
    """A job whose tasks may go to workers. There, each task logs its output in its outcome."""

    says_too_little = "auto: {title} ran serial: too little work to share between workers"
    says_shared = "{title}: {count} tasks, {jobs} {kind} workers"

    prefers_threads = False
    """Whether its tasks only wait for other programs, and time those themselves."""
    keeps_order = False
    """Whether a batch should be neighbours in IR order, rather than the largest tasks left."""

    # For placement.

    def obstacle(self, shares_files: bool) -> str:
        """Why tasks must run here and in order, if they must."""
        return ""

    def divides(self, task: Any, share: int) -> bool:
        """Whether to run a task here and share out its parts, as it is above a worker's `share`."""
        return False

    def is_worth_sending(self, task: Any, is_near: bool) -> bool:
        """Whether a worker should have a task. One that `is_near` shares this process."""
        return True

    def check_size(self) -> int:
        """How many characters of tasks pay for a check for writes. It is 0 if none is made."""
        code = self.code
        return 0 if code is None or code.is_stock else code.watch.size // _BYTES_HASHED + 1

    def has_memos(self) -> bool:
        """Then each worker goes in IR order, as the first of two equal keys decides the answer."""
        code = self.code
        return code is not None and not code.is_stock and bool(code.watch.snapshot.memos)

    def batch_sizes(self, total: int, jobs: int) -> tuple[int, int]:
        """The least and most to give a worker at a time, in characters of text."""
        least = min(_SMALLEST_BATCH, total // (jobs * 16))
        least = max(least, min(self.check_size(), total // jobs + 1))
        return least, max(least, _LARGEST_BATCH)

    # For threads.

    def for_thread(self, worker_state: WorkerState) -> Performer:
        """A performer with clones of its own. Raises `CannotCross`."""
        raise NotImplementedError

    def interrupt(self) -> None:
        """End whatever the threads that perform its tasks are waiting for."""

    # For other processes.

    def payload(self, link: Link, shares_files: bool) -> Payload:
        """The job as it is sent to other processes, which may not see our files.

        If this raises, the job runs in the coordinator.
        """
        raise NotImplementedError

    def order(self, task: Any) -> Any:
        """A task as it is pickled for another process. It must have the task's `index`."""
        return task

    def receive(self, task: Any, outcome: Outcome) -> None:
        """Finish an outcome that has come from another process."""

    def blame(self, task: Any, event: str) -> Outcome:
        """The outcome of a task that has lost its worker. `event` names the pass and its fate."""
        raise NotImplementedError
