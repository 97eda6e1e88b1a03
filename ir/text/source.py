"""One input text, and what its parsers share."""

from __future__ import annotations

import os
from _thread import allocate_lock
from typing import TYPE_CHECKING, Final

from ..attributes.base import Attribute
from ..attributes.locations import FileLocation

if TYPE_CHECKING:
    from .aliases import Alias
    from .op_state import Opening
    from .plain import PlainAliases


_COUNTING: Final = allocate_lock()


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
        self.habits: tuple[bool, str] | None = None  # see `Habits`
        self.is_valid = False  # whether an eager read has found no error
        # Where each line starts, as far as any was asked for, and the one asked for last.
        self._line_starts = [0]
        self._last_line = (-1, "")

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
        index, starts, text = number - self.first_line, self._line_starts, self.text
        if index < 0:
            return None
        last = self._last_line
        if index == last[0]:
            return last[1]
        if len(starts) <= index:
            with _COUNTING:
                while len(starts) <= index:
                    end = text.find("\n", starts[-1])
                    if end < 0:
                        return None
                    starts.append(end + 1)
        end = text.find("\n", starts[index])
        line = as_text(text[starts[index] : end if end >= 0 else len(text)])
        self._last_line = (index, line)
        return line


class Span:
    """An operation in an input, from its name up to its location, and how to parse it alone."""

    def __init__(
        self,
        source: Source,
        bounds: tuple[int, int],
        place: int,
        last_line: int,
        default_dialect: str,
        aliases: int,
    ) -> None:
        self.source = source
        self.start, self.end = bounds
        self.place = place
        self.last_line = last_line
        self.default_dialect = default_dialect
        self.aliases = aliases  # how many are defined before it
        # How each region begins, if it is in the text. With these, its header need not be parsed.
        self.openings: list[Opening | None] | None = None

    def text(self) -> str:
        return self.source.text[self.start : self.end]
