"""Dynamic pipelines: those that a pass runs on its anchor, or on operations inside it."""

from __future__ import annotations

from typing import Any

from ..instrument.output import CAPTURE, divert, send
from ..ir import Context, IRError, Operation
from ..ir.core import order_of, parent_of
from .adaptor import run_tasks
from .anchor import Anchor
from .errors import PassFailure
from .outflow import ONCE
from .pipeline import ANY, OpPassManager
from .plan import Plan, Step, fingerprint, initialize, keep_blueprints, passes_in
from .runner import Runner
from .task import Job, Task


class _Prepared:
    """A dynamic pipeline, finalized and initialized for one worker."""

    def __init__(self, manager: OpPassManager, op: Operation, may_fan_out: bool) -> None:
        for each in passes_in(manager):
            for dialect in each.dependent_dialects:
                op.context.register_dialect(dialect)
        self.step = Step(None, [Plan(manager, op.context)], 0)
        if may_fan_out:
            keep_blueprints(self.step)
        self.fingerprint: tuple[Any, ...] = ()
        self.events: list[Any] = []
        self.ok = True
        sink = divert(self.events.append)
        try:
            with CAPTURE:
                initialize(manager, op)
        except PassFailure:
            self.ok = False
        finally:
            divert(sink)


def run_dynamic(
    runner: Runner, anchor: Anchor, pipeline: OpPassManager | str, ops: list[Operation]
) -> bool:
    for op in ops:
        if not anchor.op.is_ancestor_of(op):
            op.emit_error(
                f"'{op.name}' op Trying to schedule a dynamic pipeline on an operation that isn't "
                "nested under the current operation the pass is processing"
            )
            return False
    parent = parent_of(ops[0])
    if any(op.parent_block is not ops[0].parent_block for op in ops) or len(set(ops)) < len(ops):
        raise IRError("a dynamic pipeline runs on one operation, or on different ones of one block")
    if isinstance(pipeline, str):
        pipeline = _from_text(runner, pipeline, ops)
    prepared = _prepare(runner, pipeline, ops[0])
    if prepared.events:
        send(ONCE, (str(pipeline), prepared.events))
    plan = prepared.step.plans[0]
    for op in ops:
        if plan.anchor not in (ANY, op.name):
            op.emit_error(f"can't run '{plan.anchor}' pass manager on '{op.name}' op")
            return False
    if not prepared.ok:
        return False
    if ops[0] is anchor.op or parent is None:
        ok = runner.run_pipeline(plan, anchor, "dynamic")
    else:
        ordered = sorted(ops, key=order_of)
        tasks = [Task(op, index, plan) for index, op in enumerate(ordered)]
        for op in ops:
            anchor.analyses._children.pop(op, None)
        anchor.body.note_edit()
        ok = run_tasks(
            runner, prepared.step, parent, Job(anchor.analyses, None, "dynamic"), tasks, None
        )
    prepared.fingerprint = fingerprint(pipeline, runner.context)
    return ok


def _from_text(runner: Runner, text: str, ops: list[Operation]) -> OpPassManager:
    """Read `cse,sccp` as a pipeline for `ops`. Text may also name their anchor around it."""
    name = ops[0].name if all(op.name == ops[0].name for op in ops) else ANY
    found: OpPassManager | None = runner.identity.get((name, text))
    if found is None:
        found = OpPassManager(name).add(text)
        entries = list(found)
        if len(entries) == 1 and isinstance(entries[0], OpPassManager):
            if entries[0].anchor == name:
                found = entries[0]
        runner.identity[name, text] = found
    return found


def _prepare(runner: Runner, pipeline: OpPassManager, op: Operation) -> _Prepared:
    context: Context = op.context
    key = id(runner.identity)
    known: _Prepared | None = pipeline._plans.get(key)
    if known is None or known.fingerprint != fingerprint(pipeline, context):
        # The first worker to run a pipeline gets its passes; others, which share it, get clones.
        is_mine = pipeline._plans.setdefault("owner", runner.identity) is runner.identity
        known = _Prepared(pipeline if is_mine else pipeline.clone(), op, runner.pool is not None)
        known.fingerprint = fingerprint(pipeline, context)
        pipeline._plans[key] = known
    return known
