"""IR as plain data that does not say where its anchor stood: in which file, on which line."""

from __future__ import annotations

import json
from binascii import a2b_base64, b2a_base64
from typing import Any, Final

from ..attributes.base import Attribute, bulk
from ..attributes.builtin import DictAttr, SymbolRefAttr, dictionary_of, entries_of
from ..attributes.locations import Location, located
from ..blobs import Blob
from ..core import Operation, has_no_blocks
from ..core.stored import Printed, StoredBody, Summary, stored_body
from ..diagnostics import Diagnostic
from ..text.source import Source
from .changes import Change, Header
from .encoding import join_tables, shared_tables
from .packing import (
    ATTRIBUTE_CLASSES,
    BLOB,
    PackedBody,
    Packer,
    pack,
    unpack_attributes,
)
from .printing import PrintedBody

# A place is `line << 32 | column`. No other number of a packed body is so large.
_LINE: Final = 32
_LONGEST_NUMBER: Final = 64
_SYMBOL: Final = "@"  # before a name, it stands for a reference to that symbol
# What a change says of the body.
_SAME: Final = "same"
_EMPTY: Final = "empty"
_PACKED: Final = "packed"
_PRINTED: Final = "printed"
_HOLDERS_OF_BLOBS: Final = ("DenseElementsAttr", "DenseResourceAttr")
_ENCODER: Final = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


class Uncacheable(Exception):
    """Something cannot be keyed or stored. The message says what, for the log."""


class DamagedEntry(Exception):
    """Data is not what an `Exporter` makes."""


class Shared:
    """What the anchors of one input have in common: attributes that read the same anywhere."""

    def __init__(self, source: Source | None) -> None:
        self.source = source
        self.texts: dict[Attribute, str] = {}
        self.attributes: dict[str, Attribute] = {}
        self.blobs: set[Blob] = set() if source is None else set(source.blobs())
        """The weights that the input has. An entry refers to them, and holds only new ones."""


class Exporter:
    """Turns IR into data for JSON. The input's lines count from `base`, or from the first met.

    What it makes `for_key` is only ever digested, so any weight stands there as its digest.
    """

    def __init__(self, shared: Shared, base: int, for_key: bool = False) -> None:
        source = shared.source
        self._shared = shared
        self.has_own_file = False
        self.base = base
        self.lines: set[int] = set()
        self._for_key = for_key
        self.has_resources = False
        self._file = None if source is None else source.filename
        self._location = None if source is None else source.location
        self._identity = None if source is None else source.identity
        self._packer = Packer(None, None)

    def attribute(self, attribute: Attribute) -> int:
        """The attribute's position in `table`."""
        return self._packer._attribute(attribute)

    def alone(self, attribute: Attribute) -> str | int:
        """For what many anchors have: a table of its own, as text, unless it holds a position."""
        if bulk(attribute):
            return self.attribute(attribute)
        if isinstance(attribute, SymbolRefAttr) and len(attribute.path) == 1:
            return _SYMBOL + attribute.root
        text = self._shared.texts.get(attribute)
        if text is None:
            exporter = Exporter(self._shared, 1)
            exporter.attribute(attribute)
            table = exporter.table()
            if exporter.has_own_file:
                return self.attribute(attribute)
            text = self._shared.texts[attribute] = to_json(table)
        return text

    def _user_fields(self, fields: DictAttr) -> list[str | int]:
        """What is left without the symbols, which most users share; then each name and symbol."""
        rest: dict[str, Attribute] = {}
        named: list[str | int] = []
        for name, value in entries_of(fields).items():
            if isinstance(value, SymbolRefAttr):
                named += [name, self.alone(value)]
            else:
                rest[name] = value
        return [self.alone(dictionary_of(rest) if named else fields), *named]

    def table(self) -> list[Any]:
        return self._rows(self._packer._attribute_rows, self._packer._blobs)

    def start_table(self) -> None:
        self._packer = Packer(None, None)

    def _line(self, line: int) -> int | None:
        if not line:  # the file as a whole
            return None
        self.base = self.base or line
        self.lines.add(line)
        return line - self.base

    def _blob(self, blob: Blob) -> list[Any]:
        """Its size, sample and digest, and then its bytes if the input does not have them."""
        row: list[Any] = [blob.size, blob.sample[1].hex(), blob.digest.hex()]
        if self._for_key:
            self._shared.blobs.add(blob)
        elif blob not in self._shared.blobs:
            row.append(b2a_base64(blob.view(), newline=False).decode())
        return row

    def _rows(self, rows: list[Any], blobs: list[Blob]) -> list[Any]:
        exported = []
        for name, parameters in rows:
            if name not in ATTRIBUTE_CLASSES:
                raise Uncacheable(f"it has an attribute of the unknown class {name}")
            items = _export(parameters)
            if name in _HOLDERS_OF_BLOBS:
                for index, item in enumerate(parameters):
                    if isinstance(item, dict):
                        items[index] = {BLOB: self._blob(blobs[item[BLOB]])}
            if name == "FileLocation" and items[0] == self._file:
                self.has_own_file = True
                _, line, column, end_line, end_column = parameters
                items = [None, self._line(line), column, self._line(end_line), end_column]
            elif name == "DistinctAttr":
                origin, _, items[0] = items[0].partition(":")
                if origin != self._identity:
                    raise Uncacheable("it has a `distinct` attribute from another input")
            exported.append([name, items])
        return exported

    def position(self, location: Location, place: int) -> list[Any]:
        """A location in the compact form that operations keep."""
        if place < 0:
            location, place = located(location, place), 0
        if place and location is self._location:
            return [None, self._line(place >> _LINE), place & ((1 << _LINE) - 1)]
        return [self.attribute(location), place]

    def summary(self, summary: Summary | None) -> list[Any] | None:
        if summary is None:
            return None
        number = self.alone
        users = [
            [
                name,
                [self._user_fields(properties), self._user_fields(attributes)],
                [number(each) for each in results],
                [number(each) for each in operands],
                self.position(*where),
            ]
            for (name, properties, attributes, results, operands), where in summary.users.items()
        ]
        return [users, [number(each) for each in summary.refs], summary.is_complete]

    def diagnostic(self, diagnostic: Diagnostic) -> list[Any]:
        if type(diagnostic) is not Diagnostic:
            raise Uncacheable("it has a diagnostic of a class of its own")
        notes = [self.diagnostic(each) for each in diagnostic.notes]
        return [diagnostic.severity, diagnostic.message, self.attribute(diagnostic.location), notes]

    def body(self, op: Operation) -> list[Any] | None:
        """The body of `op`, which is not text, for a key."""
        return None if has_no_blocks(op) else self.packed(stored_body(op) or pack(op, None))

    def change(self, change: Change | None) -> tuple[list[Any] | None, list[Any], str]:
        """The header, the body, and apart from that any printed text."""
        if change is None:
            return None, [_SAME], ""
        new, stored = change.header, change.body
        header: list[Any] | None = None
        if new is not None:
            header = [self.attribute(new.properties), self.attribute(new.attributes)]
            header += [self.position(new.location, new.place), new.name, new.regions]
            header.append(change.replaces)
        if stored is None:
            return header, [_EMPTY], ""
        final = stored.printed()
        if final is None:
            return header, [_PACKED, self.packed(stored)], ""
        rows = [[key, *each] for key, each in final.definitions.items()]
        counts = [final.values, final.arguments]
        return header, [_PRINTED, counts, final.visits, final.pinned, rows], final.text

    def packed(self, body: StoredBody) -> list[Any]:
        """A packed body's size, tables, numbers, which of those are places, and inner bodies."""
        if not isinstance(body, PackedBody):
            raise Uncacheable("it holds a body that is still text")
        rows, signatures, numbers = shared_tables(body.data)
        whole = ("FileLocation", (self._file, 0, 0, 0, 0))
        location = rows.index(whole) if whole in rows else None
        # Each place follows its location.
        places = [i for i, x in enumerate(numbers) if x >> _LINE > 0 and numbers[i - 1] == location]
        if places:
            self.base = self.base or numbers[places[0]] >> _LINE
            self.lines.update([numbers[i] >> _LINE for i in places])
            _shift(numbers, places, -self.base)
        inner = [[self.packed(each), self.summary(each.summary)] for each in body.inner]
        return [body.size, self._rows(rows, body.blobs), signatures, numbers, places, inner]


class Importer:
    """Undoes an `Exporter`, for an anchor that now stands at line `base` of the input."""

    def __init__(self, shared: Shared, base: int, table: list[Any]) -> None:
        self._shared = shared
        self._source: Any = shared.source
        self._base = base
        self.attributes: list[Any] = self._attributes(table) if table else []

    def _attributes(self, table: list[Any]) -> list[Attribute]:
        blobs: list[Blob] = []
        return unpack_attributes(self._rows(table, blobs), blobs)

    def _alone(self, data: str | int) -> Any:
        if isinstance(data, int):
            return self.attributes[data]
        found = self._shared.attributes.get(data)
        if found is None:
            is_symbol = data.startswith(_SYMBOL)
            found = (
                SymbolRefAttr.get(data[1:]) if is_symbol else self._attributes(json.loads(data))[-1]
            )
            self._shared.attributes[data] = found
        return found

    def _user_fields(self, data: list[Any]) -> Any:
        rest = self._alone(data[0])
        if len(data) == 1:
            return rest
        entries = entries_of(rest).copy()
        for index in range(1, len(data), 2):
            entries[data[index]] = self._alone(data[index + 1])
        return dictionary_of(entries)

    def _line(self, line: int | None) -> int:
        return 0 if line is None else line + self._base

    def _rows(self, rows: list[Any], blobs: list[Blob]) -> list[Any]:
        """Rows as a packer makes them. What they refer to is added to `blobs`."""
        imported = []
        for name, exported in rows:
            items = _import(exported, blobs)
            if name not in ATTRIBUTE_CLASSES:
                raise DamagedEntry(f"{name!r} is no attribute class")
            if name == "FileLocation" and items[0] is None:
                start, end = self._line(items[1]), self._line(items[3])
                items = (self._source.filename, start, items[2], end, items[4])
            elif name == "DistinctAttr":
                items = (f"{self._source.identity}:{items[0]}", *items[1:])
            imported.append((name, items))
        return imported

    def position(self, data: list[Any]) -> tuple[Any, int]:
        if data[0] is None:
            return self._source.location, self._line(data[1]) << _LINE | data[2]
        return self.attributes[data[0]], data[1]

    def summary(self, data: list[Any] | None) -> Summary | None:
        if data is None:
            return None
        known = self._alone
        users = {
            (
                name,
                self._user_fields(dictionaries[0]),
                self._user_fields(dictionaries[1]),
                tuple([known(each) for each in results]),
                tuple([known(each) for each in operands]),
            ): self.position(where)
            for name, dictionaries, results, operands, where in data[0]
        }
        return Summary(users, [known(each) for each in data[1]], data[2])

    def diagnostic(self, data: list[Any]) -> Diagnostic:
        notes = [self.diagnostic(each) for each in data[3]]
        return Diagnostic(data[0], data[1], self.attributes[data[2]], notes)

    def change(
        self, header: list[Any] | None, body: list[Any], text: str, summary: Summary | None
    ) -> Change | None:
        if body[0] == _SAME:
            return None
        stored: StoredBody | None = None
        if body[0] == _PACKED:
            stored = self.packed(body[1], summary)
        elif body[0] == _PRINTED:
            _, counts, visits, pinned, rows = body
            definitions = {key: (stem, depth, each) for key, stem, depth, each in rows}
            final = Printed(text, (counts[0], counts[1]), visits, pinned, definitions)
            stored = PrintedBody(final, summary)
        if header is None:
            return Change(None, stored, False)
        properties, attributes, where, name, regions, replaces = header
        location, place = self.position(where)
        known = self.attributes
        new = Header(name, known[properties], known[attributes], location, place, regions)
        return Change(new, stored, replaces)

    def packed(self, data: list[Any], summary: Summary | None) -> PackedBody:
        size, rows, signatures, numbers, places, inner = data
        numbers = numbers.copy()
        _shift(numbers, places, self._base)
        bodies: list[StoredBody] = [self.packed(body, self.summary(its)) for body, its in inner]
        blobs: list[Blob] = []
        tables = join_tables(self._rows(rows, blobs), [tuple(x) for x in signatures], numbers)
        return PackedBody(size, summary, tables, bodies, blobs)


def _shift(numbers: list[int], places: list[int], lines: int) -> None:
    distance = lines << _LINE
    for index in places:
        numbers[index] += distance


def _export(item: object) -> Any:
    """A packer's parameter. A list there refers to another attribute."""
    if isinstance(item, tuple):
        return [_export(each) for each in item]
    if isinstance(item, list):
        return {"a": item[0]}
    if isinstance(item, bytes):
        return {"b": item.hex()}
    if isinstance(item, int) and item.bit_length() > _LONGEST_NUMBER:
        return {"i": hex(item)}
    return item


def _import(item: object, blobs: list[Blob]) -> Any:
    if isinstance(item, list):
        return tuple([_import(each, blobs) for each in item])
    if not isinstance(item, dict):
        return item
    if BLOB in item:
        blobs.append(_import_blob(item[BLOB]))
        return {BLOB: len(blobs) - 1}
    if "a" in item:
        return [item["a"]]
    return bytes.fromhex(item["b"]) if "b" in item else int(item["i"], 16)


def _import_blob(row: list[Any]) -> Blob:
    size, sample, digest, *data = row
    if data:
        return Blob.of_bytes(a2b_base64(data[0]), bytes.fromhex(digest))
    blob = Blob.of_digest((size, bytes.fromhex(sample)), bytes.fromhex(digest))
    if blob.is_absent:
        raise DamagedEntry("it refers to a weight that the input does not have")
    return blob


def to_json(data: object) -> str:
    try:
        return _ENCODER.encode(data)
    except (TypeError, ValueError) as error:
        raise Uncacheable(f"its result is not plain data: {error}") from None
