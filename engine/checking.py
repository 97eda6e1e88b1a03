"""`check=True`: finding passes that depend on the schedule, and false claims of preservation."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import blake2b
from typing import Any, Self, cast

from ..instrument import Instrumentation, PassRun
from ..instrument.output import CAPTURE, Sink, divert
from ..ir import Diagnostic, Operation, PrintOptions
from ..ir.core import describe
from ..ir.text.writing import write
from .adaptor import ends_run
from .analyses.comparing import agrees
from .analyses.manager import AnalysisManager
from .executors.base import CannotCross
from .executors.processes import ProcessExecutor
from .executors.schedule import Schedule
from .plan import Step
from .runner import Runner
from .state import PassState
from .task import Job, Outcome, Task

_EVERYTHING = PrintOptions(generic=True, debug_info=True)


def digest(op: Operation) -> bytes:
    return blake2b("".join(write(op, _EVERYTHING)).encode(errors="surrogateescape")).digest()


class Tracer(Instrumentation):
    """Notes what each pass made of its anchor, and what it said."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str, bytes, list[str]]] = []
        self._open: list[tuple[Sink | None, list[str], int]] = []

    def split(self) -> Self:
        return type(self)()

    def before_pass(self, run: PassRun) -> None:
        said: list[str] = []

        def listen(event: Any) -> None:
            if isinstance(event, Diagnostic) or event[0] in ("stdout", "stderr"):
                said.append(str(event))
            if outer is not None:
                outer(event)

        outer = divert(listen)
        self._open.append((outer, said, len(self.rows)))

    def after_pass(self, run: PassRun) -> None:
        outer, said, start = self._open.pop()
        divert(outer)
        if not run.is_adaptor:
            # Around the passes of a dynamic pipeline, other instrumentation has its say too.
            own = [*(said if len(self.rows) == start else []), str(run.failed)]
            self.rows.append((run.name, describe(run.op), digest(run.op), own))

    after_pass_failed = after_pass


def run_checked(
    runner: Runner,
    step: Step,
    parent: Operation,
    job: Job,
    tasks: list[Task],
    run_here: Callable[[Task], Outcome],
) -> list[Outcome]:
    """Run the tasks in a new process from last to first, then here in order, and compare."""
    backwards = _trace_backwards(runner, step, parent, job, tasks)
    hooks, tracer = runner.hooks, Tracer()
    outcomes: list[Outcome] = []
    runner.set_hooks([*hooks, tracer])
    if job.twins is not None:
        job.twins.insert(0, tracer)
    try:
        for task in tasks:
            tracer.rows = []
            with CAPTURE:
                outcome = run_here(task)
            outcomes.append(outcome)
            if job.twins is not None:
                tracer.rows = cast(Tracer, outcome.twins.pop(0)).rows
            pairs = zip(tracer.rows, backwards.get(task.index, []), strict=False)
            row = next((here for here, there in pairs if here != there), None)
            if row is not None and outcome.bad_input is None and not runner.has_false_claim:
                outcome.ok, outcome.is_fatal = False, True
                outcome.failure = (
                    f"pass '{row[0]}' gives another result on {row[1]} when the anchors run in "
                    "another order: does it keep state on `self` or in a global?"
                )
                outcome.events.append(Diagnostic("error", outcome.failure, task.op.location))
            if ends_run(outcome, runner.fail_fast):
                break
    finally:
        runner.set_hooks(hooks)
    return outcomes


def _trace_backwards(
    runner: Runner, step: Step, parent: Operation, job: Job, tasks: list[Task]
) -> dict[int, list[Any]]:
    rehearsal = Job(job.analyses, None, job.kind)
    rehearsal.twins = [Tracer()]
    schedule = Schedule([x for x in tasks if x.plan and not x.refusal], 1, False, None)
    schedule.go_backwards()
    executor = ProcessExecutor(None)
    try:
        if step.why_uncopyable or runner.handlers:
            raise CannotCross(step.why_uncopyable or "an action handler decides what runs")
        executor.run(
            Runner(runner.context, runner.verify_each, False), step, parent, rehearsal, schedule
        )
    except CannotCross as obstacle:
        problem = f"'{step}' is not checked for a dependence on the schedule: {obstacle}"
        parent.context.emit(Diagnostic("warning", problem, parent.location))
    finally:
        executor.close()
    tracers: list[tuple[int, Any]] = [(x.index, x.twins[0]) for x in schedule.outcomes if x.twins]
    return {index: tracer.rows for index, tracer in tracers}


def check_claims(name: str, state: PassState, before: bytes) -> bool:
    """Report an analysis that a pass says it preserves but that has changed; return if none has."""
    op = state._anchor.op
    if digest(op) == before:
        return True
    claims = ["everything"] if state._preserves_all else []
    for holder in state._anchor.analyses._family():
        for kind, kept in holder._results.items():
            if kind in state._preserved and not holder._op.is_erased:
                fresh = AnalysisManager(holder._op, holder._parent, [])
                if not agrees(kept, fresh.analysis(kind)):
                    claims.append(kind.__name__)
    if claims:
        state._runner.has_false_claim = True  # the other process did not stop for it
        problem = f"pass '{name}' claims to preserve {claims[0]}, but changed it on {describe(op)}"
        op.context.emit(Diagnostic("error", problem, op.location))
    return not claims
