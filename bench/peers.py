"""Measures of nestpass beside another tool."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from agreement import same_bytes, same_checksum, same_ir
from inputs import Input, kernels, kernels_bytecode, runnable_kernels, ten_lines
from measure import Figure, paired, peak_memory, run, side_by_side, wall
from workspace import BOTH, CSE, PROBES, Workspace, find_tool

# A run on an input of fewer bytes is so short that it takes five times the pairs.
_SMALL = 10_000
_MOST_RERUNS = 20  # of a tool whose own output varies from run to run, as that of `sroa` does


@dataclass(frozen=True)
class Workload:
    """One input and one pipeline, for `nestpass-opt` and for the tool that it replaces."""

    input: Input
    pipeline: str
    tool: str = "mlir-opt"
    native: bool = False
    """Whether we drive the tool with `--native`, rather than run our own passes."""
    edited: bool = False
    """Whether each of our runs has a full cache, but for an edit that it has never seen."""
    our_flags: tuple[str, ...] = ()
    python: str = ""

    def __call__(self, at: Workspace) -> Figure:
        """Our time and peak memory over the tool's. This raises if the outputs differ."""
        source, flags = self.input(at), list(self.our_flags)
        if self.native:
            flags.append(f"--native={find_tool(self.tool)}")
        if self.edited:
            text = source.read_text()
            source, versions = at.write("edited.mlir", text), edits(text)
            flags.append(at.empty_cache())
        ours = at.ours(source, self.pipeline, *flags, python=self.python)
        peer = at.peer(source, self.pipeline, tool=self.tool)

        def prepare() -> None:
            if self.edited:
                source.write_text(next(versions))
            at.remove_outputs()

        run(ours)  # This fills the cache, and lets `--native` learn about the tool.
        prepare()
        memory = peak_memory(ours) / peak_memory(peer)
        pairs = at.pairs * (5 if source.stat().st_size < _SMALL else 1)
        figure = paired(wall(ours), wall(peer), pairs, prepare)
        if "--emit-bytecode" in self.pipeline:
            same_ir(at, self.tool)
        else:
            for _ in range(_MOST_RERUNS if "sroa" in self.pipeline else 0):
                if at.ours_output.read_bytes() == at.peer_output.read_bytes():
                    break
                run(peer)
            same_bytes(at)
        return figure._replace(memory=memory)


def edits(text: str) -> Iterator[str]:
    """Versions of a module, in each of which a different addition has become a subtraction."""
    places = [each.end() for each in re.finditer(r"= (arith|llvm|tosa)\.(?=add[fi]? )", text)]
    random.Random(0).shuffle(places)
    return (f"{text[:place]}sub{text[place + len('add') :]}" for place in places)


def bytecode(at: Workspace) -> Figure:
    """The peer reads and writes bytecode, and we read and write text."""
    peer = at.peer(kernels_bytecode(at), BOTH, "--emit-bytecode")
    figure = paired(wall(at.ours(kernels(at), BOTH)), wall(peer), at.pairs)
    same_ir(at)
    return figure


def iree(at: Workspace) -> Figure:
    """Its newer MLIR folds more than 22 does, so only what the outputs compute is compared."""
    tools = at.ours, partial(at.peer, tool="iree-opt")
    ours, peer = (wall(tool(kernels(at), BOTH)) for tool in tools)
    figure = paired(ours, peer, at.pairs)
    for tool in tools:
        run(tool(runnable_kernels(at), BOTH))
    same_checksum(at)
    return figure


def xdsl(at: Workspace, pipeline: str, python: str = "", cached: bool = False) -> Figure:
    source, cache = kernels(at, 100), [at.empty_cache()] if cached else []
    ours = at.ours(source, pipeline, *cache, python=python)
    peer = at.xdsl(source, "canonicalize,cse")
    run(ours)
    figure = paired(wall(peer), wall(ours), min(at.pairs, 3))
    if "xdsl" in pipeline:
        same_ir(at)
    return figure


def _coordinator_seconds(at: Workspace) -> float:
    """The CPU time of the coordinator on the kernels, less that on a ten-line file."""
    large, small = (
        float(run(at.ours(source, "func.func(cse,report-cpu)", PROBES)).stderr)
        for source in (kernels(at), ten_lines(at))
    )
    return large - small


def coordinator(at: Workspace) -> Figure:
    return paired(partial(_coordinator_seconds, at), wall(at.peer(kernels(at), CSE)), at.pairs)


def batch(at: Workspace) -> Figure:
    text = kernels(at, 2, 20).read_text()
    sources = [at.write(f"batch/{n}.mlir", text.replace("kernel", f"k{n}_")) for n in range(500)]
    single = at.ours(sources[0].parent, BOTH)
    ours = [*single[: single.index("-o")], f"--output-dir={at.folder / 'batch-out'}"]
    theirs = side_by_side([at.peer(source, BOTH) for source in sources])
    return paired(wall(ours), theirs, min(at.pairs, 3))
