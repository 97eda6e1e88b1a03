"""How an adaptor's tasks reach another process: the headers once, then stored bodies both ways."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ...instrument import Instrumentation
from ...ir import Dominance, Operation, PostDominance, SymbolTable
from ...ir.body import Body, StoredBody, pack_surroundings, surroundings_of, unpack_op
from ...ir.core import STALE, destroy, runs_of, settings_of
from ...ir.core.context import context_from
from ...ir.core.guards import Readable, freeze
from ..analyses.manager import AnalysisManager, Withheld, ancestry_of, from_ancestry
from ..jobs.link import Link
from ..jobs.results import Outcome
from ..jobs.tasks import Performer, WorkerState
from ..runner.runner import Runner
from ..runner.stage import Planner
from ..runner.task import BodyPerformer, BodyTask, Terms, effect_of
from ..user_code.description import UserCode
from .nested_plans import builder_for

# These cost less to compute again than to send.
_REBUILT = (Dominance, PostDominance, SymbolTable)


class BodyPayload(NamedTuple):
    """It refers to the link's surroundings: the ancestors, and their children's headers."""

    context: Any
    planner: Planner
    verify_each: bool
    fail_fast: bool
    parent: int
    rest: bytes

    def open(self, worker_state: WorkerState, link: Link) -> Performer:
        if link.packed_surroundings:
            # Free the previous surroundings, unless they were inherited from the coordinator:
            # freeing those is not worth the time.
            if link.ops and link.pack_surroundings is None:
                destroy(link.ops[0], STALE)
            link.set_surroundings([])
            context = worker_state.keep(self.context, partial(context_from, self.context))
            link.set_surroundings(unpack_op(context, link.loads(link.packed_surroundings)))
            link.pack_surroundings = None
        context = link.ops[0].context
        runs_of(context)[:] = [worker_state]
        parent = link.ops[self.parent]
        freeze(parent)
        copy = link.adopt(context, builder_for(self.planner, parent))
        levels, terms, twins = link.loads(self.rest)
        plans = copy.built if isinstance(copy.built, list) else []
        terms.map_call = None if plans else copy.built
        Readable(terms.readable).__enter__()
        runner = Runner(context, self.planner, worker_state, self.verify_each, self.fail_fast)
        analyses = _unpack_analyses(levels, link)
        recorder = copy.recorder if terms.is_recorded else None
        performer = BodyPerformer(runner, plans, terms, analyses, twins, recorder)
        return _Elsewhere(link, performer, None if plans else copy.code)


def pack_payload(
    link: Link,
    runner: Runner,
    parent: Operation,
    analyses: AnalysisManager,
    terms: Terms,
    twins: list[Instrumentation],
) -> BodyPayload:
    link.set_surroundings(surroundings_of(parent))
    link.pack_surroundings = partial(pack_surroundings, parent, terms.readable)
    return BodyPayload(
        settings_of(runner.context),
        runner.planner,
        runner.verify_each,
        runner.fail_fast,
        link.numbers[parent],
        link.dumps((_pack_analyses(analyses, link), terms, twins)),
    )


class Order:
    """A task on the operation that has this `number` in the surroundings."""

    def __init__(
        self, index: int, number: int, plan: int, body: StoredBody | None, prints: bool
    ) -> None:
        self.index = index
        self.number = number
        self.plan = plan
        self.body = body
        self.prints = prints

    def __reduce__(self) -> tuple[Any, ...]:
        return Order, (self.index, self.number, self.plan, self.body, self.prints)


def order_for(link: Link, task: BodyTask) -> Order:
    return Order(task.index, link.numbers[task.op], task.plan, task.body.to_send(), task.prints)


class _Elsewhere:
    """Runs tasks on a copy of the headers around them, and packs what they have done."""

    def __init__(self, link: Link, performer: BodyPerformer, mapped: UserCode | None) -> None:
        self._mapped = mapped  # the user's function of `state.map`, if that is what runs
        self._ops = link.ops
        self._performer = performer

    def prepare(self, batch: Sequence[Any]) -> None:
        """Do nothing, as bodies share no preparation."""

    def run(self, order: Order) -> Outcome:
        runner, body = self._performer.runner, Body.received(self._ops[order.number], order.body)
        outcome = self._performer.run(BodyTask(body, order.index, order.plan, order.prints))
        if self._mapped is not None and outcome.report is not None:
            from ..user_code.identity import refuse_shared

            refuse_shared(outcome.report.answer, self._mapped.snapshot())
        if runner.announce is not None:
            runner.announce("")
        is_watched = bool(outcome.twins) and body.must_pack
        if is_watched:
            runner.set_hooks(outcome.twins)
            runner.begin("pack", body.op)
        outcome.set_effect(effect_of(body.change(runner.verifier)))
        if is_watched:
            runner.end("pack", body.op)
            runner.set_hooks([])
        body.give_back()
        return outcome


def _pack_analyses(manager: AnalysisManager, link: Link) -> list[Any]:
    """The ancestors' cached analyses, outermost first. Each is pickled alone, or withheld."""
    levels: list[Any] = []
    for op, results in ancestry_of(manager):
        rows = []
        for kind, result in results.items():
            try:
                rows.append(link.dumps((kind, None if kind in _REBUILT else result)))
            except Exception as error:
                rows.append(link.dumps((kind, Withheld(str(error)))))
        levels.append((op, rows))
    return levels


def _unpack_analyses(levels: list[Any], link: Link) -> AnalysisManager | None:
    ancestry: list[tuple[Operation, dict[type, Any]]] = []
    for op, rows in levels:
        pairs = [link.loads(row) for row in rows]
        ancestry.append((op, {kind: kind(op) if kind in _REBUILT else x for kind, x in pairs}))
    return from_ancestry(ancestry)
