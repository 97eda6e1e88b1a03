"""Dynamic pipelines: those that a pass runs on its anchor, or on operations inside it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ...instrument.output import send
from ...ir import Context, IRError, Operation
from ...ir.core import order_of, parent_of, settings_of
from ..analyses.manager import clear_analyses, forget_child
from ..pipeline.container import ANY, OpPassManager, fingerprint, register_dialects, stash_of
from ..pipeline.registry import plugin_versions
from ..runner.anchor import Anchor
from ..runner.join import SymbolChange, declare_all
from ..runner.outflow import ONCE
from ..runner.runner import Runner
from ..runner.task import Terms
from ..user_code.description import is_stock
from ..user_code.subjects import keep_watching
from .adaptor import run_tasks, tasks_on
from .bodies import BodyJob
from .nested_plans import NestedPlans


class _Ready:
    """A dynamic pipeline, planned and initialized for one worker."""

    def __init__(self, runner: Runner, manager: OpPassManager, op: Operation) -> None:
        register_dialects(manager, op.context)
        self.plan, self.events, self.failed = runner.planner.prepare(manager, op)
        self.nested = NestedPlans([manager], [self.plan])
        self.is_stock = is_stock(manager)
        self.fingerprint: tuple[Any, ...] = ()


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
    if len(ops) > 1 and (len({op.parent_block for op in ops}) > 1 or len(set(ops)) < len(ops)):
        raise IRError("a dynamic pipeline runs on one operation, or on different ones of one block")
    is_ours = isinstance(pipeline, str)
    if isinstance(pipeline, str):
        pipeline = _from_text(runner, pipeline, ops)
    state_of = partial(_state, pipeline, runner.context, is_ours)
    ready = _ready(runner, pipeline, ops[0], state_of)
    if is_ours and not ready.is_stock:
        keep_watching(pipeline)
    if ready.events:
        send(ONCE, (str(pipeline), ready.events))
    plan = ready.plan
    for op in ops:
        if plan.anchor not in (ANY, op.name):
            op.emit_error(f"can't run '{plan.anchor}' pass manager on '{op.name}' op")
            return False
    if ready.failed is not None:
        return False
    if ops[0] is anchor.op or parent is None:
        # The function given to `state.map` may have changed the anchor, and has no way to preserve
        # analyses.
        if anchor.is_mapped:
            clear_analyses(anchor.analyses)
        segment, position, count = anchor.segment, anchor.position, len(anchor.declared)
        running = anchor.running
        ok = runner.run_pipeline(plan, anchor, "dynamic")
        anchor.segment, anchor.position, anchor.running = segment, position, running
        anchor.declared[count:] = [x._replace(position=position) for x in anchor.declared[count:]]
    else:
        tasks = tasks_on(sorted(ops, key=order_of), plan)
        for op in ops:
            forget_child(anchor.analyses, op)
        anchor.body.note_edit()
        symbol_changes: list[SymbolChange] = []
        job = BodyJob(runner, ready.nested, parent, anchor.analyses, Terms("dynamic", None, 0))
        ok = run_tasks(job, tasks, {}, symbol_changes)
        ok = declare_all(parent, symbol_changes, None, []) and ok
    ready.fingerprint = state_of()
    return ok


def _state(pipeline: OpPassManager, context: Context, is_ours: bool) -> tuple[Any, ...]:
    """What must stay equal for a plan to hold. Nobody changes one that we have read from text."""
    return settings_of(context)[2] if is_ours else fingerprint(pipeline, context)


def _from_text(runner: Runner, text: str, ops: list[Operation]) -> OpPassManager:
    """Read `cse,sccp` as a pipeline for `ops`. Text may also name their anchor around it."""
    name = ops[0].name if all(op.name == ops[0].name for op in ops) else ANY
    known, key = runner.worker_state.identity, (name, text, *plugin_versions().values())
    found: OpPassManager | None = known.get(key)
    if found is None:
        found = OpPassManager(name).add(text)
        entries = list(found)
        if len(entries) == 1 and isinstance(entries[0], OpPassManager):
            if entries[0].anchor == name:
                found = entries[0]
        known[key] = found
    return found


def _ready(
    runner: Runner, pipeline: OpPassManager, op: Operation, state_of: Callable[[], tuple[Any, ...]]
) -> _Ready:
    identity, stash = runner.worker_state.identity, stash_of(pipeline)
    known: _Ready | None = stash.get(id(identity))
    if known is None or known.fingerprint != state_of():
        # The first worker to run a pipeline gets its passes; others, which share it, get clones.
        is_mine = stash.setdefault("owner", identity) is identity
        known = stash[id(identity)] = _Ready(runner, pipeline if is_mine else pipeline.clone(), op)
        known.fingerprint = state_of()
    return known
