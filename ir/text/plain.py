"""The aliases of an input that need neither parsing nor printing.

Debug information is mostly aliases that pass through unchanged. One is *plain* if it is a location
or LLVM metadata, is written just as we would print it, holds only plain aliases, and equals no
other. A lazy parse cuts it into parts, from which the join writes it out again; it becomes an
attribute only if something asks. Any other alias is left to the parser, which reports all errors.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, cast

from ..attributes.base import Attribute, adopt, interned, unique
from ..attributes.builtin import UNIT, DistinctAttr
from ..attributes.dialect import DialectAttr
from ..attributes.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
)
from ..attributes.types import NONE
from .aliases import Alias
from .scanner import unescape
from .source import Source

if TYPE_CHECKING:
    from mypy_extensions import i64

LOC: Final = "#loc"
LLVM: Final = "#llvm."
# How the parts of each kind of location begin. These very objects, so `is` tells the kinds apart.
NOWHERE: Final = "loc(unknown)"
CALL: Final = "loc(callsite("
FUSED: Final = "loc(fused["
FUSED_WITH: Final = "loc(fused<"


class PlainAliases(Location):
    """The plain aliases of one source.

    It is also the base of their compact locations: the place of number `n` is `~n`.
    """

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self.all: list[Alias] = []
        self._by_name: dict[bytes, Alias] = {}
        # Most are named `#loc1`, `#loc2` and so on, and a list finds those with no hashing.
        self._by_suffix: list[Alias | None] = []
        self._most_suffixes: i64 = len(source.text) // 8
        self.by_parts: dict[tuple[object, ...], Alias] = {}
        self.by_value: dict[Attribute, Alias] = {}

    def suffix(self, data: bytes, start: i64, end: i64) -> i64:
        """The `n` of a name `#locn`, if that is fit for the list; else 0."""
        if end - start < 5 or end - start > 13 or data[start + 4] == 48:  # 0
            return 0
        if data[start] != 35 or data[start + 1] != 108:  # #l
            return 0
        if data[start + 2] != 111 or data[start + 3] != 99:  # oc
            return 0
        suffix: i64 = 0
        for index in range(start + 4, end):
            char: i64 = data[index]
            if char < 48 or char > 57:
                return 0
            suffix = 10 * suffix + char - 48
        if suffix >= self._most_suffixes:
            return 0
        return suffix

    def find(self, data: bytes, start: i64, end: i64) -> Alias | None:
        """The alias whose name is `data[start:end]`."""
        suffix = self.suffix(data, start, end)
        if not suffix:
            return self._by_name.get(data[start:end])
        return self._by_suffix[suffix] if suffix < len(self._by_suffix) else None

    def named(self, name: str) -> Alias | None:
        return self.find(name.encode("latin-1"), 0, len(name))

    def add(self, alias: Alias, data: bytes, start: i64, end: i64) -> None:
        """Keep an alias, whose name is `data[start:end]`."""
        known, suffix = self._by_suffix, self.suffix(data, start, end)
        if not suffix:
            self._by_name[data[start:end]] = alias
        else:
            if len(known) <= suffix:
                known.extend([None] * (2 * suffix - len(known)))
            known[suffix] = alias
        self.all.append(alias)

    def place(self, data: bytes, start: i64, end: i64) -> int:
        """The place that stands for the known location so named; 0 if that takes the attribute."""
        alias = self.find(data, start, end)
        if alias is None or alias.stem is not LOC or alias.parts[0] is NOWHERE:
            return 0
        return ~alias.number

    def _at(self, place: int) -> Location:
        return cast(Location, self.value(self.all[~place]))

    def value(self, wanted: Alias) -> Attribute:
        pending = [wanted]
        while wanted.value is None:
            alias, count = pending[-1], len(pending)
            children: list[Attribute] = []
            for index in range(1, len(alias.parts), 2):
                child = cast(Alias, alias.parts[index])
                if child.value is None:
                    pending.append(child)
                else:
                    children.append(child.value)
            if len(pending) == count:
                made = alias.value or _attribute(alias, children)
                self.by_value[made] = pending.pop()
                alias.value = made
        return wanted.value

    def __reduce__(self) -> tuple[Any, ...]:
        return _plain_aliases_of, (self._source,)


def _plain_aliases_of(source: Source) -> PlainAliases | None:
    return source.plain


def _attribute(alias: Alias, children: list[Attribute]) -> Attribute:
    first = cast(str, alias.parts[0])
    if alias.stem is not LOC:
        return _metadata(alias, children)
    if first is NOWHERE:
        return UNKNOWN
    if first is CALL:
        return CallSiteLocation.get(cast(Location, children[0]), cast(Location, children[1]))
    if first is FUSED or first is FUSED_WITH:
        metadata = children.pop(0) if first is FUSED_WITH else None
        return FusedLocation.get([cast(Location, each) for each in children], metadata)
    end = first.rfind('"')
    name, rest = unescape(first[5:end]), first[end + 1 : -1]
    if not rest:
        return NameLocation.get(name, cast(Location, children[0]) if children else None)
    numbers = [int(each) if each else -1 for each in rest[1:].replace(" to ", ":").split(":")]
    return FileLocation.get(name, *numbers)


def _metadata(alias: Alias, children: list[Attribute]) -> Attribute:
    parts: list[str | Attribute] = []
    for index in range(0, len(alias.parts), 2):
        piece = cast(str, alias.parts[index])
        if index:
            parts.append(children[index // 2 - 1])
        else:
            piece = piece[len(LLVM) :]
        while alias.has_markers and "\0" in piece:
            before, marker, after = piece.split("\0", 2)
            parts.append(before.removesuffix("distinct["))
            parts.append(unique((DistinctAttr, marker[1:-1], UNIT)))
            piece = after.removeprefix("]<>")
        parts.append(piece)
    body = tuple(parts)
    key: tuple[Any, ...] = (DialectAttr, "llvm", body, NONE)
    return interned(key) or adopt(DialectAttr("llvm", body, NONE), key)
