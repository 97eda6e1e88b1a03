"""What the flags for dumps, reports, actions and reproducers add to a pass manager."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import TextIO

from .. import instrument
from ..engine import PassFailure, PassManager
from ..instrument import Instrumentation
from ..ir import PrintOptions
from .arguments import Arguments, UsageError, checked
from .pipelines import pass_name


class Instruments:
    """What the flags ask for. Reports and counters start afresh with each part of the input."""

    def __init__(self, arguments: Arguments, options: PrintOptions) -> None:
        self._arguments = arguments
        self._options = options
        self._files: dict[str, TextIO] = {}
        self._timing: instrument.Timing | None = None
        self._counters = ",".join(self._list("mlir-debug-counter"))
        if self._counters:
            checked("mlir-debug-counter", instrument.DebugCounter, self._counters)
        self._lasting = [*self._printer(), *self._checkers(), *self._logger()]
        self._profiler: instrument.ActionProfiler | None = None
        if arguments["profile-actions-to"]:
            self._open(arguments["profile-actions-to"])

    def _list(self, flag: str) -> list[str]:
        return [word for value in self._arguments[flag] for word in value.split(",") if word]

    def _open(self, path: str) -> TextIO:
        """A file that is written line by line, so that it survives a run that never ends."""
        if path != "-" and path not in self._files:
            inputs = filter(os.path.isfile, self._arguments.inputs)
            if os.path.isfile(path) and any(os.path.samefile(path, each) for each in inputs):
                raise UsageError(f"cannot write '{path}': it is an input, and not yet read")
            with _writing(path):
                self._files[path] = open(path, "w", 1, "utf-8", "surrogateescape")
        return self._files.get(path, sys.stdout)

    def _printer(self) -> Iterator[Instrumentation]:
        arguments = self._arguments
        before, after = (
            [pass_name(arguments, flag, name) for name in self._list(flag)]
            for flag in ("mlir-print-ir-before", "mlir-print-ir-after")
        )
        is_before, is_after, on_failure = (
            arguments[f"mlir-print-ir-{x}"] for x in ("before-all", "after-all", "after-failure")
        )
        is_diff = bool(arguments["print-ir-diff"])
        is_after = is_after or (is_diff and not after)
        # A name may hold a comma, so each value also counts whole.
        names = self._list("print-ir-functions") + arguments["print-ir-functions"]
        if names and not (before or after or is_before or is_after or on_failure):
            raise UsageError(
                "--print-ir-functions limits dumps; ask for some with --print-ir-diff "
                "or --mlir-print-ir-after-all"
            )
        if before or after or is_before or is_after or on_failure:
            yield instrument.IRPrinter(
                before=is_before or before,
                after=is_after or after,
                only_on_change=bool(arguments["mlir-print-ir-after-change"]),
                only_on_failure=bool(on_failure),
                module_scope=bool(arguments["mlir-print-ir-module-scope"]),
                tree_dir=arguments["mlir-print-ir-tree-dir"] or None,
                options=self._options,
                functions=[name.removeprefix("@") for name in names] or None,
                diff=is_diff,
            )

    def _checkers(self) -> Iterator[Instrumentation]:
        for rule in self._list("forbid-after"):
            name, _, forbidden = rule.partition(":")
            if not forbidden:
                raise UsageError(f"--forbid-after takes PASS:DIALECT or PASS:OP, not '{rule}'")
            yield instrument.InvariantChecker(
                pass_name(self._arguments, "forbid-after", name), forbidden
            )

    def _logger(self) -> Iterator[Instrumentation]:
        path, flag = self._arguments["log-actions-to"], "log-mlir-actions-filter"
        if path:
            yield checked(flag, instrument.ActionLogger, self._open(path), self._list(flag))

    def _reproducers(self, verify_each: bool) -> Iterator[Instrumentation]:
        arguments = self._arguments
        is_local = bool(arguments["mlir-pass-pipeline-local-reproducer"])
        paths = ("mlir-generate-reproducer", "mlir-pass-pipeline-crash-reproducer")
        for flag, always in zip(paths, (True, False), strict=True):
            if arguments[flag]:
                yield instrument.Reproducer(
                    arguments[flag],
                    local=is_local and not always,
                    always=always,
                    verify_each=verify_each,
                    disable_threading=bool(arguments["mlir-disable-threading"]),
                    options=self._options,
                )

    def parsing(self) -> AbstractContextManager[None]:
        """Begin a part of the input, and time its parse."""
        self._timing = instrument.Timing() if self._arguments["mlir-timing"] else None
        return nullcontext() if self._timing is None else self._timing.measure("Parser")

    @contextmanager
    def watching(self, manager: PassManager, verify_each: bool) -> Iterator[None]:
        """Instrument one run. The reports follow it, unless its input proves bad."""
        arguments = self._arguments
        statistics = instrument.Statistics() if arguments["mlir-pass-statistics"] else None
        profiler = instrument.ActionProfiler() if arguments["profile-actions-to"] else None
        counter = instrument.DebugCounter(self._counters) if self._counters else None
        hooks = [
            *self._lasting,
            *self._reproducers(verify_each),
            statistics,
            profiler,
            self._timing,
        ]
        with ExitStack() as stack:
            for hook in filter(None, hooks):
                manager.add_instrumentation(hook)
                stack.callback(manager.remove_instrumentation, hook)
            if counter is not None:
                manager.add_action_handler(counter)
                stack.callback(manager.remove_action_handler, counter)
            try:
                yield
            except PassFailure:
                self._report(statistics, profiler, counter)
                raise
            self._report(statistics, profiler, counter)

    def _report(
        self,
        statistics: instrument.Statistics | None,
        profiler: instrument.ActionProfiler | None,
        counter: instrument.DebugCounter | None,
    ) -> None:
        arguments, write = self._arguments, sys.stderr.write
        if statistics is not None:
            write(statistics.report(arguments["mlir-pass-statistics-display"]))
        if self._timing is not None:
            shape = (arguments["mlir-timing-display"], arguments["mlir-output-format"])
            write(self._timing.report(*shape))
        if arguments["mlir-print-debug-counter"]:
            write((counter or instrument.DebugCounter()).report())
        if profiler is not None:
            self._profiler = self._profiler or instrument.ActionProfiler()
            self._profiler.merge(profiler)

    def close(self) -> None:
        """Write the one trace of all the parts, and close the files."""
        path = self._arguments["profile-actions-to"]
        try:
            if self._profiler is not None:
                with _writing(path):
                    self._open(path).write(self._profiler.report())
        finally:
            for file in self._files.values():
                # Closing can fail only on a line whose write has failed already, and that was
                # reported.
                with suppress(OSError):
                    file.close()


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write '{path}': {error.strerror}") from None
