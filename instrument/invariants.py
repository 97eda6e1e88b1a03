"""An instrumentation that fails a pass which leaves the wrong operations behind."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from .hooks import Instrumentation, PassRun


class InvariantChecker(Instrumentation):
    """Fails the pass named `after` if it leaves any of the dialects or operations in `forbid`."""

    _reads_finished_bodies = False

    def __init__(self, after: str, forbid: str | Iterable[str]) -> None:
        self._after = after
        self._forbidden = frozenset([forbid] if isinstance(forbid, str) else forbid)

    def split(self) -> Self:
        return self

    def after_pass(self, run: PassRun) -> None:
        if run.is_adaptor or run.name != self._after:
            return
        for op in run.op.walk():
            if op.name in self._forbidden or op.name.partition(".")[0] in self._forbidden:
                op.emit_error(f"'{op.name}' op must not remain after pass '{run.name}'")
                run.fail()
                return
