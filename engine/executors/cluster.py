"""The Dask executor. It sends the messages of the process executor, as Dask tasks."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from importlib.metadata import version
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker, LocalCluster

from ..errors import ClusterError
from ..jobs.parallel import ParallelJob
from ..jobs.tasks import Task
from .schedule import Schedule
from .session import Session
from .shipping import Shipper

_LOOPBACK = "127.0.0.1"
_BATCHES_PER_THREAD = 2  # so that none waits for the round trip
_POLL = 0.5

# A task that is lost with its worker runs again as a batch of one. If that is lost too, it runs
# with no other task of ours beside it. Only a loss in that last run fails the task.
_LOSSES_BEFORE_SOLITUDE = 2


def _entry_point() -> Callable[..., Any]:
    """A function that Dask sends as code, so that it runs whatever is installed over there."""
    package, wanted, module = "nestpass", version("nestpass"), f"{__package__}.cluster_worker"

    def nestpass(*arguments: Any) -> Any:
        from importlib import import_module, metadata

        found = next((each.version for each in metadata.distributions(name=package)), None)
        if found == wanted:
            return import_module(module).answer(*arguments)
        has = f"no {package}" if found is None else f"{package} {found}"
        return f"a Dask worker has {has}, but this is {package} {wanted}: install the same on all"

    return nestpass


class ClusterExecutor:
    """Uses a client or an address; without either, starts a local cluster of `jobs` workers."""

    def __init__(self, scheduler: Any, jobs: int) -> None:
        self.name = os.urandom(8).hex()
        self.numbers = count()
        self.entry = _entry_point()
        self._shipper = Shipper()
        self._vetted: set[str] = set()
        self._owned = ExitStack()
        try:
            self.client: Any = self._connect(scheduler, jobs)
        except (OSError, RuntimeError, ValueError) as error:
            self._owned.close()
            goal = f"reach the Dask scheduler at '{scheduler}'" if scheduler else "start Dask"
            raise ClusterError(f"cannot {goal}: {error}") from None

    def _connect(self, scheduler: Any, jobs: int) -> Any:
        if scheduler is not None and not isinstance(scheduler, str):
            return scheduler
        make_cluster: Any = LocalCluster
        make_client: Any = Client
        if scheduler is None:
            # Without a dashboard Dask still serves a status page, by default on every interface.
            quiet = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
            cluster = make_cluster(
                n_workers=jobs,
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs=quiet,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            scheduler = self._owned.enter_context(cluster)
        client = make_client(scheduler, set_as_default=False)
        self._owned.callback(client.close)
        return client

    def threads(self) -> int:
        """How many tasks can run at once. With no workers, wait as long as for a connection."""
        patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        deadline = time.monotonic() + patience
        try:
            while not (found := self.client.nthreads()):
                if time.monotonic() > deadline:
                    raise ClusterError(f"the Dask cluster has had no workers for {patience:g} s")
                time.sleep(_POLL / 5)
            if not self._vetted.issuperset(found):
                self._vetted.update(_vet_pythons(self.client.get_versions()))
        except (OSError, AttributeError, CancelledError) as error:  # a closed client lacks its rpc
            raise ClusterError(f"lost the Dask scheduler: {error}") from None
        return int(sum(found.values()))

    def run(self, job: ParallelJob, schedule: Schedule) -> None:
        session = Session(job, schedule, False)
        run = _Run(self, session, self._shipper.pack(session))
        try:
            run.complete()
        except (OSError, CancelledError) as error:
            raise ClusterError(f"lost the Dask scheduler: {error}") from None
        finally:
            with suppress(Exception):  # with the scheduler gone, there is nothing left to tidy
                run.tidy()

    def close(self) -> None:
        self._owned.close()


def _vet_pythons(versions: Any) -> list[str]:
    """Return the workers' addresses. Another Python would crash as it unpickled our first task."""
    ours = "{}.{}".format(*sys.version_info)
    hosts = {f"the Dask worker at {x}": each for x, each in versions["workers"].items()}
    for name, each in (hosts | {"the Dask scheduler": versions["scheduler"]}).items():
        theirs = ".".join(each["host"]["python"].split(".")[:2])
        if theirs != ours:
            raise ClusterError(
                f"{name} has Python {theirs}, but this is Python {ours}: use the same on all"
            )
    return list(versions["workers"])


class _Run:
    """One session on the cluster."""

    def __init__(self, executor: ClusterExecutor, session: Session, code: bytes) -> None:
        self._executor = executor
        self._client = executor.client
        self._session = session
        self._code = code
        self._number = next(executor.numbers)
        self._shared: dict[str, Any] = {}
        self._flying: dict[Any, tuple[int, list[Task]]] = {}
        self._landed: SimpleQueue[tuple[Any, Any]] = SimpleQueue()
        self._losses: Counter[int] = Counter()
        self._suspects: list[Task] = []

    def complete(self) -> None:
        schedule = self._session.schedule
        while True:
            self._hand_out()
            if not any(schedule.is_wanted(x) for _, batch in self._flying.values() for x in batch):
                if not self._suspects:
                    return
            try:
                future, answer = self._landed.get(timeout=_POLL)
            except Empty:
                self._executor.threads()  # raises if none is left to wait for
            else:
                self._land(future, answer)

    def _hand_out(self) -> None:
        schedule = self._session.schedule
        self._suspects = [task for task in self._suspects if schedule.is_wanted(task)]
        if self._suspects:
            if not self._flying:
                self._suspects.sort(key=lambda task: task.index)
                self._submit([self._suspects.pop(0)])
        elif not any(self._is_solitary(batch) for _, batch in self._flying.values()):
            while len(self._flying) < schedule.jobs * _BATCHES_PER_THREAD:
                batch = schedule.take()
                if not batch:
                    return
                self._submit(batch)

    def _is_solitary(self, batch: list[Task]) -> bool:
        return self._losses[batch[0].index] >= _LOSSES_BEFORE_SOLITUDE

    def _submit(self, batch: list[Task]) -> None:
        executor, session = self._executor, self._session
        orders, number = session.orders(batch), next(executor.numbers)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(
                executor.entry,
                (executor.name, self._number, number),
                self._is_solitary(batch),
                orders,
                session.schedule.delay(),
                self._share("setup", (self._code, session.setup())),
                {key: self._share(key, data) for key, data in session.sources().items()},
                pure=False,
            )
        self._flying[future] = (number, batch)
        future.add_done_callback(self._fetch)

    def _share(self, key: str, data: object) -> Any:
        """Send data once. As a task's result it outlives a worker; scattered data would not."""
        if key not in self._shared or self._shared[key].status == "error":
            self._shared[key] = self._client.submit(_constant(data), pure=False)
        return self._shared[key]

    def _fetch(self, future: Any) -> None:
        """Download a result aside: its worker may be lost meanwhile, and be the last."""

        def download() -> None:
            try:
                self._landed.put((future, future.result()))
            except BaseException as error:
                self._landed.put((future, error))

        threading.Thread(target=download, daemon=True).start()

    def _land(self, future: Any, answer: Any) -> None:
        number, batch = self._flying.pop(future)
        if isinstance(answer, KilledWorker):
            answer = None
        elif isinstance(answer, (OSError, CancelledError)):
            raise answer
        elif isinstance(answer, BaseException):
            raise ClusterError(f"a Dask worker cannot run nestpass: {answer!r}") from answer
        if isinstance(answer, str):
            raise ClusterError(answer)
        if answer is not None:
            self._session.receive(answer)
        elif self._is_solitary(batch):
            running = self._client.get_metadata(["nestpass", self._executor.name, str(number)], "")
            self._session.blame(batch[0], running, "kept ending its Dask workers")
        else:
            for task in filter(self._session.schedule.is_wanted, batch):
                self._losses[task.index] += 1
                if self._is_solitary([task]):
                    self._suspects.append(task)
                else:
                    self._submit([task])

    def tidy(self) -> None:
        self._client.cancel([*self._flying, *self._shared.values()])
        self._client.set_metadata(["nestpass", self._executor.name], {})


def _constant(data: object) -> Callable[[], object]:
    def nestpass_input() -> object:
        return data

    return nestpass_input
