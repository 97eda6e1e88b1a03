"""The two charts."""

from __future__ import annotations

from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure
from projection import WORKERS
from results import Results
from rows import REAL

_FASTER, _SLOWER = "#1f6fb2", "#c8553d"


def draw(results: Results, folder: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nestpass", "font.size": 9})
    for name, figure in (("time", _times(results)), ("workers", _workers(results))):
        figure.axes[0].spines[["top", "right"]].set_visible(False)
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})


def _times(results: Results) -> Figure:
    figure = Figure((8, 4.5), layout="constrained")
    axes, keys = figure.subplots(), [row.key for row in REAL]
    ratios = [results.figures[key].value for key in keys]
    bars = axes.barh(keys, ratios, color=[_FASTER if each <= 1 else _SLOWER for each in ratios])
    axes.bar_label(bars, fmt="%.2f", padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.01)
    axes.set_xlabel("our wall time over the tool's (under 1, we are faster)")
    return figure


def _workers(results: Results) -> Figure:
    figure = Figure((8, 3.5), layout="constrained")
    axes = figure.subplots()
    for key, found in results.speed_ups.items():
        (line,) = axes.plot(WORKERS[:2], [1, found.measured], "s-", label=key)
        beyond = [found.measured, *found.projected[2:]]
        axes.plot(WORKERS[1:], beyond, "--", color=line.get_color())
    axes.axvspan(2, WORKERS[-1], color="#f0f0f0", zorder=0, label="projection, not measured")
    axes.set_xscale("log", base=2)
    axes.set_xticks(WORKERS, [str(count) for count in WORKERS])
    axes.set(xlabel="workers", ylabel="speed-up over one worker")
    axes.legend(frameon=False, loc="upper left")
    return figure
