"""What passes count, summed over anchors and workers."""

from __future__ import annotations

from typing import Literal, Self

from .hooks import Instrumentation, PassRun, PipelineRun
from .tally import PASS, PIPELINE, TOP, Node, add_amounts, add_below, banner, child, key_of, rows


class Statistics(Instrumentation):
    """Collects what passes give to `state.count`, over all the runs that it sees."""

    _reads_finished_bodies = False
    _only_adds_up = True

    def __init__(self) -> None:
        self._open: list[Node] = [({}, {})]

    def split(self) -> Self:
        return type(self)()

    def merge(self, twin: Self) -> None:
        add_below(self._open[-1], twin._open[0])

    def before_pipeline(self, run: PipelineRun) -> None:
        if run.kind == "top":
            del self._open[1:]  # a run that an exception ended has left some open
        self._open.append(
            child(self._open[-1], TOP if run.kind == "top" else (PIPELINE, run.anchor))
        )

    def after_pipeline(self, run: PipelineRun) -> None:
        self._open.pop()

    def before_pass(self, run: PassRun) -> None:
        self._open.append(child(self._open[-1], key_of(run)))

    def after_pass(self, run: PassRun) -> None:
        add_amounts(self._open.pop()[0], run.statistics)

    after_pass_failed = after_pass

    def totals(self) -> dict[str, dict[str, int]]:
        """Each statistic by its pass's display name and its own, wherever the pass ran."""
        found: dict[str, dict[str, int]] = {}
        for _, title, (counts, _) in rows(self._open[0]):
            if counts:
                add_amounts(found.setdefault(title, {}), counts)
        return dict(sorted(found.items()))

    def report(self, display: Literal["pipeline", "list"] = "pipeline") -> str:
        """The statistics in the shape of the pipeline, or merged by pass."""
        if display == "pipeline":
            entries = [(depth, title, node[0]) for depth, title, node in rows(self._open[0])]
        elif display == "list":
            entries = [(1, title, counts) for title, counts in self.totals().items()]
        else:
            raise ValueError(f"the display is pipeline or list, not {display!r}")
        lines = []
        for depth, title, counts in entries:
            indent, width = "  " * depth, max(map(len, map(str, counts.values())), default=0)
            lines.append(f"{indent}{title}\n")
            lines += [f"{indent}  (S) {counts[x]:>{width}} {x}\n" for x in sorted(counts)]
        return banner("Pass statistics report") + "".join(lines) + "\n"


def tally_of(statistics: Statistics) -> Node:
    """The tree in which it counts, for the cache to keep."""
    return statistics._open[0]


def with_tally(tally: Node) -> Statistics:
    made = Statistics()
    made._open = [tally]
    return made


def add_counts(statistics: Statistics, rows: list[tuple[tuple[str, ...], str, float]]) -> None:
    """Add the rows of another program's report below the running pass: titles, a name, a count."""
    for titles, name, count in rows:
        node = statistics._open[-1]
        for title in titles:
            node = child(node, (PASS, title))
        add_amounts(node[0], {name: int(count)} if name else {})
