"""Measure nestpass beside its peers, and print tables. Run it on a quiet machine."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from measure import Figure, Missing, run
from peers import Workload
from projection import PROJECTED, WORKERS, speed_ups
from results import Results, summary, table_head
from rows import GROUPS, Row
from workspace import FOLDER, Workspace


class Benchmark:
    """Measures rows, prints and stores each figure as it comes, and notes what goes wrong."""

    def __init__(self, at: Workspace) -> None:
        self.at = at
        self.results = Results(at.folder)
        self.figures: dict[str, Figure] = {}
        self.over_bounds: list[str] = []
        self.skipped: list[str] = []
        self.failed: list[str] = []

    def measure(self, group: str, row: Row) -> None:
        self.results.figures.pop(row.key, None)
        try:
            figure = row.measure(self.at)
        except Missing as missing:
            self.skipped.append(f"- {row.key}: {missing}")
        except RuntimeError as error:
            self.failed.append(f"- {row.key}: {error}")
        else:
            self.figures[row.key] = self.results.figures[row.key] = figure
            print(self.results.line(group, row), flush=True)
            if not row.holds(figure):
                bound = f"{'≥' if row.at_least else '≤'} {row.target:g}"
                self.over_bounds.append(f"- {row.key}: {figure.value:.3f}, and should be {bound}")
        self.results.save()

    def project(self, row: Row) -> None:
        assert isinstance(row.measure, Workload)
        try:
            found = self.results.speed_ups[row.key] = speed_ups(self.at, row.measure)
        except Missing as missing:
            self.skipped.append(f"- workers, {row.key}: {missing}")
            return
        projected = ", ".join(f"{each:.2f}" for each in found.projected)
        print(f"- {row.key}: {found.measured:.2f}; {projected}", flush=True)
        self.results.save()

    def conclude(self) -> None:
        if means := summary(self.figures):
            print(f"\n{means}")
        for heading, lines in (
            ("Bounds that do not hold:", self.over_bounds),
            ("Skipped:", self.skipped),
            ("Failed:", self.failed),
        ):
            if lines:
                print("", heading, *lines, sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    groups, keys = [*GROUPS, "workers"], [row.key for rows in GROUPS.values() for row in rows]
    names = f"groups ({', '.join(groups)}) or rows ({', '.join(keys)}); by default all"
    parser.add_argument("names", nargs="*", help=names)
    parser.add_argument("--pairs", type=int, default=5, help="pairs of runs for each ratio")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps inputs and figures")
    parser.add_argument("--interpreted", help="a Python with nestpass installed uncompiled")
    parser.add_argument("--free-threaded", help="a free-threaded Python with nestpass installed")
    arguments = parser.parse_args()
    chosen = set(arguments.names or groups)
    for name in chosen - {*groups, *keys}:
        parser.error(f"no group or row is named {name}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    pythons = {"interpreted": arguments.interpreted, "free-threaded": arguments.free_threaded}
    benchmark = Benchmark(Workspace(arguments.folder, pythons, arguments.pairs))
    print(run([sys.executable, "-m", "nestpass.cli", "--version"]).stdout.strip())
    for group, rows in GROUPS.items():
        if wanted := [row for row in rows if chosen & {group, row.key}]:
            print(f"\n{table_head(group)}")
            for row in wanted:
                benchmark.measure(group, row)
    if "workers" in chosen:
        print(f"\nSpeed-ups: measured on two workers; projected on {WORKERS}")
        for row in PROJECTED:
            benchmark.project(row)
    benchmark.conclude()
    return 1 if benchmark.failed else 0


if __name__ == "__main__":
    sys.exit(main())
