"""Finding the plain aliases of an input. Whatever is unusual is left to the parser."""

from __future__ import annotations

import copyreg
from typing import TYPE_CHECKING, Any, Final, cast

from ..attributes.dialect import levels_between
from ..core.context import Context
from ..limits import MAX_NESTING
from ..regex import regex
from .aliases import Alias, distinct_marker
from .plain import CALL, FUSED, FUSED_WITH, LOC, NOWHERE, PlainAliases
from .printed_form import AS_PRINTED, PrintedForm, printed_form
from .raw import has_bytes, raw_copy, raw_name_end
from .scanner import balanced_end
from .skim import ends_definition
from .source import Source

if TYPE_CHECKING:
    from mypy_extensions import i64

# The deepest attributes are left to the parser, which knows just where the limit falls.
_DEEPEST: Final = MAX_NESTING - 10
_MOST_DIGITS: Final = 9
_WINDOW: Final = 1 << 15
_NO_LEVELS: Final[list[int]] = []

_STRING: Final = regex(r'"(?:[^"\\]++|\\.)*+"')
_MNEMONIC: Final = regex(r"[a-z_]+")
_DISTINCT: Final = regex(r"(?<= distinct\[)(0|[1-9][0-9]{0,17})(?=\]<>)")


class PlainReader:
    """Finds the plain aliases of a source, in the order of their definitions."""

    def __init__(self, source: Source, context: Context) -> None:
        self._source = source
        self._context = context
        self._text = source.text
        self._cutouts = source.cutouts
        self._found = PlainAliases(source)
        # A `raw_copy` of whole lines, where that starts in the text, and a position in the copy.
        self._data = b""
        self._base: i64 = 0
        self._at: i64 = 0
        self._has_markers = False
        self._is_nested = False
        self._last_string = b'""'
        self._stems: dict[bytes, tuple[str, PrintedForm | None]] = {}
        self._form: PrintedForm | None = None

    def read_lines(self, start: int) -> int:
        """Keep the plain aliases of the lines from `start` on; return where the last one ends."""
        end = start
        while self.read(start):
            end = self._base + self._at
            if not self._take(b"\n"):
                break
            start = end + 1
        return end

    def read(self, name: int) -> bool:
        """Keep the alias that is defined at `name`, and return whether it is plain."""
        found, others = self._found, self._source.alias_starts
        if not self._base <= name < self._base + len(self._data) - 1:
            line_end = self._text.find("\n", name + _WINDOW) + 1
            self._data, self._base = raw_copy(self._text, name, line_end or len(self._text)), name
        data, first = self._data, name - self._base
        self._at, self._has_markers, self._is_nested = first, False, False
        if not self._take(b"#"):
            return False
        end = self._at = raw_name_end(data, first + 1)
        if end == first + 1 or _has_dot(data, first, end) or not self._take(b" = "):
            return False
        if found.find(data, first, end) is not None:
            return False
        if others and self._slice(first, end) in others:
            return False
        start, stem, bare = self._at, LOC, 0
        if self._take(b"loc("):
            parts = self._location(start)
            bare = -2 if parts and parts[0] is FUSED_WITH else -1
        else:
            stem = self._stem()
            parts = self._metadata(start) if stem else ()
        depth, levels = 1, levels_between(parts) if self._is_nested else _NO_LEVELS
        for index in range(1, len(parts), 2):
            level = levels[index // 2] if levels else 0
            depth = max(depth, cast(Alias, parts[index]).depth + level + 1)
        if not parts or depth > _DEEPEST:
            return False
        alias = Alias(len(found.all), stem, depth, parts, bare)
        if found.by_parts.setdefault(parts, alias) is not alias:
            return False
        alias.start, alias.has_markers = name, self._has_markers
        found.add(alias, data, first, end)
        self._source.plain = found
        return True

    def _slice(self, start: i64, end: i64) -> str:
        return self._text[self._base + start : self._base + end]

    def _take(self, expected: bytes) -> bool:
        if self._data[self._at] != expected[0] or not has_bytes(self._data, self._at, expected):
            return False
        self._at += len(expected)
        return True

    def _child(self) -> Alias | None:
        start = self._at
        if self._data[start] != 35:  # #
            return None
        self._at = raw_name_end(self._data, start + 1)
        return self._found.find(self._data, start, self._at)

    def _child_location(self) -> Alias | None:
        child = self._child()
        return child if child is not None and child.stem is LOC else None

    def _location(self, start: i64) -> tuple[object, ...]:
        """The parts of the location that follows `loc(`; empty unless it is plain."""
        if self._take(b"fused"):
            return self._fused()
        if self._take(b"callsite("):
            callee = self._child_location()
            caller = self._child_location() if self._take(b" at ") else None
            if callee is None or caller is None or not self._take(b"))"):
                return ()
            return (CALL, callee, " at ", caller, "))")
        if not self._string():
            return (NOWHERE,) if self._take(b"unknown)") else ()
        if self._take(b"("):
            opening, child = self._slice(start, self._at), self._child_location()
            if child is None or child.parts[0] is NOWHERE or not self._take(b"))"):
                return ()
            return (opening, child, "))")
        if (self._take(b":") and not self._range()) or not self._take(b")"):
            return ()
        return (self._slice(start, self._at),)

    def _fused(self) -> tuple[object, ...]:
        """A fusion is plain only if `FusedLocation.get` would drop and flatten nothing."""
        parts: list[object] = [FUSED]
        metadata: Alias | None = None
        if self._take(b"<"):
            metadata = self._child()
            if metadata is None or metadata.stem is LOC or not self._take(b">"):
                return ()
            parts = [FUSED_WITH, metadata, ">["]
        count, is_alone = 0, metadata is not None
        while self._take(b", " if count else b"["):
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
        if not self._take(b"])") or count < (1 if is_alone else 2):
            return ()
        if count > 1:
            children = parts[-2 * count + 1 :: 2]
            if len(set(children)) < count or self._found.by_parts.get((NOWHERE,)) in children:
                return ()
        parts.append("])")
        return tuple(parts)

    def _string(self) -> bool:
        if not self._take(self._last_string):
            match = AS_PRINTED.match(self._text, self._base + self._at)
            if match is None:
                return False
            self._last_string = match[0].encode()
            self._at += len(self._last_string)
        return True

    def _range(self) -> bool:
        line = self._integer()
        column = self._integer() if self._take(b":") else -1
        if line < 0 or column < 0:
            return False
        if not self._take(b" to "):
            return True
        if self._take(b":"):
            return self._integer() not in (-1, column)
        return self._integer() not in (-1, line) and self._take(b":") and self._integer() >= 0

    def _integer(self) -> i64:
        """Take a number with no leading zero, or return -1."""
        data, start = self._data, self._at
        end = start
        value: i64 = 0
        while end < start + _MOST_DIGITS and 48 <= data[end] <= 57:
            digit: i64 = data[end]
            value = 10 * value + digit - 48
            end += 1
        self._at = end
        if end == start or (end > start + 1 and data[start] == 48):
            return -1
        return value

    def _stem(self) -> str:
        """Take `#llvm.name`, and return the stem of its alias; empty if it cannot be plain."""
        if not self._take(b"#llvm."):
            return ""
        start = self._at
        self._at = raw_name_end(self._data, start)
        key = self._data[start : self._at]
        if key not in self._stems:
            name = key.decode()
            form = printed_form(self._context, name) if _MNEMONIC.fullmatch(name) else None
            self._stems[key] = ("" if form is None else "#" + name, form)
        stem, self._form = self._stems[key]
        return stem

    def _metadata(self, start: i64) -> tuple[object, ...]:
        """The parts of the attribute whose name has been taken; empty unless it is plain."""
        data, body = self._data, self._at
        parts: list[object] = []
        brackets: i64 = 0
        at, is_quoted = body, False
        while True:
            char: i64 = data[at]
            at += 1
            if 97 <= char <= 122 or char == 32:
                continue
            if char == 10:
                break
            if char == 0 or char > 127:
                return ()
            if is_quoted:
                is_quoted = char != 34  # "
                if char == 92 and (data[at] == 34 or data[at] == 92):  # \
                    at += 1
            elif char == 34:
                is_quoted = True
            elif char == 35:  # #
                name = self._at = at - 1
                child = self._child()
                at = self._at
                if data[at] == 60 or (child is None and _has_dot(data, name, at)):  # <
                    continue  # no alias, but an attribute in place
                if child is None:
                    return ()
                parts.append(self._slice(start, name))
                parts.append(child)
                start = at
            elif char == 33:  # !
                return ()
            elif _is_bracket(char):
                brackets += 1
        end = self._at = at - 1
        text, base = self._text, self._base
        if is_quoted or (body < end and data[body] != 60) or not ends_definition(text, base + end):
            return ()
        if self._form is None or not self._form.matches(text, base + body, base + end):
            return ()
        if self._cutouts is not None and self._cutouts.tag in self._slice(body, end):
            return ()
        parts.append(self._slice(start, end))
        is_flat = brackets == 2 and data[end - 1] == 62 and data[end - 2] != 45  # > ->
        if is_flat or body == end:
            return tuple(parts)
        return self._nested(parts, base + body, base + end)

    def _nested(self, parts: list[object], start: int, end: int) -> tuple[object, ...]:
        """Check metadata that has brackets inside, and put markers in each `distinct[n]<>`."""
        body = self._text[start:end]
        if balanced_end(body, 0, len(body)) != len(body) or "dense_resource" in body:
            return ()
        ids = body.count("distinct")
        if ids and any("distinct" in each for each in _STRING.findall(body)):
            return ()
        self._has_markers, self._is_nested = ids > 0, True
        for index in range(0, len(parts) if ids else 0, 2):
            pieces = _DISTINCT.split(cast(str, parts[index]))
            for each in range(1, len(pieces), 2):
                pieces[each] = distinct_marker(f"{self._source.identity}:{pieces[each]}", False)
                ids -= 1
            parts[index] = "".join(pieces)
        return () if ids else tuple(parts)


def _has_dot(data: bytes, start: i64, end: i64) -> bool:
    while start < end and data[start] != 46:
        start += 1
    return start < end


def _is_bracket(char: i64) -> bool:
    if char < 91:
        return char == 60 or char == 62 or char == 40 or char == 41  # < > ( )
    return char == 91 or char == 93 or char == 123 or char == 125  # [ ] { }


def _reduce_source(source: Source) -> tuple[Any, ...]:
    """A worker's copy of an input finds the plain aliases again: sending them is slower."""
    plain = [] if source.plain is None else [each.start for each in source.plain.all]
    fields = (source.text, source.filename, source.first_line, source.identity)
    rest = (source.cutouts, source.resources, source.bytecode, source.style)
    return _copy_for_worker, (*fields, source.alias_starts, plain, rest)


def _copy_for_worker(
    text: str,
    filename: str,
    first_line: int,
    identity: str,
    alias_starts: dict[str, int],
    plain: list[int],
    rest: Any,
) -> Source:
    source = Source("", filename, first_line, True)
    cutouts, source.resources, source.bytecode, source.style = rest
    source.set_text(text, cutouts)
    source.identity, source.alias_starts = identity, alias_starts
    reader = PlainReader(source, Context())
    for start in plain:
        reader.read(start)
    return source


copyreg.pickle(Source, _reduce_source)
