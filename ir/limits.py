"""The limits that keep hostile or runaway input from exhausting the stack or memory."""

from __future__ import annotations

import gc
import sys
from threading import Lock
from typing import Final

MAX_NESTING: Final = 1000
"""How deep regions, types, attributes and affine expressions may nest."""

MAX_INTEGER_WIDTH: Final = 16_777_215
"""The widest integer type, as in MLIR."""

MAX_LITERAL_BYTES: Final = 1 << 28
"""How much data one list of numbers in the text may stand for."""

_FRAMES_PER_LEVEL: Final = 24
_YOUNG_OBJECTS: Final = 5_000_000


class Headroom:
    """Interpreter settings for work on large IR, held while any thread is inside a `with`.

    Recursion has room for `MAX_NESTING` levels, and the cycle collector runs seldom: it would
    otherwise rescan a growing module again and again. The host's settings return on exit.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        self._recursion = 0
        self._thresholds: tuple[int, ...] = ()

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._recursion = sys.getrecursionlimit()
                self._thresholds = tuple(gc.get_threshold())
                sys.setrecursionlimit(self._recursion + _FRAMES_PER_LEVEL * MAX_NESTING)
                if 0 < self._thresholds[0] < _YOUNG_OBJECTS:
                    gc.set_threshold(_YOUNG_OBJECTS, *self._thresholds[1:])

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                sys.setrecursionlimit(self._recursion)
                gc.set_threshold(*self._thresholds)


HEADROOM: Final = Headroom()
