"""The top level of `nestpass-opt`: it reads the flags, does the run and gives the exit status."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import NoReturn

from ..engine import (
    ClusterError,
    FileError,
    PipelineError,
    Translation,
    describe_passes,
)
from ..ir import Context, DialectLoadError, Operation
from . import flags
from .arguments import Arguments, UsageError, describe_flags
from .compilation import Compilation
from .complaints import complain
from .dialects import answer_about_dialects
from .extensions import load_extensions


def main(words: Sequence[str]) -> NoReturn:
    arguments = None
    try:
        arguments = Arguments(flags.ALL, words)
        ok = _run(arguments)
        sys.stdout.flush()
    except PipelineError as error:
        complain(arguments, error, "<unknown>:0")
        ok = False
    except (UsageError, FileError, ClusterError, DialectLoadError) as error:
        complain(arguments, error)
        ok = False
    except MemoryError:
        complain(None, "out of memory")
        ok = False
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would complain
        ok = False
    gc.freeze()  # the exit need not look for cycles in a large module
    sys.exit(0 if ok else 1)


def _run(arguments: Arguments) -> bool:
    loaded = load_extensions(arguments)
    if answer_about_dialects(arguments, loaded):
        return True
    answer = _answer(arguments)
    if answer:
        print(answer)
        return True
    with ExitStack() as stack:
        shows_bar = os.isatty(2) and arguments["bisect"] is None
        progress = None
        if shows_bar:
            from .progress import Progress

            progress = stack.enter_context(Progress())
        if arguments["verbose"]:
            from loguru import logger

            with suppress(ValueError):
                logger.remove(0)  # loguru's own sink, unless a plugin has removed it
            logger.add(sys.stderr, format="nestpass-opt: {message}")
        compilation = Compilation(arguments, progress)
        stack.callback(compilation.close)
        if arguments["bisect"] is not None:
            from .bisecting import run_bisection

            file = Translation(only_input(arguments), arguments["output"])
            return run_bisection(arguments, compilation, file)
        if arguments["output-dir"]:
            from .batch import run_batch

            return run_batch(arguments, compilation)
        file = Translation(only_input(arguments), arguments["output"])
        ok = compilation.run_file(file)
    if ok or file.output == "-":
        file.save()
    return ok


def only_input(arguments: Arguments) -> str:
    inputs = arguments.inputs or ["-"]
    if len(inputs) > 1:
        raise UsageError(
            f"expected one input file, not {len(inputs)}; for several, give --output-dir"
        )
    if inputs[0] != "-" and os.path.isdir(inputs[0]):
        raise UsageError(f"'{inputs[0]}' is a directory; to compile its files, give --output-dir")
    return inputs[0]


def _answer(arguments: Arguments) -> str:
    """The answer to a flag that asks about the command itself."""
    for flag in ("help-hidden", "show-dialects"):
        if arguments[flag] and arguments.tool is not None:
            from ..engine.native.tool import facts_of

            return facts_of(arguments.tool).ask([*arguments.tool.flags, f"--{flag}"]).stdout[:-1]
    if arguments["help"] or arguments["help-hidden"]:
        groups = [f"{title}:\n{describe_flags(each)}" for title, each in flags.GROUPS.items()]
        usage = (
            "Usage: nestpass-opt [flags] [input.mlir]\n"
            "       nestpass-opt [flags] --output-dir DIR INPUT...\n\n"
            "Flags take one dash or two."
        )
        return "\n\n".join([usage, *groups, describe_passes()])
    if arguments["version"]:
        from importlib.metadata import version

        is_compiled = not hasattr(Operation.erase, "__code__")
        return (
            f"nestpass-opt {version('nestpass')} ({'compiled' if is_compiled else 'interpreted'})"
        )
    if arguments["list-passes"]:
        tool = arguments.tool
        return describe_passes() + ("" if tool is None else f"\n\n{tool.describe_passes()}")
    if arguments["show-dialects"]:
        return "Available Dialects: " + ",".join(Context().dialects)
    return ""
