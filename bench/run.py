"""Measure nestpass beside its peers, and print a table. Run it on a quiet machine."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from inputs import kernels
from measure import Figure, Missing, paired, run, wall
from rows import ROWS, Row
from workspace import BOTH, HERE, Workspace


def describe(row: Row, figure: Figure) -> str:
    digits = 2 if figure.unit == "s" else 0
    sides = f"{figure.dividend:.{digits}f} / {figure.divisor:.{digits}f} {figure.unit}"
    if figure.operations:
        sides += f", {figure.operations / figure.dividend / 1000:.0f}k ops/s"
    return f"| {row.title} | **{figure.value:.2f}** | {sides if figure.divisor else ''} |"


def report(rows: list[Row], at: Workspace) -> dict[str, Figure]:
    """Print the table for docs/performance.md, and then what does not belong there."""
    figures, skipped, broken = {}, [], []
    print("| Measure | Result | The two sides |\n|---|---|---|")
    for row in rows:
        try:
            figure = figures[row.key] = row.measure(at)
        except Missing as missing:
            skipped.append(f"- {row.key}: {missing}")
            continue
        print(describe(row, figure), flush=True)
        if not row.holds(figure):
            bound = f"{'≥' if row.at_least else '≤'} {row.target:g}"
            broken.append(f"- {row.key}: {figure.value:.3f}, and should be {bound}")
    for heading, lines in (("Bounds that do not hold:", broken), ("Skipped:", skipped)):
        if lines:
            print("", heading, *lines, sep="\n")
    return figures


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
    print(f"{version}\n")
    figures = report([row for row in ROWS if row.key in (arguments.rows or keys)], at)
    rows = {key: figure._asdict() for key, figure in figures.items()}
    results: dict[str, Any] = {"version": version, "python": sys.version, "rows": rows}
    if arguments.charts:
        from charts import draw
        from projection import project

        two = at.ours(kernels(at), BOTH)
        results["measured_speed_up"] = paired(wall([*two, "-j1"]), wall(two), at.pairs).value
        results["projection"] = project(at)
        draw(results, arguments.charts)
    (at.folder / "results.json").write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
