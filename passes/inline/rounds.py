"""The rounds of simplifying and inlining in one wave: in workers, where a function allows that."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ...engine import OpPassManager, PassState
from ...ir import Block, Operation, count_symbol_uses, traits
from .calls import Findings, Group, Inliner, Survey
from .order import Order
from .uses import functions_among, reaches_far


class Recipe(NamedTuple):
    """How functions are simplified, and how often."""

    default: str
    by_name: dict[str, OpPassManager]
    rounds: int
    is_stock: bool
    """Whether it has only our own passes. Others run under the engine's adaptor, which clones,
    checks and batches them, and shows them no callee."""

    def pipeline_for(self, function: Operation) -> OpPassManager | str | None:
        if not function.has_trait(traits.ISOLATED):
            return None
        return self.by_name.get(function.name, self.default or None)


class Rounds:
    """Works on the waves of one run."""

    def __init__(self, order: Order, recipe: Recipe, state: PassState) -> None:
        self._order = order
        self._recipe = recipe
        self._state = state
        self._found = Findings()
        self._survey = order.survey()

    def run(self, wave: list[Group]) -> None:
        alone: dict[Block | None, list[Group]] = {}
        for group in wave:
            group.is_finished, group.rounds_left = False, self._recipe.rounds
            if self._recipe.is_stock and self._order.is_alone(group):
                alone.setdefault(group.functions[0].parent_block, []).append(group)
        for groups in alone.values():
            self._run_apart(groups)
        self._run_together([group for group in wave if not group.is_finished])
        for group in wave:
            self._order.note(group)

    def _run_apart(self, groups: list[Group]) -> None:
        functions = [group.functions[0] for group in groups]
        readable = self._order.needed_by(functions)
        if readable is None:
            return
        waiting = {group.functions[0] for group in groups if group.waits}
        survey = self._order.survey(functions + readable)
        work = partial(_run_alone, self._recipe, survey, set(readable), waiting, Findings())
        results = self._state.map(work, functions, readable=readable)
        for group, done in zip(groups, results, strict=True):
            self._found.bodies.pop(group.functions[0], None)
            group.take_over(done)

    def _run_together(self, groups: list[Group]) -> None:
        """Only the pipelines run in workers, siblings at once."""
        inliners = {group: Inliner(self._survey, group, self._found) for group in groups}
        while groups:
            batches: dict[tuple[Block | None, str], list[Operation]] = {}
            for function in [each for group in groups for each in group.functions]:
                batches.setdefault((function.parent_block, function.name), []).append(function)
            for batch in batches.values():
                if (pipeline := self._recipe.pipeline_for(batch[0])) is not None:
                    self._state.run_pipeline(pipeline, batch)
            for group in groups:
                inliners[group].run_round([count_symbol_uses(each) for each in group.functions])
            groups = [group for group in groups if not group.is_finished]


def _run_alone(
    recipe: Recipe,
    survey: Survey,
    readable: set[Operation],
    waiting: set[Operation],
    found: Findings,
    function: Operation,
    state: PassState,
) -> Group:
    """All rounds of one function, unless it comes to use what is not `readable`."""
    group = Group([function])
    group.waits, group.rounds_left = function in waiting, recipe.rounds
    inliner, pipeline = Inliner(survey, group, found), recipe.pipeline_for(function)
    while not group.is_finished:
        if pipeline is not None:
            state.run_pipeline(pipeline)
        symbols = count_symbol_uses(function)
        if reaches_far(symbols):
            break
        used = functions_among(symbols, found.table_around(function))
        if not group.waits and not used.keys() - {function} <= readable:
            break
        inliner.run_round([symbols])
    return group
