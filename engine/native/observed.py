"""The tool's passes for hooks that look at the IR around each pass, on each anchor.

The tool runs one pass on the module. Then an ordinary adaptor visits the anchors, with a pass
that only puts each one's result in place, so that hooks and actions go as for a Python pass.
"""

from __future__ import annotations

from typing import NoReturn

from ...ir import Context, Operation, PrintOptions, traits
from ...ir.body import take_over
from ...ir.core import children_of
from ..pipeline.container import OpPassManager, holding
from ..pipeline.passes import Pass
from ..runner.anchor import Anchor
from ..runner.runner import Runner
from ..runner.stage import Stage
from ..runner.state import PassState
from .session import Holder, Wrapper
from .steps import Step


class _Replay(Pass):
    def __init__(self, step: Step) -> None:
        vars(self).update(name=step.name, display_name=step.name)
        self._step = step
        self.waiting: dict[Operation, Operation] = {}

    def run(self, op: Operation, state: PassState) -> None:
        if op in self.waiting:
            take_over(op, self.waiting.pop(op).clone())

    def _text(self, as_mlir: bool = False) -> str:
        return self._step.text

    def __deepcopy__(self, memo: object) -> NoReturn:
        raise TypeError("the tool's results are in this process")


class _Observed(Wrapper):
    def __init__(self, step: Step, planner: Holder, replay: _Replay, inner: Stage) -> None:
        super().__init__(inner, planner)
        self._step = step
        self._replay = replay
        self.takes_unread_input = False

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        session, replay = self._planner.session, self._replay
        result = session.transformed((self._step,), runner, anchor)
        if result is None:
            return False
        replay.waiting = _twins(anchor.op, result, [name for name, _ in self._step.nests])
        ok = not self._step.nests or self._inner.run(runner, anchor, state, None)
        was_skipped, replay.waiting = bool(self._step.nests and replay.waiting), {}
        if ok and not was_skipped:  # with whatever the pass has added beside its anchors
            anchor.trusted = None
            session.adopt(result, anchor)
        return ok


def observed_stage(step: Step, planner: Holder, context: Context) -> Stage:
    replay = _Replay(step)
    entry: Pass | OpPassManager = replay
    for name, _ in reversed(step.nests):
        entry = holding(name, [entry])
    inner = planner.stage([entry] if isinstance(entry, OpPassManager) else entry, context, 0)
    return _Observed(step, planner, replay, inner)


def _twins(old: Operation, new: Operation, anchors: list[str]) -> dict[Operation, Operation]:
    """Each anchor before the pass, and after it. Those without a name are paired in order."""
    if not anchors:
        return {old: new}
    found: dict[Operation, Operation] = {}
    later: dict[tuple[str, str | None], list[Operation]] = {}
    for op in reversed(children_of(new)):
        later.setdefault((op.name, op.symbol_name), []).append(op)
    for op in children_of(old):
        twins = later.get((op.name, op.symbol_name))
        is_anchor = op.name == anchors[0] or (anchors[0] == "any" and op.has_trait(traits.ISOLATED))
        if twins and is_anchor:
            found |= _twins(op, twins.pop(), anchors[1:])
    return found
