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
    words, tool = sys.argv[1:] if words is None else words, None
    if "NESTPASS_NATIVE" in os.environ or any("-native" in word for word in words):
        from .head_start import started_tool

        tool = started_tool(words)
    from . import command

    command.main(words, tool)
