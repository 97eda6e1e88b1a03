"""When `auto` stops running tasks here, and starts workers."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ..jobs.tasks import Task

# For `auto`, in seconds: to start workers, and for each character of text, to parse and print
# it, or to send it to a process and back as objects.
_START_COST = {"thread": 0.02, "process": 0.08}
_TEXT_COST = 60e-9
_SENDING_COST = 40e-9
_TASK_COST = 20e-6  # to send a process one task's header, order and outcome
_SAMPLE_TIME = 0.02
_WARM_UP = 0.05  # the most that the first task is taken to spend on imports and memos


class Estimate:
    """Times the tasks that `auto` runs here, to tell when workers would repay their start."""

    def __init__(self, tasks: Sequence[Task], kind: str, jobs: int) -> None:
        self._kind = kind
        self._jobs = jobs
        self._total = self._left = sum([task.size for task in tasks])
        self._live = sum([task.live_size for task in tasks])
        self._largest = max([task.size for task in tasks])
        self._count = len(tasks)
        self._begun = 0
        self._start = time.perf_counter()
        self._has_ended = False

    def favours_here(self, task: Task) -> bool:
        """Asked before each task in turn. After one no, the answer stays no."""
        if self._has_ended:
            return False
        now, left = time.perf_counter(), self._left
        if self._begun == 1:
            self._start += min(now - self._start, _WARM_UP)
        rate = _TEXT_COST * (left - self._live) / left
        if now - self._start > _SAMPLE_TIME and self._begun:
            rate = max(rate, (now - self._start) / (self._total - left))
        saved = rate * (left - max(min(self._largest, left), left / self._jobs))
        cost = _START_COST[self._kind]
        if self._kind == "process":
            cost += _SENDING_COST * self._live + _TASK_COST * (self._count - self._begun)
        self._has_ended = saved > cost
        self._left, self._live = left - task.size, self._live - task.live_size
        self._begun += 1
        return not self._has_ended
