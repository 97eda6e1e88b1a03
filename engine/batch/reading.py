"""Reading a file, perhaps begun on a thread while the command imports the rest of the engine."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

_WORTH_A_THREAD = 16_000_000  # bytes
_BEGUN: dict[str, Callable[[], list[bytes]]] = {}


def read_ahead(path: str) -> None:
    """Begin to read a large file. Call `read_file` on it before anything forks."""
    if path == "-" or not os.path.isfile(path) or os.path.getsize(path) < _WORTH_A_THREAD:
        return
    from threading import Thread

    found: list[bytes] = []

    def read() -> None:
        with suppress(OSError, MemoryError):  # `read_file` then meets the error itself
            found.append(_read(path))

    def wait() -> list[bytes]:
        thread.join()
        return found

    thread = Thread(target=read, daemon=True)
    with suppress(RuntimeError):  # the system allows no more threads
        thread.start()
        _BEGUN[path] = wait


def read_file(path: str) -> bytes:
    """The path `-` is standard input."""
    found = _BEGUN.pop(path, list)()
    return found.pop() if found else _read(path)


def _read(path: str) -> bytes:
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
        return file.read()
