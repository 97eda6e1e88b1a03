"""The two resource sections: the data of each `dense_resource`, and other entries by provider."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from ..attributes.base import quote
from ..blobs import Blob
from ..utf8 import decode
from . import format
from .varints import Cursor, varint

Resource = tuple[str, Blob | None, int]
"""The name, the data if there is any, and its alignment."""

Metadata = dict[str, dict[str, dict[str, str]]]
"""As a `Source` has the other entries: by section, provider and key, the text of the value."""

_EXTERNAL: Final = "external_resources"
_OF_DIALECTS: Final = "dialect_resources"
_LARGEST_ALIGNMENT: Final = 1 << 31
_ESCAPE: Final = rb"\\(\\|[0-9A-F]{2})"


class Resources:
    """Those of one file. Their data stays a view of it."""

    def __init__(self) -> None:
        self.handles: list[Resource | None] = []
        """Those of all dialects, in order. Only the builtin dialect's are not `None`."""
        self.by_name: dict[str, tuple[Blob, int]] = {}
        self.metadata: Metadata = {}

    def add(self, resource: Resource | None) -> None:
        self.handles.append(resource)
        if resource is not None:
            name, blob, alignment = resource
            if blob is not None:
                self.by_name[name] = (blob, alignment)

    def dense(self, cursor: Cursor) -> Resource:
        """The resource whose handle comes next."""
        found = self.handles[cursor.index(len(self.handles), "resource handle")]
        if found is None:
            cursor.fail("a dense resource must belong to the builtin dialect")
        return found

    def read(
        self,
        sizes: Cursor,
        data: Cursor,
        string: Callable[[Cursor], str],
        dialect: Callable[[Cursor], str],
    ) -> None:
        """`string` and `dialect` take an index, and give the name that it stands for."""
        external = sizes.count()
        while external > 0 or sizes.has_more():
            section = _EXTERNAL if external > 0 else _OF_DIALECTS
            provider = string(sizes) if external > 0 else dialect(sizes)
            external -= 1
            for _ in range(sizes.count()):
                key, value, kind = string(sizes), data.part(sizes.number()), sizes.byte()
                if section == _OF_DIALECTS and provider == "builtin":
                    self.add(_read_dense(key, value, kind))
                    continue
                if section == _OF_DIALECTS:
                    self.add(None)
                if value.has_more():
                    entries = self.metadata.setdefault(section, {}).setdefault(provider, {})
                    entries[key] = _read_as_text(value, kind, string)
                    value.finish("a resource")


def _read_blob(value: Cursor) -> tuple[memoryview, int]:
    alignment, size = value.number(), value.number()
    if alignment > _LARGEST_ALIGNMENT:
        value.fail(f"the alignment {alignment} is too large")
    if alignment:  # MLIR's text allows 0
        value.align(alignment)
    start = value.skip(size)
    return memoryview(value.data)[start : start + size], alignment


def _read_dense(name: str, value: Cursor, kind: int) -> Resource:
    if not value.has_more():
        return name, None, 0
    if kind != format.BLOB:
        value.fail(f"expected a blob for the resource '{name}'")
    view, alignment = _read_blob(value)
    value.finish("a resource")
    return name, Blob.of_bytes(view), alignment


def _read_as_text(value: Cursor, kind: int, string: Callable[[Cursor], str]) -> str:
    if kind == format.BOOL:
        return "true" if value.flag() else "false"
    if kind == format.STRING:
        return quote(string(value))
    if kind != format.BLOB:
        value.fail(f"invalid kind of resource: {kind}")
    view, alignment = _read_blob(value)
    return f'"0x{(alignment.to_bytes(4, "little") + view).hex().upper()}"'


class ResourceWriter:
    """Makes both sections. `string` and `dialect` give the index of a name."""

    def __init__(self, string: Callable[[str], int], dialect: Callable[[str], int]) -> None:
        self._string = string
        self._dialect = dialect
        self.sizes: list[bytes] = []
        self.data: list[bytes | Blob] = []
        self.alignment = 1
        self._size = 0

    def write(self, dense: list[Resource], metadata: Metadata) -> None:
        """A handle is a position in `dense`, as those come first among the dialects' resources."""
        external = metadata.get(_EXTERNAL, {})
        self.sizes.append(varint(len(external)))
        for provider, entries in external.items():
            self._group(self._string(provider), entries)
        if dense:
            self.sizes.append(varint(self._dialect("builtin")) + varint(len(dense)))
        for name, blob, alignment in dense:
            self._entry(name, format.BLOB, [] if blob is None else self._blob(blob, alignment))
        for provider, entries in metadata.get(_OF_DIALECTS, {}).items():
            self._group(self._dialect(provider), entries)

    def _group(self, provider: int, entries: dict[str, str]) -> None:
        self.sizes.append(varint(provider) + varint(len(entries)))
        for key, text in entries.items():
            if text.startswith('"0x'):
                raw = bytes.fromhex(text[3:-1])
                blob, alignment = Blob.of_bytes(raw[4:]), int.from_bytes(raw[:4], "little")
                self._entry(key, format.BLOB, self._blob(blob, alignment))
            elif text.startswith('"'):
                self._entry(key, format.STRING, [varint(self._string(_unquoted(text)))])
            else:
                self._entry(key, format.BOOL, [bytes([text == "true"])])

    def _blob(self, blob: Blob, alignment: int) -> list[bytes | Blob]:
        alignment = max(alignment, 1)
        self.alignment = max(self.alignment, alignment)
        header = varint(alignment) + varint(blob.size)
        return [header + format.PADDING * (-(self._size + len(header)) % alignment), blob]

    def _entry(self, key: str, kind: int, pieces: list[bytes | Blob]) -> None:
        size = size_of(pieces)
        self.sizes.append(varint(self._string(key)) + varint(size) + bytes([kind]))
        self.data += pieces
        self._size += size


def size_of(pieces: list[bytes | Blob]) -> int:
    return sum([len(each) if isinstance(each, bytes) else each.size for each in pieces])


def _unquoted(text: str) -> str:
    """Undo `quote`."""

    def unescape(found: re.Match[bytes]) -> bytes:
        return b"\\" if found[1] == b"\\" else bytes.fromhex(found[1].decode())

    return decode(re.sub(_ESCAPE, unescape, text[1:-1].encode()))
