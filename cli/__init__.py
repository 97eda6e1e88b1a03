"""The `nestpass-opt` and `nestpass-reduce` commands."""

from __future__ import annotations

import os
import sys

from .host import prepare_process

TYPE_CHECKING = False  # importing `typing` would take a while, during which Ctrl-C is not quiet
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

__all__ = ["main"]


def main(words: Sequence[str] | None = None) -> NoReturn:
    """Run `nestpass-opt` with these arguments, by default the process's own, and exit."""
    prepare_process()
    words = sys.argv[1:] if words is None else words
    may_name_tool = "NESTPASS_NATIVE" in os.environ or any(
        "-native" in x or "@" in x for x in words
    )
    # A program that has imported the library may have registered passes with the tool's names.
    if may_name_tool and f"{__name__.rpartition('.')[0]}.ir" not in sys.modules:
        from .passthrough import pass_through

        if (status := pass_through(words)) is not None:
            sys.exit(status)
    if not may_name_tool:
        from .early_reading import read_input_ahead

        read_input_ahead(words)
    from . import command

    command.main(words)
