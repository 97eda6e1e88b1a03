"""The aliases of an input that need neither parsing nor printing.

Debug information is mostly aliases that pass through unchanged. One is *plain* if it is a location
or LLVM metadata, is written just as we would print it, holds only plain aliases, and equals no
other. A lazy parse cuts it into parts, from which the join writes it out again; it becomes an
attribute only if something asks. Any other alias is left to the parser, which reports all errors.
"""

from __future__ import annotations

import re
from typing import Any, Final, cast

from ..attributes.base import Attribute, unique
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
from ..context import Context
from ..limits import MAX_NESTING
from .aliases import Alias, distinct_marker
from .scanner import balanced_end, is_digit, name_end, string_end, unescape
from .skim import ends_definition
from .source import Source

_LOC: Final = "#loc"
_LLVM: Final = "#llvm."
_UNKNOWN: Final = "loc(unknown)"
_CALL: Final = "loc(callsite("
_FUSED: Final = "loc(fused["
_FUSED_WITH: Final = "loc(fused<"

# The deepest attributes are left to the parser, which knows just where the limit falls.
_DEEPEST: Final = MAX_NESTING - 10
_MOST_DIGITS: Final = 9

_AS_PRINTED: Final = re.compile(r'"(?:[ !#-\[\]-~]|\\(?:\\|[0189A-F][0-9A-F]|22|7F))*+"')
_MNEMONIC: Final = re.compile(r"[a-z_]+")
_DISTINCT: Final = re.compile(r"(?<= distinct\[)(0|[1-9][0-9]{0,17})(?=\]<>)")


class PlainAliases(Location):
    """The plain aliases of one source.

    It is also the base of their compact locations: the place of number `n` is `~n`.
    """

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self.all: list[Alias] = []
        self.by_name: dict[str, Alias] = {}
        self.by_parts: dict[tuple[object, ...], Alias] = {}
        self.by_value: dict[Attribute, Alias] = {}

    def place(self, name: str) -> int:
        """The place that stands for a known location; 0 if that takes the attribute."""
        alias = self.by_name.get(name)
        if alias is None or alias.stem is not _LOC or alias.parts[0] is _UNKNOWN:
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
    if alias.stem is not _LOC:
        return _metadata(alias, children)
    if first is _UNKNOWN:
        return UNKNOWN
    if first is _CALL:
        return CallSiteLocation.get(cast(Location, children[0]), cast(Location, children[1]))
    if first is _FUSED or first is _FUSED_WITH:
        metadata = children.pop(0) if first is _FUSED_WITH else None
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
            piece = piece[len(_LLVM) :]
        while alias.has_markers and "\0" in piece:
            before, marker, after = piece.split("\0", 2)
            parts.append(before.removesuffix("distinct["))
            parts.append(unique((DistinctAttr, marker[1:-1], UNIT)))
            piece = after.removeprefix("]<>")
        parts.append(piece)
    return DialectAttr.get("llvm", parts)


class PlainReader:
    """Finds the plain aliases of a source, in the order of their definitions."""

    def __init__(self, source: Source, context: Context) -> None:
        self._source = source
        self._context = context
        self._text = source.text
        self._found = PlainAliases(source)
        self._position = 0
        self._has_markers = False
        self._last_string = '""'
        self._stems: dict[str, str] = {}

    def read(self, name: str, start: int) -> int:
        """Keep the alias whose value is at `start` and return its end, if it is plain; else -1."""
        self._position, self._has_markers = start, False
        stem, bare = _LOC, 0
        if self._take("loc("):
            parts = self._location(start)
            bare = -2 if parts and parts[0] is _FUSED_WITH else -1
        else:
            stem = self._stem()
            parts = self._metadata(start) if stem else ()
        depth = 1
        for index in range(1, len(parts), 2):
            depth = max(depth, cast(Alias, parts[index]).depth + 1)
        if not parts or depth > _DEEPEST:
            return -1
        found = self._found
        alias = Alias(len(found.all), stem, depth, parts, bare)
        if found.by_parts.setdefault(parts, alias) is not alias:
            return -1
        alias.has_markers = self._has_markers
        found.all.append(alias)
        found.by_name[name] = alias
        self._source.plain = found
        return self._position

    def _take(self, expected: str) -> bool:
        text, start, size = self._text, self._position, len(expected)
        if start + size > len(text):
            return False
        for index in range(size):
            if ord(text[start + index]) != ord(expected[index]):
                return False
        self._position = start + size
        return True

    def _child(self) -> Alias | None:
        start = self._position
        self._position = name_end(self._text, start + 1, len(self._text))
        return self._found.by_name.get(self._text[start : self._position])

    def _child_location(self) -> Alias | None:
        child = self._child()
        return child if child is not None and child.stem is _LOC else None

    def _location(self, start: int) -> tuple[object, ...]:
        """The parts of the location that follows `loc(`; empty unless it is plain."""
        if self._take("fused"):
            return self._fused()
        if self._take("callsite("):
            callee = self._child_location()
            caller = self._child_location() if self._take(" at ") else None
            if callee is None or caller is None or not self._take("))"):
                return ()
            return (_CALL, callee, " at ", caller, "))")
        if not self._string():
            return (_UNKNOWN,) if self._take("unknown)") else ()
        if self._take("("):
            opening, child = self._text[start : self._position], self._child_location()
            if child is None or child.parts[0] is _UNKNOWN or not self._take("))"):
                return ()
            return (opening, child, "))")
        if (self._take(":") and not self._range()) or not self._take(")"):
            return ()
        return (self._text[start : self._position],)

    def _fused(self) -> tuple[object, ...]:
        """A fusion is plain only if `FusedLocation.get` would drop and flatten nothing."""
        parts: list[object] = [_FUSED]
        metadata: Alias | None = None
        if self._take("<"):
            metadata = self._child()
            if metadata is None or metadata.stem is _LOC or not self._take(">"):
                return ()
            parts = [_FUSED_WITH, metadata, ">["]
        count, is_alone = 0, metadata is not None
        while self._take(", " if count else "["):
            child = self._child_location()
            if child is None:
                return ()
            first = child.parts[0]
            if first is parts[0] and (metadata is None or child.parts[1] is metadata):
                return ()
            if count:
                parts.append(", ")
            parts.append(child)
            count += 1
        if not self._take("])") or count < (1 if is_alone else 2):
            return ()
        if count > 1:
            children = parts[-2 * count + 1 :: 2]
            if len(set(children)) < count or self._found.by_parts.get((_UNKNOWN,)) in children:
                return ()
        parts.append("])")
        return tuple(parts)

    def _string(self) -> bool:
        if not self._take(self._last_string):
            match = _AS_PRINTED.match(self._text, self._position)
            if match is None:
                return False
            self._last_string, self._position = match[0], match.end()
        return True

    def _range(self) -> bool:
        line = self._integer()
        column = self._integer() if self._take(":") else -1
        if line < 0 or column < 0:
            return False
        if not self._take(" to "):
            return True
        if self._take(":"):
            return self._integer() not in (-1, column)
        return self._integer() not in (-1, line) and self._take(":") and self._integer() >= 0

    def _integer(self) -> int:
        """Take a number with no leading zero, or return -1."""
        text, start = self._text, self._position
        end, value = start, 0
        while end < len(text) and end < start + _MOST_DIGITS and is_digit(ord(text[end])):
            value = 10 * value + ord(text[end]) - 48
            end += 1
        self._position = end
        return -1 if end == start or (end > start + 1 and ord(text[start]) == 48) else value

    def _stem(self) -> str:
        """Take `#llvm.name`, and return the stem of its alias; empty if it has none."""
        if not self._take(_LLVM):
            return ""
        start = self._position
        self._position = name_end(self._text, start, len(self._text))
        name = self._text[start : self._position]
        stem = self._stems.get(name)
        if stem is None:
            dialect = self._context._dialect("llvm")
            is_kept = (
                dialect is not None and dialect.is_open and "#" + name not in dialect._normalizers
            )
            is_word = _MNEMONIC.fullmatch(name) is not None
            stem = self._stems[name] = (
                DialectAttr.get("llvm", name)._alias if is_kept and is_word else ""
            )
        return stem

    def _metadata(self, start: int) -> tuple[object, ...]:
        """The parts of the attribute whose name has been taken; empty unless it is plain."""
        text = self._text
        end = (
            balanced_end(text, self._position - 1, len(text)) if self._take("<") else self._position
        )
        if end < 0 or not ends_definition(text, end):
            return ()
        whole = text[start:end]
        if not whole.isascii() or "!" in whole or "\0" in whole or "dense_resource" in whole:
            return ()
        parts: list[object] = []
        ids, at = whole.count("distinct"), self._position
        while at < end:
            char = ord(text[at])
            if char == 34:  # "
                after = string_end(text, at, end)
                if ids and text.find("distinct", at, after) >= 0:
                    return ()
                at = after
            elif char == 35:  # #
                self._position = at
                child = self._child()
                after = self._position
                if ord(text[after]) != 60 and (child is not None or "." not in text[at:after]):  # <
                    if child is None:
                        return ()
                    parts.append(text[start:at])
                    parts.append(child)
                    start = after
                at = after
            else:
                at += 1
        parts.append(text[start:end])
        self._position = end
        return self._mark_ids(parts, ids) if ids else tuple(parts)

    def _mark_ids(self, parts: list[object], ids: int) -> tuple[object, ...]:
        """Put markers for the numbers in `distinct[n]<>`, if there are `ids` of them."""
        for index in range(0, len(parts), 2):
            pieces = _DISTINCT.split(cast(str, parts[index]))
            for each in range(1, len(pieces), 2):
                pieces[each] = distinct_marker(f"{self._source.identity}:{pieces[each]}", False)
                ids -= 1
            parts[index] = "".join(pieces)
        self._has_markers = True
        return () if ids else tuple(parts)
