"""What a pass does outside its process, such as writing a file, and the fence that stops that.

Such an effect cannot be taken back, so under `auto` a worker must not have it. Python raises an
audit event just before each one, and an audit hook that raises an exception prevents it.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from threading import local
from types import CodeType, FrameType
from typing import Any

from ..errors import NeedsCoordinator
from ..origins import is_foreign
from .modules import locate, package_of

_EFFECTS = {
    event: what
    for what, events in {
        "writes a file": """
            open os.chmod os.link os.mkdir os.remove os.rename os.rmdir os.symlink os.truncate
            os.utime
            """,
        "starts a program": "os.exec os.fork os.posix_spawn os.spawn os.system subprocess.Popen",
        "starts a thread": "_thread.start_joinable_thread _thread.start_new_thread",
        "uses the network": "socket.connect socket.getaddrinfo socket.sendto",
        "opens a database": "sqlite3.connect",
    }.items()
    for event in events.split()
}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_RAW_WRITES = ("copy_file_range", "pwrite", "pwritev", "sendfile", "splice", "write", "writev")
_UNREPEATABLE = re.compile(
    r"time\.(?!sleep|strptime|mktime|struct_time)|uuid\.uuid[1467]|secrets\."
    r"|os\.(urandom|getrandom)|random\.SystemRandom|tempfile\.mktemp"
)
_PRESENT_DATE = ("now", "today", "utcnow")

_THREAD = local()

UNAUDITED = (*_RAW_WRITES, "getrandom", "scandir", "urandom")
"""The functions of `os` whose use only shows in the names of the code."""

ASKING = ("starts a program", "uses the network", "opens a database")
"""The effects that bring an answer, which depends on more than can be observed."""

EVENTS = frozenset(_EFFECTS)
"""The audit events that may be effects."""

WAYS_OUT = (
    "If its anchors may run in any order and more than once, claim `register_pass(scratch=True)`, "
    "or ask for the `process` executor"
)


def effect_of(event: str, arguments: tuple[Any, ...]) -> str:
    """In words, what an audit event is about to do. It is empty if that changes nothing."""
    if event == "open" and (not arguments[2] & _WRITE_FLAGS or arguments[0] == os.devnull):
        return ""
    return _EFFECTS.get(event, "")


def unaudited_effect(borrowed: Collection[str], words: set[str]) -> str:
    """In words, an effect with no audit event that code with these names in it may have."""
    if any(f"os.{name}" in borrowed for name in _RAW_WRITES):
        return "writes a file"
    goes_below = words & {"stdout", "stderr"} and words & {"buffer", "fileno"}
    if goes_below or words & {"__stdout__", "__stderr__"}:
        return "writes below `sys.stdout` or `sys.stderr`, where that is not captured"
    return ""


def unrepeatable(borrowed: Collection[str], words: set[str]) -> str:
    """A function or class that gives code with these names in it another value on each call."""
    for name in sorted(borrowed):
        is_date = name.startswith("datetime.") and not words.isdisjoint(_PRESENT_DATE)
        if is_date or _UNREPEATABLE.match(name):
            return name
    return ""


def is_importing(caller: FrameType) -> bool:
    """Whether Python itself is looking for a module, or reading its code."""
    module = str(caller.f_globals.get("__name__"))
    return module.startswith(("importlib._bootstrap", "_frozen_importlib", "zipimport"))


@contextmanager
def without_effects() -> Iterator[None]:
    """Meanwhile, an effect on this thread raises `NeedsCoordinator` before it happens."""
    _add_hook()
    _THREAD.bars_effects = True
    try:
        yield
    finally:
        _THREAD.bars_effects = False


@cache
def _add_hook() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS and getattr(_THREAD, "bars_effects", False):
            if effect := effect_of(event, arguments):
                raise NeedsCoordinator(f"a pass {effect}")

    sys.addaudithook(audit)


def name_of(code: CodeType) -> tuple[str, str]:
    """What a function's code is called in every process."""
    return code.co_filename, code.co_qualname


class Fence:
    """Once it is `put_up`, the user's code below the frame `base` has no effect in this process.

    An audit hook cannot be removed, so this is only for a worker process of our own.
    """

    def __init__(self, base: FrameType) -> None:
        self.refusal = ""
        """Why work must go back to the coordinator, also if a pass has caught the exception."""
        self._base = base
        self._exempt: Collection[tuple[str, str]] | None = None

    def put_up(self, exempt: Collection[tuple[str, str]]) -> None:
        """`exempt` has the `name_of` each function that may have effects all the same."""
        if self._exempt is None:
            sys.addaudithook(self._audit)
        self._exempt = exempt

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS and (effect := effect_of(event, arguments)):
            if self._is_fenced(sys._getframe().f_back):
                self.refusal = f"a pass {effect}. {WAYS_OUT}"
                raise NeedsCoordinator(self.refusal)

    def _is_fenced(self, frame: FrameType | None) -> bool:
        """The outermost foreign function decides. A library may do anything on import."""
        if frame is None or is_importing(frame):
            return False
        outermost = None
        while frame is not None and frame is not self._base:
            if is_foreign(module := frame.f_globals.get("__name__")):
                outermost = frame.f_code
                if outermost.co_name == "<module>" and locate(package_of(module)).is_library:
                    return False
            frame = frame.f_back
        return outermost is not None and name_of(outermost) not in (self._exempt or ())
