"""What the cache must learn of a task, in the place where that runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...instrument import Instrumentation
from ...ir.body import Change
from ...ir.core.guards import Reads

if TYPE_CHECKING:
    from ...instrument.tally import Node


class Record:
    """One anchor's statistics and reads, and if it was printed, its result in a form that moves."""

    def __init__(self, reads: Reads, statistics: Node) -> None:
        self.reads = reads
        self.statistics = statistics
        self.has_printed = False
        self.change: Change | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        reads = self.reads
        flags = (reads.has_left, reads.asks_ancestors)
        result = (self.statistics, self.has_printed, self.change)
        return _record, (flags, reads.inputs, reads.refusal, result)


def begin_record() -> tuple[Record, Instrumentation]:
    """An empty record, and what counts the statistics into it."""
    from ...instrument.statistics import Statistics, tally_of

    statistics = Statistics()
    return Record(Reads(None), tally_of(statistics)), statistics


def _record(
    flags: tuple[bool, bool],
    inputs: dict[tuple[str, str], str],
    refusal: str,
    result: tuple[Node, bool, Change | None],
) -> Record:
    reads = Reads(None)
    reads.has_left, reads.asks_ancestors = flags
    reads.inputs, reads.refusal = inputs, refusal
    made = Record(reads, result[0])
    made.has_printed, made.change = result[1], result[2]
    return made
