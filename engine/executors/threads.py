"""The thread executor: workers do their tasks in place."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext

from ...instrument.output import name_worker
from ..errors import CannotCross
from ..jobs.parallel import ParallelJob
from ..jobs.tasks import WorkerState
from .schedule import Schedule


class ThreadExecutor:
    """Runs tasks on threads, and keeps their clones of the passes between runs.

    The threads themselves end with each run, so that the process can still fork.
    """

    def __init__(self, jobs: int) -> None:
        self._worker_states = [WorkerState() for _ in range(jobs)]

    def run(self, job: ParallelJob, schedule: Schedule) -> None:
        worker_states = self._worker_states[: schedule.jobs]
        performers = []
        for worker_state in worker_states:
            worker_state.copy = None
            performers.append(job.for_thread(worker_state))
        watches = [
            None if worker_state.copy is None else worker_state.copy.watch
            for worker_state in worker_states
        ]
        for watch in filter(None, watches):
            watch.check()  # a later copy's `initialize` may have changed a global

        def work(number: int) -> str:
            name_worker(f"thread-{number + 1}")
            with watches[number] or nullcontext():
                return schedule.empty_into(performers[number], watches[number])

        futures: list[Future[str]] = []
        with ThreadPoolExecutor(schedule.jobs, "nestpass") as threads:
            try:
                for number in range(schedule.jobs):
                    futures.append(threads.submit(work, number))
            except RuntimeError as error:  # the threads that did start do all the work
                if not futures:
                    raise CannotCross(f"no thread can start ({error})") from None
            try:
                variables = [future.result() for future in futures]
            except BaseException:
                schedule.cancel()
                job.interrupt()
                raise
        schedule.note_write(next(filter(None, variables), ""))

    def close(self) -> None:
        self._worker_states.clear()
