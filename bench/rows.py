"""What is measured, and the figure that each measurement must reach."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import Command, Missing, Timed, paired, peak_memory, run, wall
from native_rows import LOWERING, driven, driven_after_an_edit
from workspace import HERE, Workspace, count_operations

CSE = "func.func(cse)"
BOTH = "func.func(canonicalize,cse)"
TO_LLVM = (
    "convert-scf-to-cf,convert-arith-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
PROBES = f"--load-pass-plugin={HERE / 'probes.py'}"


class Figure(NamedTuple):
    value: float
    ours: float
    other: float
    unit: str = "s"
    operations: int = 0


class Row(NamedTuple):
    """`target` is an upper bound, unless `at_least`."""

    key: str
    title: str
    target: float
    measure: Callable[[Workspace], Figure]
    at_least: bool = False


def against_peer(name: str, pipeline: str, flags: list[str], python: str, at: Workspace) -> Figure:
    return _over_peer(at.module(name) if name else at.kernels(), pipeline, flags, python, at)


def custom_llvm(at: Workspace) -> Figure:
    return _over_peer(at.in_custom_syntax(at.module("stb-O0")), "llvm.func(cse)", [], "", at)


def _over_peer(source: Path, pipeline: str, flags: list[str], python: str, at: Workspace) -> Figure:
    ours, peer = at.ours(source, pipeline, *flags, python=python), at.peer(source, pipeline, *flags)
    figures = paired(wall(ours), wall(peer), at.pairs)
    at.check_agreement(*flags)
    return Figure(*figures, operations=count_operations(source))


def against_peer_on(is_huge: bool, at: Workspace) -> Figure:
    source = at.kernels(1, 100_000) if is_huge else at.tiny_functions(20_000)
    figures = paired(wall(at.ours(source, BOTH)), wall(at.peer(source, BOTH)), at.pairs)
    at.check_agreement()
    return Figure(*figures, operations=count_operations(source))


def against_iree(at: Workspace) -> Figure:
    tool = os.environ.get("IREE_OPT") or shutil.which("iree-opt")
    if tool is None:
        raise Missing("iree-opt is not installed")
    ours, theirs = at.ours(at.kernels(), BOTH), [tool, *at.peer(at.kernels(), BOTH)[1:]]
    return Figure(*paired(wall(ours), wall(theirs), at.pairs))


def against_xdsl(pipeline: str, python: str, cached: bool, at: Workspace) -> Figure:
    source = at.kernels(100)
    cache = [f"--cache-dir={at.folder / 'xdsl-cache'}"] if cached else []
    ours = at.ours(source, pipeline, *cache, python=python)
    run(ours)
    ratio, first, second = paired(
        wall(ours), wall(at.xdsl(source, "canonicalize,cse")), min(at.pairs, 3)
    )
    if "xdsl" in pipeline:
        at.check_agreement()
    return Figure(1 / ratio, first, second, operations=count_operations(source))


def side_by_side(commands: list[Command]) -> Timed:
    def timed() -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, commands))
        return time.perf_counter() - start

    return timed


def scaling(at: Workspace) -> Figure:
    """One run on two workers, against two unrelated serial runs that share the machine."""
    two = at.ours(at.kernels(200), "func.func(think-hard)", PROBES)
    both = side_by_side([[*two, "-j1", "-o", at.folder / f"{n}.mlir"] for n in range(2)])
    ratio, first, second = paired(wall(two), lambda: both() / 2, min(at.pairs, 3))
    return Figure(1 / ratio, first, second)


def coordinator_seconds(at: Workspace) -> float:
    """The CPU time of the coordinator on the kernels, less that on a ten-line file."""
    large, small = (
        float(run(at.ours(source, "func.func(cse,report-cpu)", PROBES)).stderr)
        for source in (at.kernels(), at.tiny_functions(2))
    )
    return large - small


def coordinator(at: Workspace) -> Figure:
    return Figure(
        *paired(partial(coordinator_seconds, at), wall(at.peer(at.kernels(), CSE)), at.pairs)
    )


def auto_against_serial(is_huge: bool, at: Workspace) -> Figure:
    command = at.ours(at.kernels(1, 200_000) if is_huge else at.tiny_functions(20_000), CSE)
    return Figure(*paired(wall(command), wall([*command, "--executor=serial"]), at.pairs))


def start_up(at: Workspace) -> Figure:
    source = at.tiny_functions(2)
    return Figure(*paired(wall(at.ours(source, CSE)), wall(at.peer(source, CSE)), 5 * at.pairs))


def linalg_start_up(at: Workspace) -> Figure:
    tensor = "tensor<4x4xf32>"
    source = at.write(
        "linalg.mlir",
        f"""func.func @f(%a: {tensor}, %x: f32) -> {tensor} {{
          %e = tensor.empty() : {tensor}
          %z = linalg.fill ins(%x : f32) outs(%e : {tensor}) -> {tensor}
          %m = linalg.matmul ins(%a, %a : {tensor}, {tensor}) outs(%z : {tensor}) -> {tensor}
          return %m : {tensor}
        }}""",
    )
    return Figure(*paired(wall(at.ours(source, CSE)), wall(at.peer(source, CSE)), 5 * at.pairs))


def memory(at: Workspace) -> Figure:
    ours, peer = (partial(peak_memory, x(at.kernels(), BOTH)) for x in (at.ours, at.peer))
    return Figure(*paired(ours, peer, 1), "MB")


def ten_times_time(at: Workspace) -> Figure:
    large, small = (wall(at.ours(at.kernels(count), CSE)) for count in (20_000, 2000))
    return Figure(*paired(large, small, min(at.pairs, 3)))


def ten_times_memory(at: Workspace) -> Figure:
    source = at.kernels(20_000)
    peak, size = peak_memory(at.ours(source, CSE)), source.stat().st_size / 1e6
    return Figure(peak / size, peak, size, "MB")


def idle_pass(at: Workspace) -> Figure:
    """The microseconds that each of a hundred idle passes adds, for each of 2,000 anchors."""
    many, one = (
        wall(at.ours(at.tiny_functions(2000), f"func.func({passes})", PROBES, "-j1"))
        for passes in (",".join(["do-nothing"] * 101), "do-nothing")
    )
    _, first, second = paired(many, one, at.pairs)
    return Figure((first - second) * 1e6 / (100 * 2000), first, second)


def flag_cost(flag: str, at: Workspace) -> Figure:
    command = at.ours(at.kernels(), BOTH)
    return Figure(*paired(wall([*command, flag]), wall(command), at.pairs))


def cache_fill(at: Workspace) -> Figure:
    command, cache = at.ours(at.kernels(), BOTH), at.folder / "cache"

    def fill() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return wall([*command, f"--cache-dir={cache}"])()

    return Figure(*paired(fill, wall(command), at.pairs))


def cache_edit(at: Workspace) -> Figure:
    text, flag = at.kernels().read_text(), f"--cache-dir={at.folder / 'edit-cache'}"
    source, numbers = at.write("edited.mlir", text), iter(range(1000))
    run(at.ours(source, BOTH, flag))

    def after_an_edit() -> float:
        line = f"    %new = arith.constant {next(numbers)} : i32\n    %one ="
        source.write_text(text.replace("    %one =", line, 1))
        return wall(at.ours(source, BOTH, flag))()

    figures = paired(after_an_edit, wall(at.peer(source, BOTH)), at.pairs)
    at.check_agreement()
    return Figure(*figures)


def batch(at: Workspace) -> Figure:
    text = at.kernels(2, 20).read_text()
    sources = [at.write(f"batch/{n}.mlir", text.replace("kernel", f"k{n}_")) for n in range(500)]
    single = at.ours(sources[0].parent, BOTH)
    ours = [*single[: single.index("-o")], f"--output-dir={at.folder / 'batch-out'}"]
    theirs = side_by_side([at.peer(source, BOTH) for source in sources])
    return Figure(*paired(wall(ours), theirs, min(at.pairs, 3)))


def reduce_planted(at: Workspace) -> Figure:
    """Seconds to reduce a failure that is planted in a loop of one of 2,000 functions."""
    text = at.kernels().read_text()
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
    return Figure(seconds, seconds, 60)


def native(pipeline: str, at: Workspace) -> Figure:
    return Figure(*driven(at, at.kernels(), pipeline, at.pairs))


def native_cached(at: Workspace) -> Figure:
    return Figure(*driven_after_an_edit(at, at.kernels()))


def native_start_up(at: Workspace) -> Figure:
    return Figure(*driven(at, at.tiny_functions(2), BOTH, 5 * at.pairs))


def _peer_row(key: str, pipeline: str, target: float, module: str = "", python: str = "") -> Row:
    flags = ["--mlir-print-debuginfo"] if "debug" in module else []
    notes = (" with locations" if flags else "") + (", threads on 3.14t" if python else "")
    title = f"{module or 'kernels'}{notes}, `{pipeline}`: time over mlir-opt's"
    return Row(key, title, target, partial(against_peer, module, pipeline, flags, python))


def _xdsl_row(key: str, what: str, target: float, pipeline: str, python: str = "") -> Row:
    measure = partial(against_xdsl, pipeline, python, "cached" in key)
    return Row(key, f"100 kernels, {what}: speed-up over xdsl-opt", target, measure, True)


_WRAPPED = "func.func(xdsl{passes=canonicalize,cse})"

ROWS = [
    _peer_row("canonicalize", BOTH, 0.8),
    Row("iree", f"kernels, `{BOTH}`: time over iree-opt's", 0.5, against_iree),
    _peer_row("plain", "canonicalize,cse", 0.4),
    _peer_row("inline", "inline,sccp,symbol-dce", 0.5),
    Row(
        "tiny-peer",
        "20,000 tiny functions: time over mlir-opt's",
        1,
        partial(against_peer_on, False),
    ),
    Row(
        "huge-peer", "One huge function: time over mlir-opt's", 0.6, partial(against_peer_on, True)
    ),
    _peer_row("threads", BOTH, 1.0, python="free-threaded"),
    _peer_row("cse", CSE, 0.6),
    _peer_row("symbol-dce", "func.func(canonicalize),symbol-dce,func.func(cse)", 1.0),
    Row(
        "to-llvm",
        "kernels, the six passes that lower it to LLVM: time over mlir-opt's",
        1.0,
        partial(against_peer, "", TO_LLVM, [], ""),
    ),
    _peer_row("stb", "llvm.func(cse)", 0.8, "stb-O0"),
    Row(
        "stb-custom",
        "stb-O0 in custom syntax, `llvm.func(cse)`: time over mlir-opt's",
        0.7,
        custom_llvm,
    ),
    _peer_row("stb-debug", "llvm.func(cse)", 0.8, "stb-O1-debug"),
    _xdsl_row("xdsl", "`canonicalize,cse`", 30, BOTH),
    _xdsl_row("xdsl-interpreted", "the same, interpreted", 15, BOTH, "interpreted"),
    _xdsl_row("wrapper", "xDSL's own passes, wrapped", 1.5, _WRAPPED),
    _xdsl_row("wrapper-cached", "wrapped and cached", 10, _WRAPPED),
    Row(
        "scaling", "A heavy Python pass: speed-up over two unrelated processes'", 0.9, scaling, True
    ),
    Row("coordinator", "The coordinator's CPU time over mlir-opt's wall time", 0.1, coordinator),
    Row(
        "tiny",
        "20,000 tiny functions: `auto` over serial",
        1.1,
        partial(auto_against_serial, False),
    ),
    Row("huge", "One huge function: `auto` over serial", 1.1, partial(auto_against_serial, True)),
    Row("start-up", "Start-up on a ten-line file, over mlir-opt's", 3, start_up),
    Row(
        "linalg-start-up",
        "Start-up on a small `linalg` file, over mlir-opt's",
        2.5,
        linalg_start_up,
    ),
    Row("memory", "Peak memory (PSS) on kernels, over mlir-opt's", 1, memory),
    Row("ten-times", "Ten times the functions: time over that on kernels", 11, ten_times_time),
    Row("ten-times-memory", "Ten times the functions: memory over input size", 4, ten_times_memory),
    Row("idle-pass", "A pass that does nothing: µs for each anchor", 5, idle_pass),
    Row("timing", "`--mlir-timing` over none", 1.1, partial(flag_cost, "--mlir-timing")),
    Row("statistics", "Statistics over none", 1.1, partial(flag_cost, "--mlir-pass-statistics")),
    Row("cache-fill", "Filling the cache, over no cache", 1.15, cache_fill),
    Row(
        "cache-edit", "Cached, after an edit of one function: over mlir-opt's time", 0.2, cache_edit
    ),
    Row("batch", "500 small files in a batch, over 500 runs of mlir-opt", 0.25, batch),
    Row("reduce", "Seconds to reduce 2,000 functions to at most 10 operations", 60, reduce_planted),
    Row(
        "native",
        "`--native`, kernels lowered to LLVM: time over the tool's",
        0.65,
        partial(native, LOWERING),
    ),
    Row(
        "native-cached",
        "The same, cached, after an edit of one function: time over the tool's",
        0.15,
        native_cached,
    ),
    Row(
        "native-nested",
        f"`--native`, kernels, `{BOTH}`: time over the tool's",
        0.9,
        partial(native, BOTH),
    ),
    Row("native-start-up", "`--native`, a ten-line file: time over the tool's", 3, native_start_up),
]
