"""Outputs that have come from workers, and that are not yet sure to stand.

If a pass changes a variable on one file, what workers have made of the later files is dropped. So
an output must not replace the old one before all the files that precede it are done.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import IO

from ..jobs.results import Outcome, Replaced
from .files import FileError, Translation


class HeldOutputs:
    """They wait in a temporary file. `fail` is told of an output that cannot be written."""

    def __init__(self, fail: Callable[[Outcome, str], object]) -> None:
        self._fail = fail
        self._spool: IO[bytes] | None = None
        self._waiting: dict[int, tuple[Outcome, Translation, int, int]] = {}  # with start and size
        self._done: set[int] = set()
        self._first_open = 0

    def note_done(self, index: int) -> None:
        self._done.add(index)

    def add(self, file: Translation, outcome: Outcome, is_final: bool) -> None:
        """Take the output out of an outcome, if it has one. Save all that are now sure to stand."""
        self.note_done(outcome.index)
        if isinstance(outcome.result, Replaced):
            data, outcome.result.new = outcome.result.new, None
            if is_final or outcome.index == self._first_open:
                self._write(file, outcome, data)
            else:
                self._hold(file, outcome, data)
        while self._first_open in self._done:
            if self._first_open in self._waiting:
                self.save(self._waiting[self._first_open][0])
            self._first_open += 1

    def _hold(self, file: Translation, outcome: Outcome, data: bytes) -> None:
        from tempfile import TemporaryFile

        try:
            spool = self._spool = self._spool or TemporaryFile()
            start = spool.seek(0, os.SEEK_END)
            spool.write(data)
            spool.flush()
        except OSError as error:
            self._fail(outcome, f"cannot hold '{file.output}' for later: {error.strerror}")
        else:
            self._waiting[outcome.index] = (outcome, file, start, len(data))

    def save(self, outcome: Outcome) -> None:
        """Write its output, if that is still held. Its file may have been compiled again since."""
        held = self._waiting.pop(outcome.index, None)
        if held is not None and held[0] is outcome and self._spool is not None:
            self._spool.seek(held[2])
            self._write(held[1], outcome, self._spool.read(held[3]))

    def _write(self, file: Translation, outcome: Outcome, data: bytes) -> None:
        file.writelines([iter([data])])
        try:
            file._save_in_folder()
        except FileError as error:
            self._fail(outcome, str(error))

    def close(self) -> None:
        if self._spool is not None:
            self._spool.close()
