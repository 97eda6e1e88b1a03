"""What is measured, and the bound that each figure must keep."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import costs
import inputs
import peers
from inputs import LOCATIONS, Input, kernels
from measure import Figure
from workspace import BOTH, CSE, Workspace

LLVM_CSE = "llvm.func(cse)"
PLAIN = "--canonicalize --cse"
INLINE = "--inline --sccp --symbol-dce"
SYMBOL_DCE = "func.func(canonicalize),symbol-dce,func.func(cse)"
TO_LLVM = (
    "convert-scf-to-cf,convert-arith-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
LOWERING = "canonicalize,cse,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
WRAPPED = "func.func(xdsl{passes=canonicalize,cse})"

_OVER_MLIR_OPT = "our time over `mlir-opt`'s"
_OVER_SERIAL = "our time with `--executor=auto` over that with `serial`"


class Row(NamedTuple):
    """`target` is an upper bound, unless `at_least`."""

    key: str
    target: float
    title: str
    measure: Callable[[Workspace], Figure]
    at_least: bool = False

    def holds(self, figure: Figure) -> bool:
        return figure.value >= self.target if self.at_least else figure.value <= self.target


def _peer(key: str, target: float, what: str, make: Input, pipeline: str, *flags: str) -> Row:
    title = f"{what}, `{pipeline}`: {_OVER_MLIR_OPT}"
    return Row(key, target, title, lambda at: peers.mlir_opt(at, make, pipeline, *flags))


def _native(key: str, target: float, what: str, make: Input, pipeline: str) -> Row:
    measure = partial(peers.mlir_opt, make=make, pipeline=pipeline, native=True)
    return Row(key, target, f"{what}, `--native`: {_OVER_MLIR_OPT}", measure)


def _xdsl(
    key: str, target: float, what: str, pipeline: str, python: str = "", cached: bool = False
) -> Row:
    measure = partial(peers.xdsl, pipeline=pipeline, python=python, cached=cached)
    return Row(key, target, f"100 kernels, {what}: `xdsl-opt`'s time over ours", measure, True)


def _flag(key: str, target: float, flag: str) -> Row:
    title = f"kernels: our time with `{flag}` over that without"
    return Row(key, target, title, partial(costs.flag, text=flag))


ROWS = [
    _peer("plain", 0.4, "kernels", kernels, PLAIN),
    _peer("inline", 0.5, "kernels", kernels, INLINE),
    _peer("canonicalize", 0.4, "kernels", kernels, BOTH),
    Row("iree", 0.5, f"kernels, `{BOTH}`: our time over `iree-opt`'s", peers.iree),
    Row(
        "bytecode",
        1,
        f"kernels, `{BOTH}`: our time, text to text, over `mlir-opt`'s, bytecode to bytecode",
        peers.bytecode,
    ),
    Row(
        "threads",
        0.6,
        f"kernels, `{BOTH}`, threads on 3.14t: {_OVER_MLIR_OPT}",
        partial(peers.mlir_opt, make=kernels, pipeline=BOTH, python="free-threaded"),
    ),
    _peer("cse", 0.6, "kernels", kernels, CSE),
    _peer("symbol-dce", 1, "kernels", kernels, SYMBOL_DCE),
    Row(
        "to-llvm",
        1,
        f"kernels, the six passes that lower it to LLVM: {_OVER_MLIR_OPT}",
        partial(peers.mlir_opt, make=kernels, pipeline=TO_LLVM),
    ),
    _peer("tiny-peer", 1, "20,000 tiny functions", inputs.tiny_functions, BOTH),
    _peer("huge-peer", 0.6, "One huge function", inputs.huge_function, BOTH),
    _peer("linalg", 1, "8 MB of `linalg` and `affine` code", inputs.layers, CSE),
    _peer("c-debug", 1, "A 2 MB C module with locations", inputs.c_module, LLVM_CSE, LOCATIONS),
    _peer("stb", 0.8, "stb-O0 in generic form", inputs.stb, LLVM_CSE),
    _peer("stb-custom", 0.7, "stb-O0 in custom syntax", inputs.stb_custom, LLVM_CSE),
    _peer("stb-debug", 0.7, "stb-O1-debug with locations", inputs.stb_debug, LLVM_CSE, LOCATIONS),
    _peer("start-up", 3, "A ten-line file", inputs.ten_lines, CSE),
    _peer("linalg-start-up", 2.5, "A small `linalg` file", inputs.small_linalg, CSE),
    Row(
        "cache-edit",
        0.2,
        f"kernels, cached, after an edit of one function: {_OVER_MLIR_OPT}",
        partial(peers.after_an_edit, pipeline=BOTH),
    ),
    Row(
        "batch",
        0.25,
        "500 small files: our time for one batch over that of 500 `mlir-opt` runs, two at once",
        peers.batch,
    ),
    _native("native", 0.65, "kernels, cleaned up and lowered to LLVM", kernels, LOWERING),
    Row(
        "native-cached",
        0.15,
        f"kernels, lowered with `--native`, cached, one function edited: {_OVER_MLIR_OPT}",
        partial(peers.after_an_edit, pipeline=LOWERING, native=True),
    ),
    _native("native-nested", 0.9, f"kernels, `{BOTH}`", kernels, BOTH),
    _native("native-start-up", 3, "A ten-line file", inputs.ten_lines, BOTH),
    _xdsl("xdsl", 30, "`canonicalize,cse`", BOTH),
    _xdsl("xdsl-interpreted", 15, "`canonicalize,cse`, interpreted", BOTH, "interpreted"),
    _xdsl("wrapper", 1.5, "xDSL's own passes, wrapped", WRAPPED),
    _xdsl("wrapper-cached", 10, "xDSL's own passes, wrapped and cached", WRAPPED, cached=True),
    Row(
        "coordinator",
        0.05,
        f"kernels, `{CSE}`: our coordinator's CPU time, less start-up, over `mlir-opt`'s wall time",
        peers.coordinator,
    ),
    Row("memory", 1, "kernels: our peak memory (PSS) over `mlir-opt`'s", peers.memory),
    Row(
        "scaling",
        0.9,
        "A heavy Python pass: half the time of two serial runs at once, over that of two workers",
        costs.scaling,
        at_least=True,
    ),
    Row(
        "tiny",
        1.1,
        f"20,000 tiny functions: {_OVER_SERIAL}",
        partial(costs.auto_over_serial, make=inputs.tiny_functions),
    ),
    Row(
        "huge",
        1.1,
        f"One huge function: {_OVER_SERIAL}",
        partial(costs.auto_over_serial, make=partial(inputs.huge_function, ops=200_000)),
    ),
    Row("ten-times", 11, "Our time on 20,000 kernels over that on 2,000", costs.ten_times_time),
    Row(
        "ten-times-memory",
        4,
        "20,000 kernels: our peak memory (PSS) over the input's size",
        costs.ten_times_memory,
    ),
    _flag("timing", 1.1, "--mlir-timing"),
    _flag("statistics", 1.1, "--mlir-pass-statistics"),
    Row(
        "cache-fill",
        1.12,
        "kernels: our time when filling the cache over that with no cache",
        costs.cache_fill,
    ),
    Row("idle-pass", 5, "A pass that does nothing: µs for each anchor", costs.idle_pass),
    Row(
        "reduce",
        60,
        "`nestpass-reduce`: seconds to bring a failure in 2,000 functions to at most 10 operations",
        costs.reduce_planted,
    ),
]
