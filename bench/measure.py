"""Timing whole processes in pairs, and their peak memory."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]
Timed = Callable[[], float]


class Missing(Exception):
    """A tool or input that a row needs is not here."""


class Figure(NamedTuple):
    """A ratio has its two sides. A ratio of times may come with that of peak `memory`."""

    value: float
    dividend: float = 0
    divisor: float = 0
    unit: str = "s"
    memory: float = 0


def run(command: Command, text: str = "") -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    result = subprocess.run(words, input=text, capture_output=True, text=True)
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


def paired(
    dividend: Timed, divisor: Timed, pairs: int, before_each: Callable[[], None] = lambda: None
) -> Figure:
    """The median ratio of pairs of runs, and each side's median. The order alternates."""
    samples = []
    for number in range(pairs):
        before_each()
        if number % 2:
            second, first = divisor(), dividend()
        else:
            first, second = dividend(), divisor()
        samples.append((first / second, first, second))
    ratio, first, second = map(median, zip(*samples, strict=True))
    return Figure(ratio, first, second)


def watch(command: Command) -> Iterator[list[int]]:
    """Run a command. Every 5 ms, yield the id of its process and then those of its descendants."""
    if not Path("/proc/self/smaps_rollup").exists():
        raise Missing("processes are watched through Linux's /proc")
    words = [str(word) for word in command]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            yield _family(process.pid)
            time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{' '.join(words)} failed")


def process_file(pid: int, name: str) -> str:
    """A file of a process in /proc, which is empty once the process has ended."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def _family(pid: int) -> list[int]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    children = [x for each in threads for x in process_file(pid, f"task/{each}/children").split()]
    return [pid, *(each for child in children for each in _family(int(child)))]


def peak_memory(command: Command) -> float:
    """The largest sum of proportional set sizes over a process and its descendants, in MB."""

    def kilobytes(pid: int) -> int:
        rows = process_file(pid, "smaps_rollup").splitlines()
        return sum(int(row.split()[1]) for row in rows if row.startswith("Pss:"))

    return max(sum(map(kilobytes, family)) for family in watch(command)) / 1000
