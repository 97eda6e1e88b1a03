"""Delivering a run's logged events, in order, to diagnostic handlers and output streams."""

from __future__ import annotations

from typing import Any

from ...instrument.output import divert, send
from ...instrument.warning_relay import RELAY, WARNING
from ...ir import Context, Diagnostic

ONCE = "once"
"""The target of `(key, events)`: events to deliver only for the first such key in a run."""


def replay(events: list[Any], context: Context) -> None:
    """Emit the events that a task has logged."""
    for event in events:
        if isinstance(event, Diagnostic):
            context.emit(event)
        else:
            send(event[0], event[1])


class Outflow:
    """Takes this thread's events while in a `with`. While `is_holding`, they wait for `release`."""

    def __init__(self, context: Context, is_holding: bool) -> None:
        self.errors: list[Diagnostic] = []
        self._context = context
        self._held: list[Any] | None = [] if is_holding else None
        self._seen: set[str] = set()

    def __enter__(self) -> Outflow:
        RELAY.__enter__()
        self._outer = divert(self._take)
        return self

    def __exit__(self, *exception: object) -> None:
        divert(self._outer)
        RELAY.__exit__()

    def release(self) -> None:
        held, self._held = self._held or [], None
        for event in held:
            self._take(event)

    def _take(self, event: Any) -> None:
        if self._held is not None:
            self._held.append(event)
        elif isinstance(event, Diagnostic) or event[0] != ONCE:
            if not isinstance(event, Diagnostic) and event[0] == WARNING:
                if not RELAY.is_due(event[1], self._seen):
                    return
            if isinstance(event, Diagnostic) and event.severity == "error":
                self.errors.append(event)
            own = divert(self._outer)
            try:
                replay([event], self._context)
            finally:
                divert(own)
        elif event[1][0] not in self._seen:
            self._seen.add(event[1][0])
            for each in event[1][1]:
                self._take(each)
