"""A bytecode file, cut into its sections and indexed. Nothing here needs a context."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from ..blobs import Blob
from ..utf8 import decode
from . import format
from .encodings import builtin_codes
from .resources import Resource, Resources
from .varints import Cursor, Unknown, varint

if TYPE_CHECKING:
    from .tables import Tables

_SMALLEST_WEIGHT: Final = 2048
_DENSE: Final = varint(builtin_codes.DENSE)
_NAMES: Final = {
    format.STRINGS: "string",
    format.DIALECTS: "dialect",
    format.ENTRIES: "attribute and type",
    format.ENTRY_SIZES: "attribute and type offset",
    format.OPERATIONS: "IR",
    format.RESOURCES: "resource",
    format.RESOURCE_SIZES: "resource offset",
    format.PROPERTIES: "properties",
}


def read_section(cursor: Cursor) -> tuple[int, Cursor]:
    """The kind of the next section, and its content."""
    kind, size = cursor.byte(), cursor.number()
    if kind & format.IS_ALIGNED:
        cursor.align(cursor.number())
    return kind & ~format.IS_ALIGNED, cursor.part(size)


def section_header(kind: int, size: int, alignment: int = 1, offset: int = 0) -> bytes:
    """What precedes the content of a section that starts at `offset` in its file."""
    if alignment == 1:
        return bytes([kind]) + varint(size)
    header = bytes([kind | format.IS_ALIGNED]) + varint(size) + varint(alignment)
    return header + format.PADDING * (-(offset + len(header)) % alignment)


class EntryIndex:
    """Where the attributes, or the types, of a file are. Entry `i` ends where the next starts."""

    def __init__(self, start: int) -> None:
        self.starts = [start]
        self.dialects: list[str] = []
        self.is_encoded: list[bool] = []  # the others are text
        self.large: list[int] = []  # those that may be weights


class File:
    """Raises `Malformed`, or `Unknown` for a version of the format that is too new."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        cursor = Cursor(data, len(format.MAGIC), len(data))
        self.version = cursor.number()
        if self.version > format.NEWEST:
            raise Unknown(
                f"bytecode version {self.version} is newer than {format.NEWEST}, the last we know"
            )
        end = data.find(b"\0", cursor.position)
        if end < 0:
            cursor.fail("the name of the producer does not end")
        self.producer = cursor.take(end + 1 - cursor.position)[:-1][:100].decode("utf-8", "replace")
        self.is_of_our_version = self.producer.startswith(("MLIR22.", format.PRODUCER))
        """Whether the producer has the declarations that we have."""
        self._bounds: dict[int, tuple[int, int]] = {}
        self._find_sections(cursor)
        self._string_ends: list[int] = []
        self._strings: dict[int, str] = {}
        self._index_strings(self.section(format.STRINGS))
        self.dialects: list[str] = []
        self.operation_names: list[tuple[str, bool]] = []
        """Each with whether the producer knew the operation, and so wrote its own layout."""
        self._read_dialects(self.section(format.DIALECTS))
        sizes, entries = self.section(format.ENTRY_SIZES), self.section(format.ENTRIES)
        attribute_count, type_count = sizes.count(), sizes.count()
        self.attributes = self._index_entries(sizes, entries, attribute_count)
        self.types = self._index_entries(sizes, entries, type_count)
        sizes.finish("the attribute and type offset section")
        self.properties: list[tuple[int, int]] = []
        if self.version >= format.NATIVE_PROPERTIES:
            self._index_properties(self.section(format.PROPERTIES))
        self.constants: dict[int, Blob] = {}
        """The data of each large `dense` constant, by its index among the attributes."""
        self._data_starts: dict[int, int] = {}  # where the size of that data stands
        self._find_constants()
        self.resources = Resources()
        if format.RESOURCES in self._bounds or format.RESOURCE_SIZES in self._bounds:
            sizes, values = self.section(format.RESOURCE_SIZES), self.section(format.RESOURCES)
            self.resources.read(sizes, values, self.string, self.dialect)
        self._blobs: list[Blob] | None = None
        self.tables: Tables | None = None
        """What has been decoded so far."""

    def _find_sections(self, cursor: Cursor) -> None:
        while cursor.has_more():
            kind, content = read_section(cursor)
            if kind not in _NAMES:
                content.fail(f"invalid section ID: {kind}")
            if kind in self._bounds:
                content.fail(f"the {_NAMES[kind]} section comes twice")
            self._bounds[kind] = (content.position, content.end)

    def section(self, kind: int) -> Cursor:
        if kind not in self._bounds:
            size = len(self.data)
            Cursor(self.data, size, size).fail(f"the {_NAMES[kind]} section is missing")
        start, end = self._bounds[kind]
        return Cursor(self.data, start, end)

    def _index_strings(self, cursor: Cursor) -> None:
        sizes = cursor.numbers()
        self._string_ends.append(cursor.position)
        for size in reversed(sizes):
            if not size:
                cursor.fail("a string lacks its terminator")
            self._string_ends.append(cursor.skip(size) + size)
        cursor.finish("the string section")

    def string(self, cursor: Cursor) -> str:
        """The string whose index comes next."""
        return self._string_at(cursor, cursor.number())

    def _string_at(self, cursor: Cursor, index: int) -> str:
        found = self._strings.get(index)
        if found is None:
            ends = self._string_ends
            cursor.check_index(index, len(ends) - 1, "string")
            raw = self.data[ends[index] : ends[index + 1] - 1]
            found = self._strings[index] = decode(raw)
        return found

    def dialect(self, cursor: Cursor) -> str:
        """The dialect whose index comes next."""
        return self.dialects[cursor.index(len(self.dialects), "dialect")]

    def _read_dialects(self, cursor: Cursor) -> None:
        has_versions = self.version >= format.DIALECT_VERSIONS
        for _ in range(cursor.count()):
            number = cursor.number()
            name = self._string_at(cursor, number >> 1 if has_versions else number)
            self.dialects.append(name)
            if has_versions and number & 1:
                if read_section(cursor)[0] != format.DIALECT_VERSION:
                    cursor.fail("expected dialect version section")
                # Other dialects may rewrite IR of an older version as they read it.
                if name != "stablehlo":
                    raise Unknown(
                        f"dialect '{name}' states a version, whose meaning we do not know"
                    )
        if self.version >= format.OPTIONAL_ARGUMENT_LOCATIONS:
            cursor.count()
        has_flags = self.version >= format.NATIVE_PROPERTIES
        names: dict[tuple[str, str], str] = {}
        while cursor.has_more():
            dialect = self.dialect(cursor)
            for _ in range(cursor.count()):
                number = cursor.number()
                word = self._string_at(cursor, number >> 1 if has_flags else number)
                if (dialect, word) not in names:
                    names[dialect, word] = f"{dialect}.{word}" if word else dialect
                self.operation_names.append((names[dialect, word], has_flags and number & 1 == 1))

    def _index_entries(self, sizes: Cursor, entries: Cursor, count: int) -> EntryIndex:
        end = entries.skip(0)
        start, index = end, EntryIndex(end)
        while len(index.dialects) < count:
            dialect, group = self.dialect(sizes), sizes.count()
            index.dialects.extend([dialect] * group)
            for _ in range(group):
                size = sizes.number()
                end += size >> 1
                if size >= 2 * _SMALLEST_WEIGHT:
                    index.large.append(len(index.is_encoded))
                index.starts.append(end)
                index.is_encoded.append(size & 1 == 1)
        if len(index.dialects) != count:
            sizes.fail(f"expected {count} entries, but there are {len(index.dialects)}")
        entries.skip(end - start)
        return index

    def _index_properties(self, cursor: Cursor) -> None:
        for _ in range(cursor.count() if cursor.has_more() else 0):
            size = cursor.number()
            start = cursor.skip(size)
            self.properties.append((start, start + size))
        cursor.finish("the properties section")

    def _find_constants(self) -> None:
        entries = self.attributes
        for index in entries.large:
            cursor = Cursor(self.data, entries.starts[index], entries.starts[index + 1])
            is_builtin = entries.is_encoded[index] and entries.dialects[index] == "builtin"
            if is_builtin and cursor.take(1) == _DENSE:
                cursor.number()  # its type
                self._data_starts[index] = cursor.position
                data = cursor.part(cursor.number())
                cursor.finish("a constant")
                view = memoryview(self.data)[data.position : data.end]
                self.constants[index] = Blob.of_bytes(view)

    def blobs(self) -> list[Blob]:
        """Its weights, in an order that a copy of it shares."""
        if self._blobs is None:
            resources = [each[1] for each in self.resources.handles if each and each[1]]
            self._blobs = list(dict.fromkeys([*self.constants.values(), *resources]))
        return self._blobs

    def without_weights(self) -> bytes:
        """A file with the same entries and operations, but no resources or data of `constants`."""
        sections = {
            kind: self.data[start:end]
            for kind, (start, end) in self._bounds.items()
            if kind not in (format.ENTRIES, format.RESOURCES, format.RESOURCE_SIZES)
        }
        if self.constants:
            sections[format.ENTRY_SIZES], sections[format.ENTRIES] = self._entries_without_weights()
        else:
            start, end = self._bounds[format.ENTRIES]
            sections[format.ENTRIES] = self.data[start:end]
        pieces = [format.MAGIC, varint(self.version), self.producer.encode(), b"\0"]
        for kind, content in sections.items():
            pieces += [section_header(kind, len(content)), content]
        return b"".join(pieces)

    def _entries_without_weights(self) -> tuple[bytes, bytes]:
        """Both sections. Each entry forms a group of its own."""
        numbers = {name: varint(number) + varint(1) for number, name in enumerate(self.dialects)}
        sizes = [varint(len(self.attributes.dialects)), varint(len(self.types.dialects))]
        contents: list[bytes] = []
        for entries in (self.attributes, self.types):
            for index, dialect in enumerate(entries.dialects):
                cut = self._data_starts.get(index) if entries is self.attributes else None
                content = self.data[entries.starts[index] : cut or entries.starts[index + 1]]
                contents.append(content + varint(0) if cut else content)
                size = len(contents[-1]) << 1 | (1 if entries.is_encoded[index] else 0)
                sizes.append(numbers[dialect] + varint(size))
        return b"".join(sizes), b"".join(contents)

    def __reduce__(self) -> tuple[Any, ...]:
        """Weights cross as blobs, which a worker is not sent unless it reads them."""
        return _copy, (self.without_weights(), self.constants, self.resources.handles)


def _copy(data: bytes, constants: dict[int, Blob], handles: list[Resource | None]) -> File:
    file = File(data)
    file.constants = constants
    for each in handles:
        file.resources.add(each)
    return file
