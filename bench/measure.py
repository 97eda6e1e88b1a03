"""Timing whole processes in pairs, and their peak memory."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]
Timed = Callable[[], float]


class Missing(Exception):
    """A tool or input that a row needs is not here."""


class Figure(NamedTuple):
    """A ratio has its two sides. `operations` is how many were compiled in the dividend's time."""

    value: float
    dividend: float = 0
    divisor: float = 0
    unit: str = "s"
    operations: int = 0


def run(command: Command) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    return result


def wall(command: Command) -> Timed:
    def timed() -> float:
        start = time.perf_counter()
        run(command)
        return time.perf_counter() - start

    return timed


def side_by_side(commands: list[Command]) -> Timed:
    """The time to run all the commands, two at once."""

    def timed() -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, commands))
        return time.perf_counter() - start

    return timed


def paired(dividend: Timed, divisor: Timed, pairs: int) -> Figure:
    """The median ratio of pairs of runs, and each side's median. The order alternates."""
    samples = []
    for number in range(pairs):
        if number % 2:
            second, first = divisor(), dividend()
        else:
            first, second = dividend(), divisor()
        samples.append((first / second, first, second))
    ratio, first, second = map(median, zip(*samples, strict=True))
    return Figure(ratio, first, second)


def peak_memory(command: Command) -> float:
    """The largest sum of proportional set sizes over a process and its children, in MB."""
    if not Path("/proc/self/smaps_rollup").exists():
        raise Missing("memory is read from Linux's /proc")
    peak = 0
    with subprocess.Popen([str(word) for word in command]) as process:
        while process.poll() is None:
            peak = max(peak, _family_size(process.pid))
            time.sleep(0.005)
    return peak / 1000


def _family_size(pid: int) -> int:
    try:
        rows = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0  # it has just ended
    own = sum(int(row.split()[1]) for row in rows if row.startswith("Pss:"))
    return own + sum(_family_size(int(child)) for child in children)
