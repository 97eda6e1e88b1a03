"""An `assemblyFormat`, as the list of tokens that a table holds."""

from __future__ import annotations

import re
from typing import Final

from .records import last_word

_TOKEN: Final = re.compile(r'`[^`]*`|"(?:[^"\\]|\\.)*"|\$\w+|custom\s*<\s*\w+\s*>|[\w-]+|\)\?|\S')


def tokens(syntax: str) -> list[str]:
    """A C++ argument of a directive keeps only its last word."""
    found: list[str] = []
    for token in _TOKEN.findall(syntax):
        if token[0] == '"':
            token = f'"{last_word(token)}"'
        found.append(token if token[0] == "`" else "".join(token.split()))
    return found
