"""The top level of `nestpass-reduce`: it reads the flags, searches and writes the smallest case."""

from __future__ import annotations

import os
import re
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from ...engine import FileError, PipelineError, Translation
from ...ir import Operation, ParseError, PrintOptions, VerificationError
from .. import flags
from ..arguments import Arguments, Flag, UsageError, describe_flags
from ..extensions import load_extensions
from ..pipelines import build_manager, recipe_for
from ..programs import Check, Programs
from .cases import Case, Nest, case_of, opened
from .failures import Outcome, Runner
from .search import Search

_OWN = [
    Flag("help", bool, "Show this help.", short="h"),
    Flag("output", str, "The output file. It always holds the smallest case so far.", "-", "o"),
    Flag("pass-pipeline", str, "The pipeline that fails. Flags for passes work too.", short="p"),
    Flag("run-reproducer", bool, "Take the pipeline from the input, a reproducer."),
    Flag("test", str, "A command that judges the pipeline's output. Its exit status is kept."),
    Flag("jobs", int, "How many cases to try at once (default: one for each core).", short="j"),
    Flag(
        "timeout",
        float,
        "When a run counts as hanging (default: ten times the first run's time, 10 or more).",
        unit="SECONDS",
    ),
]
_PASSED_ON = [flag for flag in flags.ALL if flag.name not in {each.name for each in _OWN}]
_REFUSED = ("bisect", "output-dir", "split-input-file", "verify-diagnostics", "no-implicit-module")
_USAGE = """Usage: nestpass-reduce INPUT -p PIPELINE [--test COMMAND] -o OUT [flags]

Shrinks INPUT and PIPELINE while they fail in the same way. Other flags go to nestpass-opt.
"""


def main(words: Sequence[str] | None = None) -> NoReturn:
    try:
        _run(Arguments([*_PASSED_ON, *_OWN], sys.argv[1:] if words is None else words))
    except (UsageError, FileError, PipelineError) as error:
        _say(f"error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)


def _say(message: str) -> None:
    print(f"nestpass-reduce: {message}", file=sys.stderr)


def _run(arguments: Arguments) -> None:
    if arguments["help"]:
        print(f"{_USAGE}\n{describe_flags(_OWN)}")
        return
    for flag in _REFUSED:
        if arguments[flag]:
            raise UsageError(f"nestpass-reduce does not take --{flag}")
    load_extensions(arguments)
    if len(arguments.inputs) != 1:
        raise UsageError(f"expected one input file, not {len(arguments.inputs)}")
    if arguments["timeout"] is not None and not arguments["timeout"] > 0:
        raise UsageError("--timeout must be more than 0")
    input, output = arguments.inputs[0], arguments["output"]
    if os.path.isfile(input) and os.path.isfile(output) and os.path.samefile(input, output):
        raise UsageError(f"cannot write '{output}': it is the input")
    own = () if arguments.tool is None else arguments.tool.flags
    tool_flags = [flag for flag in own if not flag.startswith("--load-")]  # those are ours too
    with Programs() as programs:
        _Reduction(arguments, [*_passed_on(arguments), *tool_flags], programs).run()


def _flag(name: str, value: str) -> str:
    return f"--{name}={value}" if value else f"--{name}"


def _passed_on(arguments: Arguments) -> list[str]:
    words: list[str] = []
    for flag in _PASSED_ON:
        value = arguments[flag.name]
        values = value if flag.kind is list else [] if value == flag.default else [value]
        words += [f"--{flag.name}" if x is True else f"--{flag.name}={x}" for x in values]
    # Left to choose, a run would crash in a worker while it is large, and in its own process later.
    if arguments["executor"] == "auto":
        words.append(f"--executor={'serial' if arguments['task-timeout'] is None else 'process'}")
    return words


def _print_options(arguments: Arguments, debug_info: bool) -> PrintOptions:
    # A tool of another version may have another custom syntax than ours.
    generic = bool(arguments["mlir-print-op-generic"]) or arguments.tool is not None
    return PrintOptions(generic=generic, debug_info=debug_info, assume_verified=True)


class _Reduction:
    def __init__(self, arguments: Arguments, flags: list[str], programs: Programs) -> None:
        self._arguments = arguments
        self._programs = programs
        self._check = None if arguments["test"] is None else Check("test", arguments["test"])
        self._runner = Runner(programs, flags, self._check)
        self._runner.timeout = arguments["timeout"]
        self._file = Translation(arguments.inputs[0], arguments["output"])
        self._options = _print_options(arguments, bool(arguments["mlir-print-debuginfo"]))
        self._wanted = Outcome((), "")
        self._jobs = 1

    def run(self) -> None:
        case = self._first_case(self._file.load(takes_bytecode=True))
        self._keep(case, "")
        with closing(Search(case, self._fails, self._keep, self._options, self._jobs)) as search:
            try:
                search.run(self._wanted.line)
                search.best = self._in_custom_syntax(search.best)
            finally:
                self._programs.stop()
                self._write(search.best)
        best = search.best
        _say(f"{_amount(best)} left after {search.tries} tries; to replay:\n{self._replay(best)}")

    def _read(self, text: str, is_last_resort: bool = False) -> Case:
        """The input, as we print it. A native tool reads first what we cannot."""
        try:
            with opened(text, self._file.input) as module:
                return case_of(module, self._pipeline(module), self._options)
        except (ParseError, VerificationError) as error:
            problem = str(error)
        if self._arguments.tool is not None and not is_last_resort:
            ending, generic = self._runner.reprint(text, self._printing(generic=True))
            if ending.status == 0:
                return self._read(generic, is_last_resort=True)
            problem = re.sub(r"\S*input\.mlir(?=:)", lambda _: self._file.input, ending.printed)
        raise UsageError(f"the input must be valid:\n{problem.rstrip()}")

    def _printing(self, generic: bool) -> list[str]:
        wanted = {"op-generic": generic, "debuginfo": self._options.debug_info}
        return [f"--mlir-print-{name}" for name, is_wanted in wanted.items() if is_wanted]

    def _in_custom_syntax(self, case: Case) -> Case:
        """The case as a native tool prints it, if it still fails in that form."""
        if self._arguments.tool is None:
            return case
        ending, text = self._runner.reprint(case.text, self._printing(generic=False))
        printed = Case(text, case.pipeline, case.operations, case.links)
        return printed if ending.status == 0 and self._fails(printed) else case

    def _first_case(self, text: str) -> Case:
        arguments, case = self._arguments, self._read(text)
        if not case.pipeline.entries and arguments["test"] is None:
            raise UsageError("give the passes that fail, or a --test")
        start = time.monotonic()
        outcome = self._outcome(case)
        if outcome.is_success and not self._options.debug_info:  # it may need its locations
            self._options = _print_options(arguments, debug_info=True)
            return self._first_case(text)
        if outcome.is_success:
            raise UsageError(
                "the pipeline does not fail on this input; to judge its output, give --test"
            )
        self._runner.timeout = self._runner.timeout or max(10, 10 * (time.monotonic() - start))
        self._wanted = outcome
        if outcome.kind[0] == "test" and self._fails(Case("module {}\n", case.pipeline, 1, 0)):
            raise UsageError(f"--test finds nothing: on an empty module too, {outcome.summary}")
        _say(f"keeping this: {outcome.summary}")
        return case

    def _pipeline(self, module: Operation) -> Nest:
        recipe = recipe_for(self._arguments, module)
        with build_manager(self._arguments, "builtin.module", recipe, None) as manager:
            self._jobs = manager.jobs
            if recipe.pipeline is not None:
                return Nest.of(manager)
        return Nest("", tuple(_flag(*each) for each in self._arguments.passes))

    def _outcome(self, case: Case) -> Outcome:
        return self._runner.run(case.text, case.pipeline)

    def _fails(self, case: Case) -> bool:
        return self._outcome(case).kind == self._wanted.kind

    def _keep(self, case: Case, step: str) -> None:
        if step:
            _say(f"{_amount(case)}, with fewer {step}")
        if os.path.isfile(self._file.output) or not os.path.exists(self._file.output):
            if self._file.output != "-":
                self._write(case)

    def _replay(self, case: Case, path: str = "") -> str:
        words = [*self._runner.flags, *case.pipeline.flags]
        return f"nestpass-opt {path or shlex.quote(self._file.output)} {shlex.join(words)}"

    def _write(self, case: Case) -> None:
        lines = ("RUN: " + self._replay(case, "%s")).splitlines()
        self._file.write("".join(f"// {line}\n" for line in lines) + case.text)
        self._file.save()


def _amount(case: Case) -> str:
    operations, passes = case.operations, case.pipeline.pass_count
    return (
        f"{operations} operation{'s' * (operations != 1)} and {passes} pass{'es' * (passes != 1)}"
    )
