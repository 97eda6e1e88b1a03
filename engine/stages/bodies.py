"""The job of an adaptor: a task for each of some children of one operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ...instrument import Instrumentation
from ...ir import Diagnostic, Operation, traits
from ...ir.body import Findings
from ...ir.core import depth_of
from ..analyses.manager import AnalysisManager
from ..jobs.audits import Audit, AuditedJob
from ..jobs.job import IN_ORDER
from ..jobs.memos import CachedJob, Memo
from ..jobs.parallel import ParallelJob, Payload
from ..jobs.results import Outcome
from ..jobs.tasks import Performer, WorkerState
from ..runner.runner import Runner, watcher_among
from ..runner.task import BodyPerformer, BodyTask, Report, Terms
from ..user_code.description import UserCode, is_stock
from ..user_code.subjects import Subject
from .nested_plans import NestedPlans, builder_for

if TYPE_CHECKING:
    from ..jobs.link import Link

_READING = "reading and printing"
_DEEPEST_DIVIDED = 4  # each level of dividing weighs all that is below it again


class BodyJob(ParallelJob, CachedJob, AuditedJob):
    """Without `nested` plans, its tasks only check and print."""

    def __init__(
        self,
        runner: Runner,
        nested: NestedPlans | None,
        parent: Operation,
        analyses: AnalysisManager,
        terms: Terms,
    ) -> None:
        super().__init__(runner.context, runner.fail_fast)
        self.runner = runner
        self.nested = nested
        self.plans = [] if nested is None else nested.plans
        self.parent = parent
        self.analyses = analyses
        self.terms = terms
        self.rehearsed: dict[int, list[Any]] | None = None
        self._hooks = runner.hooks
        self._depth = depth_of(parent)
        self._may_divide = runner.dispatch is not IN_ORDER

    @cached_property
    def code(self) -> UserCode:
        nested, map_call = self.nested, self.terms.map_call
        if nested is not None:
            subject, is_ours = nested.subject, is_stock(nested.nests)
        else:
            subject, is_ours = Subject(map_call), map_call is None or map_call.is_stock
        return UserCode(subject, is_ours, self.context, [type(each) for each in self._hooks])

    def title(self, tasks: Sequence[BodyTask]) -> str:
        return f"'{self.nested}'" if any(task.plan >= 0 for task in tasks) else _READING

    @cached_property
    def _splits(self) -> list[Instrumentation | None]:
        return [each.split() for each in self._hooks]

    @property
    def twins(self) -> list[Instrumentation]:
        return [twin or hook for hook, twin in zip(self._hooks, self._splits, strict=True)]

    def obstacle(self, shares_files: bool) -> str:
        if self.runner.handlers:
            return "an action handler, such as a debug counter, must see actions in serial order"
        for hook, twin in zip(self._hooks, self._splits, strict=True):
            if twin is None:
                return f"instrumentation {type(hook).__name__} cannot split and merge"
        return ""

    def divides(self, task: BodyTask, share: int) -> bool:
        is_large = task.size > share and self._depth < _DEEPEST_DIVIDED
        if not (self._may_divide and (task.is_opened_here or is_large)):
            return False
        has_parts = task.plan < 0 or self.plans[task.plan].reaches_children
        return has_parts and task.op.has_trait(traits.SYMBOL_TABLE)

    def is_worth_sending(self, task: BodyTask, is_near: bool) -> bool:
        """Packing objects for a process costs as much as printing them here."""
        is_cheap = task.plan >= 0 or is_near or task.live_size * 2 < task.size
        return is_cheap and task.op.has_trait(traits.ISOLATED)

    def here(self, share: int, is_logged: bool) -> Performer:
        twins = self.twins if is_logged else None
        terms, analyses = self.terms, self.analyses
        recorder = self.code.recorder if terms.is_recorded and not self.code.is_stock else None
        performer = BodyPerformer(self.runner, self.plans, terms, analyses, twins, recorder)
        return _Here(self, performer, share) if self._may_divide else performer

    def for_thread(self, worker_state: WorkerState) -> Performer:
        runner, code, plans, recorder = self.runner, self.code, [], None
        if self.nested is not None:
            from ..user_code.copies import Expectation, copy_for_thread

            build = builder_for(runner.planner, self.parent)
            copy = worker_state.adopt(
                Expectation.of(code).key, partial(copy_for_thread, code, build)
            )
            plans, recorder = copy.built, copy.recorder if self.terms.is_recorded else None
        own = Runner(self.context, runner.planner, worker_state, runner.verify_each, self.fail_fast)
        return BodyPerformer(own, plans, self.terms, self.analyses, self.twins, recorder)

    def payload(self, link: Link, shares_files: bool) -> Payload:
        from .crossing import order_for, pack_payload

        self._order = partial(order_for, link)
        return pack_payload(link, self.runner, self.parent, self.analyses, self.terms, self.twins)

    def order(self, task: BodyTask) -> Any:
        return self._order(task)

    def blame(self, task: BodyTask, event: str) -> Outcome:
        op, outcome = task.op, Outcome(task.index)
        symbol = "" if op.symbol_name is None else f" @{op.symbol_name}"
        outcome.report = Report(Findings())
        outcome.report_error(f"{event} on '{op.name}'{symbol}", op.location, True)
        return outcome

    def memo(self, log: Callable[[str], None]) -> Memo | None:
        if self.nested is None:
            return None
        from ..cache.memo import BodyMemo

        # A check runs every pass anyway, so its tracing hook is no reason to skip the cache.
        hooks = self._hooks
        if self.runner.checks:
            from ..runner.checks import Tracer

            hooks = [each for each in hooks if type(each) is not Tracer]
        if watcher := watcher_among(hooks, bool(self.runner.handlers)):
            log(f"cache: '{self.nested}' bypasses it: {watcher} must see passes run")
        if watcher or self.terms.kind != "nested":
            return None
        title = f"'{self.nested}'"
        place = (self.parent, self.analyses, self.terms)
        return BodyMemo(self.runner, title, self.plans, self.code, *place)

    def audit(self, tasks: Sequence[BodyTask]) -> Audit | None:
        return None if self.nested is None else _BodyAudit(self, tasks)


class _Here:
    """The coordinator's performer. A task that it does whole hands nothing on to workers."""

    def __init__(self, job: BodyJob, performer: BodyPerformer, share: int) -> None:
        self._job = job
        self._performer = performer
        self._share = share

    def prepare(self, batch: Sequence[Any]) -> None:
        """Do nothing, as bodies share no preparation."""

    def run(self, task: BodyTask) -> Outcome:
        job, runner = self._job, self._job.runner
        whole, dispatch = not job.divides(task, self._share), runner.dispatch
        runner.dispatch = IN_ORDER if whole else dispatch
        try:
            if job.rehearsed is None:
                return self._performer.run_watched(task, whole, None)
            return self._run_compared(task, whole, job.rehearsed.get(task.index, []))
        finally:
            runner.dispatch = dispatch

    def _run_compared(self, task: BodyTask, whole: bool, rehearsed: list[Any]) -> Outcome:
        from ..runner.checks import Tracer

        tracer = Tracer()
        outcome = self._performer.run_watched(task, whole, tracer)
        pairs = zip(tracer.rows, rehearsed, strict=False)
        row = next((here for here, there in pairs if here != there), None)
        if row is not None and outcome.bad_input is None and not self._job.runner.has_false_claim:
            problem = (
                f"pass '{row[0]}' gives another result on {row[1]} when the anchors run in "
                "another order: does it keep state on `self` or in a global?"
            )
            outcome.report_error(problem, task.op.location, True)
        return outcome


class _BodyAudit:
    """Compares what each pass makes of its anchor, and what it says."""

    def __init__(self, job: BodyJob, tasks: Sequence[BodyTask]) -> None:
        self._job = job
        self._tasks = tasks

    def rehearsal(self) -> tuple[ParallelJob, list[Any]]:
        from ..runner.checks import Tracer

        job, real = self._job, self._job.runner
        runner = Runner(job.context, real.planner, WorkerState(), real.verify_each, False)
        runner.handlers = real.handlers
        runner.set_hooks([Tracer()])
        terms = Terms(job.terms.kind, None, job.terms.last_segment)
        tasks = [task for task in self._tasks if task.plan >= 0 and task.refusal is None]
        rehearsal = BodyJob(runner, job.nested, job.parent, job.analyses, terms)
        # The check is meant to show what the pass's writes lead to, so they must not send it back
        # to a serial run.
        rehearsal.code.is_watched = False
        return rehearsal, tasks

    def excuse(self, why: str) -> None:
        job = self._job
        problem = f"'{job.nested}' is not checked for a dependence on the schedule: {why}"
        job.context.emit(Diagnostic("warning", problem, job.parent.location))

    def expect(self, rehearsed: list[Outcome]) -> None:
        tracers: dict[int, Any] = {each.index: each.twins[0] for each in rehearsed if each.twins}
        self._job.rehearsed = {index: tracer.rows for index, tracer in tracers.items()}
