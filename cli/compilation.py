"""From the text of one input to the text of its output."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial

from ..engine import PassFailure, PassManager, Translation
from ..ir import Context, Diagnostic, Operation, ParseError, PrintOptions
from ..ir.text.source import text_of
from . import flags
from .arguments import Arguments, UsageError, checked
from .instrumentation import Instruments
from .pipelines import Recipe, build_manager, recipe_for

_Part = tuple[str | bytes, int]  # with the number of its first line
_SEVERITIES = ("error", "warning", "remark")


def _name_of(file: Translation) -> str:
    return "<stdin>" if file.input == "-" else file.input


def _bytecode_version(arguments: Arguments) -> int | None:
    """The version that we are to write. A native tool gets the flags instead."""
    version: int | None = arguments["emit-bytecode-version"]
    if version is not None and not arguments["emit-bytecode"]:
        raise UsageError("--emit-bytecode-version needs --emit-bytecode")
    if arguments.tool is not None or not arguments["emit-bytecode"]:
        return None
    from ..ir.bytecode.output import check_version

    return checked("emit-bytecode-version", check_version, version)


class Compilation:
    """Runs what the arguments ask for on each part of an input. Workers serve all the parts."""

    _file: Translation

    def __init__(
        self,
        arguments: Arguments,
        progress: Callable[[float], None] | None = None,
        manager: PassManager | None = None,
    ) -> None:
        """A `manager` is one that was built from the same arguments, for modules."""
        self._arguments = arguments
        self._progress = progress
        given = {field: arguments[flag.name] for field, flag in flags.PRINTING.items()}
        given["bytecode_version"] = _bytecode_version(arguments)
        self.options = PrintOptions(**{k: v for k, v in given.items() if v is not None})
        self._managers: dict[tuple[str, Recipe], PassManager] = {}
        # A bad pipeline is refused before any input is read.
        self.manager = self._manager("builtin.module", recipe_for(arguments, None), manager)
        self._instruments = Instruments(arguments, self.options)

    def close(self) -> None:
        for manager in self._managers.values():
            manager.close()
        self._instruments.close()

    def _manager(self, root: str, recipe: Recipe, built: PassManager | None = None) -> PassManager:
        """The pipeline for a root operation. Only flags for passes depend on which that is."""
        key = (root if recipe.pipeline is None else "", recipe)
        if key not in self._managers:
            if built is None:
                built = build_manager(self._arguments, root, recipe, self._progress)
            self._managers[key] = built
        return self._managers[key]

    def run_file(self, file: Translation) -> bool:
        """Read the input and `run` it."""
        return self.run(file.read_bytes(), file)

    def run(self, text: str | bytes, file: Translation) -> bool:
        """Compile each part, and return whether all succeeded. Bytes are decoded only if needed."""
        self._file, filename = file, _name_of(file)
        mode = self._arguments["verify-diagnostics"]
        if isinstance(text, bytes):
            if not (mode or self._arguments["split-input-file"]):
                parts: list[_Part] = [(text, 1)]
                del text  # see `_run_parts`
                return self._run_parts(parts, filename, self._show)
            text = text_of(text)
        if not mode:
            return self._run_parts(self._split(text, filename), filename, self._show)
        from .expectations import Expectations

        expectations = Expectations(text, filename, mode == "only-expected")
        self._run_parts(self._split(text, filename), filename, expectations.check)
        return expectations.finish()

    def _split(self, text: str, filename: str) -> list[_Part]:
        marker = self._arguments["split-input-file"]
        if not marker or text.startswith("ML\udcefR"):
            return [(text, 1)]
        from .splitting import split_input

        return [*split_input(text, filename, marker)]

    def _run_parts(
        self,
        parts: list[_Part],
        filename: str,
        handler: Callable[[Context, Diagnostic], None],
    ) -> bool:
        """Compile the parts, emptying `parts` on the way so that the bytes of each can be freed."""
        arguments, ok = self._arguments, True
        shows_op = arguments["mlir-print-op-on-diagnostic"] and not arguments["verify-diagnostics"]
        parts.reverse()
        for number in range(len(parts)):
            if number:
                self._file.write(arguments["output-split-marker"] + "\n")
            context = self._file.context = Context(
                allow_unregistered_dialects=arguments["allow-unregistered-dialect"],
                print_op_on_diagnostic=shows_op,
            )
            context.add_diagnostic_handler(partial(handler, context))
            ok = self._compile(context, parts.pop(), filename) and ok
        return ok

    def _show(self, context: Context, diagnostic: Diagnostic) -> None:
        least = _SEVERITIES.index(self._arguments["mlir-diagnostic-verbosity-level"][:-1])
        if diagnostic.severity not in _SEVERITIES[least + 1 :]:
            if self._arguments["mlir-disable-diagnostic-notes"]:
                diagnostic = Diagnostic(
                    diagnostic.severity, diagnostic.message, diagnostic.location
                )
            sys.stderr.write(context.format_diagnostic(diagnostic))

    def _compile(self, context: Context, part: _Part, filename: str) -> bool:
        arguments, (text, line) = self._arguments, part
        try:
            if arguments.tool is not None:
                self._compile_with_tool(context, text, filename, line)
                return True
            with self._instruments.parsing():
                op = context.parse(
                    text,
                    filename,
                    lazy=not arguments["mlir-disable-threading"],
                    implicit_module=not arguments["no-implicit-module"],
                    first_line=line,
                )
            del text, part
            self._run_passes(op)
        except ParseError as error:
            for diagnostic in error.diagnostics:
                context.emit(diagnostic)
            return False
        except PassFailure:
            return False
        if self.options.bytecode_version is None:
            self._file.write("\n")
        return True

    def _run_passes(self, op: Operation) -> None:
        with self._running(op.name, recipe_for(self._arguments, op)) as manager:
            manager.compile(op, self._file, self.options)

    def _compile_with_tool(
        self, context: Context, text: str | bytes, filename: str, line: int
    ) -> None:
        arguments, file = self._arguments, self._file
        is_module = not arguments["no-implicit-module"]
        with self._instruments.parsing():
            settings = None
            if arguments["run-reproducer"]:
                from .native import split_reproducer

                text, block = split_reproducer(text if isinstance(text, str) else text_of(text))
                settings = context.parse(block, f"<settings of {filename}>")
        with ExitStack() as stack:
            root, recipe = "builtin.module" if is_module else "any", recipe_for(arguments, settings)
            manager = stack.enter_context(self._running(root, recipe))
            if file.output == "-" and arguments["split-input-file"]:
                stack.enter_context(redirect_stdout(file))  # what passes print stays with its part
            manager.compile_text(
                text,
                file,
                self.options,
                context=context,
                filename=filename,
                first_line=line,
                implicit_module=is_module,
            )

    @contextmanager
    def _running(self, root: str, recipe: Recipe) -> Iterator[PassManager]:
        manager = self._manager(root, recipe)
        if self._arguments["dump-pass-pipeline"]:
            print(manager.dump(), file=sys.stderr)
        with self._instruments.watching(manager, recipe.verify_each):
            yield manager
