"""An operation while a pipeline runs on it."""

from __future__ import annotations

from ..ir import Operation
from ..ir.body import Body
from .analyses.manager import AnalysisManager


class Anchor:
    """What the engine knows of an anchor, from the start of its pipeline to the join."""

    def __init__(self, body: Body, analyses: AnalysisManager) -> None:
        self.op = body.op
        self.body = body
        self.analyses = analyses
        self.declared: list[Operation] = []
        # Whether some body inside is still text that nobody has verified.
        self.has_unchecked = False
