"""The hooks that run around pipelines, passes, analyses and actions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from ..ir import Operation

if TYPE_CHECKING:
    from .actions import Action


class PipelineRun:
    """One pipeline on one operation. `str(run.pipeline)` is its text."""

    def __init__(self, pipeline: object, anchor: str, op: Operation, kind: str) -> None:
        self.pipeline = pipeline
        self.anchor = anchor
        self.op = op
        self.kind = kind
        """`top` for the pass manager's own, `nested` under an adaptor, or `dynamic`."""
        self.failed = False
        """Set it in `after_pipeline` to fail a pipeline that would have succeeded."""


class PassRun:
    """One pass on one operation. `str(run.instance)` is the pass's text, with its options."""

    def __init__(
        self, instance: object, name: str, display_name: str, position: int, op: Operation
    ) -> None:
        self.instance = instance
        self.name = name
        self.display_name = display_name
        self.position = position
        """Its place in its pipeline, the same in every worker."""
        self.op = op
        self.anchors: tuple[str, ...] = ()
        """For an adaptor, the anchors of the pipelines that it runs on the children of `op`."""
        self.statistics: Mapping[str, int] = {}
        """What the pass counted, once it has run."""
        self.failed = False

    @property
    def is_adaptor(self) -> bool:
        return bool(self.anchors)

    def fail(self, message: str = "") -> None:
        """Fail the pass, with an error if there is a message. Before it runs, this skips it."""
        self.failed = True
        if message:
            self.op.emit_error(message)


class Instrumentation:
    """Override the hooks that you need. Those of several instrumentations nest like a stack.

    One that keeps state on `self` sees every call, because passes then run in this process, one
    at a time. Override `split` and `merge` as well, and it runs inside the workers.
    """

    # Whether the hooks of adaptors and of the top pipeline may look inside the anchors. If none
    # does, `PassManager.compile` lets workers return text alone.
    _reads_finished_bodies = True
    # Whether it only keeps totals for each pass. Those stay right however the work is divided among
    # workers or taken from the cache.
    _only_adds_up = False

    def split(self) -> Self | None:
        """Return an empty, picklable twin to observe one anchor. Twins are split again."""
        return None

    def merge(self, twin: Self) -> None:
        """Take in what a twin has seen. Twins arrive in IR order."""

    def before_pipeline(self, run: PipelineRun) -> None: ...

    def after_pipeline(self, run: PipelineRun) -> None: ...

    def before_pass(self, run: PassRun) -> None: ...

    def after_pass(self, run: PassRun) -> None: ...

    def after_pass_failed(self, run: PassRun) -> None: ...

    def before_analysis(self, analysis: type, op: Operation) -> None: ...

    def after_analysis(self, analysis: type, op: Operation) -> None: ...

    def before_phase(self, phase: str, op: Operation) -> None:
        """The engine is about to `parse`, `verify`, `pack` or `print` the operation."""

    def after_phase(self, phase: str, op: Operation) -> None: ...

    def before_action(self, action: Action) -> None: ...

    def after_action(self, action: Action) -> None: ...

    def action_skipped(self, action: Action) -> None:
        """A handler skipped the action, so neither hook above was called."""


def reads_finished_bodies(instrumentation: Instrumentation) -> bool:
    return instrumentation._reads_finished_bodies


def only_adds_up(hook: Instrumentation) -> bool:
    """Whether a hook only keeps totals. A subclass may add hooks, so it does not inherit this."""
    return bool(vars(type(hook)).get("_only_adds_up"))
