"""The benchmark's generator of `linalg` code, and its report."""

import sys
from pathlib import Path

from support import ROOT, llvm_tool, mlir_opt, nestpass_opt, run

BENCH = ROOT / "bench"


def test_cse_on_the_layers_is_that_of_mlir_opt() -> None:
    text = run([sys.executable, BENCH / "layers.py", "--functions=20"], check=True).stdout
    pipeline = "--pass-pipeline=builtin.module(func.func(cse))"
    expected = mlir_opt(pipeline, text=text).stdout
    assert "linalg.generic" in expected and "affine.apply" in expected
    assert nestpass_opt(pipeline, text=text).stdout == expected


def test_the_table_has_only_figures_and_the_rest_follows(tmp_path: Path) -> None:
    llvm_tool("mlir-opt")
    flags = ["--pairs=1", f"--folder={tmp_path}", f"--modules={tmp_path}"]
    output = run([sys.executable, BENCH / "run.py", "stb", "start-up", *flags], check=True).stdout
    _, table, *_, skipped = output.split("\n\n")
    _, _, row = table.splitlines()
    assert row.startswith("| A ten-line file") and "≤" not in row
    assert skipped == "Skipped:\n- stb: stb-O0.mlir.xz is not in --modules\n"
