"""A pipeline made ready to run: adaptors merged, passes checked against anchors and initialized."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from itertools import count
from typing import Any, Final

from ..ir import Context, Diagnostic, Operation
from ..ir.core import kind_of, op_kind, settings_of
from ..ir.core.signature import OpKind
from ..ir.text.writing import diagnostic_on
from ..ir.traits import IS_ISOLATED, IS_UNREGISTERED
from .errors import PassFailure, PipelineError, exception_diagnostic
from .passes import OpInfo, Pass
from .pipeline import ANY, MAX_DEPTH, OpPassManager

_SERIALS: Final = count()


class Step:
    """A pass, or an adaptor: plans to run on the children of an operation."""

    def __init__(self, instance: Pass | None, plans: list[Plan], position: int) -> None:
        self.instance = instance
        self.plans = plans
        self.position = position
        self.name: str = "" if instance is None else instance.name
        self.display_name: str = "OpToOpPassAdaptor" if instance is None else instance.display_name
        self.serial: int = next(_SERIALS)
        # Copies of an adaptor's pipelines from before any pass ran, for workers to clone.
        self.blueprint: list[OpPassManager] | None = None
        self.why_uncopyable = ""

    def plan_for(self, kind: OpKind) -> Plan | None:
        for plan in self.plans:
            if plan.anchor == kind.name or (plan.anchor == ANY and plan.accepts(kind)):
                return plan
        return None

    def __str__(self) -> str:
        return ",".join([str(plan) for plan in self.plans]) or str(self.instance)


class Plan:
    """The steps of one pass manager."""

    def __init__(self, manager: OpPassManager, context: Context, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise PipelineError(f"pipelines may nest at most {MAX_DEPTH} deep")
        self.manager = manager
        self.anchor: str = manager.anchor
        self.steps: list[Step] = []
        self._refusals: dict[str, Step | None] = {}
        for entry in _merge(manager, context):
            if isinstance(entry, Pass):
                self.steps.append(Step(entry, [], len(self.steps)))
            else:
                plans = [Plan(each, context, depth + 1) for each in entry]
                self.steps.append(Step(None, plans, len(self.steps)))
        self.has_adaptors: bool = any(step.instance is None for step in self.steps)
        kind = op_kind(context, self.anchor)
        refusal = None if kind.definition is None else self.refusal(kind)
        if refusal is not None:
            raise PipelineError(
                f"unable to schedule pass '{refusal.display_name}' on a PassManager "
                f"intended to run on '{self.anchor}'!"
            )

    def refusal(self, kind: OpKind) -> Step | None:
        """The first pass that cannot run on this kind of operation."""
        if kind.name not in self._refusals:
            info = OpInfo(kind)
            refusing = [x for x in self.steps if x.instance and not _accepts(x.instance, info)]
            self._refusals[kind.name] = refusing[0] if refusing else None
        return self._refusals[kind.name]

    def refuse(self, op: Operation) -> Diagnostic | None:
        """The error, if this plan cannot run on `op`."""
        kind = kind_of(op)
        if not self.steps or self.accepts(kind):
            return None
        refusal = self.refusal(kind)
        if kind.bits & IS_UNREGISTERED:
            problem = "a pass on an unregistered operation"
        elif refusal is None or not kind.bits & IS_ISOLATED:
            problem = "a pass on an operation not marked as 'IsolatedFromAbove'"
        else:
            problem = f"pass '{refusal.display_name}' on an unsupported operation"
        return diagnostic_on(op, "error", f"'{kind.name}' op trying to schedule {problem}", ())

    def accepts(self, kind: OpKind) -> bool:
        return kind.bits & IS_ISOLATED != 0 and self.refusal(kind) is None

    def __str__(self) -> str:
        return str(self.manager)


def _accepts(instance: Pass, info: OpInfo) -> bool:
    try:
        return instance.can_schedule_on(info)
    except Exception as error:
        culprit = f"`can_schedule_on` of pass '{instance.name}'"
        raise PipelineError(f"{culprit} raised {error!r} for '{info.name}'") from error


def _merge(manager: OpPassManager, context: Context) -> list[Pass | list[OpPassManager]]:
    """Join adjacent nested managers into adaptors, where no operation could belong to two."""
    merged: list[Pass | list[OpPassManager]] = []
    for entry in manager:
        last = merged[-1] if merged else None
        if isinstance(entry, Pass):
            merged.append(entry)
            continue
        if not isinstance(last, list) or any(_conflict(entry, each, context) for each in last):
            last = []
            merged.append(last)
        if all(each.anchor != entry.anchor for each in last):
            last.append(OpPassManager(entry.anchor))
            last.sort(key=lambda each: (each.anchor == ANY, each.anchor))
        next(each for each in last if each.anchor == entry.anchor)._entries.extend(entry)
    return merged


def _conflict(a: OpPassManager, b: OpPassManager, context: Context) -> bool:
    if a.anchor != ANY and b.anchor != ANY:
        return False
    generic, named = (a, b) if a.anchor == ANY else (b, a)
    if named.anchor == ANY:
        return True
    kind = op_kind(context, named.anchor)
    passes = [each for each in generic if isinstance(each, Pass)]
    return kind.bits & IS_ISOLATED != 0 and all(_accepts(x, OpInfo(kind)) for x in passes)


def passes_in(manager: OpPassManager) -> Iterator[Pass]:
    pending: list[Pass | OpPassManager] = [manager]
    while pending:
        entry = pending.pop()
        if isinstance(entry, Pass):
            yield entry
        else:
            pending.extend(list(entry)[::-1])


def fingerprint(manager: OpPassManager, context: Context) -> tuple[Any, ...]:
    """What must stay equal for a plan, and the initialization of its passes, to hold."""
    passes = tuple((id(each), each) for each in passes_in(manager))  # by identity, and kept alive
    return str(manager), passes, settings_of(context)[2]


def keep_blueprints(step: Step) -> None:
    """Copy what workers will clone, before `initialize` or `run` can change it."""
    if step.instance is None:
        try:
            step.blueprint = [deepcopy(plan.manager) for plan in step.plans]
        except Exception as error:
            step.why_uncopyable = f"a pass cannot be copied ({type(error).__name__}: {error})"
        for plan in step.plans:
            for inner in plan.steps:
                keep_blueprints(inner)


def initialize(manager: OpPassManager, op: Operation) -> None:
    """Initialize each pass once. If one raises, report that on `op` and raise `PassFailure`."""
    for each in {id(each): each for each in passes_in(manager)}.values():
        try:
            each._initialize(op.context)
        except (Exception, SystemExit) as error:
            culprit = f"the initialization of pass '{each.name}'"
            op.context.emit(exception_diagnostic(error, culprit, op))
            raise PassFailure(f"{culprit} failed") from error
