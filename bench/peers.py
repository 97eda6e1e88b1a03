"""Measures of nestpass beside another tool."""

from __future__ import annotations

from functools import partial
from itertools import count

from agreement import same_bytes, same_checksum, same_ir
from inputs import Input, count_operations, kernels, kernels_bytecode, runnable_kernels, ten_lines
from measure import Figure, paired, peak_memory, run, side_by_side, wall
from workspace import BOTH, CSE, PROBES, Workspace, llvm_tool

_SMALL = 1000  # operations, below which a run is so short that it takes five times the pairs


def mlir_opt(
    at: Workspace, make: Input, pipeline: str, *flags: str, python: str = "", native: bool = False
) -> Figure:
    """Both tools get `flags`. With `native`, we drive the peer, and must give its very bytes."""
    source = make(at)
    ours = at.ours(source, pipeline, *flags, *_native_flags(native), python=python)
    if native:
        run(ours)  # it learns about the tool once
    operations = count_operations(source)
    pairs = at.pairs * (5 if operations < _SMALL else 1)
    figure = paired(wall(ours), wall(at.peer(source, pipeline, *flags)), pairs)
    _check(at, native, *flags)
    return figure if operations < _SMALL else figure._replace(operations=operations)


def after_an_edit(at: Workspace, pipeline: str, native: bool = False) -> Figure:
    """Each of our runs has a full cache, but for one function that it has never seen."""
    text, numbers = kernels(at).read_text(), count()
    source = at.write("edited.mlir", text)
    ours = at.ours(source, pipeline, at.empty_cache(), *_native_flags(native))
    run(ours)

    def edit_and_run() -> float:
        line = f"    %new = arith.constant {next(numbers)} : i32\n    %one ="
        source.write_text(text.replace("    %one =", line, 1))
        return wall(ours)()

    figure = paired(edit_and_run, wall(at.peer(source, pipeline)), at.pairs)
    _check(at, native)
    return figure


def _native_flags(native: bool) -> list[str]:
    return [f"--native={llvm_tool('mlir-opt')}"] if native else []


def _check(at: Workspace, native: bool, *flags: str) -> None:
    if native:
        same_bytes(at)
    else:
        same_ir(at, *flags)


def bytecode(at: Workspace) -> Figure:
    """The peer reads and writes bytecode, and we read and write text."""
    peer = at.peer(kernels_bytecode(at), BOTH, "--emit-bytecode")
    figure = paired(wall(at.ours(kernels(at), BOTH)), wall(peer), at.pairs)
    same_ir(at)
    return figure


def iree(at: Workspace) -> Figure:
    """Its newer MLIR folds more than 22 does, so only what the outputs compute is compared."""
    figure = paired(wall(at.ours(kernels(at), BOTH)), wall(at.iree(kernels(at), BOTH)), at.pairs)
    for tool in (at.ours, at.iree):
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


def coordinator_seconds(at: Workspace) -> float:
    """The CPU time of the coordinator on the kernels, less that on a ten-line file."""
    large, small = (
        float(run(at.ours(source, "func.func(cse,report-cpu)", PROBES)).stderr)
        for source in (kernels(at), ten_lines(at))
    )
    return large - small


def coordinator(at: Workspace) -> Figure:
    return paired(partial(coordinator_seconds, at), wall(at.peer(kernels(at), CSE)), at.pairs)


def memory(at: Workspace) -> Figure:
    ours, peer = (partial(peak_memory, x(kernels(at), BOTH)) for x in (at.ours, at.peer))
    return paired(ours, peer, 1)._replace(unit="MB")


def batch(at: Workspace) -> Figure:
    text = kernels(at, 2, 20).read_text()
    sources = [at.write(f"batch/{n}.mlir", text.replace("kernel", f"k{n}_")) for n in range(500)]
    single = at.ours(sources[0].parent, BOTH)
    ours = [*single[: single.index("-o")], f"--output-dir={at.folder / 'batch-out'}"]
    theirs = side_by_side([at.peer(source, BOTH) for source in sources])
    return paired(wall(ours), theirs, min(at.pairs, 3))
