"""Following a run to its first failure in IR order, and writing the reproducer."""

from __future__ import annotations

import os
import sys
from copy import copy
from itertools import pairwise
from typing import NamedTuple, Self

from ...ir import Diagnostic, Location, Operation, PrintOptions, traits
from ...ir.body import StoredBody, pack_op, unpack_op
from ...ir.core import children_of, guard_of, parent_of, source_of
from ...ir.utf8 import encode
from ..anchors import describe_anchor, lineage
from ..destination import Destination
from ..hooks import Instrumentation, PassRun, PipelineRun
from .format import ReproducerSettings, reproducer_text, with_settings
from .pruning import prune, replace

_Place = tuple[tuple[int, str, str | None], ...]
"""The way down from the outermost operation: each child's position, name and symbol."""


class _Failure(NamedTuple):
    """A failed pass. Each pipeline around it adds its own anchor to `snapshots`."""

    culprit: str
    location: Location
    text: str
    place: _Place
    snapshots: dict[int, StoredBody]  # by depth
    ready: str | None = None  # IR on which `text`, then a whole pipeline, fails


class _Frame:
    """A running pipeline: its latest pass, the IR before that, and the first failure inside it."""

    def __init__(self) -> None:
        self.run: PassRun | None = None
        self.snapshot: StoredBody | None = None
        self.inner: _Failure | None = None


class Reproducer(Instrumentation):
    """Writes a file that `--run-reproducer` replays: the input and pipeline of a run that fails.

    Args:
        path: the file to write, or `-` for standard output.
        local: hold only the first failing pass, and its anchor as it was just before.
        always: write the input and pipeline of every run, as soon as the input has verified.
        verify_each: recorded in the file; give what the pass manager has.
        disable_threading: recorded in the file.
        options: only `generic` and `debug_info` apply.
    """

    _reads_finished_bodies = False

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        local: bool = False,
        always: bool = False,
        verify_each: bool = True,
        disable_threading: bool = False,
        options: PrintOptions | None = None,
    ) -> None:
        if local and always:
            raise ValueError("a local reproducer needs a failure, so it cannot be written always")
        self._path = os.fspath(path)
        self._is_local, self._is_always = local, always
        self._settings = ReproducerSettings(None, disable_threading, verify_each)
        self._options = options or PrintOptions()
        self._destination = Destination(self._write, self._path)
        self._frames = [_Frame()]
        self._start: tuple[Operation, StoredBody, str] | None = None
        self._input: str | None = None

    def split(self) -> Self:
        twin = copy(self)
        twin._frames, twin._start, twin._input = [_Frame()], None, None
        return twin

    def merge(self, twin: Self) -> None:
        frame = self._frames[-1]
        frame.inner = frame.inner or twin._frames[0].inner

    def before_pipeline(self, run: PipelineRun) -> None:
        if run.kind == "top":
            pipeline = run.op.name + str(run.pipeline).removeprefix(run.anchor)
            self._frames, self._start = [_Frame()], (run.op, pack_op(run.op), pipeline)
            if self._is_always:
                self._destination.send(None)
        self._frames.append(_Frame())

    def before_pass(self, run: PassRun) -> None:
        frame = self._frames[-1]
        frame.run, frame.inner = run, None
        if self._is_local:
            frame.snapshot = pack_op(run.op)

    def after_pass(self, run: PassRun) -> None:
        self._frames[-1].inner = None  # the pass has dealt with any pipeline of its own that failed

    def after_pipeline(self, run: PipelineRun) -> None:
        frame = self._frames.pop()
        failure = self._failure(frame) if run.failed and not self._is_always else None
        if run.kind != "top":
            self._frames[-1].inner = self._frames[-1].inner or failure
            return
        is_wanted = run.failed and not self._is_always
        if is_wanted:
            self._destination.send(
                failure if failure and (self._is_local or failure.ready) else None
            )
        self._start = None
        if self._destination.settle(run) and is_wanted:
            self._announce(run.op, failure)

    def _failure(self, frame: _Frame) -> _Failure | None:
        run, inner = frame.run, frame.inner
        if run is None or (inner is not None and (inner.ready or not self._is_local)):
            return inner
        op, chain = run.op, lineage(run.op)
        depth = len(chain) - 1
        if inner is not None and frame.snapshot is not None:
            if run.is_adaptor or depth in inner.snapshots:
                inner.snapshots.setdefault(depth, frame.snapshot)
                return inner
            # A dynamic pipeline on something inside, which its pass may have made or moved.
            way = _follow(op, inner.place[depth:])
            if way is not None and all(each.has_trait(traits.ISOLATED) for each in way):
                inner.snapshots[depth] = pack_op(op)
                return inner
        name = str(run.instance) if run.is_adaptor else run.display_name
        place = tuple((_position(each), each.name, each.symbol_name) for each in chain[1:])
        snapshots = {} if frame.snapshot is None else {depth: frame.snapshot}
        culprit = f"`{name}` on {describe_anchor(op)}"
        return _Failure(culprit, op.location, str(run.instance), place, snapshots)

    def _text(self, failure: _Failure | None) -> str:
        assert self._start is not None
        op, snapshot, pipeline = self._start
        if failure is not None and failure.ready:
            return with_settings(failure.ready, self._settings._replace(pipeline=failure.text))
        if failure is None and self._input is not None:
            return with_settings(self._input, self._settings._replace(pipeline=pipeline))
        if failure is None:
            root = unpack_op(op.context, snapshot)[0]
        else:
            anchor = _assemble(op, failure)
            prune(anchor)
            chain = lineage(anchor)
            root = chain[0]
            pipeline = "".join(f"{each.name}(" for each in chain) + failure.text + ")" * len(chain)
        settings = self._settings._replace(pipeline=pipeline)
        return reproducer_text(root, source_of(op), settings, self._options)

    def _write(self, failure: _Failure | None) -> None:
        text = self._text(failure)
        if self._path == "-":
            sys.stdout.write(text)
            return
        with open(self._path, "wb") as file:
            file.write(encode(text))

    def _announce(self, op: Operation, failure: _Failure | None) -> None:
        culprit = "" if failure is None else failure.culprit
        location = op.location if failure is None else failure.location
        if not self._is_local or failure is None:
            culprit = f"[{culprit}]"
        note = f"Pipeline failed while executing {culprit}: reproducer generated at `{self._path}`"
        problem = "Failures have been detected while processing an MLIR pass pipeline"
        op.context.emit(
            Diagnostic("error", problem, location, [Diagnostic("note", note, location)])
        )


def _position(op: Operation) -> int:
    """Among the children of its parent. A replacement has that of the anchor that it stands for."""
    guard, parent = guard_of(op), parent_of(op)
    siblings = [] if parent is None else children_of(parent)
    return next(n for n, x in enumerate(siblings) if x is op or (guard and guard_of(x) is guard))


def is_local(reproducer: Reproducer) -> bool:
    return reproducer._is_local


def set_input(reproducer: Reproducer, text: str | None) -> None:
    """Give the text of a run's input, for when a native tool reads that instead of us."""
    reproducer._input = text


def offer_failure(
    reproducer: Reproducer,
    culprit: str,
    location: Location,
    text: str,
    pipeline: str,
    insists: bool,
) -> bool:
    """Offer IR and a pipeline that repeat the running pass's failure. Return if they are taken."""
    frame = reproducer._frames[-1]
    is_taken = (
        frame.run is not None and not reproducer._is_always and (insists or reproducer._is_local)
    )
    if is_taken:
        frame.inner = _Failure(culprit, location, pipeline, (), {}, text)
    return is_taken


def _follow(op: Operation, place: _Place) -> list[Operation] | None:
    """The operations on the way down from `op`, if they are still there."""
    way = []
    for position, name, symbol in place:
        found = children_of(op)[position : position + 1]
        if not found or (found[0].name, found[0].symbol_name) != (name, symbol):
            return None
        op = found[0]
        way.append(op)
    return way


def _assemble(top: Operation, failure: _Failure) -> Operation:
    """Put each snapshot inside the one around it, and return the failing anchor."""
    depths = sorted(failure.snapshots)
    op = unpack_op(top.context, failure.snapshots[depths[0]])[0]
    for outer, depth in pairwise(depths):
        for position, _, _ in failure.place[outer:depth]:
            op = children_of(op)[position]
        newer = unpack_op(top.context, failure.snapshots[depth])[0]
        replace(op, newer)
        op = newer
    return op
