"""The tools under test, their commands, and the folder that they work in."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Command, Missing

HERE = Path(__file__).parent
PROBES = f"--load-pass-plugin={HERE / 'probes.py'}"
CSE = "func.func(cse)"
BOTH = "func.func(canonicalize,cse)"


@dataclass
class Workspace:
    """A `pipeline` is either plain flags, or what goes inside `builtin.module(...)`."""

    folder: Path
    modules: Path
    pythons: dict[str, str | None]
    pairs: int

    @property
    def ours_output(self) -> Path:
        return self.folder / "ours.mlir"

    @property
    def peer_output(self) -> Path:
        return self.folder / "peer.mlir"

    def ours(self, source: Path, pipeline: str, *flags: str | Path, python: str = "") -> Command:
        interpreter = self.pythons[python] if python else sys.executable
        if interpreter is None:
            raise Missing(f"give --{python} PYTHON")
        tool = [interpreter, "-m", "nestpass.cli"]
        return [*tool, source, *_passes(pipeline), "-j2", "-o", self.ours_output, *flags]

    def peer(self, source: Path, pipeline: str, *flags: str, tool: str = "") -> Command:
        tool = tool or llvm_tool("mlir-opt")
        return [tool, source, *_passes(pipeline), "-o", self.peer_output, *flags]

    def iree(self, source: Path, pipeline: str) -> Command:
        found = os.environ.get("IREE_OPT") or shutil.which("iree-opt")
        if found is None:
            raise Missing("iree-opt is not installed")
        return self.peer(source, pipeline, tool=found)

    def xdsl(self, source: Path, passes: str) -> Command:
        found = shutil.which("xdsl-opt", path=os.path.dirname(sys.executable))
        if found is None:
            raise Missing("xdsl is not installed")
        return [found, source, "-p", passes, "-o", self.peer_output]

    def empty_cache(self) -> str:
        """Empty the cache, and return the flag that turns it on."""
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        return f"--cache-dir={self.folder / 'cache'}"

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path


def llvm_tool(name: str) -> str:
    folder = os.environ.get("LLVM_BIN")
    found = shutil.which(name, path=folder) if folder else shutil.which(f"{name}-22")
    if found is None:
        raise Missing(f"{name} 22 is not installed")
    return found


def _passes(pipeline: str) -> list[str]:
    if pipeline.startswith("--"):
        return pipeline.split()
    return [f"--pass-pipeline=builtin.module({pipeline})"]
