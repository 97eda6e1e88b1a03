"""A whole file as one task: read it, run the pipeline, and write the result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...instrument.output import _OUTLETS, Sink, divert
from ...ir import Diagnostic, Dialect, UnknownLocation
from ...ir.core import offer_to_handlers
from ...ir.core.context import context_from
from ..files import FileError, Translation
from ..pipeline import OpPassManager
from ..task import Outcome
from .base import ClusterError

if TYPE_CHECKING:
    from ..manager import PassManager

Driver = Callable[["PassManager", str, Translation], bool]
"""Compiles a file's text with a manager, writes to the file, and returns whether it succeeded."""

ContextSettings = tuple[bool, bool, tuple[Dialect, ...]]


class FileTask:
    def __init__(self, index: int, size: int, file: Translation) -> None:
        self.index = index
        self.size = size
        self.file = file


class Blueprint(NamedTuple):
    """What a worker makes its own `Compiler` from. A copy of a `PassManager` is only its passes."""

    pipeline: OpPassManager
    settings: dict[str, Any]
    driver: Driver
    context: ContextSettings


class Compiler:
    """Compiles files on one thread, each as if it were the only one."""

    def __init__(self, manager: PassManager, driver: Driver, context: ContextSettings) -> None:
        self.manager = manager
        self._driver = driver
        self._context = context

    @staticmethod
    def cloned(blueprint: Blueprint) -> Compiler:
        from ..manager import PassManager

        manager = PassManager(blueprint.pipeline.anchor, executor="serial", **blueprint.settings)
        manager._entries = blueprint.pipeline._entries
        return Compiler(manager, blueprint.driver, blueprint.context)

    def run(self, task: FileTask, deliver: Sink | None = None) -> Outcome:
        """What the file says goes to `deliver` at once, or else into the outcome's events."""
        file, outcome = task.file, Outcome(task.index)
        keep = deliver or outcome.events.append

        def take(event: Any) -> None:
            # The file's own handlers and instruments turn events into text, which comes back here.
            if isinstance(event, Diagnostic):
                if not offer_to_handlers(file.context, event):
                    keep(event)
            elif event[0] in _OUTLETS:
                _OUTLETS[event[0]]._receive(event[1])
            else:
                keep(event)

        file.context = context_from(self._context)
        self.manager._repeats_initialization = True
        sink = divert(take)
        try:
            outcome.ok = self._driver(self.manager, file.load(), file)
            if outcome.ok:
                file._save_in_folder()
        except (ClusterError, BrokenPipeError):
            raise
        except FileError as error:
            fail(outcome, str(error))
        except Exception as error:
            fail(outcome, f"cannot compile '{file.input}': {type(error).__name__}: {error}")
        finally:
            divert(sink)
            self.manager._repeats_initialization = False
            file.context = context_from(self._context)  # the old one holds the whole input
        if not outcome.ok:
            file._pieces.clear()
        return outcome


def fail(outcome: Outcome, problem: str) -> None:
    outcome.ok = False
    outcome.events.append(Diagnostic("error", problem, UnknownLocation.get()))
