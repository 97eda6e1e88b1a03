"""The unit of all work: open one body, run its pipeline, and put it in the form it is needed in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..instrument import Instrumentation
from ..instrument.output import divert
from ..ir import Operation, ParseError, PrintOptions
from ..ir.body.forms import CHARACTERS_PER_OP, FlatBody, PackedBody, Summary, TextBody
from ..ir.body.packing import pack_op, replace_body
from ..ir.core import blocks_in, open_regions, parent_of, stored_body
from ..ir.core.guards import Guard
from ..ir.text.plain import PlainAliases
from ..ir.text.printer import PrintMemo
from ..ir.text.reading import read_body
from ..ir.text.scanner import parse_error
from ..ir.text.writing import print_apart
from ..ir.traits import IS_ISOLATED
from .analyses.manager import AnalysisManager
from .anchor import Anchor
from .plan import Plan
from .runner import Runner

if TYPE_CHECKING:
    from .cache.recording import Recorder


class Task:
    """One child of the operation that an adaptor runs on. Without a plan it is only checked."""

    def __init__(self, op: Operation, index: int, plan: Plan | None) -> None:
        self.op = op
        self.index = index
        self.plan = plan
        self.guard = Guard(op, True)
        self.size = 0
        self.live_size = 0
        self.unchecked: list[Operation] = []
        self.prints = False
        self.is_opened_here = False  # whether its own adaptors must run in the coordinator
        # Worded before the parent is frozen, as it names values from there.
        is_isolated = op._signature.bits & IS_ISOLATED != 0
        self.refusal = None if plan is None or is_isolated else plan.refuse(op)
        self._weigh(op)

    def _weigh(self, op: Operation) -> None:
        pending = [op]
        while pending:
            holder = pending.pop()
            flat = stored_body(holder)
            if flat is not None:
                self.size += flat.size
                if flat.summary is None and isinstance(flat, TextBody):
                    self.unchecked.append(holder)
                continue
            for region in holder._regions:
                for block in blocks_in(region):
                    inner = block._first
                    while inner is not None:
                        self.live_size += CHARACTERS_PER_OP
                        if inner._regions:
                            pending.append(inner)
                        inner = inner._next
        self.size += self.live_size + CHARACTERS_PER_OP


class Outcome:
    """All that a task gives back. The join applies outcomes in IR order."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.ok = True
        self.failure = ""
        self.is_fatal = False  # its worker died, so later siblings are cancelled
        self.events: list[Any] = []
        self.twins: list[Instrumentation] = []
        self.declared: list[PackedBody] = []
        self.summary: Summary | None = None
        # From the input: its error, or the summaries of its bodies by offset and the aliases read.
        self.bad_input: ParseError | None = None
        self.checked: dict[int, Summary] = {}
        self.aliases: list[str] = []
        # From another process: what takes the place of the anchor's header and body.
        self.header: tuple[Any, ...] | None = None
        self.body: FlatBody | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _outcome, (
            (self.index, self.ok, self.failure, self.events, self.twins, self.declared),
            (self.summary, self.bad_input, self.checked, self.aliases, self.header, self.body),
        )


def _outcome(first: tuple[Any, ...], second: tuple[Any, ...]) -> Outcome:
    made = Outcome(first[0])
    made.ok, made.failure, made.events, made.twins, made.declared = first[1:]
    made.summary, made.bad_input, made.checked, made.aliases, made.header, made.body = second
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
    op, guard = task.op, task.guard
    anchor = Anchor(op, guard, AnalysisManager(op, job.analyses, runner.hooks))
    earlier, runner.first_failure = runner.first_failure, ""
    recorder = _recorder(outcome) if whole and plan is not None else None
    guard.enter()
    if recorder is not None:
        recorder.begin(op)
    try:
        if whole:
            _open(runner, task, anchor, outcome)
        else:
            anchor.has_unchecked = bool(task.unchecked)
        if task.refusal is not None:
            outcome.ok = False
            runner.context.emit(task.refusal)
        elif plan is not None:
            outcome.ok = runner.run_pipeline(plan, anchor, job.kind, None if whole else job.output)
        elif not whole:
            from .adaptor import run_adaptor

            outcome.ok = run_adaptor(runner, None, anchor, job.output)
        outcome.declared = [pack_op(symbol)[0] for symbol in anchor.declared]
        if whole and outcome.ok and task.prints and job.output is not None:
            outcome.ok = anchor.summary is not None or runner.verify(anchor, {}, True)
            if outcome.ok:
                _print(runner, anchor, job.output, job.plain, recorder)
        outcome.summary = anchor.summary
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


def _open(runner: Runner, task: Task, anchor: Anchor, outcome: Outcome) -> None:
    """Turn the body into objects, and verify whatever in it is still unchecked input."""
    op, verifier, flat = task.op, runner.verifier, stored_body(task.op)
    if flat is None and not task.unchecked:
        return
    unread = [(holder, stored_body(holder)) for holder in task.unchecked]
    runner.begin("parse", op)
    try:
        for holder, body in unread:
            if not isinstance(body, TextBody):
                continue  # a message has printed it since the task was made, which checked it
            if stored_body(holder) is body:
                outcome.aliases.extend(read_body(holder, body, verifier))
            else:  # a hook has just read it, but the coordinator still needs its summary
                verifier.verify(holder)
            outcome.checked[body.start] = verifier.summary()
        if flat is None:  # a symbol table, whose rules span the bodies just read
            if not verifier.verify(op):
                raise parse_error(op.context, verifier.diagnostics)
            anchor.mark_valid(verifier.summary())
        else:
            open_regions(op)
            summary = flat.summary
            if isinstance(flat, TextBody):
                summary = outcome.checked.get(flat.start, summary)
            if summary is not None:
                anchor.mark_valid(summary)
    finally:
        runner.end("parse", op)


def _print(
    runner: Runner,
    anchor: Anchor,
    options: PrintOptions,
    plain: PlainAliases | None,
    recorder: Recorder | None,
) -> None:
    op = anchor.op
    memo = runner.print_memo
    if memo is None:
        memo = runner.print_memo = PrintMemo(options, options.generic, plain)
    runner.begin("print", op)
    body = print_apart(op, parent_of(op), memo)
    body.summary = anchor.summary
    if recorder is not None:
        recorder.note_printed(anchor, body, memo.speller.definitions, runner.verifier)
    replace_body(op, body)
    runner.end("print", op)
