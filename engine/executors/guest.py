"""One batch of tasks on a thread that is not ours: in a Dask worker, or in the user's pool."""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable
from contextlib import ExitStack

from ...instrument.output import CAPTURE, divert, name_worker, worker_name
from ...ir.limits import HEADROOM
from ..jobs.link import Link
from .shipping import HOST
from .worker import Worker, refusal

_THREAD = threading.local()


class _Guest:
    """What one thread keeps for the executor that it served last: its own clones, above all."""

    def __init__(self, key: tuple[str, int]) -> None:
        self.key = key
        self.session = -1
        self.sources: set[str] = set()
        self.watcher: Callable[[str], None] | None = None
        self.worker = Worker(Link(), self._report, True)

    def _report(self, index: int, running: str) -> None:
        if self.watcher is not None:
            self.watcher(running)


def answer(
    ticket: tuple[str, int],
    code: bytes,
    setup: bytes,
    sources: dict[str, bytes],
    orders: bytes,
    delay: float,
    title: str,
    watcher: Callable[[str], None] | None = None,
) -> bytes | None:
    """A worker's answer; or `None` if the setup or a source was left out, and is not known here.

    The `ticket` names the executor and its session. `watcher` is told of each pass.
    """
    executor, session = ticket
    with ExitStack() as stack:
        stack.callback(divert, divert(lambda event: None))
        stack.callback(name_worker, worker_name())
        stack.enter_context(HEADROOM)
        stack.enter_context(CAPTURE)
        try:
            stack.enter_context(HOST.holding(*pickle.loads(code)))
        except Exception as error:
            return refusal(error)
        guest: _Guest | None = getattr(_THREAD, "guest", None)
        if guest is None or guest.key != (executor, HOST.generation):
            guest = _THREAD.guest = _Guest((executor, HOST.generation))
        is_set_up = guest.session == session
        if not setup and not (is_set_up and guest.sources.issuperset(sources)):
            return None
        name_worker(f"{title}-{threading.get_native_id()}")
        guest.watcher, guest.session = watcher, -1
        result = guest.worker.answer(sources, b"" if is_set_up else setup, orders, delay)
        if guest.worker.is_ready:
            guest.session, guest.sources = session, set(sources)
        return result
