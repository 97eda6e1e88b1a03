"""The process executor.

It owns its workers, each on a pipe of its own, where `ProcessPoolExecutor` would not do: that
pool leaves threads running, after which no other can be forked; it breaks as a whole when one
worker dies; and it cannot say which task that worker held, or stop one that is stuck.
"""

from __future__ import annotations

import mmap
import multiprocessing
import multiprocessing.process
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any
from weakref import WeakSet

from ..errors import CannotCross
from ..jobs.link import Link
from ..jobs.parallel import ParallelJob
from ..jobs.tasks import Task
from ..pipeline.registry import loaded_plugins
from ..user_code.description import registered_state
from .schedule import Schedule
from .serving import SLOT, serve
from .session import Session, WorkerRefused

_LIVE: WeakSet[_Process] = WeakSet()
_FORK_TRIES = 25
_STARTING = threading.Lock()
_TIMEOUT_POLL = 0.05
_DEATH_POLL = 0.5
# Windows can wait on only a few handles at once.
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize


def _disown_workers() -> None:
    """A forked child must not keep their pipes open, or end them when it exits."""
    global _STARTING
    _STARTING = threading.Lock()
    for worker in list(_LIVE):
        worker.connection.close()
        vars(multiprocessing.process)["_children"].discard(worker.process)
    _LIVE.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_workers)


def _can_fork() -> bool:
    """Whether it is safe to fork, which needs a process that has no other threads.

    Only Linux lets us count the threads that C code has started.
    """
    if multiprocessing.get_start_method(allow_none=True) == "spawn" or sys.platform != "linux":
        return False
    for _ in range(_FORK_TRIES if threading.active_count() == 1 else 0):
        if len(os.listdir("/proc/self/task")) == 1:
            return True
        time.sleep(0.002)  # a thread that was just joined may take a moment to go
    return False


class _Process:
    """The coordinator's end of one worker."""

    def __init__(self, name: str, link: Link, is_fenced: bool) -> None:
        self.name = name
        self.is_forked = _can_fork()
        self.batch: list[Task] = []
        self.is_set_up = False
        # Whether it has the IR around the present session's anchors. A forked worker inherits that.
        self.has_surroundings = self.is_forked
        self.sources = set(link.sources) if self.is_forked else set()
        context: Any = multiprocessing.get_context("fork" if self.is_forked else "spawn")
        self.slot = mmap.mmap(-1, SLOT.size) if self.is_forked else context.RawArray("B", SLOT.size)
        SLOT.pack_into(self.slot, 0, -1, b"")
        self._seen, self._since = -1, 0.0
        self.connection, theirs = context.Pipe()
        arguments = (link, []) if self.is_forked else (None, loaded_plugins())
        self.process = context.Process(
            target=serve,
            args=(theirs, self.slot, name, *arguments, is_fenced),
            name=name,
            daemon=True,
        )
        _LIVE.add(self)
        with _STARTING, theirs:
            main = sys.modules["__main__"]
            if not self.is_forked:  # or the worker would run the user's script again
                sys.modules["__main__"] = ModuleType("__main__")
            try:
                self.process.start()
            finally:
                sys.modules["__main__"] = main

    def send(self, session: Session, batch: list[Task], orders: bytes) -> None:
        setup = b"" if self.is_set_up else session.setup(self.is_forked, self.has_surroundings)
        sources = session.sources(self.sources)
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
        """How long the worker has been seen on its present task, counted from that task's first
        pass."""
        (index, running), now = self.holding(), time.monotonic()
        if index != self._seen or not running:
            self._seen, self._since = index if running else -1, now
        return now - self._since

    def kill(self) -> None:
        """End it at once. If it is at work, so do the programs that its passes have started."""
        if self.batch and hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()

    def stop(self) -> int:
        self.kill()
        self.process.join()
        self.connection.close()
        code: int = self.process.exitcode
        self.process.close()
        return code


class ProcessExecutor:
    """Workers stay alive between runs. A task that outlasts `timeout` seconds is killed.

    If it `is_fenced`, tasks that would write a file or have another such effect cannot cross.
    """

    def __init__(self, timeout: float | None, is_fenced: bool = False) -> None:
        self._is_fenced = is_fenced
        self._timeout = timeout
        self._workers: list[_Process] = []
        self._registered: object = None
        self._most = _MOST_WORKERS

    def run(self, job: ParallelJob, schedule: Schedule) -> None:
        if multiprocessing.current_process().daemon:
            raise CannotCross("this is a daemon process, which may not start others")
        session, registered = Session(job, schedule, True), registered_state()
        if registered != self._registered or not all(x.process.is_alive() for x in self._workers):
            self.close()
        if any(x.is_forked for x in self._workers) and session.code.holds_ir():
            self.close()  # only a new fork has the very operations that a variable holds now
        self._registered, self._most = registered, min(schedule.jobs, _MOST_WORKERS)
        timeout = None if job.prefers_threads else self._timeout  # such tasks time themselves
        was_warm = bool(self._workers)
        try:
            try:
                self._serve(session, timeout)
            except WorkerRefused:
                if not was_warm:
                    raise
                self.close()  # the workers may be older than the passes, or than their variables
                session.schedule.give_back(session.unfinished())
                self._serve(session, timeout)
        except BaseException:
            self.close()
            raise

    def _serve(self, session: Session, timeout: float | None) -> None:
        schedule = session.schedule
        for worker in self._workers:
            worker.is_set_up = worker.has_surroundings = False
        while True:
            self._hand_out(session)
            busy = {worker.connection: worker for worker in self._workers if worker.batch}
            if not busy:
                return
            answers = []
            ready = wait(list(busy), _DEATH_POLL if timeout is None else _TIMEOUT_POLL)
            for connection in ready:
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
                if not worker.process.is_alive() and not worker.connection.poll():
                    # The worker is dead, but a child process of its own has kept the pipe open.
                    self._bury(worker, session, "")
                elif timeout is not None and worker.seconds_on_task() > timeout:
                    self._bury(worker, session, f"timed out after {timeout:g} seconds")
                elif not any(schedule.is_wanted(task) for task in worker.batch):
                    self._workers.remove(worker)
                    worker.stop()

    def _hand_out(self, session: Session) -> None:
        idle = [worker for worker in self._workers if not worker.batch]
        while idle or len(self._workers) < self._most:
            batch = session.schedule.take()
            if not batch:
                return
            orders = session.orders(batch)
            worker = idle.pop(0) if idle else self._add_worker(session.link)
            if worker is None:
                session.schedule.give_back(batch)
                return
            worker.send(session, batch, orders)

    def _add_worker(self, link: Link) -> _Process | None:
        """If the system allows no more, those that there are do all the work."""
        taken = {worker.name for worker in self._workers}
        names = (f"process-{number + 1}" for number in range(len(taken) + 1))
        try:
            name = next(x for x in names if x not in taken)
            self._workers.append(_Process(name, link, self._is_fenced))
        except OSError as error:
            if not self._workers:
                raise CannotCross(f"no worker process can start ({error})") from None
            self._most = len(self._workers)
            return None
        return self._workers[-1]

    def _bury(self, worker: _Process, session: Session, fate: str) -> None:
        """Blame the task that a worker held, and put the rest of its batch back."""
        if not fate and worker.process.is_alive():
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
        for worker in self._workers:  # so that they end side by side
            worker.kill()
        while self._workers:
            self._workers.pop().stop()


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"signal {number}")
