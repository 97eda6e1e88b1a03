"""What an input shows about the tools that will read the output."""

from __future__ import annotations

import re
from math import prod
from typing import Final

from ..regex import regex

HLO_DIALECTS: Final = ("stablehlo", "chlo", "sdy")

_CUSTOM: Final = r"hlo\.(?:(?<=[\s={]stablehlo\.)|(?<=[\s={]chlo\.))\w++(?! =)"
_GENERIC: Final = r'"(?:stablehlo|chlo|sdy)\.[\w-]+"\('
_BYTES: Final = regex(r'"0x(0[01](?:0[01])++)"\s*>\s*:\s*\w+<((?:[0-9]{1,18}x)+)[su]?i1\b')


def _has_custom_hlo(text: str) -> bool:
    for found in re.finditer(_CUSTOM, text):
        before = text[max(found.start() - 1000, 0) : found.start()].rpartition("\n")[2]
        if "//" not in before and before.count('"') % 2 == 0:
            return True
    return "= sdy." in text


def _has_byte_bits(text: str) -> bool:
    start = text.find('"')  # one character is found many times faster than several
    while start >= 0 and (start := text.find('"0x0', start)) >= 0:
        found = _BYTES.match(text, start)
        if found and len(found[1]) == 2 * prod([int(each) for each in found[2].split("x")[:-1]]):
            return True
        start += 1
    return False


def habits_of(text: str) -> tuple[bool, str]:
    """`PrintOptions.generic_hlo` and `bit_layout` for the output of this input."""
    if "hlo." in text:
        if _has_custom_hlo(text):
            return False, "bytes"
        if re.search(_GENERIC, text):
            return True, "list"
    return False, "list" if _has_byte_bits(text) else "packed"
