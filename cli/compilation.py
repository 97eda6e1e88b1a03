"""From the text of one input to the text of its output."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from ..engine import PassFailure, PassManager, PipelineError
from ..ir import Context, Diagnostic, Operation, ParseError, PrintOptions
from . import flags
from .arguments import Arguments, UsageError
from .files import Output

_SEVERITIES = ("error", "warning", "remark")


class Compilation:
    """Runs what the arguments ask for on each part of an input. Workers serve all the parts."""

    def __init__(self, arguments: Arguments, output: Output) -> None:
        self._arguments = arguments
        self._output = output
        given = {field: arguments[flag.name] for field, flag in flags.PRINTING.items()}
        self._options = PrintOptions(**{k: v for k, v in given.items() if v is not None})
        self._managers: dict[str, PassManager] = {}
        self._manager("builtin.module")  # a bad pipeline is refused before any input is read

    def close(self) -> None:
        for manager in self._managers.values():
            manager.close()

    def _manager(self, root: str) -> PassManager:
        """The pipeline for a root operation. Only flags for passes depend on which that is."""
        arguments = self._arguments
        text = arguments["pass-pipeline"]
        key = root if text is None else text
        if key not in self._managers:
            self._managers[key] = _build_manager(arguments, root, text)
        return self._managers[key]

    def run(self, text: str, filename: str) -> bool:
        """Compile each part, and return whether all succeeded."""
        marker = self._arguments["split-input-file"]
        ok, line = True, 1
        for number, part in enumerate(text.split(marker) if marker else [text]):
            if number:
                self._output.write(self._arguments["output-split-marker"] + "\n")
            ok = self._run_part(part, filename, line) and ok
            line += part.count("\n") if marker else 0
        return ok

    def _run_part(self, text: str, filename: str, line: int) -> bool:
        arguments = self._arguments
        mode = arguments["verify-diagnostics"]
        context = Context(
            allow_unregistered_dialects=arguments["allow-unregistered-dialect"],
            print_op_on_diagnostic=arguments["mlir-print-op-on-diagnostic"] and not mode,
        )
        if not mode:
            context.add_diagnostic_handler(partial(self._show, context))
            return self._compile(context, text, filename, line)
        from .expectations import Expectations

        expectations = Expectations(text, filename, line, mode == "only-expected")
        context.add_diagnostic_handler(expectations)
        self._compile(context, text, filename, line)
        errors = expectations.finish()
        sys.stderr.writelines(map(context.format_diagnostic, errors))
        return not errors

    def _show(self, context: Context, diagnostic: Diagnostic) -> None:
        least = _SEVERITIES.index(self._arguments["mlir-diagnostic-verbosity-level"][:-1])
        if diagnostic.severity not in _SEVERITIES[least + 1 :]:
            if self._arguments["mlir-disable-diagnostic-notes"]:
                diagnostic = Diagnostic(
                    diagnostic.severity, diagnostic.message, diagnostic.location
                )
            sys.stderr.write(context.format_diagnostic(diagnostic))

    def _compile(self, context: Context, text: str, filename: str, line: int) -> bool:
        arguments = self._arguments
        try:
            op = context.parse(
                text,
                filename,
                lazy=not arguments["mlir-disable-threading"],
                implicit_module=not arguments["no-implicit-module"],
                first_line=line,
            )
            self._run_passes(op)
        except ParseError as error:
            for diagnostic in error.diagnostics:
                context.emit(diagnostic)
            return False
        except PassFailure:
            return False
        self._output.write("\n")
        return True

    def _run_passes(self, op: Operation) -> None:
        manager = self._manager(op.name)
        if self._arguments["dump-pass-pipeline"]:
            print(manager.dump(), file=sys.stderr)
        manager.compile(op, self._output, self._options)


def _build_manager(arguments: Arguments, root: str, text: str | None) -> PassManager:
    is_serial = arguments["mlir-disable-threading"]
    settings: dict[str, Any] = {
        "jobs": arguments["jobs"],
        "executor": "serial" if is_serial else arguments["executor"],
        "verify_each": arguments["verify-each"],
        "fail_fast": arguments["fail-fast"],
        "task_timeout": arguments["task-timeout"],
        "shuffle": arguments["shuffle"],
        "verbose": bool(arguments["verbose"]),
    }
    try:
        manager = PassManager(root, implicit_nesting=True, **settings)
    except ValueError as error:
        raise UsageError(str(error)) from None
    for name, options in arguments.passes:
        _add_flag(manager, name, options)
    if text is None:
        return manager
    if arguments.passes:
        raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
    return PassManager.parse(text, **settings)


def _add_flag(manager: PassManager, name: str, options: str) -> None:
    if name in flags.UNSUPPORTED:
        raise UsageError(f"--{name} is a flag of mlir-opt that nestpass-opt does not have")
    try:
        manager.add(f"{name}{{{options}}}" if options else name or "-")
    except PipelineError as error:
        if f"'{name}' does not refer" not in str(error):
            raise
        from difflib import get_close_matches

        near = get_close_matches(name, [flag.name for flag in flags.ALL], 1, 0.8)
        hint = f"; did you mean '{near[0]}'?" if near else ""
        hint = hint or "".join(str(error).partition("\n")[0].partition(";")[1:])
        raise UsageError(f"unknown flag or pass '--{name}'{hint}") from None
