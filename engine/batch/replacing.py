"""Replacing a file in one step, such that no part of the new one is ever left behind."""

from __future__ import annotations

import os
import signal
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_OPEN_FILES = "/proc/self/fd"
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


def replace_file(path: str, write: Callable[[int], None], keeps_equal: bool) -> None:
    """Call `write` with a descriptor, and put the result at `path`.

    With `keeps_equal`, a file that has this content already is left alone.
    """
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, f".nestpass-{os.urandom(6).hex()}")
    old = os.stat(path) if os.path.exists(path) else None
    mode = 0o666 if old is None else 0o600
    with _removed_at_the_end(temporary):
        unnamed = _open_unnamed(folder, mode)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        descriptor = os.open(temporary, flags, mode) if unnamed is None else unnamed
        try:
            write(descriptor)
            if unnamed is not None:  # any `src_dir_fd` makes this `linkat`, which follows the link
                os.link(f"{_OPEN_FILES}/{unnamed}", temporary, src_dir_fd=unnamed)
        finally:
            os.close(descriptor)
        if old is not None:
            if keeps_equal and _are_equal(temporary, path):
                return
            _take_permissions(temporary, old)
        os.replace(temporary, path)


def _open_unnamed(folder: str, mode: int) -> int | None:
    """A file that vanishes with this process however that ends, where the system has such files."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES):
        with suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, mode)
    return None


def _take_permissions(path: str, old: os.stat_result) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if os.stat(path).st_gid != old.st_gid:
        try:
            os.chown(path, -1, old.st_gid)
        except OSError:  # our own group then gets no more than everyone does
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    os.chmod(path, mode)


@contextmanager
def _removed_at_the_end(path: str) -> Iterator[None]:
    """Remove `path` on the way out, also when a signal would end the process at once."""

    def remove() -> None:
        with suppress(OSError):
            os.remove(path)

    def end(number: int, frame: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    numbers = []
    if threading.current_thread() is threading.main_thread():
        known = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
        numbers = [each for each in known if signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, end)
    try:
        yield
    finally:
        remove()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _are_equal(new: str, old: str) -> bool:
    from filecmp import cmp

    return os.access(old, os.R_OK) and cmp(new, old, shallow=False)
