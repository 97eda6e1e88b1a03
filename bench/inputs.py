"""The synthetic modules. Each function makes one in the workspace, and gives its path."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

from measure import run
from workspace import HERE, Workspace, find_tool

Input = Callable[[Workspace], Path]

LOCATIONS = "--mlir-print-debuginfo"


def _generated(at: Workspace, script: str, *flags: str) -> Path:
    path = at.folder / f"{script}{''.join(flags)}.mlir"
    if not path.exists():
        path.write_text(run([sys.executable, HERE / f"{script}.py", *flags]).stdout)
    return path


def kernels(at: Workspace, functions: int = 2000, ops: int = 200) -> Path:
    return _generated(at, "kernels", f"--functions={functions}", f"--ops={ops}")


def runnable_kernels(at: Workspace) -> Path:
    """The first 100 kernels and a `main`. All of them would take too long to compile and run."""
    return _generated(at, "kernels", "--functions=100", "--main")


def huge_function(at: Workspace, ops: int = 100_000) -> Path:
    return kernels(at, 1, ops)


def tiny_functions(at: Workspace, count: int = 20_000) -> Path:
    body = "(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n"
    return at.write(f"tiny-{count}.mlir", "".join(f"func.func @f{n}{body}" for n in range(count)))


def ten_lines(at: Workspace) -> Path:
    return tiny_functions(at, 2)


def small_linalg(at: Workspace) -> Path:
    tensor = "tensor<4x4xf32>"
    return at.write(
        "linalg.mlir",
        f"""func.func @f(%a: {tensor}, %x: f32) -> {tensor} {{
          %e = tensor.empty() : {tensor}
          %z = linalg.fill ins(%x : f32) outs(%e : {tensor}) -> {tensor}
          %m = linalg.matmul ins(%a, %a : {tensor}, {tensor}) outs(%z : {tensor}) -> {tensor}
          return %m : {tensor}
        }}""",
    )


def kernels_bytecode(at: Workspace) -> Path:
    path = kernels(at).with_suffix(".mlirbc")
    run([find_tool("mlir-opt"), kernels(at), "--emit-bytecode", "-o", path])
    return path
