"""A job is all that the tasks of one batch share. Each kind of work is a subclass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ...ir import Context
from ..errors import CannotCross as CannotCross
from ..user_code.description import UserCode
from .results import Outcome
from .tasks import Performer, Seat, Task, perform

if TYPE_CHECKING:
    from .link import Link

# Smaller batches cost more in messages than they gain in balance.
_SMALLEST_BATCH = 20_000
_LARGEST_BATCH = 600_000
# Each batch ends with a look for writes. It may hash so many bytes for each character of the batch.
_BYTES_HASHED = 10


class Parcel(Protocol):
    """A job as it is pickled for another process."""

    def open(self, seat: Seat, link: Link) -> Performer:
        """The performer there. It is given what `Job.order` makes of each task."""


class Memo(Protocol):
    """How the outcomes of one job are kept in the cache."""

    def key(self, task: Any) -> bytes | None:
        """A digest of all that is known to decide the outcome, or `None` to keep nothing."""

    def recall(self, task: Any, entry: bytes) -> Outcome | None:
        """The outcome in an entry, if it still holds. Raises `DamagedEntry`."""

    def early_entry(self, outcome: Outcome) -> bytes | None:
        """The entry for an outcome that has just arrived, if it can be made before the others have.

        `entries` then leaves that one out.
        """

    def entries(self, computed: list[Outcome], recalled: list[Outcome]) -> dict[int, bytes]:
        """The entries for those `computed` outcomes that can be kept, by index."""

    def confirm(self, task: Any, computed: Outcome, entry: bytes | None, earlier: bytes) -> bool:
        """Whether a new entry says what an earlier one did. If not, fail the outcome."""

    def report(self, hits: int, log: Callable[[str], None]) -> None:
        """Say how it went."""


class Audit(Protocol):
    """How to find out whether the outcomes of one job depend on the order of its tasks."""

    def rehearsal(self) -> tuple[Job, list[Any]]:
        """A job and tasks to run in another process, whose outcomes are only compared."""

    def excuse(self, why: str) -> None:
        """Say that there can be no rehearsal."""

    def expect(self, rehearsed: list[Outcome]) -> None:
        """The job's tasks run here next. Have one fail if it differs from its rehearsal."""


class Job:
    """The dispatch chain and the executors know work only through this."""

    says_in_order = "{title} runs in this process, in order: {why}"
    says_too_little = "auto: {title} ran serial: too little work to share between workers"
    says_shared = "{title}: {count} tasks, {jobs} {kind} workers"

    prefers_threads = False
    """Whether its tasks only wait for other programs, and time those themselves."""
    keeps_order = False
    """Whether a batch should be neighbours in IR order, rather than the largest tasks left."""

    def __init__(self, context: Context, fail_fast: bool) -> None:
        self.context = context
        self.fail_fast = fail_fast
        self.is_logged = False
        """Set once tasks may finish out of order. Each then keeps what it says in its outcome."""
        self.on_arrival: Callable[[Outcome], None] | None = None
        """Given each outcome from another process, while the workers go on."""
        self.is_audited = False
        """Set while tasks must run here, in order, to be compared with a rehearsal."""
        self.stops_at_write = False
        """Set while tasks must not go on after one that has changed the user's variables."""

    @property
    def code(self) -> UserCode | None:
        """What workers must copy and observe to do its tasks, if anything."""
        return None

    def title(self, tasks: Sequence[Any]) -> str:
        """What the log calls it."""
        raise NotImplementedError

    def notice(self) -> str:
        """Anything that the log should say first."""
        return ""

    def obstacle(self, shares_files: bool) -> str:
        """Why tasks must run here and in order, if they must."""
        return ""

    def batch_sizes(self, total: int, jobs: int) -> tuple[int, int]:
        """The least and most to give a worker at a time, in characters of text."""
        least, code = min(_SMALLEST_BATCH, total // (jobs * 16)), self.code
        if code is not None and not code.is_stock and code.watch.snapshot.is_volatile:
            least = max(least, min(code.watch.snapshot.size // _BYTES_HASHED, total // jobs + 1))
        return least, max(least, _LARGEST_BATCH)

    def divides(self, task: Any, share: int) -> bool:
        """Whether to run a task here and share out its parts, as it is above a worker's `share`."""
        return False

    def is_worth_sending(self, task: Any, is_near: bool) -> bool:
        """Whether a worker should have a task. One that `is_near` shares this process."""
        return True

    def here(self, share: int) -> Performer:
        """A performer on this thread. It may hand out the parts of a task that it `divides`."""
        raise NotImplementedError

    def for_thread(self, seat: Seat) -> Performer:
        """A performer with clones of its own. Raises `CannotCross`."""
        raise NotImplementedError

    def parcel(self, link: Link, shares_files: bool) -> Parcel:
        """For workers in other processes, which may not see our files. Any error keeps it here."""
        raise NotImplementedError

    def order(self, task: Any) -> Any:
        """A task as it is pickled for another process. It must have the task's `index`."""
        return task

    def receive(self, task: Any, outcome: Outcome) -> None:
        """Finish an outcome that has come from another process."""

    def blame(self, task: Any, event: str) -> Outcome:
        """The outcome of a task that has lost its worker. `event` names the pass and its fate."""
        raise NotImplementedError

    def interrupt(self) -> None:
        """End whatever the threads that perform its tasks are waiting for."""

    def memo(self, log: Callable[[str], None]) -> Memo | None:
        """`None` if this job goes past the cache."""
        return None

    def audit(self, tasks: Sequence[Any]) -> Audit | None:
        """`None` if `check=True` has nothing to compare in this job."""
        return None


class Dispatch(Protocol):
    """One link of the chain that decides who runs tasks."""

    def run(self, job: Job, tasks: Sequence[Task]) -> list[Outcome]:
        """The outcomes, in order, of at least the tasks up to the first that ends the run."""


class InOrder:
    """The whole chain inside a worker, which has nobody to hand tasks to."""

    def run(self, job: Job, tasks: Sequence[Task]) -> list[Outcome]:
        return list(perform(job.here(0), tasks, job.fail_fast))


IN_ORDER: Dispatch = InOrder()
