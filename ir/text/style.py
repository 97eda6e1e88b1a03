"""What an input shows about the tools that will read the output."""

from __future__ import annotations

import re
from math import prod
from typing import Final

from ..regex import regex
from .options import PrintOptions
from .source import Source

_HLO_DIALECTS: Final = ("stablehlo", "chlo", "sdy")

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


def _style_of(text: str) -> tuple[bool, str]:
    """`PrintOptions.generic_hlo` and `bit_layout` for the output of this input."""
    if "hlo." in text:
        if _has_custom_hlo(text):
            return False, "bytes"
        if re.search(_GENERIC, text):
            return True, "list"
    return False, "list" if _has_byte_bits(text) else "packed"


class InputStyle:
    """The options that follow an input. Searching it takes time, and few printers need to."""

    def __init__(self, options: PrintOptions, source: Source | None) -> None:
        self._options = options
        self._source = source

    def settled(self) -> PrintOptions:
        options, source = self._options, self._source
        if source is None or (options.generic_hlo is not None and options.bit_layout):
            return options
        if source.style is None:
            source.style = _style_of(source.text)
        generic, layout = source.style
        generic = generic if options.generic_hlo is None else options.generic_hlo
        if layout == "bytes" and (generic or options.generic):  # MLIR 22 may read this too
            layout = "list"
        layout = options.bit_layout or layout
        self._options = options._replace(generic_hlo=generic, bit_layout=layout)
        return self._options

    def is_generic(self, dialect: str) -> bool:
        """Whether its operations print in generic form, although they have a syntax."""
        return dialect in _HLO_DIALECTS and self.settled().generic_hlo is True
