"""Any `concurrent.futures.Executor` of the user's. It stays theirs: we never shut it down."""

from __future__ import annotations

import os
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from itertools import count

from ...instrument.output import divert
from ..jobs.parallel import ParallelJob
from ..jobs.tasks import Task
from . import guest
from .schedule import Schedule
from .session import Session
from .shipping import Shipper

_Answer = Future[bytes | None]


class PoolExecutor:
    """A pool gives a batch to any worker, so one that lacks the session's setup asks for it."""

    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._name = os.urandom(8).hex()
        self._numbers = count()
        self._shipper = Shipper()

    def run(self, job: ParallelJob, schedule: Schedule) -> None:
        session = Session(job, schedule, False)
        ticket, code = (self._name, next(self._numbers)), self._shipper.pack(session)
        setup = session.setup()
        flying: dict[_Answer, list[Task]] = {}

        def submit(batch: list[Task], is_whole: bool) -> None:
            orders = session.orders(batch)
            sources = session.sources(() if is_whole else session.link.sources)
            message = (code, setup if is_whole else b"", sources, orders, schedule.delay())
            flying[self._submit(ticket, *message, "pool")] = batch

        try:
            for _ in range(schedule.jobs):
                if batch := schedule.take():
                    submit(batch, True)
            while any(schedule.is_wanted(task) for each in flying.values() for task in each):
                for future in wait(flying, return_when=FIRST_COMPLETED).done:
                    batch = flying.pop(future)
                    if not _land(future, batch, session):
                        submit(batch, True)
                    elif batch := schedule.take():
                        submit(batch, False)
        finally:
            for future in flying:
                future.cancel()

    def _submit(self, *arguments: object) -> _Answer:
        sink = divert(None)  # a worker that is forked now must not log the user's own output
        try:
            return self._pool.submit(guest.answer, *arguments)  # type: ignore[arg-type]
        except RuntimeError as error:  # it is broken, or shut down
            failed: _Answer = Future()
            failed.set_exception(error)
            return failed
        finally:
            divert(sink)

    def close(self) -> None:
        """Do nothing, as the pool belongs to the user."""


def _land(future: _Answer, batch: list[Task], session: Session) -> bool:
    """Take in a batch's answer. Return `False` if it must be sent again, with the setup."""
    try:
        answer = future.result()
    except (Exception, CancelledError) as error:
        fate = f"lost its pool ({type(error).__name__}: {error}) while it waited for work"
        for task in sorted(batch, key=lambda task: task.index):
            if session.schedule.is_wanted(task):
                session.blame(task, "", fate)
        return True
    if answer is not None:
        session.receive(answer)
    return answer is not None
