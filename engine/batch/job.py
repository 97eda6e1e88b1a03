"""Many files as one job. A small file is one task; a large one has its bodies shared out."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from ...instrument.output import CAPTURE, divert, offer_to_outlet
from ...ir import Context, Diagnostic, UnknownLocation
from ...ir.body import header_copy, pack_op, unpack_op
from ...ir.core import offer_to_handlers, settings_of
from ...ir.core.context import context_from
from ...ir.limits import HEADROOM
from ..errors import ClusterError
from ..jobs.job import Dispatch
from ..jobs.link import Link
from ..jobs.parallel import ParallelJob, Payload
from ..jobs.results import Outcome, Replaced
from ..jobs.tasks import Performer, WorkerState
from ..runner.outflow import replay
from ..runner.reports import PassReport
from ..user_code.copies import copy_for_thread
from ..user_code.description import UserCode
from .files import FileError, Translation
from .held import HeldOutputs

Compile = Callable[[str | bytes, Translation], bool]
"""Compiles a file's text or bytecode, writes to the file, and returns whether it succeeded."""

Cloner = Callable[[WorkerState, Context, Any], Compile]
"""Makes a worker's own `Compile` from its copy of the job's subject."""

_Content = str | bytes | FileError

# In characters of text: what any file costs, and the least whose bodies are worth sharing out.
_FILE_COST = 2_000
_LARGE_FILE = 200_000


class _FileTask:
    """With `content`, the file is on another machine.

    Unless it `saves` its output, that goes back as the result.
    """

    live_size = 0

    def __init__(
        self, index: int, size: int, input: str, output: str, content: _Content | None = None
    ) -> None:
        self.index = index
        self.size = size
        self.input = input
        self.output = output
        self.content = content
        self.saves = True


class FileJob(ParallelJob):
    """What the files say reaches `context` and the streams in input order."""

    says_in_order = "files run one at a time: {why}"
    says_shared = "{count} whole files, {jobs} {kind} workers"

    def __init__(
        self,
        code: UserCode,
        compile: Compile,
        cloner: Callable[[], Cloner],
        obstacle: Callable[[bool], str],
    ) -> None:
        super().__init__(code.context, False)
        self._code = code
        self._compile = compile
        self._cloner = cloner
        self._obstacle = obstacle
        self._shares_files = True
        self._held = HeldOutputs(_fail)
        self._sink = divert(None)
        divert(self._sink)

    def run(self, files: list[Translation], dispatch: Dispatch) -> None:
        tasks = [_FileTask(n, _weigh(x.input), x.input, x.output) for n, x in enumerate(files)]
        with HEADROOM, CAPTURE, closing(self._held):
            for outcome in dispatch.run(self, tasks):
                self._held.save(outcome)
                self._deliver(outcome.events)
                file = files[outcome.index]
                file.ok = outcome.ok
                for name, header, value in outcome.report or ():
                    file.reports.append(PassReport(name, unpack_op(self.context, header)[0], value))

    @property
    def code(self) -> UserCode:
        return self._code

    def _deliver(self, events: list[Any]) -> None:
        own = divert(self._sink)
        try:
            replay(events, self.context)
        finally:
            divert(own)

    def title(self, tasks: Sequence[_FileTask]) -> str:
        return "the files"

    def obstacle(self, shares_files: bool) -> str:
        return self._obstacle(shares_files)

    def divides(self, task: _FileTask, share: int) -> bool:
        return task.size > max(share, _LARGE_FILE)

    def here(self, share: int, is_logged: bool) -> Performer:
        deliver = None if is_logged else self._deliver
        return _Compiler(self._compile, settings_of(self.context), deliver, self._held.note_done)

    def for_thread(self, worker_state: WorkerState) -> Performer:
        settings = settings_of(self.context)
        build = partial(self._cloner(), worker_state, context_from(settings))
        worker_state.copy = copy_for_thread(self._code, build)
        return _Compiler(worker_state.copy.built, settings, None)

    def payload(self, link: Link, shares_files: bool) -> Payload:
        self._shares_files = shares_files
        folder = os.getcwd() if shares_files else None
        return _FilePayload(self._cloner(), settings_of(self.context), folder)

    def order(self, task: _FileTask) -> _FileTask:
        sent = _FileTask(task.index, task.size, task.input, task.output)
        sent.saves = self._shares_files and self._code.is_stock
        try:
            if not self._shares_files:
                sent.content = Translation(task.input, task.output)._content()
        except FileError as error:
            sent.content = error
        return sent

    def receive(self, task: _FileTask, outcome: Outcome) -> None:
        self._held.add(Translation(task.input, task.output), outcome, self._code.is_stock)

    def blame(self, task: _FileTask, event: str) -> Outcome:
        return _fail(Outcome(task.index), f"{event} on '{task.input}'")


class _FilePayload(NamedTuple):
    cloner: Cloner
    context: Any
    folder: str | None

    def open(self, worker_state: WorkerState, link: Link) -> Performer:
        if self.folder is not None:
            os.chdir(self.folder)
        build = partial(self.cloner, worker_state, context_from(self.context))
        return _Compiler(link.adopt(context_from(self.context), build).built, self.context, None)


class _Compiler:
    """Compiles files on one thread, each as if it were the only one."""

    def __init__(
        self,
        compile: Compile,
        context: Any,
        deliver: Callable[[list[Any]], None] | None,
        on_done: Callable[[int], None] | None = None,
    ) -> None:
        self._compile = compile
        self._context = context
        self._deliver = deliver
        self._on_done = on_done

    def prepare(self, batch: Sequence[Any]) -> None:
        """Do nothing, as files share no preparation."""

    def run(self, task: _FileTask) -> Outcome:
        file, outcome = Translation(task.input, task.output), Outcome(task.index)
        file.context = context_from(self._context)

        def take(event: Any) -> None:
            # The file's own handlers and instruments turn events into text, which comes back here.
            if isinstance(event, Diagnostic):
                is_taken = offer_to_handlers(file.context, event)
            else:
                is_taken = offer_to_outlet(*event)
            if not is_taken:
                outcome.events.append(event)
                self._flush(outcome)

        sink = divert(take)
        try:
            self._translate(task, file, outcome)
        except (ClusterError, BrokenPipeError):
            raise
        except FileError as error:
            _fail(outcome, str(error))
        except Exception as error:
            _fail(outcome, f"cannot compile '{file.input}': {type(error).__name__}: {error}")
        finally:
            divert(sink)
        self._flush(outcome)
        if self._on_done is not None:
            self._on_done(task.index)
        if outcome.ok:
            reports = file.reports
            outcome.report = [
                (x.pass_name, pack_op(header_copy(x.anchor)), x.value) for x in reports
            ]
        return outcome

    def _translate(self, task: _FileTask, file: Translation, outcome: Outcome) -> None:
        if isinstance(task.content, FileError):
            raise task.content
        if not self._compile(file._content() if task.content is None else task.content, file):
            outcome.fail("")
        elif task.saves:
            file._save_in_folder()
        else:
            outcome.result = Replaced(file._as_bytes())

    def _flush(self, outcome: Outcome) -> None:
        if self._deliver is not None:
            events, outcome.events = outcome.events, []
            self._deliver(events)


def _fail(outcome: Outcome, problem: str) -> Outcome:
    outcome.report_error(problem, UnknownLocation.get(), False)
    return outcome


def _weigh(path: str) -> int:
    return _FILE_COST + (os.path.getsize(path) if os.path.isfile(path) else 0)
