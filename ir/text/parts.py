"""The `parts` of a declared type or attribute: writing them, and reading them again.

What it holds is spelled into its text, except for what printing or a symbol table must still
find there: aliases, `distinct` ids, resources, symbols, and anything very long.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeVar

from ..attributes.base import (
    Attribute,
    Type,
    alias_stem,
    is_split,
    spell_bare_with,
    spell_with,
    text_length,
)
from ..attributes.builtin import DistinctAttr, SymbolRefAttr
from ..attributes.dense import DenseResourceAttr
from ..attributes.dialect import Parts
from ..blobs import Blob
from ..core.context import context_with_all_dialects
from .options import PrintOptions
from .parser import Parser
from .print_memo import PrintMemo
from .printer import Printer
from .reading import read_alone
from .source import Source
from .speller import MarkingSpeller

T = TypeVar("T")

_LONGEST_SPELLED: Final = 100_000
_OPTIONS: Final = PrintOptions()


class _PartsSpeller(MarkingSpeller):
    def __init__(self) -> None:
        super().__init__(_OPTIONS.hex_above, -1, False, None)
        self.kept: dict[Attribute, int] = {}

    def spell(self, attribute: Attribute) -> str:
        if not _is_kept(attribute):
            return spell_with(attribute, self)
        return f"\0{self.kept.setdefault(attribute, len(self.kept))}\0"

    def spell_bare(self, attribute: Attribute) -> str:
        return self.spell(attribute) if _is_kept(attribute) else spell_bare_with(attribute, self)

    def hex_digits(self, blob: Blob) -> str:
        return blob.hex()


def _is_kept(attribute: Attribute) -> bool:
    if alias_stem(attribute) or is_split(attribute) or text_length(attribute) > _LONGEST_SPELLED:
        return True
    return isinstance(attribute, (DistinctAttr, DenseResourceAttr, SymbolRefAttr))


class PartsWriter:
    """Collects as parts what is written to its `printer`."""

    def __init__(self, mnemonic: str) -> None:
        memo = PrintMemo(_OPTIONS)
        self._speller = _PartsSpeller()
        memo.speller = self._speller
        self.printer = Printer(memo)
        self.printer.write(mnemonic)

    def parts(self) -> Parts:
        kept, pieces = list(self._speller.kept), "".join(self.printer._out).split("\0")
        return tuple([kept[int(each)] if i & 1 else each for i, each in enumerate(pieces)])


def read_parts(parts: Parts, start: int, read: Callable[[Parser], T]) -> T:
    """What `read` makes of all the text of `parts` from `start` on. Raises `ParseError`."""
    aliases: dict[str, Attribute] = {}
    pieces: list[str] = []
    for each in parts:
        if isinstance(each, (str, SymbolRefAttr)):
            pieces.append(str(each))
        else:
            name = f"{'!' if isinstance(each, Type) else '#'}part{len(aliases)}"
            aliases[name] = each
            pieces.append(name + " ")
    source = Source("".join(pieces), "<string>", 1, True)
    source.alias_values = aliases
    source.alias_starts = dict.fromkeys(aliases, -2)  # before the text, and none being defined
    return read_alone(context_with_all_dialects(), source, read, start)
