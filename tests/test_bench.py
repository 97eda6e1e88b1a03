"""The benchmark's report, its means, and its check of the outputs."""

import json
import sys

import pytest
from support import ROOT, llvm_tool, run

BENCH = ROOT / "bench"


def in_bench(code, *arguments):
    """Run code beside the scripts, whose modules have names too plain to import into the tests."""
    return run([sys.executable, "-c", code, *arguments], cwd=BENCH)


def test_a_row_is_printed_and_stored_and_another_is_skipped(tmp_path):
    llvm_tool("mlir-opt")
    command = [sys.executable, BENCH / "run.py", "threads", "start-up", "--pairs=1"]
    (tmp_path / "kernels--functions=2000--ops=200.mlir").touch()  # This saves making them.
    output = run([*command, f"--folder={tmp_path}"], check=True).stdout
    _, table, *_, skipped = output.split("\n\n")
    _, _, row = table.splitlines()
    assert row.startswith("| `start-up` | A ten-line file") and "≤" not in row
    assert skipped == "Skipped:\n- threads: give --free-threaded PYTHON\n"
    assert list(json.loads((tmp_path / "results.json").read_text())["figures"]) == ["start-up"]


def test_a_workload_fails_if_the_outputs_differ(tmp_path):
    llvm_tool("mlir-opt")
    code = """
import pathlib, sys, inputs, peers, workspace
workload = peers.Workload(inputs.ten_lines, "--cse", our_flags=("--mlir-print-op-generic",))
workload(workspace.Workspace(pathlib.Path(sys.argv[1])))"""
    assert in_bench(code, tmp_path).stderr.endswith("peer.mlir differ\n")


def test_the_page_gets_the_means_the_tables_and_the_charts(tmp_path):
    pytest.importorskip("matplotlib")
    code = """
import pathlib, sys, measure, projection, results, rows
stored = results.Results(pathlib.Path(sys.argv[1]))
for row, ratio in zip(rows.REAL, [0.125, 2] + [0.5] * 18, strict=True):
    stored.figures[row.key] = measure.Figure(ratio, ratio, 1, memory=3)
for row in projection.PROJECTED:
    stored.speed_ups[row.key] = projection.SpeedUps(2, projection.WORKERS)
stored.save()"""
    page = tmp_path / "performance.md"
    page.write_bytes((ROOT / "docs" / page.name).read_bytes())
    command = [sys.executable, BENCH / "update_docs.py", "--folder", tmp_path, "--docs", tmp_path]
    assert "need these from run.py: c c-debug" in run(command).stderr
    assert in_bench(code, tmp_path).returncode == 0
    run(command, check=True)
    text = page.read_text("utf-8")
    assert "Wall time: **0.50** of the tool's, from 0.12 (`c`) to 2.00 (`c-debug`)." in text
    assert "| `cxx` | C++, `--cse` | **0.50** | 0.50 / 1.00 s | 3.00 |" in text
    assert "projection" in (tmp_path / "workers.svg").read_text("utf-8")
