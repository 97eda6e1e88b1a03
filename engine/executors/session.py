"""The coordinator's side of the messages that workers in other processes answer."""

from __future__ import annotations

import pickle
from collections.abc import Container
from typing import TYPE_CHECKING

from ...ir.blobs import WeightsNotSent
from ...ir.body.lending import pickle_source
from ..errors import CannotCross, StateChanged
from ..jobs.link import Link
from ..jobs.parallel import ParallelJob
from ..jobs.tasks import Task
from ..user_code.copies import Expectation
from ..user_code.description import UserCode
from ..user_code.subjects import Subject
from .schedule import Schedule
from .worker import Filled, Setup, Wrote

if TYPE_CHECKING:
    from ..user_code.process_state import Settings
    from ..user_code.shared_memos import SharedMemos


class WorkerRefused(CannotCross):
    """A worker could not load what it was sent, or send back what it made."""


class Session:
    """The tasks of one schedule. Each worker gets `setup` once, and then orders in batches."""

    def __init__(self, job: ParallelJob, schedule: Schedule, shares_files: bool) -> None:
        self.schedule = schedule
        self.link = Link()
        self.link.loans.sends_bytes = schedule.sends_weights
        self._job = job
        self._shares_files = shares_files
        try:
            self._payload = pickle.dumps(
                job.payload(self.link, shares_files), pickle.HIGHEST_PROTOCOL
            )
        except Exception as error:
            raise CannotCross(f"it cannot be sent to a process ({error})") from None
        self.code = job.code or UserCode(Subject(None), True, job.context)
        self.expectation = Expectation.of(self.code)
        self._setups: dict[tuple[bool, bool], bytes] = {}
        self._sources: dict[str, bytes] = {}
        self._sent: dict[int, Task] = {}
        self._memos = self._shared_memos()
        self._answers = [] if self._memos is None else self._memos.digests()

    def _shared_memos(self) -> SharedMemos | None:
        code = self.code
        if code.is_stock or not code.is_watched or not code.snapshot().memos:
            return None
        from ..user_code.shared_memos import SharedMemos

        memos = SharedMemos(code, self.link.ops)
        self.schedule.on_settle = memos.adopt
        return memos

    def setup(self, is_forked: bool = False, has_surroundings: bool = False) -> bytes:
        """A worker's first message. Call it before `sources`.

        Only a worker that was forked in this session has the surroundings.
        """
        link, code, key = self.link, self.code, (is_forked, has_surroundings)
        if key not in self._setups:
            surroundings = (
                link.dumps(link.pack_surroundings())
                if link.pack_surroundings and not has_surroundings
                else b""
            )
            message = Setup(
                self.expectation,
                code.registrations(),
                self._settings(),
                *self._subject(is_forked),
                surroundings,
                self._payload,
                self._job.fail_fast,
                self.schedule.cuts,
                self._answers,
            )
            self._setups[key] = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        return self._setups[key]

    def _settings(self) -> Settings | None:
        """A worker that may be on another machine gets only the variables that the code names."""
        if self.code.is_stock:
            return None
        from ..user_code.process_state import Settings

        snapshot = self.code.snapshot()
        reads_any = not snapshot.words.isdisjoint(["environ", "environb", "getenv"])
        named = [x for x in snapshot.strings if reads_any and x.isidentifier()]
        return Settings.here(None if self._shares_files else named)

    def _subject(self, is_forked: bool) -> tuple[bool, bytes, bytes]:
        """How the subject reaches a worker: whether it is inherited, and its pickles by name and
        value."""
        code, link, problem = self.code, self.link, ""
        is_inherited = is_forked and not code.is_stock
        wanted = (None if is_inherited else code.subject.value, code.hooks)
        by_name = by_value = b""
        if not (code.is_stock or is_forked):
            from ..user_code.by_value import pack

            try:
                by_value = pack(wanted, code.snapshot(), link.reducers())
            except Exception as error:
                problem = str(error)
        if not (by_value and self._shares_files):  # a pool may have threads, or forked workers
            try:
                by_name = link.dumps(wanted)
            except Exception as error:
                problem = problem or str(error)
        if not (by_name or by_value):
            raise CannotCross(f"it cannot be sent to a process ({problem})")
        return is_inherited, by_name, by_value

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
        if isinstance(outcomes, Filled):
            fills, outcomes = outcomes
            assert self._memos is not None
            self._memos.receive(max([each.index for each in outcomes]), fills)
        if isinstance(outcomes, Wrote):
            if not outcomes.outcomes:
                raise StateChanged(outcomes.variable)
            variable, outcomes = outcomes
            for outcome in outcomes:
                outcome.wrote = variable
        for outcome in outcomes:
            self._job.receive(self._sent[outcome.index], outcome)
            self.schedule.finish(outcome)
            if self.schedule.on_arrival is not None:
                self.schedule.on_arrival(outcome)

    def unfinished(self) -> list[Task]:
        finished = {outcome.index for outcome in self.schedule.outcomes}
        return [task for index, task in self._sent.items() if index not in finished]

    def blame(self, task: Task, running: str, fate: str) -> None:
        """Fail a task for what became of its worker, which was `running` that pass if any."""
        event = f"pass '{running}' {fate}" if running else f"the engine {fate}"
        self.schedule.finish(self._job.blame(task, event))
