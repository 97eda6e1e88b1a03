"""A pass manager's executors: which kind it has, and starting it when first needed."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, Protocol

from ..errors import ClusterError
from ..jobs.parallel import ParallelJob
from .cores import available_cores

if TYPE_CHECKING:
    from .schedule import Schedule

_NAMES = ("auto", "serial", "thread", "process", "dask")
_USERS = "pool"  # the kind of an executor that the user owns


class Executor(Protocol):
    def run(self, job: ParallelJob, schedule: Schedule) -> None:
        """Give the schedule the outcome of each task that it hands out, or raise `CannotCross`."""

    def close(self) -> None: ...


class ExecutorPool:
    """Takes the arguments of `PassManager`. Workers stay warm until it is closed."""

    def __init__(
        self, executor: Any, jobs: int | None, timeout: float | None, scheduler: Any
    ) -> None:
        name = _name_of(executor, scheduler)
        _check_limits(name, jobs, timeout)
        self.jobs = jobs or available_cores()
        self.is_auto = name == "auto" and timeout is None
        self.shares_files = name not in ("dask", _USERS)
        """Whether workers are sure to see this process's files."""
        self._most_jobs = jobs
        self._timeout = timeout
        self._given = executor if name == _USERS else scheduler
        self._kind = self._name = name
        if name == "auto":
            has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
            self._kind = "process" if has_gil or timeout is not None else "thread"
            if self.is_auto and self.jobs == 1:
                self._kind = "serial"
        self.is_serial = self._kind == "serial"
        self._started: dict[str, Any] = {}
        self._owner = os.getpid()

    def kind_for(self, job: ParallelJob) -> str:
        if self._name != "auto" or self._kind == "serial":
            return self._kind
        if job.prefers_threads:
            return "thread"
        # What the user's code writes on a thread cannot be taken back.
        return self._kind if job.code is None or job.code.is_stock else "process"

    def is_near(self, kind: str) -> bool:
        """Whether tasks are known to run in this process."""
        if kind != _USERS:
            return kind in ("serial", "thread")
        from concurrent.futures import ThreadPoolExecutor

        return isinstance(self._given, ThreadPoolExecutor)

    def executor(self, kind: str) -> Executor:
        """On a cluster, `jobs` follows the number of threads that it has now."""
        self._disown_inherited()
        if kind not in self._started:
            self._started[kind] = self._start(kind)
        if kind == "dask" and self._given is not None:
            self.jobs = min(self._started[kind].threads(), self._most_jobs or sys.maxsize)
        found: Executor = self._started[kind]
        return found

    def _start(self, kind: str) -> Executor:
        if kind == "thread":
            from .threads import ThreadExecutor

            return ThreadExecutor(self.jobs)
        if kind == "process":
            from .processes import ProcessExecutor

            return ProcessExecutor(self._timeout, self.is_auto)
        if kind == "dask":
            from .cluster import ClusterExecutor

            return ClusterExecutor(self._given, self.jobs)
        from .user_pools import PoolExecutor

        return PoolExecutor(self._given)

    def _disown_inherited(self) -> None:
        """After a fork, the workers are the parent's to use and to end."""
        if self._owner != os.getpid():
            self._owner, self._started = os.getpid(), {}

    def close(self) -> None:
        self._disown_inherited()
        while self._started:
            self._started.popitem()[1].close()


def _name_of(executor: Any, scheduler: Any) -> str:
    is_pool = not isinstance(executor, (str, type)) and hasattr(executor, "submit")
    if not is_pool and executor not in _NAMES:
        raise ValueError(
            f"the executor is one of {', '.join(_NAMES)}, "
            f"or a concurrent.futures.Executor, not {executor!r}"
        )
    name: str = _USERS if is_pool else executor
    if scheduler is None and name != "dask":
        return name
    if name not in ("auto", "dask"):
        raise ValueError(f"a scheduler is for the dask executor, not for the {name} one")
    if not (scheduler is None or isinstance(scheduler, str) or hasattr(scheduler, "submit")):
        raise TypeError(f"the scheduler is an address or a distributed.Client, not {scheduler!r}")
    return "dask"


def _check_limits(name: str, jobs: int | None, timeout: float | None) -> None:
    if jobs is not None and jobs < 1:
        raise ValueError(f"the number of jobs is at least 1, not {jobs}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"the task timeout is a positive number, not {timeout}")
    if timeout is not None and name not in ("auto", "process"):
        raise ValueError(f"a task timeout needs processes: a {name} task cannot be stopped")
    if name == "dask":
        from importlib.util import find_spec

        if find_spec("distributed") is None:
            raise ClusterError("the dask executor needs the extra: pip install 'nestpass[cluster]'")
