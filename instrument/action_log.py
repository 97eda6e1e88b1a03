"""A log of actions, in serial order."""

from __future__ import annotations

import re
from collections.abc import Iterable
from copy import copy
from typing import Self, TextIO

from ..ir import Attribute, Block, FileLocation, Operation, PrintOptions, Region, Value, traits
from ..ir.attributes.base import nested_attributes
from ..ir.body import header_copy
from .actions import Action
from .destination import Destination
from .hooks import Instrumentation, PipelineRun
from .output import worker_name

_Unit = Operation | Region | Block | Value

_BRIEF = PrintOptions(local_scope=True, skip_regions=True, elide_above=16)
_PLACE = re.compile(r"([^:]+)(?::([0-9]+))?(?::([0-9]+))?")


class ActionLogger(Instrumentation):
    """Writes a line to `file`, or standard error, as each action begins, ends or is skipped.

    With `locations`, each `FILE[:LINE[:COLUMN]]`, only actions on IR from those places are logged.
    """

    _reads_finished_bodies = False

    def __init__(self, file: TextIO | None = None, locations: Iterable[str] = ()) -> None:
        self._places = frozenset(map(_read_place, locations))
        self._destination = Destination.stream(file)
        # Whether each action under way was logged. Its IR may be gone by the time that it ends.
        self._logged: list[bool] = []

    def split(self) -> Self:
        twin = copy(self)
        twin._logged = []
        return twin

    def before_action(self, action: Action) -> None:
        self._logged.append(self._announce("begins", action))

    def after_action(self, action: Action) -> None:
        if self._logged.pop():
            self._write(f"completed `{action.tag}`")

    def action_skipped(self, action: Action) -> None:
        self._announce("skipping", action)

    def after_pipeline(self, run: PipelineRun) -> None:
        self._destination.settle(run)

    def _announce(self, verb: str, action: Action) -> bool:
        if self._places and not any(map(self._is_wanted, action.ir)):
            return False
        units = ", ".join(map(_describe, action.ir))
        self._write(f"{verb} (no breakpoint) Action {action.description} ({units})`")
        return True

    def _write(self, line: str) -> None:
        self._destination.send(f"[thread {worker_name()}] {line}\n")

    def _is_wanted(self, unit: _Unit) -> bool:
        pending: list[Attribute]
        if isinstance(unit, Block):
            pending = [op.location for op in unit.operations]
        else:
            pending = [(unit.parent_op if isinstance(unit, Region) else unit).location]
        seen: set[Attribute] = set()
        while pending:
            each = pending.pop()
            if isinstance(each, FileLocation):
                place = (each.file, each.line, each.column)
                if not self._places.isdisjoint((place[:1], place[:2], place)):
                    return True
            elif each not in seen:
                seen.add(each)
                pending += nested_attributes(each)
        return False


def _read_place(text: str) -> tuple[str | int, ...]:
    match = _PLACE.fullmatch(text)
    if match is None:
        raise ValueError(f"a location filter is FILE[:LINE[:COLUMN]], not '{text}'")
    return match[1], *[int(number) for number in match.groups()[1:] if number]


def _describe(unit: _Unit) -> str:
    if isinstance(unit, Value):
        if unit.defining_op is not None:
            return _describe(unit.defining_op)
        return f"<block argument> of type '{unit.type}' at index: {unit.index}"
    if isinstance(unit, Region):
        return f"Region #{unit.parent_op.regions.index(unit)} for op {_describe(unit.parent_op)}"
    if isinstance(unit, Block):
        region = unit.parent_region
        if region is None:
            return "<detached block>"
        return f"Block #{region.blocks.index(unit)} for {_describe(region)}"
    if unit.has_trait(traits.SYMBOL_TABLE) and not unit.operands and not unit.results:
        # Printing the table itself would read every body in it.
        header = header_copy(unit)
        for region in header.regions:
            region.add_block()  # without one, a module prints in generic form
        return header.to_text(_BRIEF._replace(assume_verified=True))
    return unit.to_text(_BRIEF)
