"""The thread executor: workers do their tasks in place."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor

from ...instrument.output import name_worker
from ..work.jobs import CannotCross, Job
from ..work.tasks import Seat
from .schedule import Schedule


class ThreadExecutor:
    """Clones stay warm between runs. Threads do not, so that the process can still fork."""

    def __init__(self, jobs: int) -> None:
        self._seats = [Seat() for _ in range(jobs)]

    def run(self, job: Job, schedule: Schedule) -> None:
        performers = [job.for_thread(seat) for seat in self._seats[: schedule.jobs]]

        def work(number: int) -> None:
            name_worker(f"thread-{number + 1}")
            schedule.empty_into(performers[number])

        futures: list[Future[None]] = []
        with ThreadPoolExecutor(schedule.jobs, "nestpass") as threads:
            try:
                for number in range(schedule.jobs):
                    futures.append(threads.submit(work, number))
            except RuntimeError as error:  # the threads that did start do all the work
                if not futures:
                    raise CannotCross(f"no thread can start ({error})") from None
            try:
                for future in futures:
                    future.result()
            except BaseException:
                schedule.cancel()
                job.interrupt()
                raise

    def close(self) -> None:
        self._seats.clear()
