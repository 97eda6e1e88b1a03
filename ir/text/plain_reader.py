"""Finding the plain aliases of an input. Whatever is unusual is left to the parser."""

from __future__ import annotations

import copyreg
from typing import TYPE_CHECKING, Any, Final, cast

from ..attributes.dialect import levels_between
from ..core.context import Context
from ..limits import MAX_NESTING
from ..regex import regex
from .aliases import Alias, distinct_marker
from .plain import CALL, FUSED, FUSED_WITH, LLVM, LOC, NOWHERE, PlainAliases
from .printed_form import AS_PRINTED, PrintedForm, printed_form
from .scanner import balanced_end, has_at, name_end, string_end
from .skim import ends_definition
from .source import Source

if TYPE_CHECKING:
    from mypy_extensions import i64

# The deepest attributes are left to the parser, which knows just where the limit falls.
_DEEPEST: Final = MAX_NESTING - 10
_MOST_DIGITS: Final = 9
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
        self._found = PlainAliases(source)
        self._position = 0
        self._has_markers = False
        self._is_nested = False
        self._last_string = '""'
        self._stems: dict[str, tuple[str, PrintedForm | None]] = {}
        self._form: PrintedForm | None = None

    def read_lines(self, start: int) -> int:
        """Keep the plain aliases of the lines from `start` on; return where the last one ends."""
        end = start
        while self.read(start):
            end = self._position
            if not self._take("\n"):
                break
            start = end + 1
        return end

    def read(self, name: int) -> bool:
        """Keep the alias that is defined at `name`, and return whether it is plain."""
        text, found, others = self._text, self._found, self._source.alias_starts
        self._position, self._has_markers, self._is_nested = name, False, False
        if not self._take("#"):
            return False
        end = self._position = name_end(text, name + 1, len(text))
        suffix = found.suffix(text, name, end)
        if end == name + 1 or (not suffix and "." in text[name:end]) or not self._take(" = "):
            return False
        if found.find(text, name, end) is not None or (others and text[name:end] in others):
            return False
        start, stem, bare = self._position, LOC, 0
        if self._take("loc("):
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
        found.add(alias, end, suffix)
        self._source.plain = found
        return True

    def _take(self, expected: str) -> bool:
        if not has_at(self._text, self._position, expected):
            return False
        self._position += len(expected)
        return True

    def _child(self) -> Alias | None:
        start = self._position
        self._position = name_end(self._text, start + 1, len(self._text))
        return self._found.find(self._text, start, self._position)

    def _child_location(self) -> Alias | None:
        child = self._child()
        return child if child is not None and child.stem is LOC else None

    def _location(self, start: int) -> tuple[object, ...]:
        """The parts of the location that follows `loc(`; empty unless it is plain."""
        if self._take("fused"):
            return self._fused()
        if self._take("callsite("):
            callee = self._child_location()
            caller = self._child_location() if self._take(" at ") else None
            if callee is None or caller is None or not self._take("))"):
                return ()
            return (CALL, callee, " at ", caller, "))")
        if not self._string():
            return (NOWHERE,) if self._take("unknown)") else ()
        if self._take("("):
            opening, child = self._text[start : self._position], self._child_location()
            if child is None or child.parts[0] is NOWHERE or not self._take("))"):
                return ()
            return (opening, child, "))")
        if (self._take(":") and not self._range()) or not self._take(")"):
            return ()
        return (self._text[start : self._position],)

    def _fused(self) -> tuple[object, ...]:
        """A fusion is plain only if `FusedLocation.get` would drop and flatten nothing."""
        parts: list[object] = [FUSED]
        metadata: Alias | None = None
        if self._take("<"):
            metadata = self._child()
            if metadata is None or metadata.stem is LOC or not self._take(">"):
                return ()
            parts = [FUSED_WITH, metadata, ">["]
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
            if len(set(children)) < count or self._found.by_parts.get((NOWHERE,)) in children:
                return ()
        parts.append("])")
        return tuple(parts)

    def _string(self) -> bool:
        if not self._take(self._last_string):
            match = AS_PRINTED.match(self._text, self._position)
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
        end: i64 = start
        stop: i64 = min(len(text), start + _MOST_DIGITS)
        value: i64 = 0
        while end < stop and 48 <= ord(text[end]) <= 57:
            value = 10 * value + ord(text[end]) - 48
            end += 1
        self._position = end
        return -1 if end == start or (end > start + 1 and ord(text[start]) == 48) else value

    def _stem(self) -> str:
        """Take `#llvm.name`, and return the stem of its alias; empty if it cannot be plain."""
        if not self._take(LLVM):
            return ""
        start = self._position
        self._position = name_end(self._text, start, len(self._text))
        name = self._text[start : self._position]
        if name not in self._stems:
            form = printed_form(self._context, name) if _MNEMONIC.fullmatch(name) else None
            self._stems[name] = ("" if form is None else "#" + name, form)
        stem, self._form = self._stems[name]
        return stem

    def _metadata(self, start: int) -> tuple[object, ...]:
        """The parts of the attribute whose name has been taken; empty unless it is plain."""
        text, body = self._text, self._position
        end = text.find("\n", body)
        if end < 0 or not ends_definition(text, end) or text.find("\0", body, end) >= 0:
            return ()
        if self._form is None or not self._form.matches(text, body, end):
            return ()
        parts: list[object] = []
        brackets, is_ascii = 0, True
        at: i64 = body
        stop: i64 = end
        while at < stop:
            char: i64 = ord(text[at])
            at += 1
            if 97 <= char <= 122 or char == 32:
                continue
            if char == 34:  # "
                at = string_end(text, at - 1, end)
                if at < 0:
                    return ()
            elif char == 35:  # #
                self._position = at - 1
                name = self._position
                child = self._child()
                at = self._position
                if ord(text[at]) == 60 or (child is None and "." in text[name:at]):  # <
                    continue  # no alias, but an attribute in place
                if child is None:
                    return ()
                piece = text[start:name]
                parts.append(piece)
                parts.append(child)
                start, is_ascii = at, is_ascii and piece.isascii()
            elif char == 33:  # !
                return ()
            elif _is_bracket(char):
                brackets += 1
        piece = text[start:end]
        parts.append(piece)
        self._position = end
        if not is_ascii or not piece.isascii() or (body < end and ord(text[body]) != 60):  # <
            return ()
        is_flat = brackets == 2 and ord(text[end - 1]) == 62 and ord(text[end - 2]) != 45  # > ->
        return tuple(parts) if is_flat or body == end else self._nested(parts, body, end)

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


def _is_bracket(char: int) -> bool:
    if char < 91:
        return char == 60 or char == 62 or char == 40 or char == 41  # < > ( )
    return char == 91 or char == 93 or char == 123 or char == 125  # [ ] { }


def _reduce_source(source: Source) -> tuple[Any, ...]:
    """A worker's copy of an input finds the plain aliases again: sending them is slower."""
    plain = [] if source.plain is None else [each.start for each in source.plain.all]
    fields = (source.text, source.filename, source.first_line, source.identity)
    return _copy_for_worker, (*fields, source.alias_starts, plain)


def _copy_for_worker(
    text: str,
    filename: str,
    first_line: int,
    identity: str,
    alias_starts: dict[str, int],
    plain: list[int],
) -> Source:

    source = Source("", filename, first_line, True)
    source.text, source.identity, source.alias_starts = text, identity, alias_starts
    reader = PlainReader(source, Context())
    for start in plain:
        reader.read(start)
    return source


copyreg.pickle(Source, _reduce_source)
