"""A job is all that the tasks of one batch share. Each kind of work is a subclass.

`Job` has what it takes to run tasks in this process. A kind of work adds `ParallelJob` to reach
workers, `CachedJob` for the cache and `AuditedJob` for `check=True`.
"""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ...ir import Context
from ..user_code.description import UserCode
from .results import Outcome
from .tasks import Performer, Task, perform


class Job:
    """The dispatch chain knows work only through this and its subclasses."""

    says_in_order = "{title} runs in this process, in order: {why}"

    def __init__(self, context: Context, fail_fast: bool) -> None:
        self.context = context
        self.fail_fast = fail_fast

    @property
    def code(self) -> UserCode | None:
        """The user's code that this job's tasks may run, if any."""
        return None

    def title(self, tasks: Sequence[Any]) -> str:
        """What the log calls it."""
        raise NotImplementedError

    def here(self, share: int, is_logged: bool) -> Performer:
        """A performer on this thread. It may hand out the parts of a task above this `share`.

        If it `is_logged`, each task keeps what it says in its outcome.
        """
        raise NotImplementedError


class Demands(NamedTuple):
    """What a caller, or an earlier link of the chain, asks of the later links."""

    is_logged: bool = False
    """Tasks keep what they say in their outcomes, also if they run here and in order."""
    stays_here: bool = False
    """All tasks run in this process, in order, and hand out no parts."""
    cuts: frozenset[int] | None = None
    """If outcomes are for the cache, the indices of the tasks that should start a new span.

    Spans are then kept short, and none runs after one that has changed the user's variables.
    """
    on_arrival: Callable[[Outcome], None] | None = None
    """Given each outcome from another process, while the workers go on."""

    @property
    def stops_at_write(self) -> bool:
        return self.cuts is not None


NO_DEMANDS = Demands()


class Dispatch(Protocol):
    """One link of the chain that decides who runs tasks."""

    def run(self, job: Job, tasks: Sequence[Task], demands: Demands = NO_DEMANDS) -> list[Outcome]:
        """The outcomes, in order, of at least the tasks up to the first that ends the run."""


class InOrder:
    """The whole chain inside a worker, which has nobody to hand tasks to."""

    def run(self, job: Job, tasks: Sequence[Task], demands: Demands = NO_DEMANDS) -> list[Outcome]:
        return list(perform(job.here(0, demands.is_logged), tasks, job.fail_fast))


IN_ORDER: Dispatch = InOrder()
