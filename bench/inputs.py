"""The modules that are measured. Each function makes one in the workspace, and gives its path."""

from __future__ import annotations

import lzma
import sys
from collections.abc import Callable
from pathlib import Path

from measure import Missing, run
from workspace import HERE, Workspace, llvm_tool

Input = Callable[[Workspace], Path]

LOCATIONS = "--mlir-print-debuginfo"
_HEADER = Path("/usr/include/stb/stb_truetype.h")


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


def layers(at: Workspace) -> Path:
    return _generated(at, "layers")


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


def c_module(at: Workspace) -> Path:
    """A C library with debug information, which `-Os` brings to about 2 MB."""
    if not _HEADER.exists():
        raise Missing(f"{_HEADER} is not installed (Debian's libstb-dev has it)")
    llvm_ir, path = at.folder / "truetype.ll", at.folder / "truetype.mlir"
    flags = ["-xc", "-DSTB_TRUETYPE_IMPLEMENTATION", "-Os", "-g", "-S", "-emit-llvm"]
    run([llvm_tool("clang"), *flags, _HEADER, "-o", llvm_ir])
    run([llvm_tool("mlir-translate"), "--import-llvm", LOCATIONS, llvm_ir, "-o", path])
    return path


def _unpacked(at: Workspace, name: str) -> Path:
    packed, path = at.modules / f"{name}.mlir.xz", at.folder / f"{name}.mlir"
    if not packed.exists():
        raise Missing(f"{packed.name} is not in --modules")
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    return path


def _converted(source: Path, suffix: str, *flags: str) -> Path:
    path = source.with_suffix(suffix)
    run([llvm_tool("mlir-opt"), source, "-o", path, *flags])
    return path


def stb(at: Workspace) -> Path:
    return _unpacked(at, "stb-O0")


def stb_custom(at: Workspace) -> Path:
    return _converted(stb(at), ".custom.mlir")


def stb_debug(at: Workspace) -> Path:
    return _unpacked(at, "stb-O1-debug")


def kernels_bytecode(at: Workspace) -> Path:
    return _converted(kernels(at), ".mlirbc", "--emit-bytecode")


def count_operations(path: Path) -> int:
    """One is on each line, but for aliases, labels, closing braces and wrapped operands."""
    with path.open() as file:
        lines = filter(None, map(str.strip, file))
        return sum(not line.startswith(("}", "^", "#", "ins(")) for line in lines)
