"""Wall and CPU time of passes, analyses and the engine's own work, in every worker."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter, thread_time
from typing import Any, Literal, Self

from ..ir import Operation
from ..ir.attributes.base import quote_if_needed
from ..ir.core import parent_of
from ..ir.diagnostics import describe_location
from .anchors import lineage
from .hooks import Instrumentation, PassRun, PipelineRun
from .output import worker_name
from .tally import (
    ANALYSIS,
    CPU,
    PASS,
    PHASE,
    PIPELINE,
    STAGE,
    TOP,
    Key,
    Node,
    add_amounts,
    add_below,
    child,
    key_of,
)

_OUTPUT = (STAGE, "Output")


class Timing(Instrumentation):
    """Times all the runs that it sees. Add it last, so that it does not time the other hooks."""

    _reads_finished_bodies = False
    _only_adds_up = True

    def __init__(self) -> None:
        self._worker = worker_name()
        self._root: Node = ({}, {})
        # Each running timer: its node, its wall and CPU clocks, and the anchor to charge.
        self._timers: list[tuple[Node, float, float, str]] = []
        # Seconds by anchor, and CPU seconds by other worker and in all of those.
        self._anchors: dict[str, float] = {}
        self._workers: dict[str, float] = {}
        self._elsewhere = 0.0
        self._cache: dict[str, int] = {}
        self._labelled: Operation | None = None
        self._label = self._charged = ""
        # The operation whose pipeline has ended, and which the engine may now be printing.
        self._finished: Operation | None = None

    def split(self) -> Self:
        return type(self)()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._worker, self._root, self._anchors, self._workers, self._elsewhere, self._cache

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._worker, self._root, self._anchors, self._workers, self._elsewhere, self._cache = state

    def merge(self, twin: Self) -> None:
        if twin._worker == self._worker:
            add_amounts(self._workers, twin._workers)
            self._elsewhere += twin._elsewhere
        else:
            spent = sum([node[0][CPU] for node in twin._root[1].values()])
            self._workers[twin._worker] = self._workers.get(twin._worker, 0.0) + spent
            self._elsewhere += spent
        add_amounts(self._anchors, twin._anchors)
        add_amounts(self._cache, twin._cache)
        add_below(self._timers[-1][0] if self._timers else self._root, twin._root)

    @contextmanager
    def measure(self, name: str) -> Iterator[None]:
        """Give a row to work outside the pass manager, such as parsing. It must not hold a run."""
        self._reset()
        self._start((STAGE, name))
        try:
            yield
        finally:
            self._stop()

    def _reset(self) -> None:
        """Drop the timers of output that was not asked for, and of a run cut short."""
        self._timers.clear()
        self._labelled, self._finished, self._charged = None, None, ""

    def _start(self, key: Key, op: Operation | None = None) -> None:
        timers, label = self._timers, ""
        below = (timers[-1][0] if timers else self._root)[1]
        node = below.get(key)
        if node is None:
            node = below[key] = ({CPU: 0.0}, {})
        if op is not None:
            if op is not self._labelled:
                self._labelled, self._label = op, _label(op)
            if self._label != self._charged:
                label = self._charged = self._label
        timers.append((node, perf_counter(), thread_time() + self._elsewhere, label))

    def _stop(self, *_: object) -> None:
        node, began, cpu, label = self._timers.pop()
        amounts, worker = node[0], self._worker
        amounts[CPU] += thread_time() + self._elsewhere - cpu
        wall = perf_counter() - began
        amounts[worker] = amounts.get(worker, 0.0) + wall
        if label:
            self._anchors[label] = self._anchors.get(label, 0.0) + wall
            self._charged = ""

    def before_pipeline(self, run: PipelineRun) -> None:
        if run.kind == "top":
            self._reset()
        self._start(TOP if run.kind == "top" else (PIPELINE, run.anchor))

    def after_pipeline(self, run: PipelineRun) -> None:
        self._stop()
        if run.kind == "top":
            self._reset()
            self._finished = run.op
            self._start(_OUTPUT)

    def before_pass(self, run: PassRun) -> None:
        self._start(key_of(run), None if run.anchors else run.op)

    def before_analysis(self, analysis: type, op: Operation) -> None:
        self._start((ANALYSIS, analysis.__name__))

    def before_phase(self, phase: str, op: Operation) -> None:
        self._start((PHASE, phase), op)

    def after_phase(self, phase: str, op: Operation) -> None:
        self._stop()
        if op is self._finished and phase == "print":
            self._stop()
            self._reset()

    after_pass = after_pass_failed = after_analysis = _stop  # type: ignore[assignment]

    def report(
        self, display: Literal["tree", "list"] = "tree", format: Literal["text", "json"] = "text"
    ) -> str:
        """The times, then each worker's utilization and the slowest anchors."""
        from .timing_report import Report

        if display not in ("tree", "list") or format not in ("text", "json"):
            raise ValueError(
                f"a report is a tree or list, in text or json, not {display}, {format}"
            )
        stages = {key: node for key, node in self._root[1].items() if self._worker in node[0]}
        report = Report(({}, stages), self._worker, self._workers, self._anchors, display == "list")
        return report.as_json(self._cache) if format == "json" else report.as_text(self._cache)


def count_cache(hooks: list[Instrumentation], hits: int, misses: int) -> None:
    """Add to the report of each `Timing` among the hooks."""
    for hook in hooks:
        if isinstance(hook, Timing):
            add_amounts(hook._cache, {"hits": hits, "misses": misses})


def add_times(timing: Timing, rows: list[tuple[tuple[str, ...], float]], jobs: int) -> None:
    """Add the rows of another program's report, by their titles, below the running pass.

    That many copies of the program ran side by side.
    """
    for titles, seconds in rows if timing._timers else ():
        node = timing._timers[-1][0]
        for title in titles:
            node = child(node, (PASS, title))
        add_amounts(node[0], {CPU: seconds, timing._worker: seconds / jobs})
        timing._elsewhere += seconds * (len(titles) == 1)


def _label(op: Operation) -> str:
    """`'func.func' @library::@name`. The outermost operation holds all, so it has none."""
    parent, symbol = parent_of(op), op.symbol_name
    if parent is None:
        return ""
    if symbol is None:
        return f"'{op.name}' at {describe_location(op.location)}"
    path = f"@{quote_if_needed(symbol)}"
    if parent.parent_op is not None:
        outer = [each.symbol_name for each in lineage(parent)[1:]]
        path = "".join([f"@{quote_if_needed(name)}::" for name in outer if name]) + path
    return f"'{op.name}' {path}"
