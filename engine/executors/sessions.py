"""The coordinator's side of the messages that workers in other processes answer."""

from __future__ import annotations

import io
import pickle
from collections.abc import Container
from types import FunctionType
from typing import Any

from ...ir import Context, Diagnostic, Operation
from ...ir.body import pack_scene
from ...ir.core import settings_of
from ..plan import Step
from ..runner import Runner
from ..task import Job, Outcome, Task
from .base import CannotCross
from .registrations import Registrations
from .schedule import Schedule
from .script import pack_definitions
from .transport import Link, pack_analyses
from .worker import BodyRole, Role


class WorkerRefused(CannotCross):
    """A worker could not load what it was sent, or send back what it made."""


class _NotingPickler(pickle.Pickler):
    """Notes the classes and functions that go by name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.named: list[Any] = []

    def reducer_override(self, each: Any) -> Any:
        if isinstance(each, (type, FunctionType)):
            self.named.append(each)
        return NotImplemented


class Session:
    """The tasks of one schedule. Each worker gets `setup` once, and then orders in batches."""

    def __init__(self, schedule: Schedule[Any], context: Context) -> None:
        self.schedule = schedule
        self.link = Link()
        # The modules that a worker must be able to import.
        self.modules = {x for dialect in settings_of(context)[2] for x in dialect.modules}
        self._from_script: list[Any] = []
        self._setups: dict[bool, bytes] = {}
        self._sources: dict[str, bytes] = {}
        self._sent: dict[int, Any] = {}

    def _pickle_code(self, message: object) -> bytes:
        buffer = io.BytesIO()
        pickler = _NotingPickler(buffer)
        pickler.dump(message)
        self._need(pickler.named)
        return buffer.getvalue()

    def _need(self, definitions: list[Any]) -> None:
        self.modules.update(each.__module__ for each in definitions)
        self._from_script += [each for each in definitions if each.__module__ == "__main__"]

    def _cast(self, role: type[Role], *arguments: object) -> None:
        self._role = pickle.dumps((Registrations.here(), role, arguments), pickle.HIGHEST_PROTOCOL)

    def setup(self, is_spawned: bool) -> bytes:
        """A worker's first message. One that we spawned is sent what it needs of `__main__`."""
        if is_spawned not in self._setups:
            try:
                if is_spawned and self._from_script:
                    message: object = (pack_definitions(self._from_script), [], self._role)
                else:  # a notebook may have defined these again since a worker was forked
                    message = (b"", [(each, id(each)) for each in self._from_script], self._role)
                self._setups[is_spawned] = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            except Exception as error:
                raise CannotCross(
                    f"part of it is defined in __main__ and cannot be sent ({error}); "
                    "move it to a module"
                ) from None
        return self._setups[is_spawned]

    def sources(self, known: Container[str] = ()) -> dict[str, bytes]:
        """Every input that the messages so far refer to. Those that are `known` are left empty."""
        for key, source in self.link.sources.items():
            if key not in known and key not in self._sources:
                self._sources[key] = pickle.dumps(source, pickle.HIGHEST_PROTOCOL)
        return {key: b"" if key in known else self._sources[key] for key in self.link.sources}

    def orders(self, batch: list[Any]) -> bytes:
        self._sent.update((task.index, task) for task in batch)
        return self.link.dumps([self._order(task) for task in batch])

    def receive(self, answer: bytes) -> None:
        outcomes = self.link.loads(answer)
        if isinstance(outcomes, str):
            raise WorkerRefused(outcomes)
        for outcome in outcomes:
            self._finish(outcome)

    def unfinished(self) -> list[Any]:
        finished = {outcome.index for outcome in self.schedule.outcomes}
        return [task for index, task in self._sent.items() if index not in finished]

    def blame(self, task: Any, running: str, fate: str) -> None:
        """Fail a task for what became of its worker, which was `running` that pass if any."""
        outcome = Outcome(task.index)
        outcome.ok = False
        self._explain(
            task, outcome, f"pass '{running}' {fate}" if running else f"the engine {fate}"
        )
        self.schedule.finish(outcome)

    def _finish(self, outcome: Outcome) -> None:
        self.schedule.finish(outcome)

    def _order(self, task: Any) -> tuple[Any, ...]:
        """The arguments of the role's `run`. The first is the task's index."""
        raise NotImplementedError

    def _explain(self, task: Any, outcome: Outcome, event: str) -> None:
        raise NotImplementedError


class BodySession(Session):
    """One run of an adaptor."""

    def __init__(
        self,
        runner: Runner,
        step: Step | None,
        parent: Operation,
        job: Job,
        schedule: Schedule[Task],
    ) -> None:
        super().__init__(schedule, runner.context)
        link = self.link
        self._plans = [] if step is None else step.plans
        self._need([type(twin) for twin in job.twins or ()])
        try:
            blueprint = b"" if step is None else self._pickle_code(step.blueprint)
            settings = (settings_of(runner.context), runner.verify_each, runner.fail_fast)
            scene, ops = pack_scene(parent)
            link.set_scene(ops)
            analyses = pack_analyses(job.analyses, link)
            serial = -1 if step is None else step.serial
            rest = (parent, serial, blueprint, analyses, job.output, job.kind, job.twins, job.plain)
            self._cast(BodyRole, settings, link.dumps(scene), link.dumps(rest))
        except Exception as error:
            raise CannotCross(f"it cannot be sent to a process ({error})") from None

    def _order(self, task: Task) -> tuple[Any, ...]:
        plan = -1 if task.plan is None else self._plans.index(task.plan)
        return task.index, self.link.numbers[task.op], plan, task.body.to_send(), task.prints

    def _explain(self, task: Task, outcome: Outcome, event: str) -> None:
        op = task.op
        symbol = "" if op.symbol_name is None else f" @{op.symbol_name}"
        outcome.is_fatal, outcome.failure = True, f"{event} on '{op.name}'{symbol}"
        outcome.events = [Diagnostic("error", outcome.failure, op.location)]
