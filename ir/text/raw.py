"""Scanning a copy of the text as bytes, which compiled code indexes far faster than a string.

The copy ends with a NUL, so that a loop over the characters of a name needs no other bound.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from mypy_extensions import i64


def raw_copy(text: str, start: int, end: int) -> bytes:
    """Each character of a `Source` stands for one byte."""
    return text[start:end].encode("latin-1", "replace") + b"\0"


# Beyond so many bytes, a slice compares faster than a loop. In interpreted code, it always does.
_LONGEST_LOOP: Final[i64] = 0 if hasattr(raw_copy, "__code__") else 16


def has_bytes(data: bytes, start: i64, expected: bytes) -> bool:
    size: i64 = len(expected)
    if size > _LONGEST_LOOP:
        return data[start : start + size] == expected
    if start + size > len(data):
        return False
    index: i64 = 0
    while index < size and data[start + index] == expected[index]:
        index += 1
    return index == size


def is_in_names(char: i64) -> bool:
    """Whether a name may have this character, which is no digit."""
    if char > 96:
        return char <= 122
    return 65 <= char <= 90 or char == 95 or char == 36 or char == 46 or char == 45  # _ $ . -


def raw_word_end(data: bytes, start: i64) -> i64:
    """As `word_end`."""
    end = start
    while True:
        char: i64 = data[end]
        if char == 45 or not (is_in_names(char) or 48 <= char <= 57):  # -
            return end
        end += 1


def raw_name_end(data: bytes, start: i64) -> i64:
    """As `name_end`."""
    end, is_number = start, 48 <= data[start] <= 57
    while True:
        char: i64 = data[end]
        if (char < 48 or char > 57) and (is_number or not is_in_names(char)):
            return end
        end += 1
