"""The life of a worker process."""

from __future__ import annotations

import gc
import os
import signal
import struct
import sys
import threading
from contextlib import suppress
from multiprocessing import current_process, parent_process
from multiprocessing.connection import Connection
from typing import Any

from ...instrument.output import CAPTURE, divert, name_worker
from ...ir.limits import HEADROOM
from ..errors import NeedsCoordinator, PipelineError
from ..jobs.link import Link
from ..pipeline.registry import load_plugin
from ..user_code.effects import Fence
from .worker import Worker

SLOT = struct.Struct("q200p")
"""Shared with the coordinator: the task that a worker holds, and in which pass."""

_PARENT_POLL = 0.25
_MOST_UNCOLLECTED = 20_000  # objects; the collector hardly runs by itself under `HEADROOM`


def serve(
    connection: Connection,
    slot: Any,
    name: str,
    link: Link | None,
    plugins: list[str],
    is_fenced: bool,
) -> None:
    """Answer the coordinator's messages until it hangs up. A forked worker has its `link`.

    If it `is_fenced`, the user's code has no effects outside the process.
    """
    _follow_coordinator()
    gc.freeze()  # a collection would copy every page that we share with the coordinator
    # A child that a pass forks must close our pipe, or the coordinator would not notice our death.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=connection.close)
    current_process().daemon = False  # so that passes may start processes
    name_worker(name)
    divert(lambda event: None)

    shared = memoryview(slot).cast("B")

    def report(index: int, running: str) -> None:
        # Not `pack_into`, which clears the slot first, while the coordinator may be reading it.
        shared[:] = SLOT.pack(index, running.encode())

    fence = Fence(sys._getframe()) if is_fenced else None
    if fence is not None and plugins:
        fence.put_up(())
    with HEADROOM, CAPTURE:
        for plugin in plugins:
            # A pipeline that needs it will say that it cannot load.
            with suppress(PipelineError, NeedsCoordinator):
                load_plugin(plugin)
        worker = Worker(link or Link(), report, False, fence)
        try:
            while True:
                sources_needed, setup, orders, delay = connection.recv()
                if setup and worker.is_ready and gc.get_count()[0] > _MOST_UNCOLLECTED:
                    gc.collect()
                connection.send_bytes(worker.answer(sources_needed, setup, orders, delay))
        except (EOFError, ConnectionError):
            _end()


def _follow_coordinator() -> None:
    """See to it that this process, and the programs that passes start, end with the coordinator."""
    # The coordinator decides what Ctrl-C means. Programs would inherit SIG_IGN, but not a handler.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parent = parent_process()
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
        # A terminal takes this group for a background job, and would stop it for any use.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    if sys.platform == "linux" and parent is not None:
        import fcntl

        # Have the kernel kill our process group when the coordinator's end of this pipe closes.
        # That works even while C code holds the GIL.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    with suppress(RuntimeError):  # without a thread, we still end when the connection does
        threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()


def _watch_parent(pid: int) -> None:
    parent = parent_process()
    while parent is not None and parent.is_alive() and os.getppid() == pid:
        parent.join(_PARENT_POLL)
    _end()


def _end() -> None:
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
