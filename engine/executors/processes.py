"""The process executor.

It owns its workers, each on a pipe of its own, where `ProcessPoolExecutor` would not do: that
pool leaves threads running, after which no other can be forked; it breaks as a whole when one
worker dies; and it cannot say which task that worker held, or stop one that is stuck.
"""

from __future__ import annotations

import mmap
import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any
from weakref import WeakSet

from ..registry import loaded_plugins, user_registrations
from .base import CannotCross
from .progress import Work
from .remote import RemoteExecutor
from .serving import SLOT, serve
from .sessions import Session, WorkerRefused
from .transport import Link

_CONNECTIONS: WeakSet[Connection] = WeakSet()
_FORK_TRIES = 25
_STARTING = threading.Lock()
_TIMEOUT_POLL = 0.05


def _can_fork() -> bool:
    """Only a process without threads forks safely, and Linux alone shows us the native ones."""
    if multiprocessing.get_start_method(allow_none=True) == "spawn" or sys.platform != "linux":
        return False
    for _ in range(_FORK_TRIES if threading.active_count() == 1 else 0):
        if len(os.listdir("/proc/self/task")) == 1:
            return True
        time.sleep(0.002)  # a thread that was just joined may take a moment to go
    return False


class _Process:
    """The coordinator's end of one worker."""

    def __init__(self, name: str, link: Link) -> None:
        self.name = name
        self.is_forked = _can_fork()
        self.batch: list[Work] = []
        self.is_set_up = False
        self.sources = set(link.sources) if self.is_forked else set()
        context: Any = multiprocessing.get_context("fork" if self.is_forked else "spawn")
        self.slot = mmap.mmap(-1, SLOT.size) if self.is_forked else context.RawArray("B", SLOT.size)
        SLOT.pack_into(self.slot, 0, -1, b"")
        self._seen, self._since = -1, 0.0
        self.connection, theirs = context.Pipe()
        _CONNECTIONS.add(self.connection)
        inherited: tuple[Any, ...] = (dict(link.sources), [], list(_CONNECTIONS))
        arguments = inherited if self.is_forked else ({}, loaded_plugins(), [])
        self.process = context.Process(
            target=serve, args=(theirs, self.slot, name, *arguments), name=name, daemon=True
        )
        with _STARTING:
            main = sys.modules["__main__"]
            if not self.is_forked:  # or the worker would run the user's script again
                sys.modules["__main__"] = ModuleType("__main__")
            try:
                self.process.start()
            finally:
                sys.modules["__main__"] = main
        theirs.close()

    def send(self, session: Session, batch: list[Work], orders: bytes) -> None:
        sources = session.sources(self.sources)
        setup = b"" if self.is_set_up else session.setup(not self.is_forked)
        self.batch, self.is_set_up, self.sources = batch, True, set(sources)
        self._seen = -1
        try:
            self.connection.send((sources, setup, orders, session.schedule.delay()))
        except OSError:
            pass  # it has died, which the wait for its answer will show

    def holding(self) -> tuple[int, str]:
        index, name = SLOT.unpack_from(self.slot)
        return index, name.decode(errors="replace")

    def seconds_on_task(self) -> float:
        """For how long each call has found the worker past the first pass of its present task."""
        (index, running), now = self.holding(), time.monotonic()
        if index != self._seen or not running:
            self._seen, self._since = index if running else -1, now
        return now - self._since

    def stop(self) -> int:
        self.process.kill()
        self.process.join()
        self.connection.close()
        code: int = self.process.exitcode
        self.process.close()
        return code


class ProcessExecutor(RemoteExecutor):
    """Workers stay alive between runs. A task that outlasts `timeout` seconds is killed."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._workers: list[_Process] = []
        self._registered: list[Any] = []
        self._owner = os.getpid()

    def serve(self, session: Session) -> None:
        if multiprocessing.current_process().daemon:
            raise CannotCross("this is a daemon process, which may not start others")
        registered = user_registrations()
        if registered != self._registered or not all(x.process.is_alive() for x in self._workers):
            self.close()
        self._registered = registered
        was_warm = bool(self._workers)
        try:
            try:
                self._serve(session)
            except WorkerRefused:
                if not was_warm:
                    raise
                self.close()  # the workers may just be older than the pipeline's code
                session.schedule.give_back(session.unfinished())
                self._serve(session)
        except BaseException:
            self.close()
            raise

    def _serve(self, session: Session) -> None:
        schedule = session.schedule
        for worker in self._workers:
            worker.is_set_up = False
        while True:
            self._hand_out(session)
            busy = {worker.connection: worker for worker in self._workers if worker.batch}
            if not busy:
                return
            answers = []
            for connection in wait(list(busy), None if self._timeout is None else _TIMEOUT_POLL):
                worker = busy[connection]
                try:
                    answers.append(worker.connection.recv_bytes())
                    worker.batch = []
                except (EOFError, OSError):
                    self._bury(worker, session, "")
            if not schedule.fail_fast:
                self._hand_out(session)  # before decoding, so that no worker waits for that
            for answer in answers:
                session.receive(answer)
            for worker in [each for each in self._workers if each.batch]:
                if self._timeout is not None and worker.seconds_on_task() > self._timeout:
                    self._bury(worker, session, f"timed out after {self._timeout:g} seconds")
                elif not any(schedule.is_wanted(task) for task in worker.batch):
                    self._workers.remove(worker)
                    worker.stop()

    def _hand_out(self, session: Session) -> None:
        idle = [worker for worker in self._workers if not worker.batch]
        while idle or len(self._workers) < session.schedule.jobs:
            batch = session.schedule.take()
            if not batch:
                return
            orders = session.orders(batch)
            if not idle:
                taken = {worker.name for worker in self._workers}
                names = (f"process-{number + 1}" for number in range(len(taken) + 1))
                idle.append(_Process(next(x for x in names if x not in taken), session.link))
                self._workers.append(idle[0])
            idle.pop(0).send(session, batch, orders)

    def _bury(self, worker: _Process, session: Session, fate: str) -> None:
        """Blame the task that a worker held, and put the rest of its batch back."""
        if not fate:
            worker.process.join(1)
        index, name = worker.holding()
        self._workers.remove(worker)
        code = worker.stop()
        if not fate:
            how = f"exited with status {code}" if code >= 0 else f"died of {_signal_name(-code)}"
            fate = f"ended its worker, which {how},"
        victim = next((task for task in worker.batch if task.index == index), None)
        if victim is None:
            victim, name = min(worker.batch, key=lambda task: task.index), ""
        session.blame(victim, name, fate)
        session.schedule.give_back([task for task in worker.batch if task is not victim])

    def close(self) -> None:
        if os.getpid() != self._owner:
            return
        for worker in self._workers:  # so that they end side by side
            worker.process.kill()
        while self._workers:
            self._workers.pop().stop()


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"signal {number}")
