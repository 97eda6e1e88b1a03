"""What the cache must learn of a task where it runs. It travels as an instrumentation's twin."""

from __future__ import annotations

from typing import Any, Self

from ...instrument.statistics import Statistics
from ...instrument.tally import Node
from ...ir import Operation
from ...ir.body.forms import PackedBody, PrintedBody
from ...ir.body.packing import pack
from ...ir.core import has_no_blocks
from ...ir.core.guards import Reads, watch_reads
from ...ir.text.aliases import DISTINCT, RESOURCE, Definitions, alias_keys
from ...ir.verify.verifier import Verifier
from ..analyses.manager import takes_manager
from ..anchor import Anchor


class Recorder(Statistics):
    """Keeps one anchor's statistics and reads, and its result in a form that can move."""

    _is_recorder = True

    def __init__(self, file_in_text: tuple[str, ...]) -> None:
        super().__init__()
        self._file_in_text = file_in_text
        self.reads = Reads(None)
        # Of a printed anchor: all the aliases in its text if that can move, or else its body.
        self.definitions: Definitions | None = None
        self.packed: PackedBody | None = None
        self.is_edited = False

    def split(self) -> Self:
        return type(self)(self._file_in_text)

    def merge(self, twin: Self) -> None:
        """Each twin has served its own entry."""

    def __reduce__(self) -> tuple[Any, ...]:
        reads = self.reads
        flags = (reads.has_left, reads.asks_ancestors, reads.runs_pipelines)
        body = (self.definitions, self.packed, self.is_edited)
        state = (self._open[:1], flags, reads.inputs, reads.refusal, body)
        return type(self), (self._file_in_text,), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        reads = self.reads
        self._open, flags, reads.inputs, reads.refusal, body = state
        reads.has_left, reads.asks_ancestors, reads.runs_pipelines = flags
        self.definitions, self.packed, self.is_edited = body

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
        self, anchor: Anchor, printed: PrintedBody, known: Definitions, verifier: Verifier
    ) -> None:
        """Called while the anchor still has its operations."""
        # The printed body has only the definitions that its worker had not sent before.
        definitions: Definitions = {}
        pending = [*printed.visits, *printed.pinned, *alias_keys(printed.text)]
        while pending:
            key = pending.pop()
            if key not in definitions:
                definitions[key] = known[key]
                pending += alias_keys(known[key][2])
        self.is_edited = anchor.guard.edits > 0
        if self._can_move("".join([printed.text, *[each[2] for each in definitions.values()]])):
            self.definitions = definitions
        elif self.is_edited and not has_no_blocks(anchor.op):
            self.packed = pack(anchor.op, anchor.summary, verifier)

    def _can_move(self, text: str) -> bool:
        if "\0" in text and any(x[0] in (DISTINCT, RESOURCE) for x in text.split("\0")[1::2]):
            return False
        return not any(each in text for each in self._file_in_text)
