"""`--native=mlir-opt` beside that tool alone, with its threads on. The bytes must be the same."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from measure import Command, paired, run, wall
from workspace import Workspace

LOWERING = "canonicalize,cse,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
Figures = tuple[float, float, float]


def _ours(at: Workspace, source: Path, pipeline: str, flags: Sequence[str] = ()) -> Command:
    command = at.ours(source, pipeline, f"--native={at.mlir_opt()}", *flags)
    run(command)  # it learns about the tool once, and fills the cache if there is one
    return command


def _check_bytes(at: Workspace) -> None:
    if at.ours_output.read_bytes() != at.peer_output.read_bytes():
        raise RuntimeError(f"{at.ours_output} and {at.peer_output} differ")


def driven(at: Workspace, source: Path, pipeline: str, pairs: int) -> Figures:
    figures = paired(wall(_ours(at, source, pipeline)), wall(at.peer(source, pipeline)), pairs)
    _check_bytes(at)
    return figures


def driven_after_an_edit(at: Workspace, original: Path) -> Figures:
    text, cache = original.read_text(), at.folder / "native-cache"
    shutil.rmtree(cache, ignore_errors=True)
    source, numbers = at.write("native-edited.mlir", text), count()
    ours = wall(_ours(at, source, LOWERING, [f"--cache-dir={cache}"]))

    def after_an_edit() -> float:
        line = f"    %new = arith.constant {next(numbers)} : i32\n    %one ="
        source.write_text(text.replace("    %one =", line, 1))
        return ours()

    figures = paired(after_an_edit, wall(at.peer(source, LOWERING)), at.pairs)
    _check_bytes(at)
    return figures
