"""Measures of nestpass alone: what its workers gain, and what its features and sizes cost."""

from __future__ import annotations

import sys

from inputs import Input, kernels, tiny_functions
from measure import Figure, paired, peak_memory, side_by_side, wall
from workspace import BOTH, CSE, PROBES, Workspace


def scaling(at: Workspace) -> Figure:
    """Two unrelated serial runs that share the machine, against one run on two workers."""
    two = at.ours(kernels(at, 200), "func.func(think-hard)", PROBES, "-j2")
    both = side_by_side([[*two, "-j1", "-o", at.folder / f"{n}.mlir"] for n in range(2)])
    return paired(lambda: both() / 2, wall(two), min(at.pairs, 3))


def auto_over_serial(at: Workspace, make: Input) -> Figure:
    command = at.ours(make(at), CSE)
    return paired(wall(command), wall([*command, "--executor=serial"]), at.pairs)


def flag(at: Workspace, text: str) -> Figure:
    command = at.ours(kernels(at), BOTH)
    return paired(wall([*command, text]), wall(command), at.pairs)


def cache_fill(at: Workspace) -> Figure:
    command = at.ours(kernels(at), BOTH)
    return paired(lambda: wall([*command, at.empty_cache()])(), wall(command), at.pairs)


def observing(at: Workspace) -> Figure:
    """Both sides load the plugin. The difference is near the noise, so it takes many pairs."""
    watched, stock = (
        wall(at.ours(kernels(at), pipeline, PROBES))
        for pipeline in ("func.func(canonicalize,cse,do-nothing)", BOTH)
    )
    return paired(watched, stock, at.pairs * 30)


def ten_times_time(at: Workspace) -> Figure:
    large, small = (wall(at.ours(kernels(at, count), CSE)) for count in (20_000, 2000))
    return paired(large, small, min(at.pairs, 3))


def ten_times_memory(at: Workspace) -> Figure:
    source = kernels(at, 20_000)
    peak, size = peak_memory(at.ours(source, CSE)), source.stat().st_size / 1e6
    return Figure(peak / size, peak, size, "MB")


def idle_pass(at: Workspace) -> Figure:
    """The microseconds that each of a hundred idle passes adds, for each of 2,000 anchors."""
    many, one = (
        wall(at.ours(tiny_functions(at, 2000), f"func.func({passes})", PROBES, "-j1"))
        for passes in (",".join(["do-nothing"] * 101), "do-nothing")
    )
    times = paired(many, one, at.pairs)
    return Figure((times.dividend - times.divisor) * 1e6 / (100 * 2000))


def reduce_planted(at: Workspace) -> Figure:
    """Seconds to reduce a failure that is planted in a loop of one of 2,000 functions."""
    text = kernels(at).read_text()
    place = text.index("scf.yield", text.index("@kernel1234("))
    planted = """%planted = arith.addi %a, %b {bench.planted} : i32
      %product = arith.muli %planted, %a : i32
      memref.store %product, %buf[%lo] : memref<?xi32>
      """
    source = at.write("planted.mlir", text[:place] + planted + text[place:])
    pipeline = "builtin.module(func.func(canonicalize,cse,planted-failure))"
    command = [sys.executable, "-m", "nestpass.cli.reduce", "-p", pipeline, PROBES, "-j2"]
    seconds = wall([*command, source, "-o", at.ours_output])()
    lines = at.ours_output.read_text().splitlines()
    left = sum(line.lstrip()[:1] not in "}^#/" for line in lines)
    if left > 10:
        raise RuntimeError(f"{left} operations are left in {at.ours_output}")
    return Figure(seconds)
