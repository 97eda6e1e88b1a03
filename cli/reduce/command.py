"""Flags in, a smaller failing input out."""

from __future__ import annotations

import gc
import os
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from ...engine import FileError, PipelineError, Translation, load_plugin
from ...ir import Operation, ParseError, PrintOptions, VerificationError
from .. import flags
from ..arguments import Arguments, Flag, UsageError, describe_flags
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
    gc.set_threshold(1_000_000)  # large modules are freed by hand, and would be searched in vain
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
    if len(arguments.inputs) != 1:
        raise UsageError(f"expected one input file, not {len(arguments.inputs)}")
    if arguments["timeout"] is not None and not arguments["timeout"] > 0:
        raise UsageError("--timeout must be more than 0")
    input, output = arguments.inputs[0], arguments["output"]
    if os.path.isfile(input) and os.path.isfile(output) and os.path.samefile(input, output):
        raise UsageError(f"cannot write '{output}': it is the input")
    for plugin in arguments["load-dialect-plugin"] + arguments["load-pass-plugin"]:
        load_plugin(plugin)
    with Programs() as programs:
        _Reduction(arguments, programs).run()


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


def _printing(arguments: Arguments, debug_info: bool) -> PrintOptions:
    generic = bool(arguments["mlir-print-op-generic"])
    return PrintOptions(generic=generic, debug_info=debug_info, assume_verified=True)


class _Reduction:
    def __init__(self, arguments: Arguments, programs: Programs) -> None:
        self._arguments = arguments
        self._programs = programs
        self._check = None if arguments["test"] is None else Check("test", arguments["test"])
        self._runner = Runner(programs, _passed_on(arguments), self._check)
        self._runner.timeout = arguments["timeout"]
        self._file = Translation(arguments.inputs[0], arguments["output"])
        self._options = _printing(arguments, bool(arguments["mlir-print-debuginfo"]))
        self._wanted = Outcome((), "")
        self._jobs = 1

    def run(self) -> None:
        case = self._first_case()
        self._keep(case, "")
        with closing(Search(case, self._fails, self._keep, self._options, self._jobs)) as search:
            try:
                search.run(self._wanted.line)
            finally:
                self._programs.stop()
                self._write(search.best)
        best = search.best
        _say(f"{_amount(best)} left after {search.tries} tries; to replay:\n{self._replay(best)}")

    def _first_case(self) -> Case:
        arguments, text = self._arguments, self._file.load()
        try:
            with opened(text, self._file.input) as module:
                pipeline = self._pipeline(module)
                case = case_of(module, pipeline, self._options)
        except (ParseError, VerificationError) as error:
            raise UsageError(f"the input must be valid:\n{error}") from None
        if not pipeline.entries and arguments["test"] is None:
            raise UsageError("give the passes that fail, or a --test")
        start = time.monotonic()
        outcome = self._outcome(case)
        if outcome.is_success and not self._options.debug_info:  # it may need its locations
            self._options = _printing(arguments, debug_info=True)
            return self._first_case()
        if outcome.is_success:
            raise UsageError(
                "the pipeline does not fail on this input; to judge its output, give --test"
            )
        self._runner.timeout = self._runner.timeout or max(10, 10 * (time.monotonic() - start))
        self._wanted = outcome
        if self._fails(Case("module {}\n", case.pipeline, 1, 0)):
            raise UsageError(
                f"the input is not to blame: on an empty module too, {outcome.summary}"
            )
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
        return self._runner.run(case.text.encode(), case.pipeline)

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
