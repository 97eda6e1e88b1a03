"""Regular expressions that cost nothing at start-up."""

from __future__ import annotations

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, text: Any, flags: int) -> None:
        self._source = (text, flags)

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(*self._source), name)
        return found


def regex(text: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, which it calls when a method is first used."""
    return cast(Any, _Deferred(text, flags))  # type: ignore[no-any-return]


def bytes_regex(text: bytes) -> re.Pattern[bytes]:
    return cast(Any, _Deferred(text, 0))  # type: ignore[no-any-return]
