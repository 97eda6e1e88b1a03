"""Checks that our last output and the peer's agree. Each raises if they do not."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from measure import run
from workspace import Workspace, find_tool


def _compare(at: Workspace, read: Callable[[Path], object]) -> None:
    if read(at.ours_output) != read(at.peer_output):
        raise RuntimeError(f"{at.ours_output} and {at.peer_output} differ")


def same_bytes(at: Workspace) -> None:
    _compare(at, Path.read_bytes)


def same_ir(at: Workspace, tool: str = "mlir-opt") -> None:
    """The same text, once the tool has spelled both."""
    _compare(at, lambda path: run([find_tool(tool), path]).stdout)


def same_checksum(at: Workspace) -> None:
    """The same number from `main`, once both are lowered and run."""

    def checksum(path: Path) -> int:
        lowered = at.folder / "lowered.mlir"
        passes = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]
        run([find_tool("mlir-opt"), path, *passes, "-o", lowered])
        return int(run([find_tool("mlir-runner"), "--entry-point-result=i32", lowered]).stdout)

    _compare(at, checksum)
