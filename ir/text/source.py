"""One input text, and what its parsers share."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute
from ..attributes.locations import FileLocation

if TYPE_CHECKING:
    from .aliases import Alias
    from .plain import PlainAliases


def as_bytes(text: str) -> str:
    """Give each UTF-8 byte a character of its own, so that offsets and columns count bytes."""
    return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("latin-1")


def as_text(data: str) -> str:
    """Undo `as_bytes`."""
    return data if data.isascii() else data.encode("latin-1").decode("utf-8", "surrogateescape")


class Source:
    """An input. `identity` tells its `distinct` attributes and resources from all others."""

    def __init__(self, text: str, filename: str, first_line: int, implicit_module: bool) -> None:
        text = text.removeprefix("\ufeff")
        self.text = as_bytes(text.replace("\r\n", "\n") if "\r" in text else text)
        self.filename = filename
        self.first_line = first_line
        self.implicit_module = implicit_module
        self.identity = os.urandom(8).hex()
        self.location = FileLocation.get(filename, 0, 0)
        # Of the aliases that are not plain: where each value starts, and those parsed so far.
        self.alias_starts: dict[str, int] = {}
        self.alias_values: dict[str, Attribute] = {}
        self.plain: PlainAliases | None = None
        # The `{-# ... #-}` block as section, provider, key and the value's text.
        self.metadata: dict[str, dict[str, dict[str, str]]] = {}
        # Those that a lazy parse skipped and nobody has checked since.
        self.unchecked_aliases: dict[str, None] = {}
        self.is_valid = False  # whether an eager read has found no error
        # The line asked for last: its number, its start, and its text.
        self._cursor: tuple[int, int, str | None] = (first_line, 0, None)

    def unread(self) -> Source:
        """The same input, before any parser has seen it."""
        source = Source("", self.filename, self.first_line, self.implicit_module)
        source.text = self.text
        return source

    def alias_count(self) -> int:
        return len(self.alias_starts) + (0 if self.plain is None else len(self.plain.all))

    def plain_alias(self, name: str) -> Alias | None:
        return None if self.plain is None else self.plain.named(name)

    def line(self, number: int) -> str | None:
        line, start, text = self._cursor
        if number == line and text is not None:
            return text
        if number < line:
            line, start = self.first_line, 0
        while line < number:
            line, start = line + 1, self.text.find("\n", start) + 1
            if not start:
                return None
        if line != number:
            return None
        end = self.text.find("\n", start)
        text = as_text(self.text[start : end if end >= 0 else len(self.text)])
        self._cursor = (line, start, text)
        return text


class Span:
    """An operation in an input, from its name up to its location, and how to parse it alone."""

    def __init__(
        self, source: Source, start: int, end: int, place: int, default_dialect: str, aliases: int
    ) -> None:
        self.source = source
        self.start = start
        self.end = end
        self.place = place
        self.default_dialect = default_dialect
        self.aliases = aliases  # how many are defined before it

    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __reduce__(self) -> tuple[Any, ...]:
        where = (self.source, self.start, self.end, self.place)
        return Span, (*where, self.default_dialect, self.aliases)
