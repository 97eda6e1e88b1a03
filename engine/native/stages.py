"""The tool's passes as stages of a plan."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from ...instrument import Instrumentation
from ...instrument.output import send
from ...ir import Context, IRError, Operation, PrintOptions
from ...ir.body import Piece
from ..executors.executor_pool import ExecutorPool
from ..jobs.job import Dispatch
from ..origins import rule_registry
from ..pipeline.container import OpPassManager, offer_passes, passes_in, register_dialects
from ..pipeline.passes import OpInfo
from ..programs import encode
from ..runner.anchor import Anchor
from ..runner.runner import Runner
from ..runner.stage import Prepared, Stage
from ..runner.state import PassState
from ..stages.nested_plans import NestedPlans
from ..stages.planning import StagePlanner
from ..stages.planning import Step as Entry
from .calls import LOCATED, Call
from .driver import Policy
from .passes import Group, NativePass, ToolPasses, regrouped
from .segments import Means
from .session import Session, Wrapper
from .steps import Step
from .tool import NativeTool, facts_of, pin
from .watchers import Watchers


class NativePlanner(StagePlanner):
    """The planner of a pass manager that has a tool. Workers need only the plain one."""

    session: Session
    """The run that is under way."""

    prints_bodies = False

    def __init__(self, settings: Policy, is_far: bool) -> None:
        self.tool = settings.tool
        self._settings = settings
        self._is_far = is_far
        self._is_running = Lock()
        self.is_observed = False
        """Whether hooks need the IR around each pass."""
        self._has_warned = False

    def current_tool(self) -> NativeTool:
        """The tool, which may have been rebuilt since the last run."""
        facts_of(self.tool).refresh()
        if self._is_far:
            pin(self.tool)
        return self.tool

    @contextmanager
    def running(
        self,
        pipeline: OpPassManager,
        context: Context,
        hooks: list[Instrumentation],
        has_handlers: bool,
        output: PrintOptions | None,
    ) -> Iterator[None]:
        if not self._is_running.acquire(blocking=False):
            raise IRError("this pass manager is running already; use one for each thread")
        try:
            self.current_tool()
            watchers = Watchers(hooks, has_handlers)
            self.variant = self.is_observed = watchers.is_observed
            if self.is_observed or not all(isinstance(x, NativePass) for x in passes_in(pipeline)):
                from .anchors import declare_anchors

                declare_anchors(pipeline, context)
                register_dialects(pipeline, context)
            self.session = Session(self._settings, pipeline, context, watchers, output)
            with self.session.blaming_the_tool():
                yield
        finally:
            vars(self).pop("session", None)
            self._is_running.release()

    def read(
        self,
        context: Context,
        text: str | bytes,
        filename: str,
        first_line: int,
        implicit_module: bool,
    ) -> Operation:
        return self.session.read(
            encode(text) if isinstance(text, str) else text, filename, first_line, implicit_module
        )

    def write(self, runner: Runner, anchor: Anchor, options: PrintOptions) -> list[Piece] | None:
        return self.session.write(runner, anchor)

    def ending(self) -> str:
        return self.session.ending

    def dump(self, manager: OpPassManager) -> str:
        """What the tool shows for `--dump-pass-pipeline`, if all the passes are its own."""
        entries = list(regrouped(manager, False))
        if len(entries) != 1 or not isinstance(entries[0], Group):
            return ""
        call = Call(self.tool, entries[0].steps, root=manager.anchor)
        return facts_of(self.tool).expansion(call.arguments(call.shown))

    def prepare_top(self, manager: OpPassManager, op: Operation) -> Prepared:
        """As `prepare`, for the manager's own pipeline."""
        self._warn_of_idle_rules(manager)
        prepared = self.prepare(regrouped(manager, self.is_observed), op)
        prepared.plan.manager, stages = manager, prepared.plan.stages
        for position, stage in enumerate(stages):
            after = stages[position + 1] if position + 1 < len(stages) else None
            if isinstance(stage, NativeStage):
                stage.is_last = after is None
            elif stage.anchors and (after is None or isinstance(after, NativeStage)):
                stages[position] = _BeforeTool(stage, self)
        return prepared

    def stage(self, step: Entry, context: Context, depth: int) -> Stage:
        if not isinstance(step, Group):
            return super().stage(step, context, depth)
        if not self.is_observed:
            return NativeStage(step.steps, self)
        from .observed import observed_stage

        return observed_stage(step.steps[0], self, context)

    def _warn_of_idle_rules(self, manager: OpPassManager) -> None:
        found = [isinstance(x, NativePass) for x in passes_in(manager) if x.name == "canonicalize"]
        rules = rule_registry()
        if found and all(found) and rules and rules.user_rules() and not self._has_warned:
            self._has_warned = True
            send(
                "stderr",
                f"nestpass: warning: 'canonicalize' runs in {self.tool.program}, which cannot use "
                "the folds and patterns of Python plugins; add 'nestpass.canonicalize' for those\n",
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return StagePlanner, ()


def native_planner(
    manager: OpPassManager,
    native: str | os.PathLike[str] | NativeTool,
    executors: ExecutorPool,
    log: Callable[[str], None],
    rules: tuple[Dispatch, bool, bool, float | None, bool, bool],
) -> NativePlanner:
    """The planner of a manager, whose pipeline text can then name the tool's passes."""
    dispatch, is_cached, checks, timeout, verify_each, fail_fast = rules
    tool = native if isinstance(native, NativeTool) else NativeTool(native)
    means = Means(
        1 if executors.is_serial else executors.jobs, is_cached, checks or not executors.is_auto
    )
    settings = Policy(tool, timeout, verify_each, fail_fast, dispatch, means, checks, log)
    offer_passes(manager, ToolPasses(tool))
    return NativePlanner(settings, not executors.shares_files)


class NativeStage:
    """Adjacent passes of the tool. Hooks see it as an adaptor, whose anchor is the tool."""

    def __init__(self, steps: tuple[Step, ...], planner: NativePlanner) -> None:
        self._steps = steps
        self._planner = planner
        self.is_last = False
        self.name = ""
        self.display_name = "NativePasses"
        self.instance: object = ",".join([step.text for step in steps])
        self.anchors: tuple[str, ...] = (planner.tool.program.rpartition("/")[2],)
        self.takes_unread_input = False

    def accepts(self, info: OpInfo) -> bool:
        return True

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        session = self._planner.session
        if self.is_last and session.output is not None:
            return session.conclude(self._steps, runner, anchor)
        result = session.transformed(self._steps, runner, anchor)
        if result is not None:
            session.adopt(result, anchor)
        return result is not None


class _BeforeTool(Wrapper):
    """An adaptor whose results go to the tool next, so that its workers may as well print them."""

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        session, nested = self._planner.session, self.instance
        prints = isinstance(nested, NestedPlans) and session.may_print_early(nested)
        return self._inner.run(runner, anchor, state, LOCATED if prints else None)
