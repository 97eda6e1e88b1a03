"""What an executor is given, and what each of its workers keeps."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from ...instrument.output import divert
from ...ir import Operation
from ..pipeline import OpPassManager
from ..plan import Plan, Step, initialize
from ..runner import Runner
from ..task import Job, Task
from .schedule import Schedule

if TYPE_CHECKING:
    from .whole_files import Blueprint, FileTask

_KEPT_ADAPTORS = 64


class CannotCross(Exception):
    """Something cannot reach a worker. Nothing has changed, so the tasks can run here instead."""


class ClusterError(RuntimeError):
    """A Dask cluster cannot be reached or used."""


class Executor(Protocol):
    """Runs a schedule's tasks, and gives it their outcomes."""

    def run(
        self,
        runner: Runner,
        step: Step | None,
        parent: Operation,
        job: Job,
        schedule: Schedule[Task],
    ) -> None: ...

    def run_files(self, blueprint: Blueprint, schedule: Schedule[FileTask]) -> None: ...

    def close(self) -> None: ...


class Clones:
    """One worker's own copies of the adaptors that it has run, initialized and kept warm."""

    def __init__(self) -> None:
        self.identity: dict[Any, Any] = {}
        self._plans: dict[int, list[Plan]] = {}

    def plans(
        self, serial: int, copy: Callable[[], list[OpPassManager]], parent: Operation
    ) -> list[Plan]:
        plans = self._plans.pop(serial, None)
        if plans is None:
            # The coordinator has reported what `initialize` says, once for all.
            sink = divert(lambda event: None)
            try:
                plans = [Plan(manager, parent.context) for manager in copy()]
                for plan in plans:
                    initialize(plan.manager, parent)
            except Exception as error:
                cause = error.__cause__ or error
                raise CannotCross(f"a worker cannot set up its passes ({cause!r})") from None
            finally:
                divert(sink)
        self._plans[serial] = plans
        if len(self._plans) > _KEPT_ADAPTORS:
            del self._plans[next(iter(self._plans))]
        return plans
