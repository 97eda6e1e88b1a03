"""The command's own errors, which name a native tool if one might help."""

from __future__ import annotations

import re
import sys

from .arguments import Arguments

_UNKNOWN = "[^']' does not refer to a registered pass|unknown flag or pass|is a flag of mlir-opt"


def complain(arguments: Arguments | None, problem: object, place: str = "nestpass-opt") -> None:
    first, newline, rest = str(problem).partition("\n")
    if arguments is not None and arguments.tool is None and re.search(_UNKNOWN, first):
        from shutil import which

        names = ["mlir-opt", *[f"mlir-opt-{version}" for version in range(30, 19, -1)]]
        if found := next(filter(which, names), None):  # it is looked for, but never run
            first += f" (--native={found} adds the passes, flags and syntax of that tool)"
    print(f"{place}: error: {first}{newline}{rest}", file=sys.stderr)
