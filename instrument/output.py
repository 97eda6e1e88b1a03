"""Ordered output: what an anchor's passes say is logged, and replayed at the join in IR order."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable
from itertools import count
from threading import Lock, local
from typing import Any, TextIO
from weakref import WeakValueDictionary

from ..ir.core.context import DIVERTED
from .warning_relay import RELAY, WARNING

Sink = Callable[[Any], None]
"""Takes events: a `Diagnostic`, or `(target, payload)` for a stream's name or an outlet's id."""

_THREAD = local()
_OUTLETS: WeakValueDictionary[str, Outlet] = WeakValueDictionary()
_SERIALS = count()


class _Nowhere(io.StringIO):
    """Stands for a stream that is `None`, as in a program that was started without it."""

    def write(self, text: str) -> int:
        return len(text)


_NOWHERE = _Nowhere()


def divert(sink: Sink | None) -> Sink | None:
    """Send this thread's events to `sink`, and return the sink that had them."""
    previous: Sink | None = getattr(DIVERTED, "sink", None)
    DIVERTED.sink = sink
    return previous


def send(target: str, payload: Any) -> None:
    """Log a payload for a stream or outlet, or deliver it if this thread logs nothing."""
    sink = getattr(DIVERTED, "sink", None)
    if sink is not None:
        sink((target, payload))
    elif target in ("stdout", "stderr"):
        (getattr(sys, target) or _NOWHERE).write(payload)
    elif target == WARNING:
        RELAY.show(payload)
    else:
        _OUTLETS[target]._receive(payload)


def offer_to_outlet(target: str, payload: Any) -> bool:
    """Deliver a payload now if its target is an outlet in this process, and say whether it is."""
    outlet = _OUTLETS.get(target)
    if outlet is not None:
        outlet._receive(payload)
    return outlet is not None


def worker_name() -> str:
    """The name of the worker that this thread is, or `main`."""
    return getattr(_THREAD, "name", "main")


def name_worker(name: str) -> None:
    _THREAD.name = name


class Outlet:
    """A function in the coordinator that workers can call, in order with all other output.

    A copy of an outlet, in any process, sends to the original. Keep that alive.
    """

    def __init__(self, receive: Callable[[Any], None]) -> None:
        self._id = f"{os.getpid()}:{next(_SERIALS)}"
        self._receive = receive
        _OUTLETS[self._id] = self

    def send(self, payload: Any) -> None:
        """Have the function called with `payload`, which must be picklable."""
        send(self._id, payload)

    def __getstate__(self) -> dict[str, str]:
        return {"_id": self._id}


class _Stream:
    """Stands in for `sys.stdout` or `sys.stderr`, and logs what diverted threads write."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._real: TextIO = getattr(sys, name)

    def write(self, text: str) -> int:
        sink = getattr(DIVERTED, "sink", None)
        if sink is None or not isinstance(text, str) or _is_at_a_prompt():
            return self._real.write(text)
        sink((self._name, text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def _is_at_a_prompt() -> bool:
    """Whether this thread is in a debugger, whose answers cannot wait for their turn."""
    frame = sys._getframe() if "bdb" in sys.modules else None
    while frame is not None and frame.f_code.co_name not in ("interaction", "user_return"):
        frame = frame.f_back
    return frame is not None and isinstance(frame.f_locals.get("self"), sys.modules["bdb"].Bdb)


class _Capture:
    """Keeps the stand-in streams, and the relay of warnings, while any thread is in a `with`."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        # `print` borrows `sys.stdout`, so another thread may still be using a retired stand-in.
        self._streams = [_Stream("stdout"), _Stream("stderr")]

    def __enter__(self) -> None:
        RELAY.__enter__()
        with self._lock:
            self._holders += 1
            for stream in self._streams:
                current = getattr(sys, stream._name)
                if self._holders == 1 and current is not stream:
                    stream._real = _NOWHERE if current is None else current
                    setattr(sys, stream._name, stream)

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            for stream in self._streams:
                if not self._holders and getattr(sys, stream._name) is stream:
                    setattr(sys, stream._name, None if stream._real is _NOWHERE else stream._real)
        RELAY.__exit__()


CAPTURE = _Capture()
