"""What goes into a key besides code: an anchor's input, its aliases, and the headers around it."""

from __future__ import annotations

import marshal
import re
from bisect import bisect_left, bisect_right
from hashlib import sha256
from typing import Any

from ...ir import Operation
from ...ir.attributes.builtin import entries_of
from ...ir.body import header_of, visible_header
from ...ir.body.portable import Exporter, Shared, Uncacheable
from ...ir.core import (
    blocks_in,
    ops_in,
    parent_of,
    regions_of,
    stands_alone,
)
from ...ir.text.skim import alias_end
from ...ir.text.source import Source, as_bytes
from ..runner.task import BodyTask

# This finds names in strings and comments too, which can only cause a miss.
# A pattern that begins with one fixed character is searched for much faster.
_ALIASES = {sigil: re.compile(sigil + r"(?:[0-9]+|[A-Za-z0-9_$.-]+)") for sigil in "#!"}
_ESCAPED_FILE = re.compile(r'\\[^"\\\n]*"\s*[:/]')


def digest(data: Any) -> bytes:
    """A digest of plain data. In this version of `marshal`, equal data gives equal bytes."""
    return sha256(marshal.dumps(data, 2)).digest()


def may_name(text: str, file: str) -> bool:
    """Whether input text may spell out a location in a file."""
    if '"' not in text:  # far quicker to tell
        return False
    return f'"{as_bytes(file)}"' in text or ("\\" in text and bool(_ESCAPED_FILE.search(text)))


class Aliases:
    """Digests of a source's aliases, each of which covers those that it mentions."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.starts = source.alias_starts.copy()
        """Where each value starts."""
        for alias in () if source.plain is None else source.plain.all:
            end = source.text.index(" = ", alias.start)
            self.starts[source.text[alias.start : end]] = end + len(" = ")
        self._sigils = sorted({name[0] for name in self.starts})
        self._digests: dict[str, bytes] = {}
        self._children: dict[str, list[str]] = {}
        self._reached: set[str] = set()
        # Whether any alias that has been digested names the input's own file.
        self.name_own_file = False

    def mentioned(self, text: str) -> list[str]:
        starts = self.starts
        found = [name for x in self._sigils if x in text for name in _ALIASES[x].findall(text)]
        return [name for name in dict.fromkeys(found) if name in starts]

    def digest(self, name: str) -> bytes:
        digests, pending = self._digests, [name]
        texts: dict[str, object] = {}
        while pending:
            last = pending[-1]
            if last in digests:
                pending.pop()
            elif last in texts:
                children = [(each, digests[each]) for each in self._children[last]]
                digests[last] = digest((texts[last], children))
            else:
                texts[last] = self._definition(last)
                pending += self._children[last]
        return digests[name]

    def _definition(self, name: str) -> object:
        """The text of an alias that a lazy parse skips, and else its value."""
        source, starts = self._source, self.starts
        end = alias_end(source.text, starts[name]) if name[0] == "#" else -1
        if end < 0:
            self._children[name] = []
            exporter = Exporter(Shared(source), 1, True)
            plain, alias = source.plain, source.plain_alias(name)
            exporter.attribute(plain.value(alias) if plain and alias else source.alias_values[name])
            table = exporter.table()
            self.name_own_file |= exporter.has_own_file
            return table
        text = source.text[starts[name] : end]
        self._children[name] = [x for x in self.mentioned(text) if starts[x] < starts[name]]
        self.name_own_file |= may_name(text, source.filename)
        return source.keyed(text)

    def newly_reached(self, names: list[str]) -> list[str]:
        """These aliases and those that they mention, but none that an earlier call has given."""
        found, pending = [], names.copy()
        while pending:
            name = pending.pop()
            if name not in self._reached:
                self._reached.add(name)
                found.append(name)
                pending += self._children[name]
        return found

    def are_checked(self, parsed: set[str]) -> bool:
        """Whether all that have been digested are known to parse, now that these have."""
        unchecked = self._source.unchecked_aliases
        return all(name in parsed or name not in unchecked for name in self._digests)


class Input:
    """An anchor before its pipeline runs: its key, and the line that its positions count from."""

    def __init__(
        self, task: BodyTask, prefix: bytes, shared: Shared, aliases: Aliases | None
    ) -> None:
        op, source = task.op, shared.source
        self.task = task
        self.span = span = task.body.span
        self.aliases: list[str] = []
        header, content = header_of(op), b""
        exporter = Exporter(shared, 0 if span is None else span.place >> 32, True)
        parts: list[Any] = [header.name, header.regions, task.prints]
        for dictionary in (
            () if task.body.has_header_of_span else (header.properties, header.attributes)
        ):
            parts.append([(name, exporter.alone(x)) for name, x in entries_of(dictionary).items()])
        parts.append(exporter.position(header.location, header.place))
        if span is None:
            parts.append(exporter.body(op))
        elif span.source is not source or aliases is None:
            raise Uncacheable("its text is from another input than its module's")
        else:
            text = span.keyed_text()
            content, starts = text.encode("latin-1"), aliases.starts
            self.aliases = aliases.mentioned(text)
            parts.append([(x, aliases.digest(x), starts[x] < span.start) for x in self.aliases])
            parts += [span.place & 0xFFFFFFFF, span.default_dialect]
        parts.append(exporter.table())
        hasher = sha256(prefix + marshal.dumps(parts, 2))
        hasher.update(content)
        self.key = hasher.digest()
        self.base = exporter.base
        self._lines = (min(exporter.lines, default=self.base), max(exporter.lines, default=0))

    def _text(self) -> str:
        return "" if self.span is None else self.span.keyed_text()

    def lines(self) -> tuple[int, int]:
        """The first and last line that the anchor's positions may be on."""
        span, (first, last) = self.span, self._lines
        if span is not None:
            last = max(last, span.last_line)
        return min(first, self.base), last

    def names_file(self, file: str) -> bool:
        return may_name(self._text(), file)


class Surroundings:
    """All that a pass may read outside the children of `parent`, as it was when they began."""

    def __init__(self, parent: Operation, source: Source | None) -> None:
        self._source = source
        self._exporter = Exporter(Shared(source), 1, True)
        self._rows: list[object] = []
        self._places: list[int] = []
        self.numbers: dict[Operation, int] = {}
        holder: Operation | None = parent
        while holder is not None:
            self._add(holder)
            for region in regions_of(holder):
                for block in blocks_in(region):
                    if block.arguments:
                        raise Uncacheable("it read outside itself, where there are values")
                    self._rows.append("block")
                    for child in ops_in(block):
                        self._add(child)
                self._rows.append("region")
            holder = parent_of(holder)
        self.digest = digest((self._rows, self._exporter.table())).hex()
        self.digest_of_places = digest(self._places).hex()
        # Whether some header spells out a position in the input, which does not move with it.
        self.names_own_file = bool(self._exporter.lines)
        self._lines = sorted([place >> 32 for place in self._places])

    def _add(self, op: Operation) -> None:
        if op in self.numbers:  # an ancestor, now as its parent's child
            self._rows.append(self.numbers[op])
            return
        if not stands_alone(op):
            raise Uncacheable("it read outside itself, where there are values")
        self.numbers[op] = len(self.numbers)
        header, exporter = visible_header(op), self._exporter
        location, place = header.location, header.place
        where = None
        if place and self._source is not None and location is self._source.location:
            self._places.append(place)
        else:
            where = exporter.position(location, place)
        numbers = [exporter.attribute(header.properties), exporter.attribute(header.attributes)]
        self._rows.append((header.name, numbers, header.regions, op.is_declaration, where))

    def headers_on(self, first: int, last: int) -> int:
        return bisect_right(self._lines, last) - bisect_left(self._lines, first)
