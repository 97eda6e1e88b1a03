"""`state.map`: a pass's function, called on several bodies wherever their tasks run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...ir import IRError, Operation, traits
from ...ir.body import Body
from ...ir.core import open_regions, order_of, parent_of, refuse
from ...ir.core.guards import Readable
from ..analyses.manager import forget_child
from ..jobs.tasks import Performer, WorkerState
from ..origins import is_ours, owners
from ..runner.anchor import Anchor
from ..runner.join import SymbolChange, declare_all
from ..runner.runner import Runner
from ..runner.state import PassState, has_failed, statistics_of
from ..runner.task import BodyTask, Terms
from .adaptor import run_tasks
from .bodies import BodyJob
from .python_pass import report_raised


class FunctionCall:
    """Calls a function for the pass of this `name`."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self.name = name
        self.function = function
        self.is_stock = all(is_ours(each.__module__) for each in owners(function))

    def run(self, runner: Runner, anchor: Anchor) -> tuple[bool, object]:
        """Whether it succeeded; and what it returned, with what it counted."""
        state = PassState(runner, anchor)
        anchor.running, anchor.is_mapped = self.name, True
        if runner.announce is not None:
            runner.announce(self.name)
        try:
            answer = self.function(anchor.op, state)
        except BaseException as error:
            report_raised(error, self.name, runner, anchor)
            return False, None
        if runner.verify_each and anchor.body.summary is None:
            # Verify the body here, or verifying after the pass would parse it in the coordinator.
            runner.verify(anchor, {}, False)
        return not has_failed(state), (answer, statistics_of(state))


class _MapJob(BodyJob):
    def __init__(
        self, runner: Runner, anchor: Anchor, parent: Operation, terms: Terms, keeps_handles: bool
    ) -> None:
        super().__init__(runner, None, parent, anchor.analyses, terms)
        self._title = f"the function of '{anchor.running}'"
        self._keeps_handles = keeps_handles

    def title(self, tasks: Sequence[BodyTask]) -> str:
        return self._title

    def obstacle(self, shares_files: bool) -> str:
        return "its passes are checked" if self.runner.checks else super().obstacle(shares_files)

    def divides(self, task: BodyTask, share: int) -> bool:
        return False

    def is_worth_sending(self, task: BodyTask, is_near: bool) -> bool:
        return is_near or not (self._keeps_handles and task.live_size)

    def for_thread(self, worker_state: WorkerState) -> Performer:
        for op in self.terms.readable:  # or two threads might open one at once
            open_regions(op)
        return super().for_thread(worker_state)


def run_map(
    runner: Runner,
    anchor: Anchor,
    function: Callable[..., object],
    ops: list[Operation],
    readable: list[Operation],
    keeps_handles: bool,
) -> list[Any] | None:
    """For each operation, the second part of what `FunctionCall.run` gives. `None` is failure."""
    parent, everyone = parent_of(ops[0]), [*ops, *readable]
    if len({op.parent_block for op in everyone}) > 1 or len(set(everyone)) < len(everyone):
        raise IRError("`map` takes different operations of one block, also as the `readable` ones")
    if parent is None or not anchor.op.is_ancestor_of(parent):
        refuse(ops[0], "is not inside the anchor, as `map` needs")
    for op in everyone:
        if not op.has_trait(traits.ISOLATED):
            refuse(op, "is not isolated from above, as `map` needs")
    ordered = sorted(ops, key=order_of)
    tasks = [BodyTask(Body(op), index, -1, False) for index, op in enumerate(ordered)]
    for op in ops:
        forget_child(anchor.analyses, op)
    terms = Terms("dynamic", None, 0)
    terms.map_call, terms.readable = FunctionCall(anchor.running, function), readable
    symbol_changes: list[SymbolChange] = []
    with Readable(readable):
        ok = run_tasks(
            _MapJob(runner, anchor, parent, terms, keeps_handles), tasks, {}, symbol_changes
        )
    anchor.body.note_edit()
    if not (declare_all(parent, symbol_changes, None, []) and ok):
        return None
    answers = {op: task.answer for op, task in zip(ordered, tasks, strict=True)}
    return [answers[op] for op in ops]
