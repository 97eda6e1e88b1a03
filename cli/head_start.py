"""On a small file, the native tool can do all its work while we are still importing the engine."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..engine import NativeTool
from . import flags
from .arguments import Arguments, UsageError, tool_name

_PLAIN = ("native", "jobs", "output", "pass-pipeline")


def started_tool(words: Sequence[str]) -> NativeTool | None:
    """The tool, set to work if the command line holds no more than a file and the tool's passes."""
    with suppress(UsageError, ValueError):  # the command will say what is wrong
        arguments = Arguments(flags.ALL, words)
        program, pipeline = tool_name(arguments), arguments["pass-pipeline"]
        others = [x for x in flags.ALL if x.name not in _PLAIN]
        is_plain = all(arguments[flag.name] in (flag.default, []) for flag in others)
        if program and is_plain and len(arguments.inputs) == 1 and arguments["jobs"] != 1:
            tool = NativeTool(program)
            passes = [
                f"--{name}={value}" if value else f"--{name}" for name, value in arguments.passes
            ]
            if all(tool.has_pass(name) for name, _ in arguments.passes):
                tool.anticipate(
                    arguments.inputs[0], [f"--pass-pipeline={pipeline}"] if pipeline else passes
                )
            return tool
    return None
