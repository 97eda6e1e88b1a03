"""The Dask executor. It sends the messages of the process executor, as Dask tasks."""

from __future__ import annotations

import logging
import os
import pickle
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

from .base import ClusterError
from .progress import Work
from .remote import RemoteExecutor
from .sessions import Session
from .shipping import gather, roots

_LOOPBACK = "127.0.0.1"
_BATCHES_PER_THREAD = 2  # so that none waits for the round trip
_POLL = 0.5

# A task that is lost with its worker runs again as a batch of one; if that is lost too, then with
# nothing of ours beside it; and only a loss then is held against it.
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


class ClusterExecutor(RemoteExecutor):
    """Uses a client or an address; without either, starts a local cluster of `jobs` workers."""

    shares_files = False

    def __init__(self, scheduler: Any, jobs: int) -> None:
        self.name = os.urandom(8).hex()
        self.numbers = count()
        self.entry = _entry_point()
        self._code: tuple[tuple[str, ...], bytes] | None = None
        self._owner = os.getpid()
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
            while not (found := sum(self.client.nthreads().values())):
                if time.monotonic() > deadline:
                    raise ClusterError(f"the Dask cluster has had no workers for {patience:g} s")
                time.sleep(_POLL / 5)
        except (OSError, AttributeError, CancelledError) as error:  # a closed client lacks its rpc
            raise ClusterError(f"lost the Dask scheduler: {error}") from None
        return int(found)

    def serve(self, session: Session) -> None:
        imports = roots(session.modules)
        if self._code is None or self._code[0] != imports:
            self._code = (imports, pickle.dumps(gather(imports)))
        run = _Run(self, session, self._code[1])
        try:
            run.complete()
        except (OSError, CancelledError) as error:
            raise ClusterError(f"lost the Dask scheduler: {error}") from None
        finally:
            with suppress(Exception):  # with the scheduler gone, there is nothing left to tidy
                run.tidy()

    def close(self) -> None:
        if os.getpid() == self._owner:
            self._owned.close()


class _Run:
    """One session on the cluster."""

    def __init__(self, executor: ClusterExecutor, session: Session, code: bytes) -> None:
        self._executor = executor
        self._client = executor.client
        self._session = session
        self._code = code
        self._number = next(executor.numbers)
        self._shared: dict[str, Any] = {}
        self._flying: dict[Any, tuple[int, list[Work]]] = {}
        self._landed: SimpleQueue[Any] = SimpleQueue()
        self._losses: Counter[int] = Counter()
        self._suspects: list[Work] = []

    def complete(self) -> None:
        schedule = self._session.schedule
        while True:
            self._hand_out()
            if not any(schedule.is_wanted(x) for _, batch in self._flying.values() for x in batch):
                if not self._suspects:
                    return
            try:
                self._land(self._landed.get(timeout=_POLL))
            except Empty:
                self._executor.threads()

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

    def _is_solitary(self, batch: list[Work]) -> bool:
        return self._losses[batch[0].index] >= _LOSSES_BEFORE_SOLITUDE

    def _submit(self, batch: list[Work]) -> None:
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
                self._share("setup", (self._code, session.setup(False))),
                {key: self._share(key, data) for key, data in session.sources().items()},
                pure=False,
            )
        self._flying[future] = (number, batch)
        future.add_done_callback(self._landed.put)

    def _share(self, key: str, data: object) -> Any:
        """Send data once. As a task's result it outlives a worker; scattered data would not."""
        if key not in self._shared or self._shared[key].status == "error":
            self._shared[key] = self._client.submit(_constant(data), pure=False)
        return self._shared[key]

    def _land(self, future: Any) -> None:
        number, batch = self._flying.pop(future)
        try:
            answer = self._result(future)
        except KilledWorker:
            answer = None
        except (OSError, CancelledError, ClusterError):
            raise
        except Exception as error:
            raise ClusterError(f"a Dask worker cannot run nestpass: {error!r}") from error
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

    def _result(self, future: Any) -> Any:
        """A finished task's worker may be lost before the result is fetched, and be the last."""
        while True:
            try:
                return future.result(timeout=_POLL)
            except TimeoutError:
                self._executor.threads()

    def tidy(self) -> None:
        self._client.cancel([*self._flying, *self._shared.values()])
        self._client.set_metadata(["nestpass", self._executor.name], {})


def _constant(data: object) -> Callable[[], object]:
    def nestpass_input() -> object:
        return data

    return nestpass_input
