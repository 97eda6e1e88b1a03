"""For `check=True`: tracing what each pass does, and testing its claims of preservation."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any, Self

from ...instrument import Instrumentation, PassRun
from ...instrument.output import Sink, divert
from ...ir import Diagnostic, Operation, PrintOptions
from ...ir.body import write
from ...ir.core import describe
from ...ir.utf8 import encode
from ..analyses.comparing import outdated
from .state import PassState

_EVERYTHING = PrintOptions(generic=True, debug_info=True)


def digest(op: Operation) -> bytes:
    return blake2b(encode("".join(write(op, _EVERYTHING)))).digest()


class Tracer(Instrumentation):
    """Notes what each pass made of its anchor, and what it said."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str, bytes, list[str]]] = []
        self._open: list[tuple[Sink | None, list[str], int]] = []

    def split(self) -> Self:
        return type(self)()

    def merge(self, twin: Self) -> None:
        self.rows += twin.rows

    def before_pass(self, run: PassRun) -> None:
        said: list[str] = []

        def listen(event: Any) -> None:
            if isinstance(event, Diagnostic) or event[0] in ("stdout", "stderr"):
                said.append(str(event))
            if outer is not None:
                outer(event)

        outer = divert(listen)
        self._open.append((outer, said, len(self.rows)))

    def after_pass(self, run: PassRun) -> None:
        outer, said, start = self._open.pop()
        divert(outer)
        if not run.is_adaptor:
            # If the pass ran a dynamic pipeline, its output is not compared, as other
            # instrumentation may have written some of it.
            own = [*(said if len(self.rows) == start else []), str(run.failed)]
            self.rows.append((run.name, describe(run.op), digest(run.op), own))

    after_pass_failed = after_pass


def check_claims(name: str, state: PassState, before: bytes) -> bool:
    """Report an analysis that a pass says it preserves but that has changed; return if none has."""
    op = state._anchor.op
    if state._failed or digest(op) == before:
        return True
    claims = ["everything"] if state._preserves_all else []
    claims += [kind.__name__ for kind in outdated(state._anchor.analyses, state._preserved or ())]
    if claims:
        state._runner.has_false_claim = True  # the other process did not stop for it
        problem = f"pass '{name}' claims to preserve {claims[0]}, but changed it on {describe(op)}"
        op.context.emit(Diagnostic("error", problem, op.location))
    return not claims
