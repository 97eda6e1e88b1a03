"""`--native`: the tool that the command line names, and what is for it alone."""

from __future__ import annotations

import re

from ..engine.native.tool import NativeTool, facts_of
from .arguments import Arguments, UsageError
from .flags import BYTECODE, NAME_LISTS

_STRING = r'"(?:[^"\\]|\\.)*"'
_SETTINGS = rf'mlir_reproducer\s*:\s*\{{(?:[^"}}]|{_STRING})*\}}'


def take_tool(arguments: Arguments, program: str, flags: list[str]) -> NativeTool:
    """The tool, with these `flags` and those that it alone understands, which leave `arguments`."""
    per_child, whole, opened = (
        [name for each in arguments[flag] for name in each.split(",") if name]
        for flag in NAME_LISTS
    )
    try:
        tool = NativeTool(program, flags=flags, per_child=per_child, whole=whole, opened=opened)
    except ValueError as error:
        raise UsageError(str(error)) from None

    def is_its_flag(name: str) -> bool:
        return not tool.has_pass(name) and tool.has_flag(name) and not _is_python_pass(name)

    arguments.read(lambda name: facts_of(tool).lists("valued flags", name) and is_its_flag(name))
    own = [each for each in arguments.passes if is_its_flag(each[0])]
    arguments.passes = [each for each in arguments.passes if each not in own]
    own += [(flag.name, value) for flag, value in arguments.given if flag in BYTECODE]
    tool.flags += tuple([f"--{name}={value}" if value else f"--{name}" for name, value in own])
    return tool


def _is_python_pass(name: str) -> bool:
    from ..engine.pipeline.registry import find

    return find(name) is not None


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
