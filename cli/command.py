"""Flags in, exit status out."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..engine import PipelineError, describe_passes, load_plugin
from ..ir import Context, Operation
from . import flags
from .arguments import Arguments, UsageError, describe_flags
from .compilation import Compilation
from .files import Output, read_input


def main(words: Sequence[str] | None = None) -> NoReturn:
    """Run `nestpass-opt` with these arguments, by default the process's own, and exit."""
    # Compiled loops and busy threads would not notice KeyboardInterrupt. Workers follow us out.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        ok = _run(Arguments(flags.ALL, sys.argv[1:] if words is None else words))
        sys.stdout.flush()
    except (UsageError, PipelineError) as error:
        print(f"nestpass-opt: error: {error}", file=sys.stderr)
        ok = False
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would complain
        ok = False
    gc.freeze()  # the exit need not look for cycles in a large module
    sys.exit(0 if ok else 1)


def _run(arguments: Arguments) -> bool:
    for plugin in arguments["load-dialect-plugin"] + arguments["load-pass-plugin"]:
        load_plugin(plugin)
    answer = _answer(arguments)
    if answer:
        print(answer)
        return True
    if len(arguments.inputs) > 1:
        raise UsageError(f"expected one input file, not {len(arguments.inputs)}")
    if arguments["verbose"]:
        from loguru import logger

        logger.remove()
        logger.add(sys.stderr, format="nestpass-opt: {message}")
    path, output = (arguments.inputs or ["-"])[0], Output()
    compilation = Compilation(arguments, output)
    try:
        ok = compilation.run(read_input(path), "<stdin>" if path == "-" else path)
    finally:
        compilation.close()
    if ok or arguments["output"] == "-":
        output.save(arguments["output"])
    return ok


def _answer(arguments: Arguments) -> str:
    """The answer to a flag that asks about the command itself."""
    if arguments["help"]:
        groups = [f"{title}:\n{describe_flags(each)}" for title, each in flags.GROUPS.items()]
        usage = "Usage: nestpass-opt [flags] [input.mlir]\n\nFlags take one dash or two."
        return "\n\n".join([usage, *groups, describe_passes()])
    if arguments["version"]:
        from importlib.metadata import version

        is_compiled = not hasattr(Operation.erase, "__code__")
        return (
            f"nestpass-opt {version('nestpass')} ({'compiled' if is_compiled else 'interpreted'})"
        )
    if arguments["list-passes"]:
        return describe_passes()
    if arguments["show-dialects"]:
        return "Available Dialects: " + ",".join(Context().dialects)
    return ""
