"""What a call of the tool may read besides its input: variables of the environment, and files.

Another program's reads cannot be watched, so this goes by the names that it could know.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ...ir.bytecode import format
from ...ir.bytecode.sections import File
from ...ir.bytecode.varints import Malformed, Unknown
from .calls import Call, Input
from .identity import paths_in, with_responses
from .listed import ignores_locations, passes_of, uses_other_files
from .tool import facts_of

# These differ from one command or window to the next, and the tool writes to no terminal.
_OF_THE_SHELL = frozenset(["_", "OLDPWD", "SHLVL", "SHELL", "TERM", "LINES", "COLUMNS"])
# A string with a dot or a slash, unless it is a location's file or that of debug information.
_PATH = rb'"(?<!di_file<")([^"\n./]{0,255}+[./][^"\n]{1,1024}+)(?="(?!:\d))'


class Reads(NamedTuple):
    variables: dict[str, str]
    paths: list[str]  # not all of them exist
    doubt: str  # why the call must not be cached, if it must not


def reads_of(call: Call, source: Input) -> Reads:
    passes = [each for step in call.steps for each in passes_of(call.tool, step)]
    values = [flag.partition("=")[2] for flag in call.tool.flags]
    values += [step.options for step in [*call.steps, *passes]]
    values += with_responses([flag for flag in call.tool.flags if flag.startswith("@")])
    paths = [x for x in paths_in(values) if not any(f"{x}=" in value for value in values)]
    facts = facts_of(call.tool)
    doubt = facts.doubt
    for step in filter(uses_other_files, passes):
        doubt = f"'{step.name}' may write files or start programs"
    for path in paths:
        if os.path.exists(path) and not os.path.isfile(path):
            doubt = f"an option names '{path}', which is not a regular file"
    if doubt or ignores_locations(call.tool, call.steps):  # the passes that we know read nothing
        return Reads({}, paths, doubt)
    variables = {x: os.environ[x] for x in facts.mentioned(os.environ.keys() - _OF_THE_SHELL)}
    try:
        named = [*paths_in(variables.values()), *_strings_in(source)]
    except (Malformed, Unknown):
        return Reads({}, paths, "the strings in its bytecode cannot be read")
    # One that is missing counts too, so that a call which makes it is not kept.
    files = [x for x in named if os.path.isfile(x) or not os.path.exists(x)]
    return Reads(variables, paths + [x for x in files if x != source.filename], "")


def _strings_in(source: Input) -> list[str]:
    if source.is_text:
        found = re.findall(_PATH, source.data)
    else:
        section = File(source.data).section(format.STRINGS)
        section.numbers()
        found = source.data[section.position : section.end].split(b"\0")
    return [os.fsdecode(each) for each in sorted(set(found))]
