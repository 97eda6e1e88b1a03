"""How a worker in another process answers the messages of a session."""

from __future__ import annotations

import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ...ir import Context
from ...ir.body import Body, StoredBody, unpack_op
from ...ir.core import (
    STALE,
    destroy,
    runs_of,
    settings_of,
)
from ...ir.core.context import context_from
from ...ir.core.guards import freeze
from ...ir.text.source import Source
from ..adaptor import ends_run
from ..errors import NeedsCoordinator
from ..plan import Plan
from ..runner import Runner
from ..task import Job, Outcome, Task, run_task
from .base import CannotCross, Clones
from .script import adopt_definitions
from .transport import Link, unpack_analyses


class Role:
    """One kind of work. A worker keeps it, and what it has made ready, between sessions."""

    def __init__(self, link: Link, announce: Callable[[str], None]) -> None:
        self.fail_fast = False
        self._link = link
        self._announce = announce

    def set_up(self, *arguments: Any, **_: Any) -> None:
        raise NotImplementedError

    def run(self, *order: Any, **_: Any) -> Outcome:
        raise NotImplementedError


class Worker:
    """Runs batches of tasks. It tells `report` which it holds, and in which pass."""

    _role: Role

    def __init__(self, sources: dict[str, Source], report: Callable[[int, str], None]) -> None:
        self._report = report
        self._link = Link()
        self._link.sources = sources
        self._roles: dict[type[Role], Role] = {}
        self._held = -1
        self.is_ready = False

    def answer(self, sources: dict[str, bytes], setup: bytes, batch: bytes, delay: float) -> bytes:
        """Return a list of outcomes, or text that says what could not cross.

        The last `setup` holds if this one is empty.
        """
        link = self._link
        try:
            self.is_ready = False
            known = link.sources
            link.sources = {} if setup else known
            for key, data in sources.items():
                link.sources[key] = known.get(key) or pickle.loads(data)
            if setup:
                self._set_up(*pickle.loads(setup))
            self.is_ready = True
            orders = link.loads(batch)
        except (Exception, NeedsCoordinator) as error:
            return refusal(error)
        time.sleep(delay)
        outcomes: list[Outcome] = []
        cutoff = sys.maxsize
        try:
            for order in orders:
                if order[0] < cutoff:
                    self._hold(order[0])
                    outcomes.append(self._role.run(*order))
                    cutoff = order[0] if ends_run(outcomes[-1], self._role.fail_fast) else cutoff
        except NeedsCoordinator as need:
            return pickle.dumps(str(need))
        self._hold(-1)
        for stream in (sys.__stdout__, sys.__stderr__):  # what passes wrote past the capture
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()  # type: ignore[union-attr]
        try:
            return link.dumps(outcomes)
        except Exception as error:
            return pickle.dumps(f"a worker cannot send back its results: {error!r}")

    def _set_up(self, script: bytes, identities: list[tuple[object, int]], cast: bytes) -> None:
        if any(id(each) != known for each, known in identities):
            raise CannotCross("it was defined again after the worker started")
        if script:
            adopt_definitions(script)
        registrations, role, arguments = pickle.loads(cast)
        registrations.expect()
        if role not in self._roles:
            self._roles[role] = role(self._link, self._announce)
        self._role = self._roles[role]
        self._role.set_up(*arguments)

    def _hold(self, index: int) -> None:
        self._held = index
        self._announce("")

    def _announce(self, name: str) -> None:
        self._report(self._held, name)


def refusal(error: BaseException) -> bytes:
    """The answer of a worker that cannot get ready."""
    why = str(error) if isinstance(error, (CannotCross, NeedsCoordinator)) else repr(error)
    if "'__main__'" in why:
        why = f"part of it is defined in __main__ and cannot be sent; move it to a module. {why}"
    return pickle.dumps(f"a worker cannot load the pipeline: {why}")


class BodyRole(Role):
    """Runs an adaptor's tasks on a copy of the headers around them."""

    _runner: Runner
    _job: Job

    def __init__(self, link: Link, announce: Callable[[str], None]) -> None:
        super().__init__(link, announce)
        self._clones = Clones()
        self._context = Context()
        self._plans: list[Plan] = []

    def set_up(self, settings: tuple[Any, bool, bool], scene: bytes, rest: bytes) -> None:
        link = self._link
        if link.ops:
            destroy(link.ops[0], STALE)
            link.set_scene([])
        context_settings, verify_each, self.fail_fast = settings
        if context_settings != settings_of(self._context):
            self._context = context_from(context_settings)
        context = self._context
        runs_of(context)[:] = [self]
        link.set_scene(unpack_op(context, link.loads(scene)))
        parent, serial, blueprint, analyses, output, kind, twins, plain = link.loads(rest)
        self._runner = Runner(context, verify_each, self.fail_fast)
        self._runner.identity, self._runner.announce = self._clones.identity, self._announce
        copy = partial(pickle.loads, blueprint)
        self._plans = self._clones.plans(serial, copy, parent) if blueprint else []
        self._job = Job(unpack_analyses(analyses, link), output, kind)
        self._job.twins, self._job.plain = twins, plain
        freeze(parent)

    def run(
        self, index: int, number: int, plan: int, sent: StoredBody | None, prints: bool
    ) -> Outcome:
        op, runner = self._link.ops[number], self._runner
        body = Body.received(op, sent)
        task = Task(op, index, None if plan < 0 else self._plans[plan], body)
        task.prints = prints
        outcome = run_task(runner, self._job, task, task.plan, True)
        self._announce("")
        runner.set_hooks(outcome.twins if body.must_pack else [])
        runner.begin("pack", op)
        outcome.change = body.change(runner.verifier)
        runner.end("pack", op)
        runner.set_hooks([])
        body.give_back()
        return outcome
