"""What a `functools.cache` holds. Filling it is no write, but a program may clear or edit it."""

from __future__ import annotations

import gc
from collections.abc import Collection
from typing import Any
from weakref import WeakSet

from .snapshot import Snapshot

# A memo with few entries usually loads settings. A larger one grows with each run, and to tell the
# workers of that would keep them from ever being warm.
_MOST_ENTRIES = 16

_USED: WeakSet[Any] = WeakSet()


def snapshot_of(memo: Any, packages: Collection[str]) -> Snapshot:
    own = (type(memo), vars(memo), memo.__wrapped__)
    held = [x for x in gc.get_referents(memo) if not any(x is each for each in own)]
    return Snapshot([[x for x in held if not isinstance(x, type)]], packages, False)


def digest_if_small(memo: Any, packages: Collection[str]) -> bytes:
    is_small = 0 < memo.cache_info().currsize <= _MOST_ENTRIES
    return snapshot_of(memo, packages).digest if is_small else b""


def clear_outdated(memos: list[Any]) -> None:
    """For a worker that is given new state. What it has remembered under the old may not hold."""
    for memo in memos:
        if memo in _USED:
            memo.cache_clear()
        _USED.add(memo)
