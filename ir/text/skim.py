"""Finding where a body or an alias ends, without parsing it."""

from __future__ import annotations

from .scanner import balanced_end, comment_end, has_at, name_end, string_end


class Skimmer:
    """Jumps from one brace, quote or comment to the next. It only ever moves forward."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._opening = self._closing = self._quote = self._slash = -1
        self._last_start = self._last_end = -1

    def _find(self, needle: str, start: int) -> int:
        found = self._text.find(needle, start)
        return len(self._text) if found < 0 else found

    def region_end(self, start: int) -> int:
        """The position after the brace that closes the one at `start`; -1 if it takes a parse."""
        if start != self._last_start:  # the full parser asks again after the trie has missed
            self._last_start, self._last_end = start, self._region_end(start)
        return self._last_end

    def _region_end(self, start: int) -> int:
        text, depth, position = self._text, 0, start
        while True:
            if self._opening < position:
                self._opening = self._find("{", position)
            if self._closing < position:
                self._closing = self._find("}", position)
            if self._quote < position:
                self._quote = self._find('"', position)
            if self._slash < position:
                self._slash = self._find("/", position)
            position = min(min(self._opening, self._closing), min(self._quote, self._slash))
            if position == len(text):
                return -1
            if position == self._quote:
                position = string_end(text, position, len(text))
            elif position == self._slash:
                position = self._comment_end(position)
            else:
                depth += 1 if position == self._opening else -1
                position += 1
                if not depth:
                    return position
            if position < 0:
                return -1

    def _comment_end(self, start: int) -> int:
        text = self._text
        if text[start : start + 2] != "//":
            return start + 1
        end = comment_end(text, start, len(text))
        # Inside `#dialect.name<...>` two slashes are no comment, and only a parse can tell.
        matters = min(min(self._opening, self._closing), self._quote) < end
        return -1 if matters and text.find(">", start, end) >= 0 else end


def alias_end(text: str, start: int) -> int:
    """The end of a location or dialect attribute that ends its line; -1 if it takes a parse."""
    if text[start : start + 4] == "loc(":
        bracket = start + 3
    elif text[start : start + 1] == "#":
        bracket = name_end(text, start + 1, len(text))
        if text[bracket : bracket + 1] != "<":
            return -1
    else:
        return -1
    end = balanced_end(text, bracket, len(text))
    return end if end >= 0 and ends_definition(text, end) else -1


def ends_definition(text: str, end: int) -> bool:
    """Whether a line ends here, and what comes next is plainly not the type of an attribute."""
    if not has_at(text, end, "\n"):
        return False
    char = ord(text[end + 1]) if end + 1 < len(text) else 35
    return char == 35 or char == 33 or char == 34 or char == 109  # # ! " m
