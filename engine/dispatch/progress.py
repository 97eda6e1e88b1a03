"""How much of the work in hand is done."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ..jobs.tasks import Task


class _Stage:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.left = {task.index: task.size for task in tasks}
        self.total = sum(self.left.values())
        self.done = 0
        self.running = 0


class Meter:
    """Reports the finished share of a stage. One inside another fills its running task's part."""

    def __init__(self, report: Callable[[float], object] | None) -> None:
        self._report = report
        self._stages: list[_Stage] = []

    @contextmanager
    def stage(self, tasks: Sequence[Task]) -> Iterator[None]:
        self._stages.append(_Stage(() if self._report is None else tasks))
        try:
            yield
        finally:
            self._stages.pop()

    def start(self, index: int) -> None:
        """Note the task that the coordinator itself is about to run."""
        stage = self._stages[-1]
        stage.running = stage.left.get(index, 0)

    def finish(self, index: int) -> None:
        stage = self._stages[-1]
        if self._report is not None and index in stage.left:
            stage.done += stage.left.pop(index)
            share = 0.0
            for each in reversed(self._stages):
                share = (each.done + share * each.running) / each.total
            self._report(share)
