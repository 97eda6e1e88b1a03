"""The coordinator's side of the messages that workers in other processes answer."""

from __future__ import annotations

import pickle
from collections.abc import Container

from ...ir.blobs import WeightsNotSent
from ...ir.body.lending import pickle_source
from ..user_code.description import UserCode
from ..work.jobs import CannotCross, Job
from ..work.link import Link
from ..work.tasks import Task
from .schedule import Schedule
from .script import advice, pack_definitions


class WorkerRefused(CannotCross):
    """A worker could not load what it was sent, or send back what it made."""


class Session:
    """The tasks of one schedule. Each worker gets `setup` once, and then orders in batches."""

    def __init__(self, job: Job, schedule: Schedule, shares_files: bool) -> None:
        self.schedule = schedule
        self.link = Link()
        self.link.loans.sends_bytes = schedule.sends_weights
        self._job = job
        try:
            parcel = self.link.dumps_code(job.parcel(self.link, shares_files))
        except Exception as error:
            raise CannotCross(f"it cannot be sent to a process ({error})") from None
        self.code = UserCode(job.context, self.link.definitions)
        self._cast = (self.code.registrations(), parcel, job.fail_fast)
        self._setups: dict[tuple[bool, bool], bytes] = {}
        self._sources: dict[str, bytes] = {}
        self._sent: dict[int, Task] = {}

    def setup(self, sends_script: bool, sends_scene: bool = True) -> bytes:
        """A worker's first message, with what it needs of `__main__` unless it must have that.

        Call it before `sources`. Only a worker that was forked in this session has the scene.
        """
        link, key = self.link, (sends_script, sends_scene)
        if key not in self._setups:
            wanted = [x for x in link.definitions if x.__module__ == "__main__"]
            scene = link.dumps(link.pack_scene()) if sends_scene and link.pack_scene else b""
            try:
                if sends_script and wanted:
                    message: object = (pack_definitions(wanted), [], scene, *self._cast)
                else:  # a notebook may have defined these again since a worker was forked
                    message = (b"", [(each, id(each)) for each in wanted], scene, *self._cast)
                self._setups[key] = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            except Exception as error:
                raise CannotCross(advice(str(error))) from None
        return self._setups[key]

    def sources(self, known: Container[str] = ()) -> dict[str, bytes]:
        """Every input that the messages so far refer to. Those that are `known` are left empty."""
        for key, source in self.link.sources.items():
            if key not in known and key not in self._sources:
                self._sources[key] = pickle_source(source, self.schedule.sends_weights)
        return {key: b"" if key in known else self._sources[key] for key in self.link.sources}

    def orders(self, batch: list[Task]) -> bytes:
        self._sent.update((task.index, task) for task in batch)
        return self.link.dumps([self._job.order(task) for task in batch])

    def receive(self, answer: bytes) -> None:
        outcomes = self.link.loads(answer)
        if isinstance(outcomes, WeightsNotSent):
            raise outcomes
        if isinstance(outcomes, str):
            raise WorkerRefused(outcomes)
        for outcome in outcomes:
            self._job.receive(self._sent[outcome.index], outcome)
            self.schedule.finish(outcome)
            if self._job.on_arrival is not None:
                self._job.on_arrival(outcome)

    def unfinished(self) -> list[Task]:
        finished = {outcome.index for outcome in self.schedule.outcomes}
        return [task for index, task in self._sent.items() if index not in finished]

    def blame(self, task: Task, running: str, fate: str) -> None:
        """Fail a task for what became of its worker, which was `running` that pass if any."""
        event = f"pass '{running}' {fate}" if running else f"the engine {fate}"
        self.schedule.finish(self._job.blame(task, event))
