"""`--output-dir`: many inputs in one run."""

from __future__ import annotations

import sys
from typing import Any

from ..engine import FileError, PassManager, PipelineError, Translation
from ..ir import Context
from .arguments import Arguments, UsageError
from .compilation import Compilation
from .complaints import complain

# With these, all the inputs write to one place, or each may need a pass manager of its own.
_SHARED_FLAGS = (
    "log-actions-to",
    "mlir-generate-reproducer",
    "mlir-pass-pipeline-crash-reproducer",
    "mlir-print-ir-tree-dir",
    "no-implicit-module",
    "profile-actions-to",
    "run-reproducer",
)
_FAILURES_NAMED = 5


def run_batch(arguments: Arguments, compilation: Compilation) -> bool:
    if arguments["output"] != "-":
        raise UsageError("-o names one output, so it cannot be used with --output-dir")
    if not arguments.inputs:
        raise UsageError("--output-dir needs input files or directories")
    context = Context()
    # A compilation shows its own diagnostics, so these are about a file as a whole.
    context.add_diagnostic_handler(lambda each: complain(arguments, each.message))
    files = compilation.manager.compile_files(
        arguments.inputs,
        arguments["output-dir"],
        context=context,
        driver=_Driver(arguments, compilation),
    )
    failed = [file.input for file in files if not file.ok]
    summary = f"{len(files) - len(failed)} of {len(files)} files compiled"
    if failed:
        summary += f"; {len(failed)} failed: {', '.join(failed[:_FAILURES_NAMED])}"
        summary += ", ..." if len(failed) > _FAILURES_NAMED else ""
    print(f"nestpass-opt: {summary}", file=sys.stderr)
    return not failed


class _Driver:
    """Does for one file what the flags ask. A worker's copy has a compilation of its own."""

    def __init__(self, arguments: Arguments, compilation: Compilation | None = None) -> None:
        self._arguments = arguments
        self._compilation = compilation

    def __call__(self, manager: PassManager, text: str | bytes, file: Translation) -> bool:
        if self._compilation is None:
            self._compilation = Compilation(self._arguments, manager=manager)
        try:
            return self._compilation.run(text, file)
        except (UsageError, PipelineError) as error:
            raise FileError(f"in '{file.input}': {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        for flag in _SHARED_FLAGS:
            if self._arguments[flag]:
                raise TypeError(f"--{flag} needs every file in this process")
        return _Driver, (self._arguments,)
