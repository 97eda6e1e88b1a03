"""An input file, and the output that is made of it."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

from ...ir import Context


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
        self._pieces: list[str] = []

    def load(self, *, takes_bytecode: bool = False) -> str:
        """The text of the input. Bytecode, for a native tool, comes with surrogate escapes."""
        path = self.input
        name = "standard input" if path == "-" else f"'{path}'"
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                data = file.read()
        except OSError as error:
            raise FileError(f"cannot open input file {name}: {error.strerror}") from None
        if data.startswith(b"ML\xefR"):
            if takes_bytecode:
                return data.decode("utf-8", "surrogateescape")
            raise FileError(f"{name} is MLIR bytecode; convert it to text with `mlir-opt`")
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise FileError(f"{name} is not UTF-8 text, at line {line}; save it as UTF-8") from None

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:  # type: ignore[override]
        self._pieces.extend(lines)

    def save(self) -> None:
        """Write the output. An ordinary file is replaced in one step, or left as it was."""
        self._save(False)

    def _save(self, keeps_equal: bool) -> None:
        path = self.output
        try:
            if path == "-":
                sys.stdout.flush()
                self._write(os.dup(1))
            elif (os.path.exists(path) and not os.path.isfile(path)) or path.startswith(_DEVICES):
                self._write(path)
            else:
                self._replace(os.path.realpath(path), keeps_equal)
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

    def _write(self, target: str | int, mode: str = "w") -> None:
        with open(target, mode, 1 << 18, "utf-8", "surrogateescape", "") as file:
            file.writelines(self._pieces)

    def _replace(self, path: str, keeps_equal: bool) -> None:
        temporary = os.path.join(os.path.dirname(path), f".nestpass-{os.urandom(6).hex()}")
        try:
            self._write(temporary, "x")
            if os.path.exists(path):
                if keeps_equal and _are_equal(temporary, path):
                    return
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            os.replace(temporary, path)
        finally:
            if os.path.exists(temporary):
                os.remove(temporary)


def _are_equal(new: str, old: str) -> bool:
    from filecmp import cmp

    return os.access(old, os.R_OK) and cmp(new, old, shallow=False)


# These may stand for a file that someone holds open, which must not be replaced under them.
_DEVICES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
