"""The tools under test, and the inputs that are made for them."""

from __future__ import annotations

import lzma
import os
import shutil
import sys
from pathlib import Path

from measure import Command, Missing, run

HERE = Path(__file__).parent


class Workspace:
    """Makes each input once, in `folder`."""

    def __init__(self, folder: Path, modules: Path, pythons: dict[str, str | None], pairs: int):
        self.folder = folder
        self.pairs = pairs
        self._modules = modules
        self._pythons = pythons
        self.ours_output, self.peer_output = folder / "ours.mlir", folder / "peer.mlir"

    def ours(self, source: Path, pipeline: str, *flags: str | Path, python: str = "") -> Command:
        interpreter = self._pythons[python] if python else sys.executable
        if interpreter is None:
            raise Missing(f"give --{python} PYTHON")
        passes = f"--pass-pipeline=builtin.module({pipeline})"
        return [
            interpreter,
            "-m",
            "nestpass.cli",
            source,
            passes,
            "-j2",
            "-o",
            self.ours_output,
            *flags,
        ]

    def peer(self, source: Path, pipeline: str, *flags: str) -> Command:
        passes = f"--pass-pipeline=builtin.module({pipeline})"
        return [self.mlir_opt(), source, passes, "-o", self.peer_output, *flags]

    def mlir_opt(self) -> str:
        folder = os.environ.get("LLVM_BIN")
        found = shutil.which("mlir-opt", path=folder) if folder else shutil.which("mlir-opt-22")
        if found is None:
            raise Missing("mlir-opt 22 is not installed")
        return found

    def xdsl(self, source: Path, passes: str) -> Command:
        found = shutil.which("xdsl-opt", path=os.path.dirname(sys.executable))
        if found is None:
            raise Missing("xdsl is not installed")
        return [found, source, "-p", passes, "-o", self.peer_output]

    def check_agreement(self, *flags: str) -> None:
        """Both outputs must be the same IR, once `mlir-opt` has spelled them."""
        first, second = (
            run([self.mlir_opt(), path, *flags]).stdout
            for path in (self.ours_output, self.peer_output)
        )
        if first != second:
            raise RuntimeError(f"{self.ours_output} and {self.peer_output} differ")

    def kernels(self, functions: int = 2000, ops: int = 200) -> Path:
        path = self.folder / f"kernels-{functions}-{ops}.mlir"
        if not path.exists():
            sizes = [f"--functions={functions}", f"--ops={ops}"]
            path.write_text(run([sys.executable, HERE / "kernels.py", *sizes]).stdout)
        return path

    def module(self, name: str) -> Path:
        packed, path = self._modules / f"{name}.mlir.xz", self.folder / f"{name}.mlir"
        if not packed.exists():
            raise Missing(f"{packed.name} is not in --modules")
        path.write_bytes(lzma.decompress(packed.read_bytes()))
        return path

    def in_custom_syntax(self, source: Path) -> Path:
        path = source.with_suffix(".custom.mlir")
        run([self.mlir_opt(), source, "-o", path])
        return path

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def tiny_functions(self, count: int) -> Path:
        body = "(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n"
        return self.write(
            f"tiny-{count}.mlir", "".join(f"func.func @f{n}{body}" for n in range(count))
        )


def count_operations(path: Path) -> int:
    """Printed IR has an operation on each line, but for aliases, labels and closing braces."""
    with path.open() as file:
        return sum(line.lstrip()[:1] not in "}^#" for line in file)
