"""Many files on one pool. Small ones are tasks, and the bodies of a large one are."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..instrument.output import CAPTURE, divert, send
from ..ir import Context, Diagnostic, ParseError, PrintOptions
from ..ir.core import settings_of
from ..ir.limits import HEADROOM
from .errors import PassFailure
from .executors.base import CannotCross
from .executors.whole_files import Blueprint, Compiler, Driver, FileTask
from .files import FileError, Translation
from .task import Outcome

if TYPE_CHECKING:
    from .manager import PassManager

# In characters of text: what any file costs, and the least whose bodies are worth sharing out.
_FILE_COST = 2_000
_LARGE_FILE = 200_000


def compile_text(
    options: PrintOptions | None, manager: PassManager, text: str, file: Translation
) -> bool:
    """The default driver."""
    try:
        manager.compile(file.context.parse(text, file.input, lazy=True), file, options)
    except ParseError as error:
        for diagnostic in error.diagnostics:
            file.context.emit(diagnostic)
        return False
    except PassFailure:
        return False
    file.write("\n")
    return True


def find_files(inputs: Iterable[str], folder: str) -> list[Translation]:
    """Give each input its output under `folder`, or raise `FileError` if any would clash."""
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise FileError(f"cannot write under '{folder}': it is not a directory")
    files: dict[str, Translation] = {}
    sources: dict[str, str] = {}
    for path, name in (pair for each in inputs for pair in _named_files(each, folder)):
        file, source = Translation(path, os.path.join(folder, name)), os.path.realpath(path)
        rival = files.setdefault(os.path.realpath(file.output), file)
        if rival is not file and os.path.realpath(rival.input) != source:
            raise FileError(
                f"'{rival.input}' and '{path}' would both be written to '{file.output}'"
            )
        sources[source] = path
    for target, file in files.items():
        if target in sources:
            raise FileError(f"the output of '{file.input}' would replace input '{sources[target]}'")
        while (above := os.path.dirname(target)) != target:
            if above in files:
                raise FileError(
                    f"the output of '{files[above].input}' would stand where that of "
                    f"'{file.input}' needs a directory"
                )
            target = above
    return list(files.values())


def _named_files(path: str, folder: str) -> Iterator[tuple[str, str]]:
    """The files that an input stands for, each with the relative path of its output."""
    if path == "-":
        raise FileError("standard input cannot be part of a batch")
    if not os.path.isdir(path):
        whole, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
        yield path, whole.removeprefix(here) if whole.startswith(here) else os.path.basename(whole)
        return

    def refuse(error: OSError) -> None:
        raise FileError(f"cannot list '{error.filename}': {error.strerror}")

    outputs, found = os.path.realpath(folder), []
    for root, folders, names in os.walk(path, onerror=refuse):
        folders[:] = [x for x in folders if os.path.realpath(os.path.join(root, x)) != outputs]
        found += [os.path.join(root, name) for name in names if name.endswith(".mlir")]
    if not found:
        raise FileError(f"'{path}' holds no .mlir files")
    for each in sorted(found):
        yield each, each[len(os.path.join(path, "")) :]


class Batch:
    """One run over files. What they say reaches `context` and the streams in input order."""

    def __init__(self, manager: PassManager, driver: Driver, context: Context) -> None:
        self._manager = manager
        self._pool = manager._pool
        self._context = context
        self._blueprint = Blueprint(manager, manager._file_settings, driver, settings_of(context))
        self._here = Compiler(manager, driver, settings_of(context))
        self._sink = divert(None)
        divert(self._sink)

    def run(self, files: list[Translation]) -> None:
        tasks = [FileTask(i, _weigh(file.input), file) for i, file in enumerate(files)]
        with HEADROOM, CAPTURE, self._pool.meter.stage(tasks):
            tasks = tasks[self._sample(tasks) :]
            outcomes = {outcome.index: outcome for outcome in self._share(tasks)}
            for task in tasks:
                self._conclude(task, outcomes.pop(task.index, None))

    def _sample(self, tasks: list[FileTask]) -> int:
        """For `auto`, compile files here until workers would repay their start; say how many."""
        total = left = sum(task.size for task in tasks)
        start = time.perf_counter()
        for task in tasks:
            if self._pool.wants_workers(time.perf_counter() - start, total, left, task.size, 0):
                return task.index
            self._conclude(task, None)
            left -= task.size
        self._pool.log("auto: the files ran serial: too little work to share between workers")
        return len(tasks)

    def _share(self, tasks: list[FileTask]) -> list[Outcome]:
        """Have workers compile the small files, or as many of them as they can."""
        pool, obstacle = self._pool, self._obstacle()
        if not tasks:
            return []
        if obstacle:
            pool.log(f"files run one at a time: {obstacle}")
            return []
        executor = pool.start()
        limit = max(sum(task.size for task in tasks) // (pool.jobs * 2), _LARGE_FILE)
        small = [task for task in tasks if task.size <= limit]
        schedule = pool.schedule(small, False)
        try:
            if small:
                executor.run_files(self._blueprint, schedule)
                pool.log(f"{len(small)} whole files, {schedule.jobs} {pool.kind} workers")
        except CannotCross as error:
            pool.log(f"files run one at a time: {error}")
        return schedule.outcomes

    def _obstacle(self) -> str:
        manager, pool = self._manager, self._pool
        if pool.kind == "serial":
            return "the executor is serial"
        if manager._hooks or manager._handlers:
            return "the manager's instrumentation and action handlers must see each whole run"
        if manager._checks:
            return "checking starts processes of its own"
        if manager._store is not None and pool.kind == "dask":
            return "the cache is on this machine"
        return "a task timeout applies to each body" if pool.timeout is not None else ""

    def _conclude(self, task: FileTask, outcome: Outcome | None) -> None:
        """Report a file in its turn. If no worker has compiled it, do that now."""
        if outcome is None:
            self._pool.meter.start(task.index)
            outcome = self._here.run(task, self._deliver)
            self._pool.meter.finish(task.index)
        for event in outcome.events:
            self._deliver(event)
        task.file.ok = outcome.ok

    def _deliver(self, event: Any) -> None:
        own = divert(self._sink)
        try:
            self._context.emit(event) if isinstance(event, Diagnostic) else send(*event)
        finally:
            divert(own)


def _weigh(path: str) -> int:
    return _FILE_COST + (os.path.getsize(path) if os.path.isfile(path) else 0)
