"""The life of a worker process."""

from __future__ import annotations

import gc
import os
import signal
import struct
import threading
from contextlib import suppress
from multiprocessing import current_process, parent_process
from multiprocessing.connection import Connection
from typing import Any

from ...instrument.output import CAPTURE, divert, name_worker
from ...ir.limits import HEADROOM
from ...ir.text.source import Source
from ..errors import PipelineError
from ..registry import load_plugin
from .worker import Worker

SLOT = struct.Struct("q200p")
"""Shared with the coordinator: the task that a worker holds, and in which pass."""

_PARENT_POLL = 0.25


def serve(
    connection: Connection,
    slot: Any,
    name: str,
    sources: dict[str, Source],
    plugins: list[str],
    inherited: list[Connection],
) -> None:
    """Answer the coordinator's messages until it hangs up."""
    for each in inherited:
        each.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()
    current_process().daemon = False  # so that passes may start processes
    gc.freeze()  # or a collection would copy every page that we share with the coordinator
    name_worker(name)
    divert(lambda event: None)

    shared = memoryview(slot).cast("B")

    def report(index: int, running: str) -> None:
        # Not `pack_into`, which clears the slot first, while the coordinator may be reading it.
        shared[:] = SLOT.pack(index, running.encode())

    with HEADROOM, CAPTURE:
        for plugin in plugins:
            with suppress(PipelineError):  # a pipeline that needs it will say that it cannot load
                load_plugin(plugin)
        worker = Worker(sources, report)
        try:
            while True:
                connection.send_bytes(worker.answer(*connection.recv()))
        except (EOFError, ConnectionError):
            os._exit(0)


def _watch_parent(pid: int) -> None:
    parent = parent_process()
    while parent is not None and parent.is_alive() and os.getppid() == pid:
        parent.join(_PARENT_POLL)
    os._exit(1)
