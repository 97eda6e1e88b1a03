"""What the executors with workers in other processes have in common."""

from __future__ import annotations

import os
import pickle
from typing import Any

from ...ir import Operation
from ...ir.core.context import context_from
from ..files import FileError, Translation
from ..plan import Step
from ..runner import Runner
from ..task import Job, Outcome, Task
from .base import CannotCross
from .schedule import Schedule
from .sessions import BodySession, Session
from .whole_files import Blueprint, Compiler, FileTask, fail
from .worker import Role

_OUTPUT = "output"


class RemoteExecutor:
    """Turns bodies or files into a session, which a subclass serves."""

    shares_files = True
    """Whether workers see the coordinator's file system."""

    def run(
        self,
        runner: Runner,
        step: Step | None,
        parent: Operation,
        job: Job,
        schedule: Schedule[Task],
    ) -> None:
        self.serve(BodySession(runner, step, parent, job, schedule))

    def run_files(self, blueprint: Blueprint, schedule: Schedule[FileTask]) -> None:
        self.serve(_FileSession(blueprint, schedule, self.shares_files))

    def serve(self, session: Session) -> None:
        raise NotImplementedError


class _FileSession(Session):
    """The files of a batch. Workers that cannot open them get text, and send text back."""

    def __init__(
        self, blueprint: Blueprint, schedule: Schedule[FileTask], shares_files: bool
    ) -> None:
        super().__init__(schedule, context_from(blueprint.context))
        self._shares_files = shares_files
        try:
            folder = os.getcwd() if shares_files else None
            self._cast(_FileRole, self._pickle_code(blueprint), folder)
        except Exception as error:
            raise CannotCross(f"it cannot be sent to a process ({error})") from None

    def _order(self, task: FileTask) -> tuple[Any, ...]:
        try:
            content: str | FileError | None = None if self._shares_files else task.file.load()
        except FileError as error:
            content = error
        return task.index, task.file.input, task.file.output, content

    def _finish(self, outcome: Outcome) -> None:
        if outcome.ok and not self._shares_files:
            file = self._sent[outcome.index].file
            file.write(outcome.events.pop()[1])
            try:
                file._save_in_folder()
            except FileError as error:
                fail(outcome, str(error))
        super()._finish(outcome)

    def _explain(self, task: FileTask, outcome: Outcome, event: str) -> None:
        fail(outcome, f"{event} on '{task.file.input}'")


class _Carried(Translation):
    """A file on another machine."""

    def __init__(self, input: str, output: str, content: str | FileError) -> None:
        super().__init__(input, output)
        self._content = content

    def load(self) -> str:
        if isinstance(self._content, FileError):
            raise self._content
        return self._content

    def _save_in_folder(self) -> None:
        """The coordinator does that."""


class _FileRole(Role):
    _compiler: Compiler

    def set_up(self, blueprint: bytes, folder: str | None) -> None:
        if folder is not None:
            os.chdir(folder)
        self._compiler = Compiler.cloned(pickle.loads(blueprint))
        self._compiler.manager._pool.announce = self._announce

    def run(self, index: int, input: str, output: str, content: str | FileError | None) -> Outcome:
        file = Translation(input, output) if content is None else _Carried(input, output, content)
        outcome = self._compiler.run(FileTask(index, 0, file))
        if outcome.ok and content is not None:
            outcome.events.append((_OUTPUT, "".join(file._pieces)))
        return outcome
