"""The tool's passes as entries of a pipeline, and that pipeline regrouped around them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ...ir import Operation
from ..errors import PipelineError
from ..pipeline.container import OpPassManager, holding
from ..pipeline.passes import Pass
from ..runner.state import PassState
from .listed import NEVER_OPENED
from .steps import SERIALS, Step, entries_text, expanded, reads_back, spelled
from .tool import NativeTool, facts_of, has_plugins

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
        return entries_text(spelled(self._tool, self._step))


class ToolPasses:
    """What pipeline text can name in a manager that has a tool."""

    def __init__(self, tool: NativeTool) -> None:
        self._tool = tool

    def find(self, name: str, options: str, is_flag: bool, is_last_resort: bool) -> Pass | None:
        tool = self._tool
        if tool.has_pass(name):
            return NativePass(tool, Step(name, options, (), is_flag))
        may_have_it = is_last_resort and has_plugins(tool)
        return NativePass(tool, Step(name, options)) if may_have_it else None

    def names(self) -> list[str]:
        return facts_of(self._tool).listed("passes")


class Group(Pass):
    """Adjacent passes of the tool. The planner makes one stage of them."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps = steps


def regrouped(manager: OpPassManager, one_by_one: bool) -> OpPassManager:
    """A pipeline in which the tool's passes, however nested, are groups at the top level."""
    entries: list[Pass | OpPassManager] = []
    leaves = _leaves(manager, ())
    for is_native, run in groupby(leaves, lambda leaf: isinstance(leaf[1], NativePass)):
        if not is_native:
            entries += _nested(list(run), 0)
            continue
        steps = [_step(nests, each, one_by_one) for nests, each in run]
        entries += [Group((step,)) for step in steps] if one_by_one else [Group(tuple(steps))]
    return holding(manager.anchor, entries)


def _leaves(manager: OpPassManager, nests: Nests) -> Iterator[tuple[Nests, Pass]]:
    for entry in manager:
        if isinstance(entry, Pass):
            yield nests, entry
        else:
            yield from _leaves(entry, (*nests, (entry.anchor, next(SERIALS))))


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
    if needs_anchor and not nests and step.has_text:
        passes = spelled(entry._tool, step)
        nests = passes[0].nests if [each.name for each in passes] == [step.name] else ()
    return step._replace(nests=nests, is_flag=step.is_flag and not nests)


def insert(manager: OpPassManager, name: str, text: str, is_after: bool, nests: Nests = ()) -> int:
    """Add pipeline text beside each pass of this name, and return how many of those there are.

    A named pipeline of the tool is opened if it has that pass.
    """
    entries, count = [x for each in manager for x in _opened_for(name, each, nests)], 0
    manager.clear()
    for entry in entries:
        if isinstance(entry, OpPassManager):
            inner = manager.nest(entry.anchor)  # unlike `entry`, it can name the tool's passes
            for each in entry:
                inner.add(each)
            count += insert(inner, name, text, is_after, (*nests, (entry.anchor, 0)))
        elif entry.name == name:
            count += 1
            manager.add(entry).add(text) if is_after else manager.add(text).add(entry)
        else:
            manager.add(entry)
    return count


def _opened_for(name: str, entry: Pass | OpPassManager, nests: Nests) -> list[Pass | OpPassManager]:
    if not isinstance(entry, NativePass):
        return [entry]
    tool, step = entry._tool, entry._step._replace(nests=nests)
    passes = spelled(tool, step) if step.name == name else expanded(tool, step) or []
    if name not in [each.name for each in passes]:
        return [entry]
    if step.name != name and (step.name in NEVER_OPENED or not reads_back(tool, step)):
        raise PipelineError(f"'{step.name}' cannot be opened: {tool.program} cannot write it out")
    leaves = [(x.nests, NativePass(tool, x._replace(nests=()))) for x in passes]
    return _nested(list(leaves), len(nests))
