"""The command's own errors, which name a native tool if one might help."""

from __future__ import annotations

import sys

from ..engine.pipeline.container import UnknownPassError
from .arguments import Arguments, UnknownFlagError


def complain(arguments: Arguments | None, problem: object, place: str = "nestpass-opt") -> None:
    first, newline, rest = str(problem).partition("\n")
    is_unknown = isinstance(problem, UnknownFlagError | UnknownPassError)
    if is_unknown and arguments is not None and arguments.tool is None:
        from shutil import which

        names = ["mlir-opt", *[f"mlir-opt-{version}" for version in range(30, 19, -1)]]
        if found := next(filter(which, names), None):  # it is looked for, but never run
            first += f" (--native={found} adds the passes, flags and syntax of that tool)"
    print(f"{place}: error: {first}{newline}{rest}", file=sys.stderr)
