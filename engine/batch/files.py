"""An input file, and the output that is made of it."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

from ...ir import Context, PrintOptions
from ...ir.blobs import CHUNK
from ...ir.body.section import MAGIC
from ...ir.text.resources import Piece, as_chunks, as_strings
from ...ir.text.source import first_line_not_utf8, text_of
from ..runner.reports import PassReport
from .reading import read_file
from .replacing import replace_file

# These may stand for a file that someone holds open, which must not be replaced under them.
_DEVICES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


class FileError(ValueError):
    """A file cannot be read or written, or the outputs of a batch would clash."""


class Translation(io.StringIO):
    """One input and its output, as paths or `-`. What is written to this waits for `save`."""

    def __init__(self, input: str, output: str) -> None:
        super().__init__()
        self.input = input
        self.output = output
        self.ok = False
        """After a batch, whether the output was written."""
        self.context = Context()
        """In a batch, the context to parse in. A driver that makes its own puts it here."""
        self.reports: list[PassReport] = []
        """After a batch, what the passes have reported on it. Each anchor is only a header."""
        self._pieces: list[Piece] = []

    def read_bytes(self) -> bytes:
        """The input as it is stored. `Context.parse` reads a model fastest in this form."""
        name = self._input_name()
        try:
            data = read_file(self.input)
        except OSError as error:
            raise FileError(f"cannot open input file {name}: {error.strerror}") from None
        if not data.startswith(MAGIC) and (line := first_line_not_utf8(data)):
            raise FileError(f"{name} is not UTF-8 text, at line {line}; save it as UTF-8")
        return data

    def load(self, *, takes_bytecode: bool = False) -> str:
        """The text of the input. Bytecode, if that is taken, comes with surrogate escapes."""
        data = self.read_bytes()
        if data.startswith(MAGIC) and not takes_bytecode:
            raise FileError(f"{self._input_name()} is MLIR bytecode, not text")
        return text_of(data)

    def _content(self) -> str | bytes:
        """What a batch's driver gets: the text, or the bytes of bytecode."""
        data = self.read_bytes()
        return data if data.startswith(MAGIC) else text_of(data)

    def _input_name(self) -> str:
        return "standard input" if self.input == "-" else f"'{self.input}'"

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return len(text)

    def writelines(self, lines: Iterable[Piece]) -> None:  # type: ignore[override]
        """Beside text, this takes the weights and bytecode that `save` will go through."""
        self._pieces.extend(lines)

    def save(self) -> None:
        """Write the output. An ordinary file is replaced in one step, or left as it was."""
        self._save(False)

    def _save(self, keeps_equal: bool) -> None:
        path = self.output
        try:
            if path == "-":
                sys.stdout.flush()
                self._write(1)
            elif (os.path.exists(path) and not os.path.isfile(path)) or path.startswith(_DEVICES):
                self._write(path)
            else:
                replace_file(os.path.realpath(path), self._write, keeps_equal)
        except BrokenPipeError:
            raise
        except OSError as error:
            name = "standard output" if path == "-" else f"'{path}'"
            raise FileError(f"cannot write {name}: {error.strerror}") from None
        finally:
            self._pieces.clear()

    def _save_in_folder(self) -> None:
        """An output that would not change is left alone, so that build systems redo nothing."""
        with suppress(OSError):  # the write will say what is wrong
            os.makedirs(os.path.dirname(self.output), exist_ok=True)
        self._save(True)

    def __repr__(self) -> str:
        return f"<Translation of '{self.input}' to '{self.output}'>"

    def _write(self, target: str | int) -> None:
        with open(target, "wb", CHUNK // 2, closefd=isinstance(target, str)) as file:
            file.writelines(as_chunks(self._pieces))

    def _as_bytes(self) -> bytes:
        """All that was written."""
        return b"".join(as_chunks(self._pieces))


def check_output(file: IO[Any], options: PrintOptions | None) -> None:
    """Raise `TypeError` or `ValueError` unless `write_output` will be able to write to `file`."""
    if options is None or options.bytecode_version is None:
        if isinstance(file, (io.RawIOBase, io.BufferedIOBase)) or not hasattr(file, "writelines"):
            raise TypeError(f"the output must be an open text file, not {type(file).__name__}")
        return
    from ...ir.bytecode.output import check_version

    check_version(options.bytecode_version)
    is_text = isinstance(file, io.TextIOBase) and not isinstance(file, Translation)
    if is_text or not hasattr(file, "writelines"):
        raise TypeError(f"bytecode needs a file that is open for bytes, not {type(file).__name__}")


def write_output(file: IO[Any], pieces: Iterable[Piece], options: PrintOptions) -> None:
    """Write a printed module. No more than a little of a weight is ever converted at a time."""
    if isinstance(file, Translation):
        file.writelines(pieces)
    else:
        file.writelines((as_strings if options.bytecode_version is None else as_chunks)(pieces))
