"""What is measured, and the bound that each figure must keep."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import costs
import inputs
import peers
import real_inputs as real
from inputs import LOCATIONS, Input, kernels
from measure import Figure
from peers import Workload
from workspace import BOTH, CSE, PROBES, Workspace

PLAIN = "--canonicalize --cse"
INLINE = "--inline --sccp --symbol-dce"
SYMBOL_DCE = "func.func(canonicalize),symbol-dce,func.func(cse)"
TO_LLVM = (
    "convert-scf-to-cf,convert-arith-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
LOWERING = "canonicalize,cse,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
WRAPPED = "func.func(xdsl{passes=canonicalize,cse})"

LINALG_TO_LLVM = (
    "--one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops "
    f"--expand-strided-metadata --lower-affine --convert-scf-to-cf {PLAIN} "
    "--convert-to-llvm --reconcile-unrealized-casts"
)
GPU_TO_NVVM = "gpu.module(canonicalize,cse,convert-gpu-to-nvvm)"
IREE_CODEGEN = "hal.executable(iree-hal-translate-all-executables)"
TORCH_TO_LINALG = "--torch-backend-to-linalg-on-tensors-backend-pipeline --emit-bytecode"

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


def _own(key: str, target: float, what: str, make: Input, pipeline: str, tool: str = "") -> Row:
    title = f"{what}, `{pipeline}`" + (f", beside `{tool}`" if tool else "")
    return Row(key, target, title, Workload(make, pipeline, tool or "mlir-opt"))


def _native(key: str, target: float, what: str, make: Input, pipeline: str, tool: str = "") -> Row:
    title = f"{what}, `--native`" + (f" with `{tool}`" if tool else "")
    return Row(key, target, title, Workload(make, pipeline, tool or "mlir-opt", native=True))


def _and_edited(row: Row, target: float) -> list[Row]:
    """A row, and the same with a cache after one edit."""
    assert isinstance(row.measure, Workload)
    edited = replace(row.measure, edited=True)
    return [row, Row(f"{row.key}-edit", target, "The same, cached, after one edit", edited)]


def _xdsl(
    key: str, target: float, what: str, pipeline: str, python: str = "", cached: bool = False
) -> Row:
    measure = partial(peers.xdsl, pipeline=pipeline, python=python, cached=cached)
    return Row(key, target, f"100 kernels, {what}: `xdsl-opt`'s time over ours", measure, True)


def _flag(key: str, target: float, flag: str) -> Row:
    title = f"kernels: our time with `{flag}` over that without"
    return Row(key, target, title, partial(costs.flag, text=flag))


REAL = [
    _own("c", 0.55, "Five C libraries", real.c, "--cse"),
    _own("c-debug", 0.8, "The same with debug information", real.c_debug, f"--cse {LOCATIONS}"),
    *_and_edited(_own("cxx", 0.7, "C++", real.cxx, "--cse"), 0.4),
    _own("linalg", 0.55, "60 ResNets in `linalg`", real.linalg_60, "--cse"),
    _own("gpu", 0.6, "600 GPU modules", real.gpu, PLAIN),
    _own("model", 0.7, "ResNet-50 with weights", real.resnet_linalg, PLAIN),
    _own("model-jax", 0.8, "MiniLM with weights", real.minilm, "--cse", "iree-opt"),
    _own(
        "model-bytecode",
        1.2,
        "ResNet-50 as bytecode",
        real.resnet_linalg_bytecode,
        "--cse --emit-bytecode",
    ),
    _native("native-cxx", 1, f"C++, `--sroa {PLAIN}`", real.cxx, f"--sroa {PLAIN}"),
    *_and_edited(
        _native("native-lower", 0.8, "8 ResNets, `linalg` to LLVM", real.linalg_8, LINALG_TO_LLVM),
        0.4,
    ),
    *_and_edited(_native("native-gpu", 1.1, "600 GPU modules to NVVM", real.gpu, GPU_TO_NVVM), 0.4),
    *_and_edited(
        _native(
            "native-named",
            0.9,
            "24 ResNets, `--tosa-to-linalg-pipeline`",
            real.tosa_24,
            "--tosa-to-linalg-pipeline",
        ),
        0.4,
    ),
    *_and_edited(
        _native(
            "native-iree",
            1.1,
            "Code generation for ResNet-50's executables",
            real.executables,
            IREE_CODEGEN,
            "iree-opt",
        ),
        0.3,
    ),
    _native("native-model", 1.15, f"ResNet-50 with weights, `{PLAIN}`", real.resnet_linalg, PLAIN),
    Row(
        "native-torch",
        5,
        "ResNet-50 as bytecode, a Python pass and then `torch` to `linalg`, "
        "`--native` with `torch-mlir-opt`, which alone runs no Python pass",
        Workload(
            real.resnet_torch_bytecode,
            TORCH_TO_LINALG,
            "torch-mlir-opt",
            native=True,
            our_flags=(PROBES, "--count-operations"),
        ),
    ),
]

SYNTHETIC = [
    _own("plain", 0.4, "kernels", kernels, PLAIN),
    _own("inline", 0.5, "kernels", kernels, INLINE),
    *_and_edited(_own("canonicalize", 0.4, "kernels", kernels, BOTH), 0.2),
    Row("iree", 0.5, f"kernels, `{BOTH}`, beside `iree-opt`", peers.iree),
    Row("bytecode", 1, f"kernels, `{BOTH}`: we use text, and `mlir-opt` bytecode", peers.bytecode),
    Row(
        "threads",
        0.6,
        f"kernels, `{BOTH}`, threads on 3.14t",
        Workload(kernels, BOTH, python="free-threaded"),
    ),
    _own("cse", 0.6, "kernels", kernels, CSE),
    _own("symbol-dce", 1, "kernels", kernels, SYMBOL_DCE),
    Row("to-llvm", 1, "kernels, the six passes that lower it to LLVM", Workload(kernels, TO_LLVM)),
    _own("tiny-peer", 1, "20,000 tiny functions", inputs.tiny_functions, BOTH),
    _own("huge-peer", 0.6, "One huge function", inputs.huge_function, BOTH),
    _own("start-up", 3, "A ten-line file", inputs.ten_lines, CSE),
    _own("linalg-start-up", 2.5, "A small `linalg` file", inputs.small_linalg, CSE),
    Row("batch", 0.25, "500 small files: one batch, beside 500 runs, two at once", peers.batch),
    *_and_edited(
        _native("native", 0.65, "kernels, cleaned up and lowered to LLVM", kernels, LOWERING), 0.15
    ),
    _native("native-nested", 0.9, f"kernels, `{BOTH}`", kernels, BOTH),
    _native("native-start-up", 3, "A ten-line file", inputs.ten_lines, BOTH),
]

XDSL = [
    _xdsl("xdsl", 30, "`canonicalize,cse`", BOTH),
    _xdsl("xdsl-interpreted", 15, "`canonicalize,cse`, interpreted", BOTH, "interpreted"),
    _xdsl("wrapper", 1.5, "xDSL's own passes, wrapped", WRAPPED),
    _xdsl("wrapper-cached", 10, "xDSL's own passes, wrapped and cached", WRAPPED, cached=True),
]

COSTS = [
    Row(
        "coordinator",
        0.05,
        f"kernels, `{CSE}`: our coordinator's CPU time, less start-up, over `mlir-opt`'s wall time",
        peers.coordinator,
    ),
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
    Row(
        "observing",
        1.03,
        "kernels: our time with an idle pass of your own, which is watched, over that without",
        costs.observing,
    ),
    Row("idle-pass", 5, "A pass that does nothing: µs for each anchor", costs.idle_pass),
    Row(
        "reduce",
        60,
        "`nestpass-reduce`: seconds to bring a failure in 2,000 functions to at most 10 operations",
        costs.reduce_planted,
    ),
]

# Each group is one table of docs/performance.md.
GROUPS = {"real": REAL, "synthetic": SYNTHETIC, "beside-xdsl": XDSL, "costs": COSTS}
