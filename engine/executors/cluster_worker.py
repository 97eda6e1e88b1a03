"""One batch of tasks on a thread of a Dask worker."""

from __future__ import annotations

import pickle
import threading
from contextlib import ExitStack
from typing import Any

from distributed import get_client

from ...instrument.output import CAPTURE, divert, name_worker
from ...ir.limits import HEADROOM
from .shipping import HOST
from .worker import Worker, refusal

_THREAD = threading.local()


class _Seat:
    """What one thread keeps for the executor that it served last: its own clones, above all."""

    def __init__(self, key: tuple[str, int]) -> None:
        self.key = key
        self.session = -1
        self.watched: list[str] = []
        self.worker = Worker({}, self._report)

    def _report(self, index: int, running: str) -> None:
        if self.watched:
            client: Any = get_client()
            client.set_metadata(self.watched, running)


def answer(
    ticket: tuple[str, int, int],
    is_watched: bool,
    orders: bytes,
    delay: float,
    shared: tuple[bytes, bytes],
    sources: dict[str, bytes],
) -> bytes | None:
    """A worker's answer; or `None` if the batch began on a worker that has been lost since.

    Dask would run it again and again. The coordinator decides that, as it can split the batch.
    A batch that `is_watched` leaves the name of each pass with the scheduler.
    """
    executor, session, number = ticket
    mark = ["nestpass", executor, str(number)]
    client: Any = get_client()
    if client.get_metadata(mark, None) is not None:
        return None
    client.set_metadata(mark, "")
    code, setup = shared
    with ExitStack() as stack:
        stack.callback(divert, divert(lambda event: None))
        stack.enter_context(HEADROOM)
        stack.enter_context(CAPTURE)
        try:
            stack.enter_context(HOST.holding(pickle.loads(code)))
        except Exception as error:
            return refusal(error)
        seat: _Seat | None = getattr(_THREAD, "seat", None)
        if seat is None or seat.key != (executor, HOST.generation):
            seat = _THREAD.seat = _Seat((executor, HOST.generation))
        name_worker(f"dask-{threading.get_native_id()}")
        seat.watched = mark if is_watched else []
        is_set_up, seat.session = seat.session == session, -1
        result = seat.worker.answer(sources, b"" if is_set_up else setup, orders, delay)
        seat.session = session if seat.worker.is_ready else -1
        return result
