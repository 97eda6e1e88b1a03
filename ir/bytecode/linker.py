"""The join of fragments: it numbers what their rows stand for, and lays the file out.

Things are numbered in the order of their first use in the IR, and equal entries are one. So the
file does not depend on which worker has encoded which body.
"""

from __future__ import annotations

from typing import Final, cast

from ..attributes.dense import DenseResourceAttr, resource_blob
from ..blobs import Blob
from ..text.resources import ResourceNames
from ..utf8 import encode
from . import format, rows
from .resources import Metadata, Resource, ResourceWriter, size_of
from .rows import Fragment, Row, Unwritable
from .sections import section_header
from .varints import value_of, varint

_PRODUCER: Final = format.PRODUCER.encode() + b"\0"


class _Rows:
    """Those of one encoder, and the bytes that each stands for once it has been used."""

    def __init__(self, fragments: list[Fragment]) -> None:
        self.rows: list[Row] = []
        for each in sorted([x for x in fragments if x.rows], key=lambda x: x.first):
            assert each.first == len(self.rows), "a body was dropped, and its rows with it"
            self.rows += each.rows
        self.resolved: list[bytes | None] = [None] * len(self.rows)


class _Table:
    """The entries of attributes, or of types."""

    def __init__(self) -> None:
        self.indices: dict[object, bytes] = {}  # by content, as varints
        self.data: list[bytes | Blob] = []
        self._groups: list[tuple[str, list[bytes]]] = []  # the sizes of a run of one dialect

    def add(
        self, key: object, dialect: str, data: bytes, is_encoded: bool, blob: Blob | None
    ) -> bytes:
        index = self.indices[key] = varint(len(self.indices))
        if not self._groups or self._groups[-1][0] != dialect:
            self._groups.append((dialect, []))
        size = len(data) if blob is None else len(data) + blob.size
        self._groups[-1][1].append(varint(size << 1 | (1 if is_encoded else 0)))
        self.data.append(data)
        if blob is not None:
            self.data.append(blob)
        return index

    def sizes(self, linker: Linker) -> bytes:
        return b"".join([linker.group(dialect, sizes) for dialect, sizes in self._groups])


class Linker:
    """For one file. It must be given all the `fragments` that share an encoder with any in it."""

    def __init__(self, version: int, fragments: list[Fragment]) -> None:
        self._version = version
        by_encoder: dict[bytes, list[Fragment]] = {}
        pending, seen = fragments.copy(), set(fragments)
        while pending:
            fragment = pending.pop()
            by_encoder.setdefault(fragment.encoder, []).append(fragment)
            pending += [each for each in fragment.inner if each not in seen]
            seen.update(fragment.inner)
        self._rows = {encoder: _Rows(own) for encoder, own in by_encoder.items()}
        self._strings: dict[str, int] = {}
        self._dialects: dict[str, int] = {}
        self._names: dict[tuple[str, str, bool], int] = {}
        self._attributes = _Table()
        self._types = _Table()
        self._properties: dict[bytes, int] = {}
        self._resources: dict[Resource, int] = {}
        self._definers: dict[str, str] = {}  # the dialect whose entry defines each `distinct`

    def string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def dialect(self, name: str) -> int:
        return self._dialects.setdefault(name, len(self._dialects))

    def group(self, dialect: str, items: list[bytes]) -> bytes:
        return varint(self.dialect(dialect)) + varint(len(items)) + b"".join(items)

    def _link(self, fragment: Fragment) -> bytes:
        own = self._rows[fragment.encoder]
        return b"".join([self._part(own, part) for part in fragment.parts])

    def _part(self, own: _Rows, part: object) -> bytes:
        if isinstance(part, int):
            found = own.resolved[part]
            if found is None:
                found = own.resolved[part] = self._resolve(own, own.rows[part])
            return found
        if isinstance(part, bytes):
            return part
        if isinstance(part, tuple):
            data = self._part(own, part[0]) + cast(bytes, part[1])
            table = self._attributes
            return table.indices.get(data) or table.add(data, "builtin", data, True, None)
        if isinstance(part, str):
            return varint(self.string(part))
        if isinstance(part, DenseResourceAttr):
            key = (part.name, resource_blob(part), part.alignment)
            return varint(self._resources.setdefault(key, len(self._resources)))
        data = self._link(cast(Fragment, part))
        if self._version < format.REGION_SECTIONS:
            return data
        return section_header(format.OPERATIONS, len(data)) + data

    def _resolve(self, own: _Rows, row: Row) -> bytes:
        kind, dialect, parts, identities = row
        if kind == rows.NAME:
            name = (dialect, cast(str, parts[0]), cast(bool, parts[1]))
            return varint(self._names.setdefault(name, len(self._names)))
        if kind == rows.FLAGGED:
            return varint(value_of(self._part(own, parts[0])) << 1 | (1 if parts[1] else 0))
        last = parts[-1] if parts else None
        blob = last if isinstance(last, Blob) else None
        data = b"".join([self._part(own, each) for each in (parts if blob is None else parts[:-1])])
        if kind == rows.RUN:
            return data
        if kind == rows.PROPERTIES:
            return varint(self._properties.setdefault(data, len(self._properties)))
        table = self._types if kind == rows.TYPE or kind == rows.TYPE_TEXT else self._attributes
        is_encoded = kind == rows.ATTRIBUTE or kind == rows.TYPE
        is_plain = is_encoded and dialect == "builtin" and blob is None and not identities
        key: object = data if is_plain else (kind, dialect, data, blob, identities)
        found = table.indices.get(key)
        if found is None:
            self._define(identities, dialect)
            found = table.add(key, dialect, data, is_encoded, blob)
        return found

    def _define(self, identities: tuple[str, ...], dialect: str) -> None:
        """A reader makes new `distinct` attributes for each entry, so no two can share one.

        In LLVM's metadata that only repeats a node, which MLIR does too. Elsewhere it may matter.
        """
        for identity in identities:
            earlier = self._definers.get(identity)
            dialects = {dialect, earlier or ""} - {"builtin"}
            if earlier is not None and dialects != {"llvm"}:
                raise Unwritable(
                    f"an attribute of dialect '{min(dialects - {'llvm'}, default='builtin')}' "
                    "shares a `distinct` attribute with another, which bytecode would split"
                )
            self._definers.setdefault(identity, dialect)

    def file(self, whole: Fragment, metadata: Metadata) -> list[bytes | Blob]:
        """The file whose IR section is `whole`. A blob stands for its bytes."""
        operations = self._link(whole)
        resources = ResourceWriter(self.string, self.dialect)
        resources.write(self._named_resources(), metadata)
        attributes, types = self._attributes, self._types
        sizes = varint(len(attributes.indices)) + varint(len(types.indices))
        sizes += attributes.sizes(self) + types.sizes(self)
        sections: list[tuple[int, list[bytes | Blob]]] = [
            (format.DIALECTS, [self._dialect_section()]),
            (format.ENTRY_SIZES, [sizes]),
            (format.ENTRIES, _coalesced(attributes.data + types.data)),
            (format.OPERATIONS, [operations]),
            (format.RESOURCE_SIZES, [b"".join(resources.sizes)]),
            (format.RESOURCES, resources.data),
            (format.STRINGS, [self._string_section()]),
        ]
        if self._version >= format.NATIVE_PROPERTIES:
            entries = b"".join([varint(len(each)) + each for each in self._properties])
            sections.append((format.PROPERTIES, [varint(len(self._properties)) + entries]))
        pieces: list[bytes | Blob] = [format.MAGIC + varint(self._version) + _PRODUCER]
        for kind, content in sections:
            alignment = resources.alignment if kind == format.RESOURCES else 1
            pieces.append(section_header(kind, size_of(content), alignment, size_of(pieces)))
            pieces += content
        return pieces

    def _named_resources(self) -> list[Resource]:
        """Each gets the name that it would have in text."""
        names = ResourceNames({x[1].label: x[1] for x in self._resources if x[1] is not None})
        for name, blob, _ in self._resources:
            names.want(name, blob)
        return [(names.name(*each), each[1], each[2]) for each in self._resources]

    def _dialect_section(self) -> bytes:
        has_flags = self._version >= format.NATIVE_PROPERTIES
        groups: list[tuple[str, list[bytes]]] = []
        for dialect, word, is_declared in self._names:
            if not groups or groups[-1][0] != dialect:
                groups.append((dialect, []))
            index = self.string(word)
            groups[-1][1].append(
                varint(index << 1 | (1 if is_declared else 0) if has_flags else index)
            )
        names = b"".join([self.group(dialect, items) for dialect, items in groups])
        if self._version >= format.OPTIONAL_ARGUMENT_LOCATIONS:
            names = varint(len(self._names)) + names
        shift = 1 if self._version >= format.DIALECT_VERSIONS else 0
        dialects = b"".join([varint(self.string(each) << shift) for each in self._dialects])
        return varint(len(self._dialects)) + dialects + names

    def _string_section(self) -> bytes:
        strings = [encode(each) + b"\0" for each in self._strings]
        sizes = [varint(len(each)) for each in reversed(strings)]
        return b"".join([varint(len(strings)), *sizes, *strings])


def _coalesced(pieces: list[bytes | Blob]) -> list[bytes | Blob]:
    joined: list[bytes | Blob] = []
    run: list[bytes] = []
    for each in pieces:
        if isinstance(each, bytes):
            run.append(each)
        else:
            joined += [b"".join(run), each]
            run = []
    return [*joined, b"".join(run)]
