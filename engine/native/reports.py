"""The tool's reports of time and statistics, as rows to add to ours."""

from __future__ import annotations

import re

Row = tuple[tuple[str, ...], str, float]
"""The titles from the outermost down, the name of a statistic or nothing for time, the amount."""

_REPORT = (
    r"===-+===\n +\.\.\. (Execution time|Pass statistics) report \.\.\.\n===-+===\n"
    r"(?:  Total Execution Time.*\n\n)?((?:(?!===-).+\n)*)\n?"
)
_TIME = r"(?m)^(?: +([\d.]+) \( *[\d.]+%\))+  ( *)(\S.*)$"
_STATISTIC = r"(?m)^( *)(?:\(S\) +(\d+) (\S+).*|(\S.*))$"
_UNMET = r'(?m)^.*: error: expected \w+ ".*" was not produced\n(?:.*\n[ \t]*\^~*\n)?'


def without_unmet_expectations(stderr: str) -> str:
    """MLIR 22 checks `expected-*` comments at its exit even when it was not asked to."""
    return re.sub(_UNMET, "", stderr) if "was not produced" in stderr else stderr


def take_reports(stderr: str, keeps_counts: bool = False) -> tuple[str, list[Row], list[Row]]:
    """Standard error without the reports, then their times and their statistics."""
    times: list[Row] = []
    counts: list[Row] = []
    if not stderr:
        return stderr, times, counts
    for kind, body in re.findall(_REPORT, stderr):
        path: tuple[str, ...] = ()
        if kind == "Execution time":
            for seconds, indent, title in re.findall(_TIME, body):
                path = (*path[: len(indent) // 2], title)
                times += [] if title in ("Total", "Rest") else [(path, "", float(seconds))]
            continue
        for indent, count, name, title in re.findall(_STATISTIC, body):
            path = (*path[: len(indent) // 2], title) if title else path
            counts.append((path, name, int(count or 0)))
    taken = _REPORT.replace("|Pass statistics", "") if keeps_counts else _REPORT
    return re.sub(taken, "", stderr), times, counts
