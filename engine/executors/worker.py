"""The life of a worker process."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import struct
import sys
import threading
import time
from functools import partial
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from typing import Any

from ...instrument.output import CAPTURE, divert, name_worker
from ...ir import Context, Operation
from ...ir.context import context_from
from ...ir.core import STALE
from ...ir.flat.body import FlatBody, PackedBody
from ...ir.flat.packing import pack, replace_body, unpack_op
from ...ir.isolation import freeze
from ...ir.limits import HEADROOM
from ...ir.text.source import Source
from ..adaptor import ends_run
from ..errors import NeedsCoordinator
from ..plan import Plan
from ..registry import load_plugin
from ..runner import Runner
from ..task import Job, Outcome, Task, run_task
from .base import CannotCross, Clones
from .transport import Link, header_of, unpack_analyses

SLOT = struct.Struct("qd200p")
"""Shared with the coordinator: the task that a worker holds, since when, and in which pass."""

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
    gc.freeze()  # or a collection would copy every page that we share with the coordinator
    name_worker(name)
    divert(lambda event: None)
    with HEADROOM, CAPTURE:
        for plugin in plugins:
            load_plugin(plugin)
        worker = _Worker(slot, sources)
        try:
            while True:
                connection.send_bytes(worker.answer(connection.recv_bytes()))
        except (EOFError, ConnectionError):
            os._exit(0)


def _watch_parent(pid: int) -> None:
    parent = parent_process()
    while parent is not None and parent.is_alive() and os.getppid() == pid:
        parent.join(_PARENT_POLL)
    os._exit(1)


class _Worker:
    """Runs batches of tasks on a copy of the headers around them."""

    _runner: Runner
    _job: Job

    def __init__(self, slot: Any, sources: dict[str, Source]) -> None:
        self._slot = slot
        self._link = Link()
        self._link.sources = sources
        self._clones = Clones()
        self._context = Context()
        self._plans: list[Plan] = []
        self._held = (-1, 0.0)

    def answer(self, message: bytes) -> bytes:
        """Return a list of outcomes, or text that says what could not cross."""
        link = self._link
        try:
            setup, sources, batch, delay = pickle.loads(message)
            link.sources.update(sources)
            if setup is not None:
                self._set_up(*setup)
            orders = link.loads(batch)
        except Exception as error:
            why = str(error) if isinstance(error, CannotCross) else repr(error)
            return pickle.dumps(f"a worker cannot load the pipeline: {why}")
        time.sleep(delay)
        outcomes: list[Outcome] = []
        cutoff = sys.maxsize
        try:
            for order in orders:
                if order[0] < cutoff:
                    outcomes.append(self._run(*order))
                    cutoff = order[0] if ends_run(outcomes[-1], self._runner.fail_fast) else cutoff
        except NeedsCoordinator as need:
            return pickle.dumps(str(need))
        self._hold(-1)
        try:
            return link.dumps(outcomes)
        except Exception as error:
            return pickle.dumps(f"a worker cannot send back its results: {error!r}")

    def _set_up(self, settings: bytes, scene: PackedBody, rest: bytes, keep: list[str]) -> None:
        link = self._link
        link.sources = {key: source for key, source in link.sources.items() if key in keep}
        if link.ops:
            link.ops[0]._destroy(STALE)
            link.set_scene([])
        context_settings, verify_each, fail_fast, identities = pickle.loads(settings)
        if any(id(each) != known for each, known in identities):
            raise CannotCross("it was defined again after the worker started")
        if context_settings != self._context._settings():
            self._context = context_from(context_settings)
        context = self._context
        context._runs[:] = [self]
        link.set_scene(unpack_op(context, scene))
        parent, serial, blueprint, analyses, output, kind, twins = link.loads(rest)
        self._runner = Runner(context, verify_each, fail_fast)
        self._runner.identity, self._runner.announce = self._clones.identity, self._announce
        copy = partial(pickle.loads, blueprint)
        self._plans = self._clones.plans(serial, copy, parent) if blueprint else []
        self._job = Job(unpack_analyses(analyses, link), output, kind)
        self._job.twins = twins
        freeze(parent)

    def _hold(self, index: int) -> None:
        self._held = (index, time.monotonic())
        self._announce("")

    def _announce(self, name: str) -> None:
        SLOT.pack_into(self._slot, 0, *self._held, name.encode())

    def _run(
        self, index: int, number: int, plan: int, body: FlatBody | None, prints: bool
    ) -> Outcome:
        self._hold(index)
        op = self._link.ops[number]
        signature, absent, header = op._signature, op._flat, header_of(op)
        op._flat = body
        if isinstance(body, PackedBody) and body.summary is None:
            op._load()  # it may hold unread input
        task = Task(op, index, None if plan < 0 else self._plans[plan])
        task.prints = prints
        op._guard = task.guard
        outcome = run_task(self._runner, self._job, task, task.plan, True)
        self._announce("")
        if op._flat not in (None, body) or task.guard.edits:  # else the coordinator's copy stands
            outcome.header = () if header_of(op) == header else header_of(op)
            outcome.body = op._flat or self._pack(op, task, outcome)
        replace_body(op, absent)
        op._guard, op._signature = None, signature
        op._location, op._place = header[2:]
        return outcome

    def _pack(self, op: Operation, task: Task, outcome: Outcome) -> FlatBody | None:
        if op._is_declaration():
            return None
        runner = self._runner
        runner.set_hooks(outcome.twins)
        runner.begin("pack", op)
        task.guard.enter()
        body = pack(op, outcome.summary, runner.verifier)
        task.guard.leave()
        runner.end("pack", op)
        runner.set_hooks([])
        return body
