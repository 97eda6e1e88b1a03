"""The speed-up of real workloads on more workers than there are cores here.

The workers really run, and share the cores that there are. With a core for each, a run would take
about the CPU time of the coordinator plus that of the busiest worker.
"""

from __future__ import annotations

from statistics import median
from typing import NamedTuple

from measure import Command, paired, process_file, wall, watch
from peers import Workload
from rows import REAL
from workspace import Workspace

WORKERS = [1, 2, 4, 8, 16, 32]
# The real workloads in which our own passes have many anchors to share out.
PROJECTED = [row for row in REAL if row.key in ("c", "c-debug", "cxx", "linalg", "gpu")]


class SpeedUps(NamedTuple):
    """How many times faster than one worker: measured for two, and projected for `WORKERS`."""

    measured: float
    projected: list[float]


def _seconds_with_enough_cores(command: Command) -> float:
    nanoseconds: dict[int, int] = {}
    for family in watch(command):
        for pid in family:
            if fields := process_file(pid, "schedstat").split():
                nanoseconds[pid] = int(fields[0])
    coordinator, *workers = nanoseconds.values()
    return (coordinator + max(workers, default=0)) / 1e9


def speed_ups(at: Workspace, workload: Workload) -> SpeedUps:
    command = at.ours(workload.input(at), workload.pipeline)
    measured = paired(wall([*command, "-j1"]), wall([*command, "-j2"]), at.pairs).value
    seconds = [
        median(_seconds_with_enough_cores([*command, f"-j{n}"]) for _ in range(min(at.pairs, 3)))
        for n in WORKERS
    ]
    return SpeedUps(measured, [seconds[0] / each for each in seconds])
