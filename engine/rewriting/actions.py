"""The steps of rewriting, as actions that a log can show and a debug counter can skip."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...instrument.actions import Action
from ...ir.core import Operation, Region

if TYPE_CHECKING:
    from ..runner.state import PassState


class _ApplyPattern(Action):
    tag = "apply-pattern"

    def __init__(self, op: Operation, name: str) -> None:
        super().__init__(op)
        self._name = name

    @property
    def description(self) -> str:
        return f"`{self.tag} pattern: {self._name}"


class _ApplyFold(Action):
    tag = "apply-fold"


class _Iteration(Action):
    tag = "GreedyPatternRewriteIteration"

    def __init__(self, region: Region, number: int) -> None:
        super().__init__(region)
        self._number = number

    @property
    def description(self) -> str:
        return f"{self.tag}({self._number})"


class Observer:
    """Runs a driver's steps as actions. Each method returns what its step does, or else `False`."""

    def __init__(self, state: PassState) -> None:
        self._state = state

    def pattern(self, op: Operation, name: str, step: Callable[[], bool]) -> bool:
        return self._run(_ApplyPattern(op, name), step)

    def fold(self, op: Operation, step: Callable[[], bool]) -> bool:
        return self._run(_ApplyFold(op), step)

    def iteration(self, region: Region, number: int, step: Callable[[], bool]) -> bool:
        return self._run(_Iteration(region, number), step)

    def _run(self, action: Action, step: Callable[[], bool]) -> bool:
        outcomes: list[bool] = []
        self._state.execute(action, lambda: outcomes.append(step()))
        return any(outcomes)
