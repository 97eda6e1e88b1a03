"""Measure nestpass beside mlir-opt and xdsl-opt, and print a table. Run it on a quiet machine."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from measure import Missing, paired, run, wall
from rows import BOTH, ROWS, Figure, Row
from workspace import HERE, Workspace


def describe(row: Row, figure: Figure) -> str:
    holds = figure.value >= row.target if row.at_least else figure.value <= row.target
    target = f"{'≥' if row.at_least else '≤'} {row.target:g}{'' if holds else ', missed'}"
    digits = 2 if figure.unit == "s" else 0
    sides = f"{figure.ours:.{digits}f} / {figure.other:.{digits}f} {figure.unit}"
    rate = f", {figure.operations / figure.ours / 1000:.0f}k ops/s" if figure.operations else ""
    return f"| {row.title} | **{figure.value:.2f}** | {target} | {sides}{rate} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    keys = [row.key for row in ROWS]
    parser.add_argument("rows", nargs="*", help=f"by default all of: {', '.join(keys)}")
    parser.add_argument("--pairs", type=int, default=5, help="pairs of runs for each ratio")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build" / "bench")
    parser.add_argument("--modules", type=Path, default=HERE, help="holds stb-*.mlir.xz")
    parser.add_argument("--interpreted", help="a Python with nestpass installed uncompiled")
    parser.add_argument("--free-threaded", help="a free-threaded Python with nestpass installed")
    parser.add_argument("--charts", type=Path, help="draw time.svg and workers.svg in this folder")
    arguments = parser.parse_args()
    for key in set(arguments.rows) - set(keys):
        parser.error(f"no row is named {key}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    pythons = {"interpreted": arguments.interpreted, "free-threaded": arguments.free_threaded}
    at = Workspace(arguments.folder, arguments.modules, pythons, arguments.pairs)
    version = run([sys.executable, "-m", "nestpass.cli", "--version"]).stdout.strip()
    results: dict[str, Any] = {"version": version, "python": sys.version, "rows": {}}
    print(f"{version}\n\n| Measure | Result | Target | Ours / other |\n|---|---|---|---|")
    for row in ROWS:
        if row.key in (arguments.rows or keys):
            try:
                figure = row.measure(at)
            except Missing as missing:
                print(f"| {row.title} | skipped: {missing} | | |")
                continue
            results["rows"][row.key] = figure._asdict()
            print(describe(row, figure), flush=True)
    if arguments.charts:
        from charts import draw
        from projection import project

        two = at.ours(at.kernels(), BOTH)
        results["measured_speed_up"] = paired(wall([*two, "-j1"]), wall(two), at.pairs)[0]
        results["projection"] = project(at)
        draw(results, arguments.charts)
    (at.folder / "results.json").write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
