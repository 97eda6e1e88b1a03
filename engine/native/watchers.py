"""Timing, statistics, dumps and reproducers for passes that run where no hook can see them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ... import instrument
from ...instrument import Instrumentation
from ...instrument.output import send
from ..programs import decode, encode
from .driver import Driver
from .faults import Fault
from .steps import Step


class Watchers:
    """The hooks of one run. A subclass of one of ours may have hooks of its own."""

    def __init__(self, hooks: Sequence[Instrumentation], has_handlers: bool) -> None:
        def of_kind(name: str) -> list[Any]:
            return [
                x
                for x in hooks
                if type(x).__name__ == name and type(x) is getattr(instrument, name)
            ]

        self._timings: list[instrument.Timing] = of_kind("Timing")
        self._statistics: list[instrument.Statistics] = of_kind("Statistics")
        self.reproducers: list[instrument.Reproducer] = of_kind("Reproducer")
        self._printers: list[instrument.IRPrinter] = of_kind("IRPrinter")[:1]
        if self._printers:
            from ...instrument.dumps import flags_of

            self._printers *= flags_of(self._printers[0], []) is not None
        counters = len(self._timings) + len(self._statistics)
        known = counters + len(self.reproducers) + len(self._printers)
        self.is_observed = has_handlers or len(hooks) > known
        """Whether some hook needs the IR around each pass."""
        self.counts_passes = self.is_observed or bool(self._statistics)
        self.keeps_objects = has_handlers or len(hooks) > counters
        """Whether a hook may look at the module after it has been printed."""
        if self.is_observed:
            self._printers = []

    @property
    def wants_local_reproducer(self) -> bool:
        if not self.reproducers:
            return False
        from ...instrument.reproducers.recorder import is_local

        return any(map(is_local, self.reproducers))

    def flags(self, steps: Sequence[Step]) -> list[str]:
        flags = ["--mlir-timing"] * bool(self._timings and steps)
        flags += ["--mlir-pass-statistics"] * bool(self._statistics and steps)
        for printer in self._printers if steps else ():
            from ...instrument.dumps import flags_of

            dumps = flags_of(printer, [step.name for step in steps])
            flags += [*dumps, "--mlir-disable-threading"] if dumps else []  # so they come in order
        return flags

    def reading(self) -> AbstractContextManager[None]:
        return self._timings[0].measure("Parser") if self._timings else nullcontext()

    def write(self, text: str) -> None:
        """What the tool wrote to standard error, other than diagnostics."""
        if self._printers and "// -----// IR Dump" in text:
            from ...instrument.dumps import add_dumps

            add_dumps(self._printers[0], text)
        else:
            send("stderr", text)

    def add(self, report: Driver) -> None:
        for timing in self._timings:
            from ...instrument.timing import add_times, count_cache

            add_times(timing, [(path, seconds) for path, _, seconds in report.times], report.jobs)
            if report.hits or report.misses:
                count_cache([timing], report.hits, report.misses)
        for statistics in self._statistics:
            from ...instrument.statistics import add_counts

            add_counts(statistics, report.counts)

    def note_input(self, text: bytes | None) -> None:
        for hook in self.reproducers:
            from ...instrument.reproducers.recorder import set_input

            set_input(hook, None if text is None else decode(text))

    def keep(self, fault: Fault, is_mere_failure: bool) -> list[str]:
        """Have a reproducer written. Return a note that says where, unless a hook will."""
        from ...instrument.reproducers.format import ReproducerSettings, with_settings
        from ...instrument.reproducers.recorder import offer_failure

        details = (fault.culprit, fault.location, fault.text, fault.pipeline, not is_mere_failure)
        takers = [hook for hook in self.reproducers if fault.text and offer_failure(hook, *details)]
        if takers or is_mere_failure or not fault.text:
            return []
        return [_save(with_settings(fault.text, ReproducerSettings(fault.pipeline, True, True)))]


def _save(text: str) -> str:
    """Save a reproducer under a name made from its text, so that each run gives the same name."""
    from hashlib import sha256
    from tempfile import NamedTemporaryFile

    data = encode(text)
    try:
        with NamedTemporaryFile(prefix="nestpass-", delete=False) as file:
            file.write(data)
        name = f"nestpass-crash-{sha256(data).hexdigest()[:8]}.mlir"
        os.replace(file.name, path := os.path.join(os.path.dirname(file.name), name))
    except OSError as error:
        return f"cannot write a reproducer: {error}"
    return f"reproducer generated at `{path}`"
