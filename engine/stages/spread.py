"""Passes on a module that declare `per_child`, run as one nested pipeline over its children.

This shortcut must never change a result. It is taken only if no hook could tell, and
whenever its outcome might differ, it is undone and the passes run as they are written.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from ...instrument.output import CAPTURE, divert
from ...ir import Builder, Diagnostic, Effect, Operation, PrintOptions, traits
from ...ir.body import Body, Summary, same_definition, unpack_op, whole_copy
from ...ir.core import (
    STALE,
    children_of,
    describe,
    destroy,
    holder_of,
    kind_of,
    link_before,
    regions_of,
    stands_alone,
    unlink_op,
)
from ...ir.data_layout import layout_around
from ..analyses.manager import AnalysisManager, ancestry_of, clear_analyses
from ..jobs.results import Failed, Outcome
from ..origins import rule_registry
from ..pipeline.passes import OpInfo
from ..runner.anchor import Anchor
from ..runner.join import SymbolChange, declare_all, join
from ..runner.outflow import replay
from ..runner.runner import PER_CHILD, Runner
from ..runner.stage import Plan
from ..runner.state import PassState
from ..runner.task import BodyTask
from ..user_code.description import is_stock
from .adaptor import dispatch_tasks, job_on_children, note_checked
from .nested_plans import NestedPlans

_MOST_PARTS = 16  # each part of the rest costs a walk over all children


class Spread:
    """The stage for adjacent such passes. `written` has them for the module, `nested` for `any`.

    If it `follows_user`, an earlier pass on the module is the user's, and may have kept something.
    """

    def __init__(self, written: Plan, nested: NestedPlans, follows_user: bool) -> None:
        self._follows_user = follows_user
        self._written = written
        self._nested = nested
        self._singles = [
            Plan(written.manager, [each], [0], written.nests) for each in written.stages
        ]
        for index, plan in enumerate(self._singles):
            plan.first = written.first + index
        self.instance: object = nested
        self.name = written.stages[-1].name
        self.display_name = written.stages[-1].display_name
        self.anchors: tuple[str, ...] = ()
        self.takes_unread_input = True

    def accepts(self, info: OpInfo) -> bool:
        return all(stage.accepts(info) for stage in self._written.stages)

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        if not runner.checks and (ok := self._spread(runner, anchor, output, False)) is not None:
            return ok
        state.preserve_all()  # each pass now drops analyses, and is verified, by itself
        if runner.checks:
            return self._run_both_ways(runner, anchor)
        return runner.run_pipeline(self._written, anchor, PER_CHILD)

    def _spread(
        self, runner: Runner, anchor: Anchor, output: PrintOptions | None, is_copy: bool
    ) -> bool | None:
        """Return whether it succeeded, or `None` if it has changed nothing and given up."""
        children, obstacle = self._children(anchor, is_copy)
        if obstacle:
            runner.log(f"'{self._nested}' runs on all of {describe(anchor.op)} at once: {obstacle}")
        elif left := [x for x in children_of(anchor.op) if _is_left(x, children)]:
            runner.log(
                f"'{self._nested}' runs on all of {describe(left[0])} at once, uncached: "
                "to run on its functions in parallel, nest the pass there"
            )
        if not children:
            return None
        job, tasks = job_on_children(runner, self._nested, anchor, output, children)
        job.terms.is_per_child = True
        for task in tasks:
            if not task.body.was_stored and task.plan >= 0:
                task.body.keep_a_copy()
        try:
            with CAPTURE:
                outcomes = dispatch_tasks(job, tasks)
        except BaseException:
            _undo(runner, tasks)
            raise
        if not self._would_be_the_same(anchor.op, outcomes):
            runner.log(f"'{self._nested}' runs again on all of {describe(anchor.op)}, to be exact")
            _undo(runner, tasks)
            note_checked(anchor, tasks)
            return None
        trusted: dict[Operation, Summary] = {}
        symbol_changes: list[SymbolChange] = []
        said = [(tasks[each.index], each.events) for each in outcomes if each.events]
        for outcome in outcomes if all(each.ok for each in outcomes) else ():
            # These events are replayed later, in IR order among those of the rest of the module.
            outcome.events = []
        ok = join(runner, anchor.op, tasks, outcomes, trusted, symbol_changes)
        anchor.body.note_edit()
        note_checked(anchor, tasks)
        done = {task.body.op for task in tasks if task.plan >= 0}
        events = {task.body.op: each for task, each in said}
        ok = ok and self._run_on_the_rest(
            runner, anchor, done, events, symbol_changes, job.terms.output
        )
        anchor.trusted = {op: summary for op, summary in trusted.items() if op in done}
        return ok

    def _children(self, anchor: Anchor, is_copy: bool) -> tuple[dict[Operation, Body], str]:
        """Those to run on one by one, in a form to go back to. Or none, and perhaps why."""
        module, plan, rules = anchor.op, self._nested.plans[0], rule_registry()
        if rules and rules.user_rules():
            return {}, "a fold or canonicalization of the user's may look anywhere"
        if self._follows_user and ancestry_of(anchor.analyses)[-1][1]:
            return {}, "the passes might preserve an analysis that an earlier one has left"
        bodies: list[Body] = []
        chosen: dict[Operation, Body] = {}
        size = live_size = 0
        for op in children_of(module):
            if _is_code(op):
                return {}, "it holds code outside functions, which may need their symbols"
            if not _is_unit(op):
                continue
            if not plan.accepts(kind_of(op)):
                return {}, f"a pass cannot run on '{op.name}'"
            body = Body(op)
            if not op.has_trait(traits.SYMBOL_TABLE):
                bodies.append(body)
                size, live_size = size + body.size, live_size + body.live_size
                chosen[op] = body
            elif plan.shortcut is not None and _is_like(body, module):
                chosen[op] = body
        if not is_stock(self._nested.nests):
            runs = groupby(children_of(module), chosen.__contains__)
            if sum([not is_chosen for is_chosen, _ in runs]) > _MOST_PARTS:
                return {}, "its functions are mixed with many other operations"
        if not is_copy and (live_size * 2 > size or (live_size and self._follows_user)):
            return {}, "an earlier pass has parsed its bodies"
        for body in bodies:
            if body.live_size:
                body.close()
                chosen[body.op] = Body(body.op)
        return chosen, ""

    def _would_be_the_same(self, module: Operation, outcomes: list[Outcome]) -> bool:
        """Whether these outcomes equal those of a run on the whole module.

        Such a run stops at its first failure, and has its own order of messages.
        """
        for outcome in outcomes:
            result = outcome.result
            if isinstance(result, Failed):
                # A fatal failure stands: running the pass again here would end this process too.
                return result.is_fatal
        # Only a stock pass is run again to put its messages in order. A user's pass has accepted
        # this order with `per_child`, and may have effects that must not repeat.
        has_spoken = is_stock(self._nested.nests) and any(each.events for each in outcomes)
        return not (has_spoken or _names_clash(module, outcomes))

    def _run_on_the_rest(
        self,
        runner: Runner,
        anchor: Anchor,
        done: set[Operation],
        said: dict[Operation, list[Any]],
        symbol_changes: list[SymbolChange],
        output: PrintOptions | None,
    ) -> bool:
        """A symbol that one pass has declared is part of the rest for the later ones.

        What the children have `said` keeps its place in IR order, so the rest runs in parts.
        """
        verify_each, runner.verify_each = runner.verify_each, False
        try:
            for plan in self._singles:
                made = [
                    x._replace(declared=[y for y in x.declared if y.position == plan.first])
                    for x in symbol_changes
                    if x.declared
                ]
                everyone = set(children_of(anchor.op))
                for events, part in _parts(anchor.op, done, said):
                    replay(events, runner.context)
                    if part is not None:
                        with _without(anchor, everyone - part):
                            if not runner.run_pipeline(plan, anchor, PER_CHILD):
                                return False
                if not declare_all(anchor.op, made, output, []):
                    return False
        finally:
            runner.verify_each = verify_each
        return True

    def _run_both_ways(self, runner: Runner, anchor: Anchor) -> bool:
        """For `check=True`: take the shortcut on a copy, and compare."""
        from ..runner.checks import digest

        if anchor.has_unchecked and not runner.planner.read_children(runner, anchor, None):
            return False
        copy = Body(whole_copy(anchor.op))
        aside = Runner(
            runner.context, runner.planner, runner.worker_state, runner.verify_each, False
        )
        sink = divert(lambda event: None)
        try:
            copy.attach()
            copy.guard.enter()
            twin = Anchor(copy, AnalysisManager(copy.op, None, []))
            was_spread = self._spread(aside, twin, None, True)
        finally:
            divert(sink)
        if not runner.run_pipeline(self._written, anchor, PER_CHILD):
            return False
        if was_spread is None or (was_spread and digest(copy.op) == digest(anchor.op)):
            return True
        names = " or ".join(f"'{stage.name}'" for stage in self._written.stages)
        problem = f"pass {names} claims `per_child`, but gives another result child by child"
        runner.first_failure = problem
        runner.context.emit(Diagnostic("error", problem, anchor.op.location))
        return False


def _parts(
    module: Operation, done: set[Operation], said: dict[Operation, list[Any]]
) -> list[tuple[list[Any], set[Operation] | None]]:
    """In turn, events to replay and children to run on. The module is run on at least once."""
    parts: list[tuple[list[Any], set[Operation]]] = [([], set())]
    for op in children_of(module):
        if op in said:
            if parts[-1][1]:
                parts.append(([], set()))
            parts[-1][0].extend(said[op])
        elif op not in done:
            parts[-1][1].add(op)
    return [(events, part if part or len(parts) == 1 else None) for events, part in parts]


def _is_unit(op: Operation) -> bool:
    """Whether a child stands by itself, and no pass could find it unused."""
    if not op.has_trait(traits.ISOLATED) or op.has_trait(traits.RECURSIVE_EFFECTS):
        return False
    return op.symbol_name is not None or bool(op.effects & Effect.WRITE)


def _is_left(op: Operation, chosen: dict[Operation, Body]) -> bool:
    """Whether it is an inner table that the shortcut does not enter."""
    return op not in chosen and op.has_trait(traits.SYMBOL_TABLE)


def _is_like(table: Body, module: Operation) -> bool:
    """Whether passes would treat an inner table alone as they do within `module`."""
    is_closed = table.size > 2 * table.live_size and not table.has_open_bodies
    return is_closed and layout_around(table.op) == layout_around(module)


def _is_code(op: Operation) -> bool:
    """Whether a child of a module is, or may hold, what belongs in a function."""
    is_closed = op.has_trait(traits.ISOLATED) or op.has_trait(traits.SYMBOL_TABLE)
    return not stands_alone(op) or (bool(regions_of(op)) and not is_closed)


def _names_clash(module: Operation, outcomes: list[Outcome]) -> bool:
    """Whether a declared name is taken. Only a pass on the module knows what it would do then."""
    declared = [each for outcome in outcomes for each in outcome.report.declared]
    taken = {op.symbol_name for op in children_of(module)} if declared else set()
    firsts: dict[str | None, Operation] = {}
    for each in declared:
        symbol = unpack_op(module.context, each.symbol)[0]
        first = firsts.setdefault(symbol.symbol_name, symbol)
        if symbol.symbol_name in taken or not (
            first is symbol or same_definition(first, symbol, None)
        ):
            return True
    return False


def _undo(runner: Runner, tasks: list[BodyTask]) -> None:
    # The printer has defined aliases for the bodies that are dropped, and would not define them
    # again, so a new one is needed.
    runner.printer = None
    for task in tasks:
        if task.body.was_stored:
            task.body.revert()


@contextmanager
def _without(anchor: Anchor, hidden: set[Operation]) -> Iterator[None]:
    """Inside the `with`, replace each run of these children by an empty module that no pass
    moves."""
    runs: list[tuple[Body, list[Operation]]] = []
    is_in_run = False
    for op in children_of(anchor.op):
        if op in hidden:
            if not is_in_run:
                runs.append((_marker_before(op), []))
            runs[-1][1].append(op)
            unlink_op(op)
        is_in_run = op in hidden
    clear_analyses(anchor.analyses)
    try:
        yield
    finally:
        clear_analyses(anchor.analyses)
        for marker, ops in runs:
            block = holder_of(marker.op)
            for op in ops:
                link_before(block, op, marker.op)
            marker.detach()
            unlink_op(marker.op)
            destroy(marker.op, STALE)


def _marker_before(op: Operation) -> Body:
    marker = Builder.before(op).create("builtin.module", regions=1)
    marker.regions[0].add_block()
    body = Body(marker)
    body.attach()
    body.guard.enter()
    return body
