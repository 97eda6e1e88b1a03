"""An input file, and the output that is made of it."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TextIO

from ...ir import Context
from ...ir.blobs import CHUNK, Blob
from ...ir.text.resources import Piece, as_strings
from ...ir.text.source import first_line_not_utf8, text_of
from ..run.reports import PassReport
from .replacing import replace_file

_Bytes = bytes | memoryview
_Output = Piece | _Bytes | Iterator[_Bytes]

_BYTECODE = b"ML\xefR"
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
        self._pieces: list[_Output] = []

    def read_bytes(self, *, takes_bytecode: bool = False) -> bytes:
        """The input as it is stored. `Context.parse` reads a model fastest in this form."""
        path = self.input
        name = "standard input" if path == "-" else f"'{path}'"
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                data = file.read()
        except OSError as error:
            raise FileError(f"cannot open input file {name}: {error.strerror}") from None
        if data.startswith(_BYTECODE):
            if not takes_bytecode:
                raise FileError(f"{name} is MLIR bytecode; convert it to text with `mlir-opt`")
        elif line := first_line_not_utf8(data):
            raise FileError(f"{name} is not UTF-8 text, at line {line}; save it as UTF-8")
        return data

    def load(self, *, takes_bytecode: bool = False) -> str:
        """The text of the input. Bytecode, for a native tool, comes with surrogate escapes."""
        return text_of(self.read_bytes(takes_bytecode=takes_bytecode))

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return len(text)

    def writelines(self, lines: Iterable[_Output]) -> None:  # type: ignore[override]
        """Beside text, this takes bytes, and iterators of them that `save` will go through."""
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
            file.writelines(self._encoded())

    def _as_text(self) -> str:
        """All that was written, in a form that `write` takes again."""
        return b"".join(self._encoded()).decode("utf-8", "surrogateescape")

    def _encoded(self) -> Iterator[_Bytes]:
        for piece in self._pieces:
            if isinstance(piece, str):
                yield piece.encode("utf-8", "surrogateescape")
            elif isinstance(piece, (bytes, memoryview)):
                yield piece
            else:
                yield from piece.hex_chunks() if isinstance(piece, Blob) else piece


def write_output(file: TextIO, pieces: Iterable[Piece]) -> None:
    """Write a printed module. No more than a little of a weight is ever text at a time."""
    if isinstance(file, Translation):
        file.writelines(pieces)
    else:
        file.writelines(as_strings(pieces))
