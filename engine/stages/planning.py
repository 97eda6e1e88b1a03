"""From a pass manager to a plan: adaptors merged, passes checked against anchors, initialized."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from typing import Any, cast

from ...instrument import Instrumentation
from ...instrument.output import CAPTURE, divert
from ...ir import Context, Operation, PrintOptions
from ...ir.body import Piece
from ...ir.core import op_kind
from ...ir.traits import IS_ISOLATED
from ..errors import PipelineError, exception_diagnostic
from ..pipeline.container import ANY, MAX_DEPTH, OpPassManager, holding, passes_in
from ..pipeline.passes import OpInfo, Pass, initialize_pass
from ..pipeline.registry import claims_per_child
from ..runner.anchor import Anchor
from ..runner.root import print_pieces
from ..runner.runner import Runner
from ..runner.stage import Plan, Prepared, Stage
from ..user_code.description import is_stock
from ..user_code.subjects import setting_up
from .adaptor import Adaptor, run_children
from .nested_plans import NestedPlans
from .python_pass import PassStage

Step = Pass | list[OpPassManager]
"""A pass, or adjacent nested managers that are to be one adaptor."""


class StagePlanner:
    """The one way in which pipelines get ready: a manager's, a dynamic one, a worker's clone.

    The members up to `prepare_top` are for a `PassManager`. A native tool has other answers.
    """

    prints_bodies = True
    """Whether the last stage may print bodies for `write`."""
    variant: object = None
    """Plans hold only while this stays equal."""

    def running(
        self,
        pipeline: OpPassManager,
        context: Context,
        hooks: list[Instrumentation],
        has_handlers: bool,
        output: PrintOptions | None,
    ) -> AbstractContextManager[None]:
        """Surrounds one run, from `read` to `ending`."""
        return nullcontext()

    def read(
        self,
        context: Context,
        text: str | bytes,
        filename: str,
        first_line: int,
        implicit_module: bool,
    ) -> Operation:
        """The operation to run on."""
        return context.parse(
            text, filename, lazy=True, first_line=first_line, implicit_module=implicit_module
        )

    def write(
        self, runner: Runner, anchor: Anchor, options: PrintOptions
    ) -> Sequence[Piece] | None:
        """The pieces of the output, once all stages have run. `None` is a failure."""
        return print_pieces(runner, anchor, options)

    def ending(self) -> str:
        """What the command writes after those pieces."""
        return "\n"

    def dump(self, manager: OpPassManager) -> str:
        """The text for `--dump-pass-pipeline`, where it is not the manager's own."""
        return ""

    def current_tool(self) -> Any:
        """The `native=` of a manager that is to do the same in a worker."""
        return ""

    def prepare_top(self, manager: OpPassManager, op: Operation) -> Prepared:
        """As `prepare`, for the manager's own pipeline."""
        return self.prepare(manager, op)

    def prepare(self, manager: OpPassManager, op: Operation) -> Prepared:
        plan = self.plan({0: manager}, op.context, 0)
        if op.name == "builtin.module" and any(map(_is_per_child, manager)):
            plan.shortcut = self._shortcut(plan, op.context)
        return _initialized(plan, manager, op)

    def prepare_copy(self, nests: list[OpPassManager], op: Operation) -> Prepared:
        manager = holding(ANY, nests)
        return _initialized(Plan(manager, [self.stage(nests, op.context, 0)], [0], {}), manager, op)

    def _shortcut(self, plan: Plan, context: Context) -> Plan:
        from .spread import Spread

        stages: list[Stage] = []
        positions: list[int] = []
        first, follows_user = 0, False
        for is_per_child, group in groupby(plan.stages, _shortcut_group):
            members = list(group)
            if is_per_child:
                passes = [cast(Pass, each.instance) for each in members]
                nest = holding(ANY, passes)
                written = self.plan({0: holding(plan.anchor, passes)}, context, 0)
                on_child = self.plan({0: nest}, context, 1)
                written.first = on_child.first = first
                stages.append(Spread(written, NestedPlans([nest], [on_child]), follows_user))
                positions.append(-1)
                if is_stock(passes):  # a user's pass may do more on a table than on its children
                    on_child.shortcut = _plan_of(on_child, stages[-1:], [-1])
            else:
                stages += members
                positions += range(first, first + len(members))
            first += len(members)
            follows_user = follows_user or any(_is_users(each.instance) for each in members)
        return _plan_of(plan, stages, positions)

    def plan(self, nests: dict[int, OpPassManager], context: Context, depth: int) -> Plan:
        """One plan for managers with one anchor, given by segment."""
        if depth > MAX_DEPTH:
            raise PipelineError(f"pipelines may nest at most {MAX_DEPTH} deep")
        manager = next(iter(nests.values()))
        if len(nests) > 1:
            manager = holding(manager.anchor, [entry for each in nests.values() for entry in each])
        steps: list[Step] = []
        segments: list[int] = []
        firsts: dict[int, tuple[OpPassManager, int]] = {}
        for segment, nest in nests.items():
            for entry in nest:
                _append(steps, entry, context)
                firsts.setdefault(segment, (nest, len(steps) - 1))
            firsts.setdefault(segment, (nest, len(steps)))
            segments += [segment] * (len(steps) - len(segments))
        plan = Plan(manager, [self.stage(each, context, depth) for each in steps], segments, firsts)
        kind = op_kind(context, plan.anchor)
        refusal = None if kind.definition is None else plan.refusal(kind)
        if refusal is not None:
            raise PipelineError(
                f"unable to schedule pass '{refusal.display_name}' on a PassManager "
                f"intended to run on '{plan.anchor}'!"
            )
        return plan

    def stage(self, step: Step, context: Context, depth: int) -> Stage:
        if isinstance(step, Pass):
            return PassStage(step)
        anchors = sorted({each.anchor for each in step}, key=lambda name: (name == ANY, name))
        groups = [{n: x for n, x in enumerate(step) if x.anchor == anchor} for anchor in anchors]
        return Adaptor(
            NestedPlans(step, [self.plan(nests, context, depth + 1) for nests in groups])
        )

    def part(self, plan: Plan, segment: int, context: Context) -> Plan:
        if len(plan.nests) == 1 and segment == 0:
            return plan
        if segment not in plan.parts:
            nest, first = plan.nests[segment]
            part = plan.parts[segment] = self.plan({0: nest}, context, 0)
            part.first = plan.first + first
        return plan.parts[segment]

    def read_children(self, runner: Runner, anchor: Anchor, output: PrintOptions | None) -> bool:
        return run_children(runner, None, anchor, output, {}, [])

    def run_dynamic(
        self, runner: Runner, anchor: Anchor, pipeline: OpPassManager | str, ops: list[Operation]
    ) -> bool:
        from .dynamic import run_dynamic

        return run_dynamic(runner, anchor, pipeline, ops)

    def run_map(
        self,
        runner: Runner,
        anchor: Anchor,
        function: Callable[..., object],
        ops: list[Operation],
        readable: list[Operation],
        keeps_handles: bool,
    ) -> list[Any] | None:
        from .mapping import run_map

        return run_map(runner, anchor, function, ops, readable, keeps_handles)


def _plan_of(written: Plan, stages: list[Stage], positions: list[int]) -> Plan:
    plan = Plan(written.manager, stages, [0] * len(stages), written.nests)
    plan.positions = positions
    return plan


def _is_per_child(entry: object) -> bool:
    return isinstance(entry, Pass) and claims_per_child(entry)


def _is_users(entry: object) -> bool:
    return isinstance(entry, Pass) and not is_stock(entry)


def _shortcut_group(stage: Stage) -> object:
    """A user's pass takes the shortcut alone, so that no other pass has it undone and run again."""
    return _is_per_child(stage.instance) and (stage if _is_users(stage.instance) else True)


def _append(steps: list[Step], entry: Pass | OpPassManager, context: Context) -> None:
    """A nested manager joins those before it, where that cannot change a result."""
    last = steps[-1] if steps else None
    if isinstance(entry, Pass):
        steps.append(entry)
    elif isinstance(last, list) and _can_merge(last, entry, context):
        last.append(entry)
    else:
        steps.append([entry])


def _can_merge(earlier: list[OpPassManager], later: OpPassManager, context: Context) -> bool:
    if any(_conflict(later, each, context) for each in earlier):
        return False
    if is_stock(earlier) and is_stock(later):
        return True
    from .merging import would_notice

    return not would_notice(earlier, later, context)


def _conflict(a: OpPassManager, b: OpPassManager, context: Context) -> bool:
    if a.anchor != ANY and b.anchor != ANY:
        return False
    generic, named = (a, b) if a.anchor == ANY else (b, a)
    if named.anchor == ANY:
        return True
    kind = op_kind(context, named.anchor)
    stages = [PassStage(each) for each in generic if isinstance(each, Pass)]
    return kind.bits & IS_ISOLATED != 0 and all(each.accepts(OpInfo(kind)) for each in stages)


def _initialized(plan: Plan, manager: OpPassManager, op: Operation) -> Prepared:
    events: list[Any] = []
    sink = divert(events.append)
    try:
        with CAPTURE, nullcontext() if is_stock(manager) else setting_up():
            return Prepared(plan, events, _initialize(manager, op))
    finally:
        divert(sink)


def _initialize(manager: OpPassManager, op: Operation) -> BaseException | None:
    """Initialize each pass once. If one raises, report that on `op`, and return the error."""
    for each in {id(each): each for each in passes_in(manager)}.values():
        try:
            initialize_pass(each, op.context)
        except (Exception, SystemExit) as error:
            culprit = f"the initialization of pass '{each.name}'"
            op.context.emit(exception_diagnostic(error, culprit, op))
            return error
    return None
