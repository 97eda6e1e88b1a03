"""The `nestpass-reduce` command."""

from __future__ import annotations

from ..host import prepare_process

TYPE_CHECKING = False  # importing `typing` would take a while, during which Ctrl-C is not quiet
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

__all__ = ["main"]


def main(words: Sequence[str] | None = None) -> NoReturn:
    """Run `nestpass-reduce` with these arguments, by default the process's own, and exit."""
    prepare_process()
    from . import command

    command.main(words)
