"""The input and output files."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable

from .arguments import UsageError


def read_input(path: str) -> str:
    name = "standard input" if path == "-" else f"'{path}'"
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read()
    except OSError as error:
        raise UsageError(f"cannot open input file {name}: {error.strerror}") from None
    if data.startswith(b"ML\xefR"):
        raise UsageError(f"{name} is MLIR bytecode; convert it to text with `mlir-opt`")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name} is not UTF-8 text, at line {line}; save it as UTF-8") from None


class Output(io.StringIO):
    """Collects the output in pieces, so that nothing is written before the run has ended."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def write(self, text: str) -> int:
        self.pieces.append(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:  # type: ignore[override]
        self.pieces.extend(lines)

    def save(self, path: str) -> None:
        """Write everything. An ordinary file is replaced in one step, or left as it was."""
        try:
            if path == "-":
                sys.stdout.flush()
                self._write(os.dup(1))
            elif (os.path.exists(path) and not os.path.isfile(path)) or path.startswith(_DEVICES):
                self._write(path)
            else:
                self._replace(os.path.realpath(path))
        except BrokenPipeError:
            raise
        except OSError as error:
            name = "standard output" if path == "-" else f"'{path}'"
            raise UsageError(f"cannot write {name}: {error.strerror}") from None

    def _write(self, target: str | int, mode: str = "w") -> None:
        with open(target, mode, 1 << 18, "utf-8", "surrogateescape", "") as file:
            file.writelines(self.pieces)

    def _replace(self, path: str) -> None:
        temporary = os.path.join(os.path.dirname(path), f".nestpass-{os.urandom(6).hex()}")
        try:
            self._write(temporary, "x")
            if os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            os.replace(temporary, path)
        finally:
            if os.path.exists(temporary):
                os.remove(temporary)


# These may stand for a file that someone holds open, which must not be replaced under them.
_DEVICES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
