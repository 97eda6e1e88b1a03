"""The tools under test, their commands, and the folder that they work in."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from measure import Command, Missing

HERE = Path(__file__).parent
FOLDER = HERE.parent / "build" / "bench"
PROBES = f"--load-pass-plugin={HERE / 'probes.py'}"
CSE = "func.func(cse)"
BOTH = "func.func(canonicalize,cse)"

# The tools that come from PyPI: the package of each, and its folder there.
_PACKAGES = {
    "iree-opt": ("iree", "compiler/_mlir_libs"),
    "iree-compile": ("iree", "compiler/_mlir_libs"),
    "torch-mlir-opt": ("torch_mlir", "_mlir_libs"),
}


@dataclass
class Workspace:
    """A `pipeline` is either plain flags, or what goes inside `builtin.module(...)`."""

    folder: Path
    pythons: dict[str, str | None] = field(default_factory=dict)
    pairs: int = 1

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
        return [*tool, source, *flags, *_passes(pipeline), "-o", self.ours_output]

    def peer(self, source: Path, pipeline: str, *flags: str, tool: str = "mlir-opt") -> Command:
        return [find_tool(tool), source, *_passes(pipeline), "-o", self.peer_output, *flags]

    def xdsl(self, source: Path, passes: str) -> Command:
        found = shutil.which("xdsl-opt", path=os.path.dirname(sys.executable))
        if found is None:
            raise Missing("xdsl is not installed")
        return [found, source, "-p", passes, "-o", self.peer_output]

    def remove_outputs(self) -> None:
        """Freeing a large old output takes time, which neither side should be charged."""
        for path in (self.ours_output, self.peer_output):
            path.unlink(missing_ok=True)

    def empty_cache(self) -> str:
        """Empty the cache, and return the flag that turns it on."""
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        return f"--cache-dir={self.folder / 'cache'}"

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path


def find_tool(name: str) -> str:
    """A tool's own binary. The launchers that pip installs would add Python's start-up to it."""
    if name in _PACKAGES:
        found = os.environ.get(name.upper().replace("-", "_"))
        if found is None:
            package, folder = _PACKAGES[name]
            found = shutil.which(name, path=require_packages(package) / folder)
    elif "LLVM_BIN" in os.environ:
        found = shutil.which(name, path=os.environ["LLVM_BIN"])
    else:
        found = shutil.which(f"{name}-22")
    if found is None:
        raise Missing(f"{name} is not installed")
    return found


def require_packages(*names: str) -> Path:
    """The folder of the last of these Python packages, which must all be installed."""
    for name in names:
        spec = find_spec(name)
        if spec is None or not spec.submodule_search_locations:
            raise Missing(f"the Python package {name} is not installed")
        folder = Path(spec.submodule_search_locations[0])
    return folder


def _passes(pipeline: str) -> list[str]:
    if pipeline.startswith("--"):
        return pipeline.split()
    return [f"--pass-pipeline=builtin.module({pipeline})"]
