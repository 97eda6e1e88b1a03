"""An operation while a pipeline runs on it."""

from __future__ import annotations

from ..ir import Operation
from ..ir.body.forms import Summary
from ..ir.core.guards import Guard
from .analyses.manager import AnalysisManager


class Anchor:
    """What the engine knows of an anchor, from the start of its pipeline to the join."""

    def __init__(self, op: Operation, guard: Guard, analyses: AnalysisManager) -> None:
        self.op = op
        self.guard = guard
        self.analyses = analyses
        self.declared: list[Operation] = []
        # Whether some body inside is still text that nobody has verified.
        self.has_unchecked = False
        self._summary: Summary | None = None
        self._edits = 0

    @property
    def summary(self) -> Summary | None:
        """What the anchor needs of outside symbols, if it is verified and unchanged since."""
        return self._summary if self._edits == self.guard.edits else None

    def mark_valid(self, summary: Summary) -> None:
        self._summary, self._edits = summary, self.guard.edits
