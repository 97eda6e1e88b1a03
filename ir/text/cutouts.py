"""Long hex strings are cut out of an input before the rest becomes text.

Their digits stay in the input's bytes, as blobs. A short placeholder takes their place in the text.
"""

from __future__ import annotations

import os
from bisect import bisect_right
from typing import Final

from ..blobs import CHUNK, Blob
from ..regex import bytes_regex

SHORTEST: Final = 4096
"""How many digits a string must have to be cut out."""

ALIGNMENT_DIGITS: Final = 8
"""A resource's string starts with its alignment, which stays in the text."""

_PROBED: Final = 32
_STRIDE: Final = SHORTEST - _PROBED
_DIGITS: Final = bytes_regex(b"[0-9A-Fa-f]{%d}" % _PROBED)
_OF_BITS: Final = bytes_regex(rb'"\s*>\s*:\s*\w+<[0-9x]*[su]?i1\b')
_SHOWN: Final = 512  # digits at each end, which is more than a diagnostic quotes


class Cutouts:
    """What was cut out of one text. A placeholder is the `tag` and then a number."""

    def __init__(self) -> None:
        self.tag = f"?{os.urandom(8).hex()}?"  # no input can know it
        self.blobs: list[Blob] = []
        self._are_upper: list[bool] = []
        self.gaps = Gaps()

    def add(self, digits: memoryview, is_upper: bool, position: int) -> str:
        """Take digits that stand at this position of the text, and return their placeholder."""
        placeholder = f"{self.tag}{len(self.blobs)}"
        self.blobs.append(Blob.of_digits(digits, is_upper))
        self._are_upper.append(is_upper)
        self.gaps.add(position, position + len(placeholder), digits)
        return placeholder

    def blob_at(self, text: str, position: int) -> Blob | None:
        """The blob whose placeholder starts here. That goes on to the string's closing quote."""
        if not text.startswith(self.tag, position):
            return None
        return self.blobs[int(text[position + len(self.tag) : text.index('"', position)])]

    def split(self, text: str) -> tuple[list[str], list[int]]:
        """The text around its placeholders, and their numbers."""
        pieces = text.split(self.tag)
        numbers: list[int] = []
        for index in range(1, len(pieces)):
            end = pieces[index].index('"')
            numbers.append(int(pieces[index][:end]))
            pieces[index] = pieces[index][end:]
        return pieces, numbers

    def restore(self, text: str) -> str:
        """Put the digits back into a part of the text that holds whole strings."""
        if self.tag not in text:
            return text
        pieces, numbers = self.split(text)
        restored = [pieces[0]]
        for index, number in enumerate(numbers):
            digits = self.blobs[number].hex()
            restored += [digits if self._are_upper[number] else digits.lower(), pieces[index + 1]]
        return "".join(restored)

    def digested(self, text: str) -> str:
        """As `restore`, but with a digest in the place of the digits."""
        pieces, numbers = self.split(text)
        for index, number in enumerate(numbers):
            pieces[index] += f"\0{self.blobs[number].digest.hex()}{self._are_upper[number]}"
        return "".join(pieces)


class Gaps:
    """Where the placeholders are, so that columns count as in the input. It holds no blob."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._missing = [0]  # how many characters the text lacks before each, and after the last
        self._edges: list[tuple[str, str]] = []

    def add(self, start: int, end: int, digits: memoryview) -> None:
        self._starts.append(start)
        self._ends.append(end)
        self._missing.append(self._missing[-1] + len(digits) - (end - start))
        self._edges.append((str(digits[:_SHOWN], "ascii"), str(digits[-_SHOWN:], "ascii")))

    def missing(self, start: int, end: int) -> int:
        """How many more characters the input has between two positions than the text."""
        ends = self._ends
        return self._missing[bisect_right(ends, end)] - self._missing[bisect_right(ends, start)]

    def quoted(self, text: str, start: int, end: int) -> str:
        """A line at its full length. Digits too far from any token to be shown are zeros."""
        pieces: list[str] = []
        for index in range(bisect_right(self._ends, start), bisect_right(self._ends, end)):
            first, last = self._starts[index], self._ends[index]
            head, tail = self._edges[index]
            size = self._missing[index + 1] - self._missing[index] + last - first
            pieces += [text[start:first], head, "0" * (size - 2 * _SHOWN), tail]
            start = last
        pieces.append(text[start:end])
        return "".join(pieces)


def find_weights(data: bytes) -> list[tuple[int, int, bool]]:
    """The bounds of the digits of each long `dense<"0x...">` or resource, and if they are capitals.

    Any such string covers one of the places that are probed, so most of the input is never seen.
    """
    found: list[tuple[int, int, bool]] = []
    probe = 0
    while probe < len(data):
        if _DIGITS.match(data, probe):
            opening = data.rfind(b'"', max(probe - SHORTEST - ALIGNMENT_DIGITS, 0), probe)
            if opening >= 0 and data.startswith(b'"0x', opening):
                end = data.find(b'"', probe)
                if end < 0:
                    break
                weight = _weight(data, opening, end)
                if weight is not None:
                    found.append(weight)
                probe = end
        probe += _STRIDE
    return found


def _weight(data: bytes, opening: int, end: int) -> tuple[int, int, bool] | None:
    """What to cut out of a string. The parser reads what is in doubt, and reports any error."""
    before, start = data[max(opening - 80, 0) : opening].rstrip(), opening + len('"0x')
    if before.endswith(b":"):
        start += ALIGNMENT_DIGITS
    elif not before.endswith(b"dense<") or _OF_BITS.match(data, end):  # bits are stored unpacked
        return None
    if end - start < SHORTEST or (end - start) % 2:
        return None
    if _has_only(data, start, end, b"0123456789ABCDEF"):
        return start, end, True
    return (start, end, False) if _has_only(data, start, end, b"0123456789abcdef") else None


def _has_only(data: bytes, start: int, end: int, allowed: bytes) -> bool:
    for first in range(start, end, CHUNK):
        if data[first : min(first + CHUNK, end)].translate(None, allowed):
            return False
    return True
