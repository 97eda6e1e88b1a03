"""Where an instrumentation's output goes, and what happens if it cannot be written."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TextIO

from ..ir import Diagnostic, UnknownLocation
from .hooks import PipelineRun
from .output import Outlet


class Destination:
    """Calls `write` in the coordinator, in IR order, once the input is known to be valid.

    An `OSError` surfaces at a different point on each executor, so it waits for the run's end.
    """

    def __init__(self, write: Callable[[Any], object], name: str) -> None:
        self._write = write
        self._name = name
        self._problem = ""
        self._outlet = Outlet(self._receive)

    @staticmethod
    def stream(file: TextIO | None) -> Destination:
        """Text for an open file, or for standard error."""
        name = str(getattr(file or sys.stderr, "name", "the stream"))
        return Destination(lambda text: (file or sys.stderr).write(text), name)

    def send(self, payload: Any) -> None:
        self._outlet.send(payload)

    def _receive(self, payload: Any) -> None:
        if not self._problem:
            try:
                self._write(payload)
            except OSError as error:
                name = error.filename or self._name
                self._problem = f"cannot write '{name}': {error.strerror or error}"

    def settle(self, run: PipelineRun) -> bool:
        """At the end of a whole run, fail it and return `False` if something was not written."""
        if run.kind != "top" or not self._problem:
            return True
        run.op.context.emit(Diagnostic("error", self._problem, UnknownLocation.get()))
        run.failed, self._problem = True, ""
        return False

    def __getstate__(self) -> dict[str, Outlet]:
        return {"_outlet": self._outlet}
