"""The task on one anchor: open its body, run its plan, and leave it in the form that is needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...instrument import Instrumentation
from ...instrument.output import divert
from ...ir import Diagnostic, Operation, ParseError, PrintOptions
from ...ir.body import (
    Body,
    BodyPrinter,
    Change,
    Findings,
    Source,
    Summary,
    is_printable_apart,
    pack_op,
)
from ...ir.core import has_no_blocks
from ...ir.core.guards import Reads, watch_reads
from ...ir.text.plain import PlainAliases
from ..analyses.manager import AnalysisManager, clear_analyses
from ..jobs.results import UNCHANGED, Effect, Failed, InPlace, Outcome, Replaced
from .anchor import Anchor, Declared
from .recording import Record, begin_record
from .reports import Reported, detach_reports
from .runner import PER_CHILD, Runner
from .stage import MapCall, Plan

if TYPE_CHECKING:
    from ..user_code.inputs import Recorder


class BodyTask:
    """One child of an adaptor's anchor. `plan` counts among the adaptor's; -1 only checks it."""

    def __init__(self, body: Body, index: int, plan: int, prints: bool) -> None:
        self.op = body.op
        self.body = body
        self.index = index
        self.plan = plan
        self.prints = prints
        self.size = body.size
        self.live_size = body.live_size
        self.is_opened_here = False  # whether its own adaptors must run in the coordinator
        self.refusal: Diagnostic | None = None
        # What the function given to `state.map` returned for this task. The join sets it.
        self.answer: Any = None


class Terms:
    """What the tasks of one adaptor share, wherever they run."""

    def __init__(self, kind: str, output: PrintOptions | None, last_segment: int) -> None:
        self.kind = kind  # as `PipelineRun` has it
        self.output = output
        self.last_segment = last_segment
        self.is_per_child = False
        self.plain: PlainAliases | None = None  # the aliases that printed bodies need not define
        # The input whose style of printing the bodies follow.
        self.source: Source | None = None
        # The ways in which the input's file name can be spelled in text. It is set only if tasks
        # keep a `Record`.
        self.file_in_text: tuple[str, ...] | None = None
        self.map_call: MapCall | None = None  # not pickled with the rest, as it is the user's code
        self.readable: list[Operation] = []  # siblings whose bodies the tasks may read

    @property
    def is_recorded(self) -> bool:
        return self.file_in_text is not None

    def __reduce__(self) -> tuple[Any, ...]:
        later = (self.is_per_child, self.plain, self.source, self.file_in_text, self.readable)
        return _terms, (self.kind, self.output, self.last_segment, later)


def _terms(kind: str, output: Any, last_segment: int, later: tuple[Any, ...]) -> Terms:
    made = Terms(kind, output, last_segment)
    made.is_per_child, made.plain, made.source, made.file_in_text, made.readable = later
    return made


class Report:
    """What the join needs of a task, besides its result."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.summary: Summary | None = None
        self.declared: list[Declared] = []
        # The segment of the plan in which the anchor declared symbols or was replaced, or -1.
        self.segment = -1
        self.record: Record | None = None
        self.answer: object = None
        self.reported: list[Reported] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """Each object costs to pickle, also an empty list, and most reports say little."""
        found, rest = self.findings, None
        says_more = self.record is not None or self.answer is not None or bool(self.reported)
        if found.aliases or self.segment >= 0 or says_more:
            rest = (
                found.aliases,
                self.declared,
                self.segment,
                self.record,
                self.answer,
                self.reported,
            )
        return _report, (found.summaries, self.summary, rest)


def _report(summaries: dict[int, Summary], summary: Summary | None, rest: Any) -> Report:
    made = Report(Findings(summaries))
    made.summary = summary
    if rest is not None:
        (
            made.findings.aliases,
            made.declared,
            made.segment,
            made.record,
            made.answer,
            made.reported,
        ) = rest
    return made


def effect_of(change: Change | None) -> Effect:
    if change is None:
        return UNCHANGED
    return Replaced(change) if change.replaces else InPlace(change)


def change_in(outcome: Outcome) -> Change | None:
    """What has to be applied, if the task ran in another process or its result was cached."""
    effect = outcome.effect
    found: Change | None = None
    if isinstance(effect, InPlace):
        found = effect.change
    elif isinstance(effect, Replaced):
        found = effect.new
    return found


class BodyPerformer:
    """Runs tasks in place. With `twins`, each logs what it says, and reports to splits of those."""

    def __init__(
        self,
        runner: Runner,
        plans: list[Plan],
        terms: Terms,
        analyses: AnalysisManager | None,
        twins: list[Instrumentation] | None,
        recorder: Recorder | None,
    ) -> None:
        self._recorder = recorder
        self.runner = runner
        self._plans = plans
        self._terms = terms
        self._analyses = analyses
        self._twins = twins

    def prepare(self, batch: Sequence[Any]) -> None:
        """Do nothing, as bodies share no preparation."""

    def run(self, task: BodyTask) -> Outcome:
        return self.run_watched(task, True, None)

    def run_watched(self, task: BodyTask, whole: bool, watcher: Instrumentation | None) -> Outcome:
        """Unless the task is done `whole`, its own adaptors open its bodies."""
        runner, twins = self.runner, self._twins
        outcome, report = Outcome(task.index), Report(Findings())
        outcome.report = report
        if twins is None and watcher is None:
            self._run(task, whole, outcome, report)
            return outcome
        own = hooks = runner.hooks
        sink = None
        if twins is not None:
            hooks = outcome.twins = [each.split() or each for each in twins]
            sink = divert(outcome.events.append)
        if whole and task.plan >= 0 and self._terms.file_in_text is not None:
            report.record, statistics = begin_record()
            hooks = hooks + [statistics]
        runner.set_hooks(hooks if watcher is None else hooks + [watcher])
        try:
            if report.record is None or self._recorder is None:
                self._run(task, whole, outcome, report)
            else:
                with self._recorder.task(report.record.reads):
                    self._run(task, whole, outcome, report)
        finally:
            runner.set_hooks(own)
            if twins is not None:
                divert(sink)
        return outcome

    def _run(self, task: BodyTask, whole: bool, outcome: Outcome, report: Report) -> None:
        runner, body, record = self.runner, task.body, report.record
        anchor = Anchor(body, AnalysisManager(body.op, self._analyses, runner.hooks))
        anchor.is_per_child = self._terms.is_per_child
        earlier, runner.first_failure = runner.first_failure, ""
        earlier_cause = runner.swap_cause(None)
        earlier_reports, runner.reports = runner.reports, report.reported
        outer: Reads | None = None
        if record is not None:
            record.reads.anchor = body.op
            outer = watch_reads(record.reads)
        body.guard.enter()
        ok, bad_input = False, None
        try:
            ok = self._carry_out(task, anchor, whole, report)
        except ParseError as error:
            bad_input = error
        finally:
            if record is not None:
                watch_reads(outer)
            body.guard.leave()
            clear_analyses(anchor.analyses)
            reason, runner.first_failure = runner.first_failure, earlier
            cause = runner.swap_cause(earlier_cause)
            runner.reports = earlier_reports
        effect: Effect = UNCHANGED
        if body.is_edited:
            effect = Replaced(None) if body.is_replaced else InPlace(None)
        outcome.result = effect if ok else Failed(reason, effect, False, bad_input, cause)

    def _carry_out(self, task: BodyTask, anchor: Anchor, whole: bool, report: Report) -> bool:
        runner, terms, body = self.runner, self._terms, task.body
        if not whole:
            anchor.has_unchecked = body.has_unread
        elif body.is_closed:
            runner.begin("parse", body.op)
            try:
                body.open(runner.verifier, report.findings)
            finally:
                runner.end("parse", body.op)
        ok, output = True, terms.output
        if task.refusal is not None:
            ok = False
            runner.context.emit(task.refusal)
        elif terms.map_call is not None:
            ok, report.answer = terms.map_call.run(runner, anchor)
        elif task.plan >= 0:
            plan = self._plans[task.plan]
            if plan.shortcut is not None and terms.is_per_child and not whole:
                plan = plan.shortcut
            kind = PER_CHILD if terms.is_per_child else terms.kind
            ok = runner.run_pipeline(plan, anchor, kind, None if whole else output)
        elif not whole:
            ok = runner.planner.read_children(runner, anchor, output if task.prints else None)
        if report.reported:
            detach_reports(report.reported, body)
        if anchor.has_symbol_changes:
            report.declared = [
                each._replace(symbol=pack_op(each.symbol)) for each in anchor.declared
            ]
            report.segment = anchor.segment
            if anchor.segment < terms.last_segment or not is_printable_apart(anchor.op):
                output = None
        # A declaration is left to the coordinator: once printed, it would seem to have a body.
        if whole and ok and task.prints and output is not None and not has_no_blocks(body.op):
            ok = body.summary is not None or runner.verify(anchor, {}, True)
            if ok:
                self._print(body, output, report.record)
        report.summary = body.summary
        return ok

    def _print(self, body: Body, options: PrintOptions, record: Record | None) -> None:
        runner, op = self.runner, body.op
        printer = runner.printer
        if printer is None:
            printer = runner.printer = BodyPrinter(options, self._terms.plain, self._terms.source)
        runner.begin("print", op)
        printed = printer.print(body)
        if record is not None:
            portable = printer.portable(printed, self._terms.file_in_text or ())
            record.has_printed, record.change = True, body.change(runner.verifier, portable)
        body.put(printed)
        runner.end("print", op)
