"""The flags that add passes and dialects: plugins, TableGen files and a native tool."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from ..engine import load_plugin
from .arguments import Arguments, UsageError, tool_name
from .dialects import Save, load_dialects
from .flags import NAME_LISTS


def _recording() -> AbstractContextManager[None]:
    from ..engine.user_code.inputs import recording_setup

    return recording_setup()


def load_extensions(arguments: Arguments) -> Save | None:
    """Load them, set `arguments.tool`, and return what saves the table of `--load-dialect`."""
    loaded = load_dialects(arguments)
    program = tool_name(arguments)
    plugins = [(x, y) for x in ("load-dialect-plugin", "load-pass-plugin") for y in arguments[x]]
    libraries = [(x, y) for x, y in plugins if program and y.endswith((".so", ".dylib"))]
    own = [plugin for flag, plugin in plugins if (flag, plugin) not in libraries]
    with _recording() if own and arguments["cache-dir"] else nullcontext():
        for plugin in own:
            load_plugin(plugin)
    if program:
        from .native import take_tool

        arguments.tool = take_tool(arguments, program, [f"--{x}={y}" for x, y in libraries])
    for flag in NAME_LISTS:
        if arguments[flag] and not program:
            raise UsageError(f"--{flag} needs --native")
    return loaded
