"""An operation while a pipeline runs on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ...ir import Operation
from ...ir.body import Body, Summary
from ..analyses.manager import AnalysisManager, successor_of


class Declared(NamedTuple):
    """A symbol, or its packed form, with the position of the pass that has declared it."""

    symbol: Any
    at_start: bool
    position: int


class Anchor:
    """What the engine knows of an anchor, from the start of its pipeline to the join."""

    def __init__(self, body: Body, analyses: AnalysisManager) -> None:
        self.op = body.op
        self.body = body
        self.analyses = analyses
        # The index of the running stage, and its name.
        self.position = 0
        self.running = ""
        self.is_mapped = False  # whether `state.map` has given it to a function
        self.is_per_child = False  # whether its passes were asked to run on its parent
        self.declared: list[Declared] = []
        # Whether it has declared a symbol or been replaced, and in which segment of its plan.
        self.has_symbol_changes = False
        self.segment = 0
        # Whether some body inside is still text that nobody has verified, and what to call then.
        self.has_unchecked = False
        self.on_checked: Callable[[], None] | None = None
        # The children that the running stage has verified, so that nobody need open them again.
        self.trusted: dict[Operation, Summary] | None = None

    def declare(self, symbol: Operation, at_start: bool) -> None:
        self.declared.append(Declared(symbol, at_start, self.position))
        self.has_symbol_changes = True

    def replace(self, new: Operation) -> None:
        self.body.replace(new)
        self.op, self.has_symbol_changes = new, True
        self.analyses = successor_of(self.analyses, new)
