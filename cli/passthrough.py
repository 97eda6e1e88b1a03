"""Handing the whole command to the native tool, if it has all the passes and shards cannot win.

It reads the user's file and writes the output itself. This is decided before the engine is
imported, so that it costs next to nothing.
"""

from __future__ import annotations

import os
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from typing import IO

from ..engine.batch.replacing import replace_file
from ..engine.executors.cores import available_cores
from ..engine.native.listed import asks_about_whole_run
from ..engine.native.reports import without_unmet_expectations
from ..engine.native.segments import Means, divide, shape_of
from ..engine.native.steps import Step, read_steps
from ..engine.native.tool import NativeTool, facts_of
from ..engine.programs import Finished, encode, scratch_file
from . import flags
from .arguments import Arguments, UsageError, tool_name
from .native import take_tool

_ONLY_OURS = {"native", "jobs", "output", *flags.NAME_LISTS}
_IN_TOOL_FLAGS = {flag.name for flag in flags.BYTECODE}
_PRINTING = {flag.name for flag in flags.PRINTING.values()}
_THE_TOOLS_TOO = _PRINTING | {
    "allow-unregistered-dialect",
    "color",
    "mlir-disable-threading",
    "mlir-print-op-on-diagnostic",
    "no-implicit-module",
    "output-split-marker",
    "pass-pipeline",
    "split-input-file",
    "verify-each",
}


def pass_through(words: Sequence[str]) -> int | None:
    """The exit status, or `None` if the command must do the work. It then reports any fault."""
    with suppress(UsageError, ValueError, OSError):
        arguments = Arguments(flags.ALL, words)
        program, given = tool_name(arguments), {flag.name for flag, _ in arguments.given}
        if program and given <= _ONLY_OURS | _IN_TOOL_FLAGS | _THE_TOOLS_TOO:
            tool = take_tool(arguments, program, [])
            steps = _steps(arguments, tool)
            if (
                steps is not None
                and len(arguments.inputs) <= 1
                and _is_ordinary(arguments["output"])
            ):
                return _run_unless_shards_gain(arguments, tool, steps)
    return None


def _steps(arguments: Arguments, tool: NativeTool) -> list[Step] | None:
    """The passes that the flags name, or `None` unless all of them are the tool's."""
    steps: list[Step] | None = [Step(*each, is_flag=True) for each in arguments.passes]
    if arguments["pass-pipeline"] is not None:
        steps = None if steps else read_steps(arguments["pass-pipeline"])
    return steps if all(tool.has_pass(step.name) for step in steps or ()) else None


def _is_ordinary(output: str) -> bool:
    """Whether the tool may write to this output itself.

    A tool that fails removes its output, even if that is a link to a device.
    """
    if output == "-" or output.startswith(("/dev/", "/proc/")) or not os.path.isdir("/proc/self"):
        return output in ("-", os.devnull)
    return os.path.isfile(output) or not os.path.exists(output)


def _run_unless_shards_gain(
    arguments: Arguments, tool: NativeTool, steps: list[Step]
) -> int | None:
    (name,) = arguments.inputs or ["-"]
    jobs = available_cores() if arguments["jobs"] is None else arguments["jobs"]
    if jobs < 1 or (name != "-" and (name[0] in "-@" or not os.path.isfile(name))):
        return None
    with _kept_input() if name == "-" else open(name, "rb") as file:
        with mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            if data[: len(BOM_UTF8)] == BOM_UTF8:  # the tool would refuse it
                return None
            shape, piped = shape_of(data), data[:] if name == "-" else b""
    is_serial = jobs == 1 or arguments["mlir-disable-threading"]
    if not (is_serial or arguments["no-implicit-module"] or asks_about_whole_run(tool)):
        is_plain = not any(flag.name in _PRINTING for flag, _ in arguments.given)
        is_plain = is_plain and not any("bytecode" in flag for flag in tool.flags)
        if divide(tool, steps, shape, Means(jobs), not is_plain)[0]:
            return None
    shared = {x.name: text for x, text in arguments.given if x.name in _THE_TOOLS_TOO}
    shared |= {"mlir-disable-threading": ""} if is_serial else {}
    words = [
        name,
        *tool.flags,
        *[Step(*each).flag for each in [*shared.items(), *arguments.passes]],
    ]
    finished = _run(tool, words, piped, arguments["output"])
    if finished.status not in (0, 1):
        return None
    sys.stderr.buffer.write(encode(without_unmet_expectations(finished.stderr)))
    return finished.status


def _kept_input() -> IO[bytes]:
    """A copy of standard input, which then takes its place, so that it can be read again."""
    file = scratch_file()
    with open(0, "rb", closefd=False) as source:
        shutil.copyfileobj(source, file)
    file.seek(0)
    os.dup2(file.fileno(), 0)
    return file


def _run(tool: NativeTool, words: list[str], piped: bytes, output: str) -> Finished:
    """An output file is replaced in one step, or left as it was."""
    ends: list[Finished] = []

    def write(target: str | int) -> None:
        path = target if isinstance(target, str) else f"/proc/{os.getpid()}/fd/{target}"
        ends.append(facts_of(tool).run([*words, "-o", path], piped, stdout="ours"))
        if ends[0].status != 0:
            raise _Failed

    with suppress(_Failed):
        if output in ("-", os.devnull):
            write(output)
        else:
            replace_file(os.path.realpath(output), write, False)
    return ends[0]


class _Failed(Exception):
    """The tool has failed, so what it wrote must not replace the output."""
