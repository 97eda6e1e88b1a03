"""The figures that have been measured in a folder, and their tables in Markdown."""

from __future__ import annotations

import json
from pathlib import Path
from statistics import geometric_mean

from measure import Figure
from projection import SpeedUps
from rows import GROUPS, REAL, Row

_BESIDE_A_TOOL = ("real", "synthetic")


class Results:
    """A row that is measured again replaces its earlier figure, and the others stay."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "results.json"
        stored = json.loads(self._path.read_text()) if self._path.exists() else {}
        self.figures = {key: Figure(*each) for key, each in stored.get("figures", {}).items()}
        self.speed_ups = {key: SpeedUps(*each) for key, each in stored.get("speed_ups", {}).items()}

    def save(self) -> None:
        self._path.write_text(json.dumps({"figures": self.figures, "speed_ups": self.speed_ups}))

    def line(self, group: str, row: Row) -> str:
        figure = self.figures[row.key]
        digits = 2 if figure.unit == "s" else 0
        sides = f"{figure.dividend:.{digits}f} / {figure.divisor:.{digits}f} {figure.unit}"
        cells = [
            f"`{row.key}`",
            row.title,
            f"**{figure.value:.2f}**",
            sides if figure.divisor else "",
        ]
        if group in _BESIDE_A_TOOL:
            cells.append(f"{figure.memory:.2f}" if figure.memory else "")
        return f"| {' | '.join(cells)} |"


def table_head(group: str) -> str:
    if group in _BESIDE_A_TOOL:
        return "| Row | Workload | Time | Ours / the tool's | Memory |\n|---|---|---|---|---|"
    return "| Row | Measure | Result | The two sides |\n|---|---|---|---|"


def table(group: str, results: Results) -> str:
    lines = [results.line(group, row) for row in GROUPS[group] if row.key in results.figures]
    return "\n".join([table_head(group), *lines])


def summary(figures: dict[str, Figure]) -> str:
    """The geometric means and the ranges over the real workloads among these, if there are any."""
    real = {row.key: figures[row.key] for row in REAL if row.key in figures}
    if not real:
        return ""

    def spread(ratios: dict[str, float]) -> str:
        least, most = min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__)
        return (
            f"**{geometric_mean(ratios.values()):.2f}** of the tool's, "
            f"from {ratios[least]:.2f} (`{least}`) to {ratios[most]:.2f} (`{most}`)."
        )

    count = "all" if len(real) == len(REAL) else f"{len(real)} of the"
    return (
        f"Geometric means over {count} {len(REAL)} real workloads:\n\n"
        f"- Wall time: {spread({key: each.value for key, each in real.items()})}\n"
        f"- Peak memory: {spread({key: each.memory for key, each in real.items()})}"
    )
