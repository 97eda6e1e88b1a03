"""An operation while a pipeline runs on it."""

from __future__ import annotations

from collections.abc import Callable

from ...ir import Operation
from ...ir.body import Body, Summary
from ..analyses.manager import AnalysisManager, successor_of


class Anchor:
    """What the engine knows of an anchor, from the start of its pipeline to the join."""

    def __init__(self, body: Body, analyses: AnalysisManager) -> None:
        self.op = body.op
        self.body = body
        self.analyses = analyses
        # The symbols to add beside it, each with whether it goes at the start of the table.
        self.declared: list[tuple[Operation, bool]] = []
        # Whether it has declared a symbol or been replaced, and in which segment of its plan.
        self.has_news = False
        self.segment = 0
        # Whether some body inside is still text that nobody has verified, and what to call then.
        self.has_unchecked = False
        self.on_checked: Callable[[], None] | None = None
        # The children that the running stage has verified, so that nobody need open them again.
        self.trusted: dict[Operation, Summary] | None = None

    def declare(self, symbol: Operation, at_start: bool) -> None:
        self.declared.append((symbol, at_start))
        self.has_news = True

    def replace(self, new: Operation) -> None:
        self.body.replace(new)
        self.op, self.has_news = new, True
        self.analyses = successor_of(self.analyses, new)
