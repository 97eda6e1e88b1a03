"""The quoting and splitting of pipeline text, whatever the values mean."""

from __future__ import annotations

import re

from ...ir.regex import regex

_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_QUOTED = regex("\"[^\"]*\"|'[^']*'")


class TextError(ValueError):
    """A fault at an offset in pipeline text."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def skip(text: str, start: int, end: int, brackets: str = "{") -> int:
    """The offset after the character, quoted string or bracketed run at `start`."""
    closers: list[str] = []
    position = start
    while position < end:
        char = text[position]
        if char in "\"'":
            position = text.find(char, position + 1, end)
            if position < 0:
                raise TextError(f"missing closing {char} while processing pass options", start)
        elif char in brackets:
            closers.append(_CLOSERS[char])
        elif closers and char == closers[-1]:
            closers.pop()
        position += 1
        if not closers:
            return position
    raise TextError(f"missing closing '{closers[0]}' while processing pass options", start)


def split(text: str, start: int, end: int, separators: str, brackets: str) -> list[tuple[int, int]]:
    """The spans between the separators that stand outside quotes and brackets."""
    spans, position = [], start
    while position < end:
        if text[position] in separators:
            spans.append((start, position))
            start = position = position + 1
        else:
            position = skip(text, position, end, brackets)
    return [*spans, (start, end)]


def strip(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def unbrace(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the spaces and the one pair of braces around it."""
    start, end = strip(text, start, end)
    if start < end and text[start] == "{" and skip(text, start, end) == end:
        return strip(text, start + 1, end - 1)
    return start, end


def unquote(text: str, start: int, end: int) -> str:
    """A value without its braces or quotes. Quoted pieces that touch are joined, as in a shell."""
    value = text[slice(*strip(text, start, end))]
    pieces = _QUOTED.findall(value)
    if pieces and "".join(pieces) == value:
        return "".join(piece[1:-1] for piece in pieces)
    return text[slice(*unbrace(text, start, end))]


def quote(value: str, in_list: bool = False) -> str:
    """Write a value so that `unquote` gives it back, in MLIR's spelling where it has one."""
    if not value:
        return '""' if in_list else ""
    if _is_balanced(value) and not re.search("[\"']|^[{\\s]|\\s$", value):
        separators = " \t\n\r," if in_list else " \t\n\r"
        is_one_piece = len(split(value, 0, len(value), separators, "{")) == 1
        return value if is_one_piece else f"{{{value}}}"
    pieces = re.findall('"+|[^"]+', value)
    return "".join(f"'{piece}'" if piece[0] == '"' else f'"{piece}"' for piece in pieces)


def _is_balanced(value: str) -> bool:
    closers: list[str] = []
    for char in value:
        if char in _CLOSERS:
            closers.append(_CLOSERS[char])
        elif char in "})]" and (not closers or closers.pop() != char):
            return False
    return not closers
