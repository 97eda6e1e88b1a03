"""A trace of actions in the Chrome trace format, which Perfetto opens."""

from __future__ import annotations

import json
from time import perf_counter
from typing import Any, Self

from ..ir import Operation
from .actions import Action, PassExecution
from .anchors import describe_anchor
from .hooks import Instrumentation
from .output import worker_name


class ActionProfiler(Instrumentation):
    """Records when each action runs, and when workers parse, verify and print."""

    _reads_finished_bodies = False

    def __init__(self) -> None:
        # By worker: `B` or `E`, the name, the time on the clock that processes share, and details.
        self._lanes: dict[str, list[tuple[str, str, float, dict[str, str] | None]]] = {}

    def split(self) -> Self:
        return type(self)()

    def merge(self, twin: Self) -> None:
        for worker, events in twin._lanes.items():
            self._lanes.setdefault(worker, []).extend(events)

    def before_action(self, action: Action) -> None:
        details = {"desc": action.description}
        if isinstance(action, PassExecution):
            details["anchor"] = describe_anchor(action.op)
        self._record("B", action.tag, details)

    def after_action(self, action: Action) -> None:
        self._record("E", action.tag, None)

    def before_phase(self, phase: str, op: Operation) -> None:
        self._record("B", phase, {"anchor": describe_anchor(op)})

    def after_phase(self, phase: str, op: Operation) -> None:
        self._record("E", phase, None)

    def _record(self, edge: str, name: str, details: dict[str, str] | None) -> None:
        self._lanes.setdefault(worker_name(), []).append((edge, name, perf_counter(), details))

    def report(self) -> str:
        """The trace as JSON, with a lane for each worker and times in microseconds."""
        origin = min((event[2] for lane in self._lanes.values() for event in lane), default=0.0)
        rows: list[dict[str, Any]] = []
        for number, worker in enumerate(sorted(self._lanes, key=lambda name: (len(name), name))):
            lane = {"pid": 0, "tid": number + 1}
            rows.append({"name": "thread_name", "ph": "M", **lane, "args": {"name": worker}})
            # Anchors were merged in IR order, which is not the order that a worker took them in.
            for edge, name, time, details in sorted(self._lanes[worker], key=lambda x: x[2]):
                moment = round((time - origin) * 1e6, 3)
                row = {"name": name, "cat": "PERF", "ph": edge, **lane, "ts": moment}
                rows.append(row if details is None else {**row, "args": details})
        return "[" + ",\n".join(map(json.dumps, rows)) + "]\n"
