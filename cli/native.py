"""`--native`: the tool that the command line names, and what is for it alone."""

from __future__ import annotations

import re

from ..engine import NativeTool, OpPassManager, PipelineError
from .arguments import Arguments, UsageError

_STRING = r'"(?:[^"\\]|\\.)*"'
_SETTINGS = rf'mlir_reproducer\s*:\s*\{{(?:[^"}}]|{_STRING})*\}}'


def take_tool(arguments: Arguments, program: str, flags: list[str]) -> NativeTool:
    """The tool, with these `flags` and those that it alone understands, which leave `arguments`."""
    listed = [name for each in arguments["native-per-child"] for name in each.split(",") if name]
    try:
        tool = arguments.tool or NativeTool(program, per_child=listed)
    except PipelineError as error:
        raise UsageError(str(error)) from None
    for name, value in arguments.passes.copy():
        if not tool.has_pass(name) and tool.has_flag(name) and not _is_python_pass(name):
            arguments.passes.remove((name, value))
            flags.append(f"--{name}={value}" if value else f"--{name}")
    tool.flags = tuple(flags)
    return tool


def _is_python_pass(name: str) -> bool:
    try:
        OpPassManager().add(name)
    except PipelineError as error:
        return "does not refer" not in str(error)
    return True


def split_reproducer(text: str) -> tuple[str, str]:
    """A reproducer without its settings, and a file that holds only those."""
    start = max(text.rfind("{-#\n"), 0)
    found = re.compile(rf",\s*{_SETTINGS}|{_SETTINGS}\s*,?").search(text, start)
    if found is None:
        return text, ""
    rest = text[start : found.start()] + text[found.end() :]
    rest = re.sub(
        r",\s*external_resources\s*:\s*\{\s*\}|external_resources\s*:\s*\{\s*\}\s*,?", "", rest
    )
    rest = re.sub(r"\{-#\s*#-\}", "", rest)
    return text[:start] + rest, f"{{-# external_resources: {{{found[0].strip(', ')}}} #-}}"
