"""The one path by which stages run, in the coordinator and in every worker."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final

from ...instrument import Action, Instrumentation, PassExecution, PassRun, PipelineRun
from ...instrument.actions import Handler, dispatch, observes_actions
from ...instrument.hooks import only_adds_up
from ...ir import Context, Operation, ParseError, PrintOptions, traits
from ...ir.body import BodyPrinter, Summary, Verifier
from ...ir.core import describe, kind_of
from ..analyses.manager import invalidate
from ..errors import exception_diagnostic
from ..jobs.job import IN_ORDER, Dispatch
from ..jobs.tasks import WorkerState
from ..pipeline.passes import OpInfo
from .anchor import Anchor
from .reports import Reported
from .stage import Plan, Planner, Stage
from .state import PassState

if TYPE_CHECKING:
    from .timer import PassTimer

PER_CHILD: Final = "per-child"
"""The kind of a pipeline that stands in for passes on the module. Hooks see only its passes."""


def watcher_among(hooks: list[Instrumentation], has_handlers: bool) -> str:
    """In words, what must see each pass run, if anything does. Totals can be had without that."""
    if has_handlers:
        return "an action handler"
    names = [type(each).__name__ for each in hooks if not only_adds_up(each)]
    return f"instrumentation {names[0]}" if names else ""


class Runner:
    """Runs plans on one thread. Only the coordinator's has a `dispatch` that leads to workers."""

    def __init__(
        self,
        context: Context,
        planner: Planner,
        worker_state: WorkerState,
        verify_each: bool,
        fail_fast: bool,
    ) -> None:
        self.context = context
        self.planner = planner
        self.worker_state = worker_state
        self.announce: Callable[[str], None] | None = worker_state.announce
        self.verify_each = verify_each
        self.fail_fast = fail_fast
        self.dispatch: Dispatch = IN_ORDER
        self.checks = False
        self.has_false_claim = False
        self.is_cached = False
        self.log: Callable[[str], object] = _ignore  # for `-v`
        self.timer: PassTimer | None = None
        self.verifier = Verifier(context)
        self.printer: BodyPrinter | None = None
        self.hooks: list[Instrumentation] = []
        self.handlers: list[tuple[type[Action], Handler]] = []
        self.observers: list[Instrumentation] = []
        self.is_observed = False
        self.first_failure = ""
        self.cause: BaseException | None = None  # what was raised in that failure, if anything
        # Whether any nested pipeline of the root has found an anchor, and the warning to give if
        # none has.
        self.has_found_anchors = False
        self.idle_notice = ""
        self.reports: list[Reported] = []

    def set_hooks(self, hooks: list[Instrumentation]) -> None:
        self.hooks = hooks
        self.observers = [each for each in hooks if observes_actions(each)] if hooks else []
        self.is_observed = bool(self.handlers or self.observers)

    def swap_cause(self, cause: BaseException | None) -> BaseException | None:
        """Return the old one. Assigning `None` in place would make mypyc expect that to stay."""
        old, self.cause = self.cause, cause
        return old

    def execute(self, action: Action, transform: Callable[[], object]) -> bool:
        return dispatch(action, transform, self.handlers, self.observers)

    def begin(self, phase: str, op: Operation) -> None:
        for hook in self.hooks:
            hook.before_phase(phase, op)

    def end(self, phase: str, op: Operation) -> None:
        for hook in reversed(self.hooks):
            hook.after_phase(phase, op)

    def run_pipeline(
        self, plan: Plan, anchor: Anchor, kind: str, output: PrintOptions | None = None
    ) -> bool:
        """Run the stages until one fails. With `output`, the last may print bodies."""
        if kind == "top" and plan.shortcut is not None:
            if obstacle := self._obstacle_to_shortcut(anchor):
                self.log(f"passes on the module run on one core: {obstacle}")
            else:
                plan = plan.shortcut
        is_seen = bool(self.hooks) and kind != PER_CHILD
        run = PipelineRun(plan.manager, plan.anchor, anchor.op, kind) if is_seen else None
        ok = run is None or self._call_hooks("before_pipeline", run, anchor.op)
        refusal = plan.refuse(anchor.op)
        if ok and refusal is not None:
            ok = False
            self.context.emit(refusal)
        try:
            ok = ok and self._run_stages(plan, 0, anchor, output)
            if anchor.has_unchecked:
                ok = self._check_input(anchor, None if plan.stages or not ok else output) and ok
        except ParseError:
            ok = False
            raise
        finally:
            if run is not None:
                run.op, run.failed = anchor.op, not ok
                ok = self._call_hooks("after_pipeline", run, anchor.op) and ok and not run.failed
        return ok

    def _obstacle_to_shortcut(self, anchor: Anchor) -> str:
        if watcher := watcher_among(self.hooks, bool(self.handlers)):
            return f"{watcher} must see them run as they are written"
        # With `check=True` the shortcut is taken only on a copy, so no handle can go stale.
        if anchor.body.has_open_bodies and not self.checks:
            return "bodies are parsed already, and handles into them would go stale"
        return ""

    def _run_stages(
        self, plan: Plan, start: int, anchor: Anchor, output: PrintOptions | None
    ) -> bool:
        stages: list[Stage] = plan.stages
        first: int = plan.first
        had_symbol_changes = anchor.has_symbol_changes
        for index in range(start, len(stages)):
            last_output = output if index == len(stages) - 1 else None
            position: int = plan.positions[index]
            position += first if position >= 0 else 0
            if not self._run_stage(stages[index], position, anchor, last_output):
                had_symbol_changes = had_symbol_changes or self._note_symbol_changes(
                    plan, index, anchor
                )
                return False
            if not had_symbol_changes and self._note_symbol_changes(plan, index, anchor):
                # Later segments must find the new symbols in place, so they wait for the join.
                part: Plan = self.planner.part(plan, anchor.segment, self.context)
                return self._run_stages(part, first + index + 1 - part.first, anchor, None)
        return True

    def _note_symbol_changes(self, plan: Plan, index: int, anchor: Anchor) -> bool:
        if anchor.has_symbol_changes:
            anchor.segment = plan.segments[index]
        return anchor.has_symbol_changes

    def _check_input(self, anchor: Anchor, output: PrintOptions | None) -> bool:
        ok: bool = self.planner.read_children(self, anchor, output)
        # If reading failed, the bodies are not read again, as that would fail in the same way.
        anchor.has_unchecked = anchor.has_unchecked and ok
        return ok

    def _run_stage(
        self, stage: Stage, position: int, anchor: Anchor, output: PrintOptions | None
    ) -> bool:
        """Before hooks, the stage as an action, invalidation, verification, after hooks."""
        if anchor.has_unchecked and not stage.takes_unread_input:
            if not self._check_input(anchor, None):
                return False
        state, anchor.position, anchor.running = PassState(self, anchor), position, stage.name
        if anchor.has_symbol_changes and anchor.body.is_replaced and not _suits(stage, anchor.op):
            self.first_failure = self.first_failure or _refuse_replacement(stage, anchor.op)
            return False
        run: PassRun | None = None
        if self.hooks and position >= 0:
            run = PassRun(stage.instance, stage.name, stage.display_name, position, anchor.op)
            run.anchors = stage.anchors
            state._failed = not self._call_hooks("before_pass", run, anchor.op) or run.failed
        if not state._failed:
            if self.is_observed:
                self._run_as_action(stage, state, output)
            else:
                self._transform(stage, state, output)
            self._settle(state)
        if run is not None:
            run.op, run.statistics, run.failed = anchor.op, state._statistics or {}, state._failed
            hook = "after_pass_failed" if state._failed else "after_pass"
            state._failed = not self._call_hooks(hook, run, anchor.op) or run.failed
        if not state._failed:
            # The pass has succeeded, so forget the failure of any dynamic pipeline that it ran.
            self.first_failure, self.cause = "", None
        elif not self.first_failure and stage.name:
            self.first_failure = f"pass '{stage.name}' failed on {describe(anchor.op)}"
        return not state._failed

    def _transform(self, stage: Stage, state: PassState, output: PrintOptions | None) -> None:
        if not stage.run(self, state._anchor, state, output):
            state._failed = True

    def _run_as_action(self, stage: Stage, state: PassState, output: PrintOptions | None) -> None:
        action = PassExecution(state._anchor.op, stage.name, stage.display_name)
        try:
            self.execute(action, partial(self._transform, stage, state, output))
        except ParseError:
            raise
        except Exception as error:
            self._blame(error, "an action handler", state)

    def _settle(self, state: PassState) -> None:
        """Drop the analyses that a stage has not preserved, and verify what it has changed."""
        anchor = state._anchor
        trusted, anchor.trusted = anchor.trusted, None
        if state._preserves_all and anchor.op is state._op:
            return
        try:
            invalidate(anchor.analyses, state._preserved)
        except Exception as error:
            self._blame(error, "an analysis's `is_invalidated`", state)
        if self.verify_each and not state._failed and anchor.body.summary is None:
            state._failed = not self.verify(anchor, trusted or {}, True)

    def _blame(self, error: BaseException, culprit: str, state: PassState) -> None:
        state._failed = True
        self.report_exception(error, culprit, state._anchor.op)

    def report_exception(self, error: BaseException, culprit: str, op: Operation) -> None:
        self.cause = self.cause or error
        self.context.emit(exception_diagnostic(error, culprit, op))

    def _call_hooks(self, name: str, run: object, op: Operation) -> bool:
        ok = True
        for hook in self.hooks if name.startswith("before") else self.hooks[::-1]:
            try:
                getattr(hook, name)(run)
            except ParseError:
                raise
            except Exception as error:
                ok = False
                self.report_exception(error, f"{type(hook).__name__}.{name}", op)
        return ok

    def verify(self, anchor: Anchor, trusted: dict[Operation, Summary], report: bool) -> bool:
        op, verifier = anchor.op, self.verifier
        self.begin("verify", op)
        try:
            valid = verifier.verify(op, trusted)
        except (ParseError, RecursionError):
            raise
        except Exception as error:
            self.report_exception(error, "a dialect's verifier", op)
            return False
        finally:
            self.end("verify", op)
        if valid:
            anchor.body.mark_valid(verifier.summary())
        elif report:
            for diagnostic in verifier.diagnostics:
                self.context.emit(diagnostic)
        return valid


def _ignore(message: str) -> None:
    pass


def _suits(stage: Stage, op: Operation) -> bool:
    return op.has_trait(traits.ISOLATED) and stage.accepts(OpInfo(kind_of(op)))


def _refuse_replacement(stage: Stage, op: Operation) -> str:
    what = f"pass '{stage.name}'" if stage.name else f"pipeline '{stage.instance}'"
    op.emit_error(f"'{op.name}' op has replaced the anchor, and {what} cannot be scheduled on it")
    return f"{what} cannot be scheduled on {describe(op)}"
