"""What a running pass can ask of the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, NoReturn, TypeVar

from ...instrument import Action
from ...instrument.output import send
from ...ir import IRError, Operation, traits
from ...ir.core import describe, parent_of, refuse
from ...ir.core.guards import current_reads
from ..analyses.manager import note_asking_ancestors
from ..errors import ReportedFailure
from ..pipeline.container import OpPassManager
from .anchor import Anchor
from .reports import Reported

if TYPE_CHECKING:
    from .runner import Runner

T = TypeVar("T")


class PassState:
    """One run of one pass on one anchor."""

    def __init__(self, runner: Runner, anchor: Anchor) -> None:
        self._runner = runner
        self._anchor = anchor
        self._op = anchor.op
        self._failed = False
        self._preserves_all = False
        self._preserved: set[type] | None = None
        self._statistics: dict[str, int] | None = None

    def fail(self, message: object = "") -> NoReturn:
        """End the pass as a failure, with an error on the anchor if there is a message."""
        self._failed = True
        if message != "":
            self._anchor.op.emit_error(message)
        raise ReportedFailure(str(message))

    def log(self, message: object) -> None:
        """Write a line to standard error, in IR order."""
        send("stderr", f"{message}\n")

    def count(self, name: str, amount: int = 1) -> None:
        """Add to one of the pass's statistics."""
        if self._statistics is None:
            self._statistics = {}
        self._statistics[name] = self._statistics.get(name, 0) + amount

    def report(self, value: object) -> None:
        """Hand a picklable value to whoever runs the pass manager, along with the anchor."""
        anchor = self._anchor
        self._runner.reports.append(Reported(anchor.running, deepcopy(value), anchor.op))

    def preserve(self, *analyses: type) -> None:
        """Say that these analyses still hold."""
        self._preserved = {*(self._preserved or ()), *analyses}

    def preserve_all(self) -> None:
        """Say that nothing has changed. Every analysis stays, and the verifier does not run."""
        self._preserves_all = True

    def analysis(self, kind: type[T], op: Operation | None = None) -> T:
        """The analysis of the anchor, or of `op` inside it. See `AnalysisManager`."""
        return self._anchor.analyses.analysis(kind, op)

    def cached_analysis(self, kind: type[T], op: Operation | None = None) -> T | None:
        """The analysis of the anchor, of `op` inside it or of an ancestor, if it is cached."""
        if op is not None and not self._anchor.op.is_ancestor_of(op):
            note_asking_ancestors()
        return self._anchor.analyses.cached_analysis(kind, op)

    def cached_parent_analysis(self, kind: type[T]) -> T | None:
        """The cached analysis of the nearest ancestor that has one."""
        note_asking_ancestors()
        return self._anchor.analyses.cached_parent_analysis(kind)

    def depends_on_file(self, path: str | os.PathLike[str]) -> None:
        """Tell the cache of a file that C code is about to read. It sees what Python opens."""
        if current_reads() is not None:
            from ..user_code.inputs import FILE, declare_input

            declare_input(FILE, os.fspath(path))

    def depends_on_variable(self, name: str) -> None:
        """Tell the cache of an environment variable that C code reads."""
        if current_reads() is not None:
            from ..user_code.inputs import VARIABLE, declare_input

            declare_input(VARIABLE, name)

    def do_not_cache(self) -> None:
        """Keep what the pipeline makes of this anchor out of the cache."""
        reads = current_reads()
        if reads is not None:
            reads.refusal = "a pass called `do_not_cache`"

    def declare(self, op: Operation, *, at_start: bool = False) -> None:
        """Add a detached symbol beside the anchor, once its siblings have finished too.

        Equal declarations of a name count as one. Different ones are an error. It goes at the end
        of the symbol table, or `at_start` before all that is there.
        """
        parent = parent_of(self._anchor.op)
        if parent is None or not parent.has_trait(traits.SYMBOL_TABLE):
            raise IRError(f"{describe(self._anchor.op)} is not in a symbol table to declare in")
        if op.parent_block is not None or op.symbol_name is None or op.operands:
            refuse(op, "cannot be declared: that takes a detached symbol without operands")
        self._anchor.declare(op.clone(), at_start)

    def replace_anchor(self, op: Operation) -> None:
        """Make a detached operation the anchor, as when a function becomes one of another kind.

        Move into it what it should keep of the old one, which is gone once the siblings have
        finished. Until then they see the old header. The later passes of this pipeline get `op`,
        and it is an error if one of them cannot be scheduled on it.
        """
        self._anchor.replace(op)

    def run_pipeline(
        self, pipeline: OpPassManager | str, op: Operation | Sequence[Operation] | None = None
    ) -> None:
        """Run a pipeline, or text like `cse,sccp`, on the anchor or on an operation inside it.

        Several siblings run as under an adaptor: in parallel if this pass is not itself in a
        worker, and handles into their bodies may go stale. Raises `PassFailure` if it fails.
        """
        ops = [self._anchor.op] if op is None else [op] if isinstance(op, Operation) else list(op)
        runner = self._runner
        if ops and not runner.planner.run_dynamic(runner, self._anchor, pipeline, ops):
            raise ReportedFailure(f"the pipeline '{pipeline}' failed")

    def map(
        self,
        function: Callable[[Operation, PassState], T],
        ops: Iterable[Operation],
        *,
        readable: Iterable[Operation] = (),
        keeps_handles: bool = False,
    ) -> list[T]:
        """Call `function(op, state)` on isolated siblings inside the anchor; return the results.

        The calls run like the passes of `run_pipeline`, so the bodies stay in the workers. Each
        may change its own operation, and read the bodies of the `readable` siblings too. With
        `keeps_handles`, a body that is objects here does not go to another process.
        """
        chosen, runner = list(ops), self._runner
        if not chosen:
            return []
        answers = runner.planner.run_map(
            runner, self._anchor, function, chosen, list(readable), keeps_handles
        )
        if answers is None:
            raise ReportedFailure("a function of `map` failed")
        for _, statistics in answers:
            for name, amount in statistics.items():
                self.count(name, amount)
        return [each for each, _ in answers]

    @property
    def is_per_child(self) -> bool:
        """Whether a `per_child` pass runs on a child of the module that it was asked to run on.

        If it fails here, nothing is reported: it then runs on the module, as it was asked to.
        """
        return self._anchor.is_per_child

    @property
    def is_observed(self) -> bool:
        """Whether anything handles or watches actions. If not, there is no need to make them."""
        return self._runner.is_observed

    def execute(self, action: Action, transform: Callable[[], object]) -> bool:
        """Call `transform` unless a handler skips the action. Return whether it ran."""
        if not self._runner.is_observed:
            transform()
            return True
        return self._runner.execute(action, transform)


def has_failed(state: PassState) -> bool:
    return state._failed


def statistics_of(state: PassState) -> dict[str, int]:
    return state._statistics or {}
