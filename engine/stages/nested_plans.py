"""The plans of one adaptor, and how a worker gets copies of its own."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable
from typing import Any, NamedTuple

from ...ir import Operation
from ...ir.core.signature import OpKind
from ..errors import CannotCross
from ..pipeline.container import ANY, OpPassManager, holding, passes_in
from ..pipeline.passes import uninitialize
from ..runner.stage import Plan, Planner
from ..user_code.subjects import Subject


class Blueprint(NamedTuple):
    """What a worker copies: the nested managers, and each plan's first position."""

    nests: list[OpPassManager]
    firsts: list[int]


class NestedPlans:
    """Adjacent nested managers, as one plan for each of their anchors."""

    def __init__(self, nests: list[OpPassManager], plans: list[Plan]) -> None:
        self.nests = nests
        self.plans = plans
        self.subject = Subject(Blueprint(nests, [plan.first for plan in plans]))

    def number_for(self, kind: OpKind) -> int:
        """Which plan is for a kind of operation; -1 if none is."""
        for number, plan in enumerate(self.plans):
            if plan.anchor == kind.name or (plan.anchor == ANY and plan.accepts(kind)):
                return number
        return -1

    def __str__(self) -> str:
        return ",".join([str(plan) for plan in self.plans])


def builder_for(planner: Planner, parent: Operation) -> Callable[[Any], object]:
    """What makes a worker's plans from its copy of a blueprint. Other subjects stay as they are."""

    def build(subject: Any) -> object:
        if not isinstance(subject, Blueprint):
            return subject
        try:
            # A forked worker inherits passes that the coordinator has initialized already.
            for each in passes_in(holding(ANY, subject.nests)):
                uninitialize(each)
            plan, _, failed = planner.prepare_copy(subject.nests, parent)
        except Exception as error:
            failed = error.__cause__ or error
        # The output of `initialize` is dropped here, as the coordinator has already shown its own.
        if failed is not None:
            raise CannotCross(f"a worker cannot set up its passes ({failed!r})") from None
        nested = plan.stages[0].instance
        assert isinstance(nested, NestedPlans)
        for plan, first in zip(nested.plans, subject.firsts, strict=True):
            plan.first = first
        return nested.plans

    return build
