"""Lines that differ only in their symbols, as calls and the headers of functions often do."""

from __future__ import annotations

from ..attributes.base import Attribute
from ..attributes.builtin import (
    DictAttr,
    StringAttr,
    SymbolRefAttr,
    dictionary_of,
    entries_of,
)
from ..attributes.types import NONE
from ..core.signature import Signature
from .scanner import is_letter


class _Mention:
    """An attribute that is made of symbols of the line. `holes` says which, in order."""

    def __init__(self, name: str, holes: list[int], is_string: bool) -> None:
        self.name = name
        self.holes = holes
        self.is_string = is_string


class Renaming:
    """How the signature of one line changes with its symbols, each of which starts with its `@`.

    A symbol may be replaced only once a full parse has shown that nothing else changes with it.
    """

    def __init__(self, signature: Signature, symbols: list[str]) -> None:
        self._signature = signature
        self._symbols = symbols
        self._firsts = [symbols.index(each) for each in symbols]
        self._is_free = [False] * len(symbols)
        self._properties = _mentions(signature.properties, symbols)
        self._attributes = _mentions(signature.attributes, symbols)

    def confirm(self, symbols: list[str], parsed: Signature) -> None:
        """Note what a full parse has made of the same line with these symbols."""
        if self._fits(symbols, True) and self._renamed(symbols) is parsed:
            for index, symbol in enumerate(symbols):
                if symbol != self._symbols[index]:
                    self._is_free[index] = True

    def signature(self, symbols: list[str]) -> Signature | None:
        """That of the line with these symbols; `None` if that takes a parse."""
        return self._renamed(symbols) if self._fits(symbols, False) else None

    def _fits(self, symbols: list[str], all_are_free: bool) -> bool:
        """Where the first line repeats a symbol, no one can tell which of them went where."""
        for index, symbol in enumerate(symbols):
            if symbol != symbols[self._firsts[index]]:
                return False
            if symbol != self._symbols[index]:
                is_free = all_are_free or self._is_free[index]
                if not (is_free and _is_valid(symbol) and _is_valid(self._symbols[index])):
                    return False
        return True

    def _renamed(self, symbols: list[str]) -> Signature:
        names, old = [each[1:] for each in symbols], self._signature
        properties = _with_names(old.properties, self._properties, names)
        attributes = _with_names(old.attributes, self._attributes, names)
        return old.kind.signature(properties, attributes, old.types)


def _is_valid(symbol: str) -> bool:
    return len(symbol) > 1 and is_letter(ord(symbol[1]))


def _mentions(dictionary: DictAttr, symbols: list[str]) -> list[_Mention]:
    found: list[_Mention] = []
    for name, value in entries_of(dictionary).items():
        path: list[str] = []
        if isinstance(value, SymbolRefAttr):
            path = ["@" + each for each in value.path]
        elif isinstance(value, StringAttr) and value.type is NONE:
            path = ["@" + value.value]
        if path and all(each in symbols for each in path):
            holes = [symbols.index(each) for each in path]
            found.append(_Mention(name, holes, isinstance(value, StringAttr)))
    return found


def _with_names(dictionary: DictAttr, mentions: list[_Mention], names: list[str]) -> DictAttr:
    if not mentions:
        return dictionary
    entries: dict[str, Attribute] = entries_of(dictionary).copy()
    for each in mentions:
        path = [names[hole] for hole in each.holes]
        entries[each.name] = StringAttr.get(path[0]) if each.is_string else SymbolRefAttr.get(*path)
    return dictionary_of(entries)
