"""The unit of all work: open one body, run its pipeline, and put it in the form it is needed in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..instrument import Instrumentation
from ..instrument.output import divert
from ..ir import Operation, ParseError, PrintOptions, traits
from ..ir.body import Body, BodyPrinter, Change, Findings, StoredBody, Summary, pack_op
from ..ir.text.plain import PlainAliases
from .analyses.manager import AnalysisManager
from .anchor import Anchor
from .plan import Plan
from .runner import Runner

if TYPE_CHECKING:
    from .cache.recording import Recorder


class Task:
    """One child of the operation that an adaptor runs on. Without a plan it is only checked."""

    def __init__(
        self, op: Operation, index: int, plan: Plan | None, body: Body | None = None
    ) -> None:
        self.op = op
        self.index = index
        self.plan = plan
        self.prints = False
        self.is_opened_here = False  # whether its own adaptors must run in the coordinator
        # Worded before the parent is frozen, as it names values from there.
        is_isolated = op.has_trait(traits.ISOLATED)
        self.refusal = None if plan is None or is_isolated else plan.refuse(op)
        self.body = body or Body(op)
        self.size = self.body.size
        self.live_size = self.body.live_size


class Outcome:
    """All that a task gives back. The join applies outcomes in IR order."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.ok = True
        self.failure = ""
        self.is_fatal = False  # its worker died, so later siblings are cancelled
        self.events: list[Any] = []
        self.twins: list[Instrumentation] = []
        self.declared: list[StoredBody] = []
        self.summary: Summary | None = None
        # From the input: its error, or what reading it has shown.
        self.bad_input: ParseError | None = None
        self.findings = Findings()
        self.change: Change | None = None  # from another process, or the cache

    def __reduce__(self) -> tuple[Any, ...]:
        return _outcome, (
            (self.index, self.ok, self.failure, self.events, self.twins, self.declared),
            (self.summary, self.bad_input, self.findings, self.change),
        )


def _outcome(first: tuple[Any, ...], second: tuple[Any, ...]) -> Outcome:
    made = Outcome(first[0])
    made.ok, made.failure, made.events, made.twins, made.declared = first[1:]
    made.summary, made.bad_input, made.findings, made.change = second
    return made


class Job:
    """What the tasks of one adaptor share."""

    def __init__(
        self, analyses: AnalysisManager | None, output: PrintOptions | None, kind: str
    ) -> None:
        self.analyses = analyses
        self.output = output
        self.kind = kind
        self.plain: PlainAliases | None = None  # the aliases that printed bodies need not define
        # Set when tasks may run out of order: each then logs, and reports to twins of these.
        self.twins: list[Instrumentation] | None = None
        self.must_log = False  # even tasks that run in order, as cache hits come between them


def run_task(runner: Runner, job: Job, task: Task, plan: Plan | None, whole: bool) -> Outcome:
    """Run a task on this thread. Unless it is done `whole`, its own adaptors open its bodies."""
    outcome = Outcome(task.index)
    if job.twins is None:
        _run(runner, job, task, plan, whole, outcome)
        return outcome
    hooks, sink = runner.hooks, divert(outcome.events.append)
    outcome.twins = [each.split() or each for each in job.twins]
    runner.set_hooks(outcome.twins)
    try:
        _run(runner, job, task, plan, whole, outcome)
    finally:
        runner.set_hooks(hooks)
        divert(sink)
    return outcome


def _run(
    runner: Runner, job: Job, task: Task, plan: Plan | None, whole: bool, outcome: Outcome
) -> None:
    op, guard = task.op, task.body.guard
    anchor = Anchor(task.body, AnalysisManager(op, job.analyses, runner.hooks))
    earlier, runner.first_failure = runner.first_failure, ""
    recorder = _recorder(outcome) if whole and plan is not None else None
    guard.enter()
    if recorder is not None:
        recorder.begin(op)
    try:
        if whole:
            _open(runner, task.body, outcome)
        else:
            anchor.has_unchecked = task.body.has_unread
        if task.refusal is not None:
            outcome.ok = False
            runner.context.emit(task.refusal)
        elif plan is not None:
            outcome.ok = runner.run_pipeline(plan, anchor, job.kind, None if whole else job.output)
        elif not whole:
            from .adaptor import run_adaptor

            outcome.ok = run_adaptor(runner, None, anchor, job.output)
        outcome.declared = [pack_op(symbol) for symbol in anchor.declared]
        if whole and outcome.ok and task.prints and job.output is not None:
            outcome.ok = anchor.body.summary is not None or runner.verify(anchor, {}, True)
            if outcome.ok:
                _print(runner, anchor, job.output, job.plain, recorder)
        outcome.summary = anchor.body.summary
    except ParseError as error:
        outcome.ok, outcome.bad_input = False, error
    finally:
        if recorder is not None:
            recorder.end()
        guard.leave()
        anchor.analyses._clear()
        outcome.failure, runner.first_failure = runner.first_failure, earlier


def _recorder(outcome: Outcome) -> Recorder | None:
    """The cache's instrumentation, which comes last if the task is to be kept."""
    last: Any = outcome.twins[-1] if outcome.twins else None
    return last if getattr(last, "_is_recorder", False) else None


def _open(runner: Runner, body: Body, outcome: Outcome) -> None:
    if body.is_closed:
        runner.begin("parse", body.op)
        try:
            body.open(runner.verifier, outcome.findings)
        finally:
            runner.end("parse", body.op)


def _print(
    runner: Runner,
    anchor: Anchor,
    options: PrintOptions,
    plain: PlainAliases | None,
    recorder: Recorder | None,
) -> None:
    op = anchor.op
    printer = runner.printer
    if printer is None:
        printer = runner.printer = BodyPrinter(options, plain)
    runner.begin("print", op)
    printed = printer.print(anchor.body)
    if recorder is not None:
        recorder.note_printed(anchor.body, printed, printer, runner.verifier)
    anchor.body.put(printed)
    runner.end("print", op)
