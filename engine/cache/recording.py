"""What the cache must learn of a task where it runs. It travels as an instrumentation's twin."""

from __future__ import annotations

from typing import Any, Self

from ...instrument.statistics import Statistics
from ...instrument.tally import Node
from ...ir import Operation
from ...ir.body import Body, BodyPrinter, Change, StoredBody
from ...ir.core.guards import Reads, watch_reads
from ...ir.verify.verifier import Verifier
from ..analyses.manager import takes_manager


class Recorder(Statistics):
    """Keeps one anchor's statistics and reads, and its result in a form that can move."""

    _is_recorder = True

    def __init__(self, file_in_text: tuple[str, ...]) -> None:
        super().__init__()
        self._file_in_text = file_in_text
        self.reads = Reads(None)
        # Of a printed anchor: its text if that can move, or else what was done to its body.
        self.has_printed = False
        self.change: Change | None = None

    def split(self) -> Self:
        return type(self)(self._file_in_text)

    def merge(self, twin: Self) -> None:
        """Each twin has served its own entry."""

    def __reduce__(self) -> tuple[Any, ...]:
        reads = self.reads
        flags = (reads.has_left, reads.asks_ancestors, reads.runs_pipelines)
        body = (self.has_printed, self.change)
        state = (self._open[:1], flags, reads.inputs, reads.refusal, body)
        return type(self), (self._file_in_text,), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        reads = self.reads
        self._open, flags, reads.inputs, reads.refusal, body = state
        reads.has_left, reads.asks_ancestors, reads.runs_pipelines = flags
        self.has_printed, self.change = body

    @property
    def statistics(self) -> Node:
        return self._open[0]

    def begin(self, op: Operation) -> None:
        self.reads.anchor = op
        self._outer = watch_reads(self.reads)

    def end(self) -> None:
        watch_reads(self._outer)

    def before_analysis(self, analysis: type, op: Operation) -> None:
        if takes_manager(analysis):  # it may ask that for anything
            self.reads.asks_ancestors = True

    def note_printed(
        self, body: Body, printed: StoredBody, printer: BodyPrinter, verifier: Verifier
    ) -> None:
        """Called while the anchor still has its operations."""
        self.has_printed = True
        self.change = body.change(verifier, printer.portable(printed, self._file_in_text))
