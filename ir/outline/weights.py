"""Taking the data of `dense_resource`s out of a module, and putting it back, in any dialect.

A tool prints and reads hex digits slowly. So a model's operations travel as text without the data,
and the data as part of bytecode, where it is only copied.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from mmap import PAGESIZE
from typing import Final

from ..blobs import Blob
from ..bytecode import format
from ..bytecode.output import as_buffers
from ..bytecode.resources import Resources as Handles
from ..bytecode.resources import ResourceWriter, size_of
from ..bytecode.sections import File, read_section, section_header
from ..bytecode.varints import Cursor, Malformed, Unknown
from ..text.resources import Piece
from ..text.source import Resources

_OPENING: Final = "\n{-#\n"
_ENTRY: Final = r'\s*([\w$.]+|"[^"\\]*"): "0x([0-9A-F]{8})\0",?'
_SECTION: Final = rf"\s*dialect_resources: \{{\s*builtin: \{{(?:{_ENTRY})*+\s*\}}\s*\}}\s*#-\}}\s*"


def weights_in(bytecode: bytes) -> Resources:
    """Views of the data, by name. It is empty if the file has resources of any other kind."""
    try:
        found = File(bytecode).resources
    except (Malformed, Unknown):
        return {}
    return {} if found.metadata or None in found.handles else found.by_name


def split_weights(pieces: Sequence[Piece]) -> tuple[Sequence[Piece], Resources]:
    """A module that we have printed, without its resources; and those. Other kinds stay in it."""
    start = next((n for n, piece in enumerate(pieces) if piece == _OPENING), len(pieces))
    section = "".join([x if isinstance(x, str) else "\0" for x in pieces[start + 1 :]])
    if re.fullmatch(_SECTION, section) is None:
        return pieces, {}
    blobs = [piece for piece in pieces[start:] if isinstance(piece, Blob)]
    return pieces[:start], {
        name.strip('"'): (blob, int.from_bytes(bytes.fromhex(alignment), "little"))
        for (name, alignment), blob in zip(re.findall(_ENTRY, section), blobs, strict=True)
    }


def with_weights(bytecode: bytes, weights: Resources) -> bytes:
    """Give data to the resources of a file that only names them."""
    file, handles = File(bytecode), Handles()
    indices: dict[str, int] = {}

    def string(cursor: Cursor) -> str:
        index = Cursor(bytecode, cursor.position, cursor.end).number()
        name = file.string(cursor)
        indices[name] = index
        return name

    sizes, data = file.section(format.RESOURCE_SIZES), file.section(format.RESOURCES)
    handles.read(sizes, data, string, file.dialect)
    writer = ResourceWriter(indices.__getitem__, file.dialects.index)
    names = [each[0] for each in handles.handles if each is not None]
    writer.write([(x, *weights[x]) if x in weights else (x, None, 0) for x in names], {})
    cursor = Cursor(bytecode, bytecode.index(b"\0", len(format.MAGIC)) + 1, len(bytecode))
    pieces: list[bytes | Blob] = [bytecode[: cursor.position]]
    while cursor.has_more():
        kind, old = read_section(cursor)
        content: list[bytes | Blob] = [bytecode[old.position : old.end]]
        if kind in (format.RESOURCES, format.RESOURCE_SIZES):
            content = writer.data if kind == format.RESOURCES else [b"".join(writer.sizes)]
        alignment = writer.alignment if kind == format.RESOURCES else 1
        pieces += [section_header(kind, size_of(content), alignment, size_of(pieces)), *content]
    return b"".join(as_buffers(pieces))


def mappable(bytecode: bytes) -> bytes:
    """The same file, such that a tool finds its weights aligned, which it demands.

    They are if LLVM maps the file, as it does one of four pages or more that ends inside a page.
    So the name of the producer is padded.
    """
    padding = 4 * PAGESIZE * (len(bytecode) < 4 * PAGESIZE)
    padding += PAGESIZE // 2 * (len(bytecode) % PAGESIZE == 0)
    return bytecode.replace(b"\0", b" " * padding + b"\0", 1) if padding else bytecode
