"""The interfaces through which the runner uses stages, plans (lists of stages) and the planner."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...ir import Context, Diagnostic, Operation, PrintOptions
from ...ir.core import kind_of
from ...ir.core.signature import OpKind
from ...ir.text.writing import diagnostic_on
from ...ir.traits import IS_ISOLATED, IS_UNREGISTERED
from ..pipeline.container import OpPassManager
from ..pipeline.passes import OpInfo

if TYPE_CHECKING:
    from .anchor import Anchor
    from .runner import Runner
    from .state import PassState


class Stage(Protocol):
    """One step of a pipeline. The runner puts hooks, an action and verification around it."""

    name: str
    """Its name in pipeline text, if it has one. A stage with a name is blamed for its failure."""
    display_name: str
    instance: object
    """What hooks get as `run.instance`."""
    anchors: tuple[str, ...]
    """The anchors of the pipelines that it runs on the children of its own, if any."""
    takes_unread_input: bool
    """Whether it checks the input that is still text, so that the runner need not do so first."""

    def accepts(self, info: OpInfo) -> bool:
        """Whether it can run on a kind of operation."""

    def run(
        self, runner: "Runner", anchor: "Anchor", state: "PassState", output: PrintOptions | None
    ) -> bool:
        """Return whether it succeeded. With `output`, nothing follows, and it may print bodies."""


class Plan:
    """The stages of one pass manager.

    Adjacent nested managers with one anchor share a plan. Each is a *segment* of it, numbered by
    its place among all the managers of their adaptor.
    """

    def __init__(
        self,
        manager: OpPassManager,
        stages: list[Stage],
        segments: list[int],
        nests: dict[int, tuple[OpPassManager, int]],
    ) -> None:
        self.manager = manager
        self.anchor: str = manager.anchor
        self.stages = stages
        self.segments = segments
        """The segment in which each stage begins."""
        self.nests = nests
        """By segment: its own manager, and the position of its first stage."""
        self.first = 0
        """The position of the first stage, as hooks see it."""
        self.positions: list[int] = list(range(len(stages)))
        """Of each stage, counted from `first`. Hooks do not see a stage whose position is -1."""
        self.parts: dict[int, Plan] = {}
        """The plans of single segments that `Planner.part` has made."""
        self.shortcut: Plan | None = None
        """A faster way to the same result, for a symbol table whose bodies are still closed."""
        self.has_adaptors: bool = any(stage.anchors for stage in stages)
        self._refusals: dict[str, Stage | None] = {}

    @property
    def reaches_children(self) -> bool:
        """Whether it can hand out the children of a symbol table as tasks."""
        return self.has_adaptors or self.shortcut is not None

    def refusal(self, kind: OpKind) -> Stage | None:
        """The first stage that cannot run on this kind of operation."""
        if kind.name not in self._refusals:
            info = OpInfo(kind)
            refusing = [stage for stage in self.stages if not stage.accepts(info)]
            self._refusals[kind.name] = refusing[0] if refusing else None
        return self._refusals[kind.name]

    def refuse(self, op: Operation) -> Diagnostic | None:
        """The error, if this plan cannot run on `op`."""
        kind = kind_of(op)
        if not self.stages or self.accepts(kind):
            return None
        refusal = self.refusal(kind)
        if kind.bits & IS_UNREGISTERED:
            problem = "a pass on an unregistered operation"
        elif refusal is None or not kind.bits & IS_ISOLATED:
            problem = "a pass on an operation not marked as 'IsolatedFromAbove'"
        else:
            problem = f"pass '{refusal.display_name}' on an unsupported operation"
        return diagnostic_on(op, "error", f"'{kind.name}' op trying to schedule {problem}", ())

    def accepts(self, kind: OpKind) -> bool:
        return kind.bits & IS_ISOLATED != 0 and self.refusal(kind) is None

    def __str__(self) -> str:
        return str(self.manager)


class Prepared(NamedTuple):
    """A plan whose passes are initialized, unless that has `failed`, and all that they said."""

    plan: Plan
    events: list[Any]
    failed: BaseException | None


class Planner(Protocol):
    """What a run needs from the stages above it. It is pickled for workers."""

    def prepare(self, manager: OpPassManager, op: Operation) -> Prepared:
        """Raises `PipelineError` if a pass cannot run where it stands."""

    def prepare_copy(self, nests: list[OpPassManager], op: Operation) -> Prepared:
        """For a worker: a plan whose one stage is an adaptor for all of these."""

    def part(self, plan: Plan, segment: int, context: Context) -> Plan:
        """One segment as if it stood alone, with the same passes."""

    def read_children(
        self, runner: "Runner", anchor: "Anchor", output: PrintOptions | None
    ) -> bool:
        """Check the input that is still text, and with `output` print what can be printed apart.

        Bad input raises. This fails only if a worker dies.
        """

    def run_dynamic(
        self,
        runner: "Runner",
        anchor: "Anchor",
        pipeline: OpPassManager | str,
        ops: list[Operation],
    ) -> bool: ...

    def run_map(
        self,
        runner: "Runner",
        anchor: "Anchor",
        function: Callable[..., object],
        ops: list[Operation],
        readable: list[Operation],
        keeps_handles: bool,
    ) -> list[Any] | None:
        """For `state.map`: what each call has returned and counted, or `None` if one failed."""


class MapCall(Protocol):
    """What a task does in place of a plan."""

    is_stock: bool
    """Whether it runs none of the user's code."""

    def run(self, runner: "Runner", anchor: "Anchor") -> tuple[bool, object]:
        """Whether it succeeded, and its answer."""
