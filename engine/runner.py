"""The one path by which pipelines and passes run, in the coordinator and in every worker."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..instrument import Action, Instrumentation, PassExecution, PassRun, PipelineRun
from ..instrument.actions import Handler, dispatch, observes_actions
from ..ir import Context, Operation, ParseError, PrintOptions
from ..ir.body import BodyPrinter, Summary
from ..ir.core import describe
from ..ir.verify.verifier import Verifier
from .anchor import Anchor
from .errors import NeedsCoordinator, PassFailure, ReportedFailure, exception_diagnostic
from .plan import Plan, Step
from .state import PassState

if TYPE_CHECKING:
    from .cache.lookup import Cache
    from .executors.pool import Pool


class Runner:
    """Runs passes on one thread. Only the coordinator's has a `pool` to fan out to."""

    def __init__(self, context: Context, verify_each: bool, fail_fast: bool) -> None:
        self.context = context
        self.verify_each = verify_each
        self.fail_fast = fail_fast
        self.checks = False
        self.has_false_claim = False
        self.verifier = Verifier(context)
        self.pool: Pool | None = None
        self.cache: Cache | None = None
        self.hooks: list[Instrumentation] = []
        self.handlers: list[tuple[type[Action], Handler]] = []
        self.observers: list[Instrumentation] = []
        self.is_observed = False
        # Who this is, across runs: dynamic pipelines stay initialized for it.
        self.identity: dict[Any, Any] = {}
        # Tells the coordinator which pass to blame if this process dies.
        self.announce: Callable[[str], None] | None = None
        # Called once the whole input is known to be valid.
        self.on_checked: Callable[[], None] | None = None
        self.first_failure = ""
        self.printer: BodyPrinter | None = None

    def set_hooks(self, hooks: list[Instrumentation]) -> None:
        self.hooks = hooks
        self.observers = [each for each in hooks if observes_actions(each)] if hooks else []
        self.is_observed = bool(self.handlers or self.observers)

    def dispatch(self, action: Action, transform: Callable[[], object]) -> bool:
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
        """Run the steps until one fails. With `output`, a last adaptor may print its anchors."""
        run = PipelineRun(plan.manager, plan.anchor, anchor.op, kind) if self.hooks else None
        ok = run is None or self._call_hooks("before_pipeline", run, anchor.op)
        refusal = plan.refuse(anchor.op)
        if ok and refusal is not None:
            ok = False
            self.context.emit(refusal)
        try:
            for step in plan.steps:
                if ok:
                    ok = self._run_step(step, anchor, output if step is plan.steps[-1] else None)
            if anchor.has_unchecked:
                ok = self._check_input(anchor, None if plan.steps or not ok else output) and ok
        except ParseError:
            ok = False
            raise
        finally:
            if run is not None:
                run.failed = not ok
                ok = self._call_hooks("after_pipeline", run, anchor.op) and ok and not run.failed
        return ok

    def _check_input(self, anchor: Anchor, output: PrintOptions | None = None) -> bool:
        """Bad input raises. This fails only if a worker dies as it reads."""
        from .adaptor import run_adaptor

        ok = run_adaptor(self, None, anchor, output)
        anchor.has_unchecked = anchor.has_unchecked and ok  # another try would die again
        return ok

    def _run_step(self, step: Step, anchor: Anchor, output: PrintOptions | None) -> bool:
        """Before hooks, the pass as an action, invalidation, verification, after hooks."""
        op = anchor.op
        if anchor.has_unchecked and step.instance is not None and not self._check_input(anchor):
            return False
        state = PassState(self, anchor)
        run: PassRun | None = None
        if self.hooks:
            run = PassRun(step.instance or step, step.name, step.display_name, step.position, op)
            run.anchors = tuple([plan.anchor for plan in step.plans])
            state._failed = not self._call_hooks("before_pass", run, op) or run.failed
        if not state._failed:
            trusted: dict[Operation, Summary] = {}
            if not self.is_observed:
                self._execute(step, state, output, trusted)
            else:
                action = PassExecution(op, step.name, step.display_name)
                try:
                    self.dispatch(action, partial(self._execute, step, state, output, trusted))
                except ParseError:
                    raise
                except Exception as error:
                    self._blame(error, "an action handler", state)
            if not state._preserves_all:
                try:
                    anchor.analyses._invalidate(state._preserved)
                except Exception as error:
                    self._blame(error, "an analysis's `is_invalidated`", state)
                if self.verify_each and not state._failed and anchor.body.summary is None:
                    state._failed = not self.verify(anchor, trusted, True)
        if run is not None:
            run.statistics, run.failed = state._statistics, state._failed
            hook = "after_pass_failed" if state._failed else "after_pass"
            state._failed = not self._call_hooks(hook, run, op) or run.failed
        if not state._failed:
            self.first_failure = ""  # the pass may have got over a failed dynamic pipeline
        elif not self.first_failure and step.instance is not None:
            self.first_failure = f"pass '{step.name}' failed on {describe(op)}"
        return not state._failed

    def _execute(
        self,
        step: Step,
        state: PassState,
        output: PrintOptions | None,
        trusted: dict[Operation, Summary],
    ) -> None:
        instance = step.instance
        if instance is None:
            from .adaptor import run_adaptor

            state._failed = not run_adaptor(self, step, state._anchor, output, trusted)
            return
        if self.announce is not None:
            self.announce(step.name)
        try:
            if self.checks:
                from .checking import check_claims, digest

                before = digest(state._anchor.op)
                instance.run(state._anchor.op, state)
                state._failed = state._failed or not check_claims(step.name, state, before)
            else:
                instance.run(state._anchor.op, state)
        except PassFailure as failure:
            state._failed = True
            if (
                not isinstance(failure, ReportedFailure)
                and not failure.diagnostics
                and str(failure)
            ):
                state._anchor.op.emit_error(failure)
        except (KeyboardInterrupt, NeedsCoordinator):
            raise
        except BaseException as error:
            self._blame(error, f"pass '{step.name}'", state)

    def _blame(self, error: BaseException, culprit: str, state: PassState) -> None:
        state._failed = True
        self.context.emit(exception_diagnostic(error, culprit, state._anchor.op))

    def _call_hooks(self, name: str, run: object, op: Operation) -> bool:
        ok = True
        for hook in self.hooks if name.startswith("before") else self.hooks[::-1]:
            try:
                getattr(hook, name)(run)
            except ParseError:
                raise
            except Exception as error:
                ok = False
                self.context.emit(exception_diagnostic(error, f"{type(hook).__name__}.{name}", op))
        return ok

    def verify(self, anchor: Anchor, trusted: dict[Operation, Summary], report: bool) -> bool:
        op, verifier = anchor.op, self.verifier
        self.begin("verify", op)
        try:
            valid = verifier.verify(op, trusted)
        except (ParseError, RecursionError):
            raise
        except Exception as error:
            self.context.emit(exception_diagnostic(error, "a dialect's verifier", op))
            return False
        finally:
            self.end("verify", op)
        if valid:
            anchor.body.mark_valid(verifier.summary())
        elif report:
            for diagnostic in verifier.diagnostics:
                self.context.emit(diagnostic)
        return valid
