"""The task timeout, for passes that run in the coordinator and so cannot be killed."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...ir import Diagnostic, Operation
from ...ir.core import children_of
from ..errors import TimedOut
from ..pipeline.passes import Pass
from ..pipeline.registry import claims_per_child

# A pass may swallow the exception, so it is raised again after this many seconds.
_REPEAT = 0.1


class PassTimer:
    """Raises `TimedOut` in a pass, as soon as that runs Python code or waits in a system call."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline: float | None = None
        self._disarm: Callable[[], object] = bool

    @contextmanager
    def running(self, instance: Pass, op: Operation) -> Iterator[None]:
        """A pass that could have run on each child alone gets the time for each."""
        # A pass inside a dynamic pipeline shares the deadline of the pass that runs it.
        if self._deadline is not None:
            yield
            return
        is_spread = op.name == "builtin.module" and claims_per_child(instance)
        try:
            self._arm(self._seconds * (len(children_of(op)) + 1 if is_spread else 1))
            yield
        finally:
            self._stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        left = None if self._deadline is None else self._deadline - time.monotonic()
        self._stop()
        try:
            yield
        finally:
            if left is not None:
                self._arm(max(left, 1e-6))

    def _arm(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        has_signals = hasattr(signal, "setitimer")
        is_main = threading.current_thread() is threading.main_thread()
        self._disarm = (_alarm if is_main and has_signals else _interrupter)(seconds)

    def _stop(self) -> None:
        disarm, self._disarm, self._deadline = self._disarm, bool, None
        disarm()

    def diagnostic(self, name: str, op: Operation) -> Diagnostic:
        symbol = "" if op.symbol_name is None else f" @{op.symbol_name}"
        problem = f"pass '{name}' timed out after {self._seconds:g} seconds on '{op.name}'{symbol}"
        return Diagnostic("error", problem, op.location)


def _alarm(seconds: float) -> Callable[[], None]:
    """Return what disarms it, and gives the program its own alarm back."""

    def ring(*_: object) -> None:
        raise TimedOut

    start, handler = time.monotonic(), signal.signal(signal.SIGALRM, ring)
    delay, interval = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT)

    def disarm() -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
        if delay:
            left = max(delay - (time.monotonic() - start), 1e-6)
            signal.setitimer(signal.ITIMER_REAL, left, interval)

    return disarm


def _interrupter(seconds: float) -> Callable[[], None]:
    """As `_alarm`, on a thread that gets no signals. It does not end a wait."""
    from ctypes import c_ulong, py_object, pythonapi

    target, done = c_ulong(threading.get_ident()), threading.Event()

    def interrupt() -> None:
        delay = seconds
        while not done.wait(delay):
            pythonapi.PyThreadState_SetAsyncExc(target, py_object(TimedOut))
            delay = _REPEAT

    thread = threading.Thread(target=interrupt, daemon=True)
    thread.start()

    def disarm() -> None:
        done.set()
        thread.join()

    return disarm
