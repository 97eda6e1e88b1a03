"""The speed-up on more workers than there are cores here, by replaying measured tasks."""

from __future__ import annotations

import heapq
import io
import time

from inputs import kernels, ten_lines
from measure import wall
from peers import coordinator_seconds
from workspace import BOTH, Workspace

from nestpass.engine import PassManager
from nestpass.engine.run.task import BodyTask
from nestpass.engine.work.jobs import Job
from nestpass.engine.work.tasks import Task
from nestpass.engine.workers.schedule import Schedule
from nestpass.instrument import Instrumentation
from nestpass.ir import Context, Operation
from nestpass.ir.body import Body

WORKERS = [1, 2, 4, 8, 16, 32, 64, 128, 256]


class _Stopwatch(Instrumentation):
    """Times each function from its parsing to its printing."""

    _reads_finished_bodies = False

    def __init__(self) -> None:
        self.seconds: dict[str | None, float] = {}

    def before_phase(self, phase: str, op: Operation) -> None:
        if phase == "parse":
            self.seconds[op.symbol_name] = -time.perf_counter()

    def after_phase(self, phase: str, op: Operation) -> None:
        if phase == "print" and op.symbol_name in self.seconds:
            self.seconds[op.symbol_name] += time.perf_counter()


def project(at: Workspace) -> dict[int, float]:
    """Seconds by workers: start-up and the coordinator's work, then the scheduler's makespan."""
    text, stopwatch = kernels(at).read_text(), _Stopwatch()
    with PassManager.parse(f"builtin.module({BOTH})", executor="serial") as manager:
        manager.add_instrumentation(stopwatch)
        manager.compile(Context().parse(text, lazy=True), io.StringIO())
    serial = wall(at.ours(ten_lines(at), BOTH))() + coordinator_seconds(at)
    functions = Context().parse(text, lazy=True).regions[0].blocks[0].operations
    tasks: list[Task] = [BodyTask(Body(op), index, -1, False) for index, op in enumerate(functions)]
    projected = {}
    for count in WORKERS:
        schedule, clocks = Schedule(Job(Context(), False), tasks, count, None), [0.0] * count
        while batch := schedule.take():
            spent = sum(stopwatch.seconds[functions[task.index].symbol_name] for task in batch)
            heapq.heapreplace(clocks, clocks[0] + spent)
        projected[count] = serial + max(clocks)
    return projected
