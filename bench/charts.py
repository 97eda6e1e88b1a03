"""The two charts."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

_BARS = {
    "canonicalize": "kernels\ncanonicalize, cse",
    "plain": "kernels\nthe same as flags",
    "to-llvm": "kernels\nto LLVM",
    "native": "kernels\nto LLVM, --native",
    "stb": "stb-O0\ncse",
    "stb-debug": "stb-O1-debug\ncse, locations",
}
_OURS, _PEER = "#1f6fb2", "#a6a6a6"


def draw(results: dict[str, Any], folder: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nestpass", "font.size": 9})
    for name, figure in (("time", _times(results["rows"])), ("workers", _workers(results))):
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})


def _times(rows: dict[str, Any]) -> Figure:
    figure = Figure((8, 3), layout="constrained")
    axes, keys = figure.subplots(), [key for key in _BARS if key in rows]
    for offset, field, label, color in (
        (-0.2, "dividend", "nestpass", _OURS),
        (0.2, "divisor", "mlir-opt", _PEER),
    ):
        places = [number + offset for number in range(len(keys))]
        bars = axes.bar(places, [rows[key][field] for key in keys], 0.4, label=label, color=color)
        axes.bar_label(bars, fmt="%.2f")
    axes.set_xticks(range(len(keys)), [_BARS[key] for key in keys])
    axes.margins(y=0.2)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylabel("seconds on two cores")
    return figure


def _workers(results: dict[str, Any]) -> Figure:
    figure = Figure((8, 3), layout="constrained")
    axes = figure.subplots()
    seconds = {int(count): time for count, time in results["projection"].items()}
    speed_ups = [seconds[1] / each for each in seconds.values()]
    axes.plot(list(seconds), speed_ups, "o--", color=_OURS, label="projection from measured tasks")
    axes.plot([1, 2], [1, results["measured_speed_up"]], "s-", color="black", label="measured")
    axes.set_xscale("log", base=2)
    axes.set_xticks(list(seconds), [str(count) for count in seconds])
    axes.set(xlabel="workers (kernels: canonicalize, cse)", ylabel="speed-up over one worker")
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
