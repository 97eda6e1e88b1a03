"""The nested adaptor: fan the children of an operation out as tasks, and join them in IR order."""

from __future__ import annotations

from ...ir import Operation, PrintOptions, traits
from ...ir.body import (
    Body,
    Summary,
    accept_findings,
    can_print_apart,
    is_printable_apart,
    plain_aliases_around,
)
from ...ir.core import (
    children_of,
    describe,
    guard_of,
    has_no_blocks,
    kind_of,
    order_of,
    parent_of,
    regions_of,
    root_of,
    source_of,
)
from ...ir.core.guards import Guard, HiddenBodies, freeze, thaw
from ..jobs.job import IN_ORDER, Demands
from ..jobs.results import Outcome
from ..pipeline.passes import OpInfo
from ..runner.anchor import Anchor
from ..runner.join import SymbolChange, declare_all, join
from ..runner.runner import Runner
from ..runner.stage import Plan
from ..runner.state import PassState
from ..runner.task import BodyTask, Report, Terms
from .bodies import BodyJob
from .nested_plans import NestedPlans


class Adaptor:
    """The stage that runs nested pipelines."""

    def __init__(self, nested: NestedPlans) -> None:
        self._nested = nested
        self._alone: dict[int, NestedPlans] = {}
        self.instance: object = nested
        self.name = ""
        self.display_name = "OpToOpPassAdaptor"
        self.anchors: tuple[str, ...] = tuple([plan.anchor for plan in nested.plans])
        self.takes_unread_input = True

    def accepts(self, info: OpInfo) -> bool:
        return True

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        """Each anchor goes through all segments at once, unless it changes the symbols around it.

        Such an anchor stops with its segment. It and the symbols that it has declared then go
        through one segment at a time, as they would if nothing had been merged.
        """
        trusted: dict[Operation, Summary] = {}
        symbol_changes: list[SymbolChange] = []
        ok = run_children(runner, self._nested, anchor, output, trusted, symbol_changes)
        anchor.body.note_edit()
        late: list[Operation] = []
        for segment in range(len(self._nested.nests) if symbol_changes else 0):
            fresh: list[SymbolChange] = []
            if ok and late:
                late = self._catch_up(runner, segment, anchor, late, trusted, fresh)
                ok = len(late) > 0
            waiting = [each for each in symbol_changes if each.segment == segment]
            late += [each.anchor for each in waiting]
            ok = declare_all(anchor.op, waiting + fresh, output, late) and ok
        anchor.trusted = trusted
        return ok

    def _catch_up(
        self,
        runner: Runner,
        segment: int,
        anchor: Anchor,
        late: list[Operation],
        trusted: dict[Operation, Summary],
        symbol_changes: list[SymbolChange],
    ) -> list[Operation]:
        """Run one segment on these children. Return them as they are now, or none on a failure."""
        if segment not in self._alone:
            plan = next(each for each in self._nested.plans if segment in each.nests)
            part = runner.planner.part(plan, segment, runner.context)
            self._alone[segment] = NestedPlans([self._nested.nests[segment]], [part])
        nested = self._alone[segment]
        matched = [op for op in sorted(late, key=order_of) if nested.number_for(kind_of(op)) == 0]
        others = [op for op in late if nested.number_for(kind_of(op)) < 0]
        tasks = tasks_on(matched, nested.plans[0])
        job = BodyJob(runner, nested, anchor.op, anchor.analyses, Terms("nested", None, 0))
        if not run_tasks(job, tasks, trusted, symbol_changes):
            return []
        return others + [task.body.op for task in tasks]


def run_children(
    runner: Runner,
    nested: NestedPlans | None,
    parent: Anchor,
    output: PrintOptions | None,
    trusted: dict[Operation, Summary],
    symbol_changes: list[SymbolChange],
) -> bool:
    """Run nested plans on the children of `parent`. `join` says what it adds to the last two.

    Children that no plan is for are still checked if they are unread input, and printed if
    `output` is given. With no `nested` plans, that is all that happens.
    """
    job, tasks = job_on_children(runner, nested, parent, output, None)
    has_anchors = any(task.plan >= 0 for task in tasks)
    if nested is not None and not has_anchors and runner.dispatch is not IN_ORDER:
        runner.log(f"'{nested}' finds nothing to run on in {describe(parent.op)}")
    if nested is not None and parent_of(parent.op) is None:
        runner.has_found_anchors |= has_anchors
        if not has_anchors:
            runner.idle_notice = runner.idle_notice or _idle_notice(nested, parent.op)
    ok = run_tasks(job, tasks, trusted, symbol_changes)
    note_checked(parent, tasks)
    return ok


def _idle_notice(nested: NestedPlans, parent: Operation) -> str:
    """What to say of a pipeline for functions, if there are only functions of other kinds."""
    wanted = [plan.anchor for plan in nested.plans if plan.stages and "func" in plan.anchor]
    names = {op.name for op in children_of(parent) if regions_of(op) and not has_no_blocks(op)}
    others = sorted([name for name in names if "func" in name.partition(".")[2]])
    if not wanted or not others:
        return ""
    return f"there is no '{wanted[0]}' for '{nested}' to run on; the functions are '{others[0]}'"


def job_on_children(
    runner: Runner,
    nested: NestedPlans | None,
    parent: Anchor,
    output: PrintOptions | None,
    only: dict[Operation, Body] | None,
) -> tuple[BodyJob, list[BodyTask]]:
    """With `only`, which has their bodies, no other child is printed or has a plan run on it."""
    if output is not None and not can_print_apart(parent.op, output):
        output = None
    tasks: list[BodyTask] = []
    for op in children_of(parent.op):
        is_chosen = only is None or op in only
        plan: int = nested.number_for(kind_of(op)) if nested is not None and is_chosen else -1
        prints = output is not None and is_chosen and is_printable_apart(op)
        if nested is not None and plan >= 0:
            body = Body(op) if only is None else only[op]
            tasks.append(_task(body, len(tasks), plan, nested.plans[plan], prints))
        elif prints or (parent.has_unchecked and regions_of(op)):
            body = Body(op)
            if body.has_unread or (prints and not has_no_blocks(op)):
                tasks.append(BodyTask(body, len(tasks), -1, prints))
    terms = Terms("nested", output, 0 if nested is None else len(nested.nests) - 1)
    if output is not None and not runner.is_cached:  # a cache entry holds all its definitions
        terms.plain = plain_aliases_around(parent.op)
    if output is not None:
        terms.source = source_of(root_of(parent.op))
    return BodyJob(runner, nested, parent.op, parent.analyses, terms), tasks


def note_checked(parent: Anchor, tasks: list[BodyTask]) -> None:
    if parent.has_unchecked and not any(task.body.has_unread for task in tasks):
        parent.has_unchecked = False
        if parent.on_checked is not None:
            parent.on_checked()


def tasks_on(ops: list[Operation], plan: Plan) -> list[BodyTask]:
    """For siblings in IR order, and nested plans that are just this one."""
    return [_task(Body(op), index, 0, plan, False) for index, op in enumerate(ops)]


def _task(body: Body, index: int, number: int, plan: Plan, prints: bool) -> BodyTask:
    # The error is worded before the parent is frozen, as it names values of the parent.
    refusal = None if body.op.has_trait(traits.ISOLATED) else plan.refuse(body.op)
    task = BodyTask(body, index, number, prints)
    task.refusal = refusal
    return task


def run_tasks(
    job: BodyJob,
    tasks: list[BodyTask],
    trusted: dict[Operation, Summary],
    symbol_changes: list[SymbolChange],
) -> bool:
    """Run tasks, and join them."""
    try:
        return join(
            job.runner, job.parent, tasks, dispatch_tasks(job, tasks), trusted, symbol_changes
        )
    finally:
        for task in tasks:
            # The task was cancelled after it had replaced its anchor. The old operation is empty,
            # so the replacement must be joined.
            if task.body.is_replaced:
                task.body.join(None)


def dispatch_tasks(job: BodyJob, tasks: list[BodyTask]) -> list[Outcome]:
    """Run tasks with the rest of the IR frozen. Bad input raises."""
    runner: Runner = job.runner
    parent: Operation = job.parent
    own: Guard | None = guard_of(parent)
    was_shared = own is not None and own.is_shared
    if own is not None and runner.dispatch is not IN_ORDER:
        own.is_shared = True  # the coordinator runs nothing beside it, and threads will read it
    freeze(parent)
    for task in tasks:
        task.body.attach()
    try:
        with HiddenBodies(parent, job.nested is not None or job.terms.map_call is not None):
            outcomes: list[Outcome] = _dispatch(job, tasks)
        read = []
        for outcome in outcomes:
            if outcome.bad_input is not None:
                raise outcome.bad_input
            report: Report = outcome.report
            read.append((tasks[outcome.index].body, report.findings))
        accept_findings(parent, read)
        return outcomes
    finally:
        for task in tasks:
            task.body.detach()
        thaw(parent)
        if own is not None:
            own.is_shared = was_shared


def _dispatch(job: BodyJob, tasks: list[BodyTask]) -> list[Outcome]:
    """Run the tasks with the calling pass's timeout paused, as each task has a timeout of its
    own."""
    runner: Runner = job.runner
    # The outcomes of a per-child pass may yet be dropped, so its output is held back in a log.
    demands = Demands(is_logged=job.terms.is_per_child)
    if runner.timer is None or runner.dispatch is IN_ORDER:
        return runner.dispatch.run(job, tasks, demands)
    with runner.timer.paused():
        return runner.dispatch.run(job, tasks, demands)
