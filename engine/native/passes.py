"""The tool's passes as entries of a pipeline, and that pipeline regrouped around them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, groupby

from ...ir import Operation
from ..pipeline.container import OpPassManager, holding
from ..pipeline.passes import Pass
from ..run.state import PassState
from .calls import Step, written
from .tool import NativeTool, facts_of

Nests = tuple[tuple[str, int], ...]


class NativePass(Pass):
    """One of the tool's passes or pipelines. Only the tool looks at its options."""

    def __init__(self, tool: NativeTool, step: Step) -> None:
        self._tool = tool
        self._step = step
        vars(self).update(name=step.name, display_name=step.name)

    def run(self, op: Operation, state: PassState) -> None:
        state.fail(f"pass '{self.name}' runs only in a PassManager with `native=`")

    def _text(self, as_mlir: bool = False) -> str:
        return written(self._tool, self._step)


class ToolPasses:
    """What pipeline text can name in a manager that has a tool."""

    def __init__(self, tool: NativeTool) -> None:
        self._tool = tool

    def find(self, name: str, options: str, is_flag: bool, is_last_resort: bool) -> Pass | None:
        tool = self._tool
        if tool.has_pass(name):
            return NativePass(tool, Step(name, options, (), is_flag))
        # The passes of the tool's own plugins are in no list, and have no flags.
        if is_last_resort and any("load-pass-plugin" in each for each in tool.flags):
            return NativePass(tool, Step(name, options))
        return None

    def names(self) -> list[str]:
        return facts_of(self._tool).listed("passes")


class Group(Pass):
    """Adjacent passes of the tool. The planner makes one stage of them."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps = steps


def regrouped(manager: OpPassManager, one_by_one: bool) -> OpPassManager:
    """A pipeline in which the tool's passes, however nested, are groups at the top level."""
    entries: list[Pass | OpPassManager] = []
    leaves = _leaves(manager, (), count())
    for is_native, run in groupby(leaves, lambda leaf: isinstance(leaf[1], NativePass)):
        if not is_native:
            entries += _nested(list(run), 0)
            continue
        steps = [_step(nests, each, one_by_one) for nests, each in run]
        entries += [Group((step,)) for step in steps] if one_by_one else [Group(tuple(steps))]
    return holding(manager.anchor, entries)


def _leaves(
    manager: OpPassManager, nests: Nests, serials: Iterator[int]
) -> Iterator[tuple[Nests, Pass]]:
    for entry in manager:
        if isinstance(entry, Pass):
            yield nests, entry
        else:
            yield from _leaves(entry, (*nests, (entry.anchor, next(serials))), serials)


def _nested(leaves: list[tuple[Nests, Pass]], depth: int) -> list[Pass | OpPassManager]:
    entries: list[Pass | OpPassManager] = []
    for nest, run in groupby(leaves, lambda leaf: leaf[0][depth : depth + 1]):
        if nest:
            entries.append(holding(nest[0][0], _nested(list(run), depth + 1)))
        else:
            entries += [each for _, each in run]
    return entries


def _step(nests: Nests, entry: Pass, needs_anchor: bool) -> Step:
    assert isinstance(entry, NativePass)
    step = entry._step
    if needs_anchor and not nests:
        found = re.fullmatch(rf"([\w.$]+)\({re.escape(step.text)}\)", str(entry))
        nests = ((found[1], 0),) if found else ()
    return step._replace(nests=nests, is_flag=step.is_flag and not nests)
