"""Whether a value would still be what it is after it has been copied out of a worker."""

from __future__ import annotations

import io
import pickle
from contextlib import suppress
from enum import Enum
from types import FunctionType, ModuleType

from ..errors import NeedsCoordinator
from ..origins import is_ours
from .snapshot import Snapshot
from .values import PLAIN

CROSS_BY_NAME = (type, FunctionType, ModuleType, Enum)


def refuse_shared(answer: object, snapshot: Snapshot) -> None:
    """Give the task back if it holds an object that the user's variables or memos may hold too."""

    class Finder(pickle.Pickler):
        def persistent_id(self, each: object) -> str | None:
            kind = type(each)
            if kind in PLAIN or isinstance(each, (tuple, frozenset)):
                return None
            if isinstance(each, CROSS_BY_NAME) or is_ours(kind.__module__):
                return "not followed"
            is_held = id(each) in snapshot.reached and not _is_constant(each)
            if is_held or (snapshot.memos and is_compared_by_identity(each)):
                raise NeedsCoordinator(f"it returns a `{kind.__name__}` that it shares")
            return None

    with suppress(Exception):  # what does not pickle is refused when it is sent
        Finder(io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(answer)


def is_compared_by_identity(value: object) -> bool:
    return type(value).__eq__ is object.__eq__ and not callable(value)


def _is_constant(value: object) -> bool:
    return type(value).__hash__ is not None and type(value).__eq__ is not object.__eq__
