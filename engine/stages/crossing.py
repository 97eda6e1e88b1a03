"""How an adaptor's tasks reach another process: the headers once, then stored bodies both ways."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ...instrument import Instrumentation
from ...ir import Dominance, Operation, PostDominance, SymbolTable
from ...ir.body import Body, StoredBody, pack_scene, scene_of, unpack_op
from ...ir.core import STALE, destroy, runs_of, settings_of
from ...ir.core.context import context_from
from ...ir.core.guards import Readable, freeze
from ..analyses.manager import AnalysisManager, Withheld, ancestry_of, from_ancestry
from ..run.runner import Runner
from ..run.stage import Planner
from ..run.task import BodyPerformer, BodyTask, Terms, effect_of
from ..work.link import Link
from ..work.results import Outcome
from ..work.tasks import Performer, Seat
from .lineup import builder_for

# These cost less to compute again than to send.
_REBUILT = (Dominance, PostDominance, SymbolTable)


class BodyParcel(NamedTuple):
    """It refers to the link's scene: the ancestors, and their children's headers."""

    context: Any
    planner: Planner
    verify_each: bool
    fail_fast: bool
    parent: int
    rest: bytes

    def open(self, seat: Seat, link: Link) -> Performer:
        if link.packed_scene:
            if link.ops and link.pack_scene is None:  # the coordinator's own is not worth the time
                destroy(link.ops[0], STALE)
            link.set_scene([])
            context = seat.keep(self.context, partial(context_from, self.context))
            link.set_scene(unpack_op(context, link.loads(link.packed_scene)))
            link.pack_scene = None
        context = link.ops[0].context
        runs_of(context)[:] = [seat]
        parent = link.ops[self.parent]
        freeze(parent)
        copy = link.adopt(context, builder_for(self.planner, parent))
        levels, terms, twins = link.loads(self.rest)
        plans = copy.built if isinstance(copy.built, list) else []
        terms.errand = None if plans else copy.built
        Readable(terms.readable).__enter__()
        runner = Runner(context, self.planner, seat, self.verify_each, self.fail_fast)
        analyses = _unpack_analyses(levels, link)
        recorder = copy.recorder if terms.is_recorded else None
        return _Elsewhere(link, BodyPerformer(runner, plans, terms, analyses, twins, recorder))


def pack_parcel(
    link: Link,
    runner: Runner,
    parent: Operation,
    analyses: AnalysisManager,
    terms: Terms,
    twins: list[Instrumentation],
) -> BodyParcel:
    link.set_scene(scene_of(parent))
    link.pack_scene = partial(pack_scene, parent, terms.readable)
    return BodyParcel(
        settings_of(runner.context),
        runner.planner,
        runner.verify_each,
        runner.fail_fast,
        link.numbers[parent],
        link.dumps((_pack_analyses(analyses, link), terms, twins)),
    )


class Order:
    """A task on the operation that has this `number` in the scene."""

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

    def __init__(self, link: Link, performer: BodyPerformer) -> None:
        self._ops = link.ops
        self._performer = performer

    def prepare(self, batch: Sequence[Any]) -> None:
        """Each body stands alone."""

    def run(self, order: Order) -> Outcome:
        runner, body = self._performer.runner, Body.received(self._ops[order.number], order.body)
        outcome = self._performer.run(BodyTask(body, order.index, order.plan, order.prints))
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
