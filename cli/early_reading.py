"""Starting to read the input before the engine is imported, as for a model both take as long."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..engine.batch.reading import read_ahead
from . import flags
from .arguments import Arguments, UsageError

# A batch reads in its workers, and a plugin may fork or change the file while it loads.
_OBSTACLES = ("output-dir", "load-pass-plugin", "load-dialect-plugin", "load-dialect")


def read_input_ahead(words: Sequence[str]) -> None:
    with suppress(UsageError, OSError):  # the command reports these
        arguments = Arguments(flags.ALL, words)
        if len(arguments.inputs) == 1 and not any(arguments[each] for each in _OBSTACLES):
            read_ahead(arguments.inputs[0])
