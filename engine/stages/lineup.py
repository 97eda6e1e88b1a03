"""The plans of one adaptor, and how a worker gets copies of its own."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable
from copy import deepcopy
from itertools import count
from typing import NamedTuple

from ...ir import Operation
from ...ir.core.signature import OpKind
from ..origins import this_process
from ..pipeline.container import ANY, OpPassManager, holding
from ..run.stage import Plan, Planner
from ..work.jobs import CannotCross
from ..work.tasks import Seat

_SERIALS = count()


class Blueprint(NamedTuple):
    """Copies of nested managers from before any pass ran, and each plan's first position."""

    nests: list[OpPassManager]
    firsts: list[int]


class Lineup:
    """Adjacent nested managers, as one plan for each of their anchors."""

    def __init__(self, nests: list[OpPassManager], plans: list[Plan]) -> None:
        self.nests = nests
        self.plans = plans
        self.serial = (this_process(), next(_SERIALS))
        self.blueprint: Blueprint | None = None
        self.why_uncopyable = ""

    def number_for(self, kind: OpKind) -> int:
        """Which plan is for a kind of operation; -1 if none is."""
        for number, plan in enumerate(self.plans):
            if plan.anchor == kind.name or (plan.anchor == ANY and plan.accepts(kind)):
                return number
        return -1

    def keep_blueprint(self) -> None:
        """Copy what workers will clone, at every depth, before `initialize` changes it."""
        try:
            self.blueprint = Blueprint(deepcopy(self.nests), [plan.first for plan in self.plans])
        except Exception as error:
            self.why_uncopyable = f"a pass cannot be copied ({type(error).__name__}: {error})"
        for plan in self.plans:
            keep_blueprints(plan)

    def __str__(self) -> str:
        return ",".join([str(plan) for plan in self.plans])


def keep_blueprints(plan: Plan) -> None:
    for stage in (plan.shortcut or plan).stages:
        if isinstance(stage.instance, Lineup):
            stage.instance.keep_blueprint()


def cloned_plans(
    seat: Seat, serial: object, copy: Callable[[], Blueprint], planner: Planner, parent: Operation
) -> list[Plan]:
    """A worker's own plans, initialized once. The coordinator has reported what that says."""

    def clone() -> list[Plan]:
        try:
            nests, firsts = copy()
            plan, _, failed = planner.prepare(holding(ANY, nests), parent, False)
        except Exception as error:
            failed = error.__cause__ or error
        if failed is not None:
            raise CannotCross(f"a worker cannot set up its passes ({failed!r})") from None
        lineup = plan.stages[0].instance
        assert isinstance(lineup, Lineup)
        for each, first in zip(lineup.plans, firsts, strict=True):
            each.first = first
        return lineup.plans

    return seat.keep(serial, clone)
