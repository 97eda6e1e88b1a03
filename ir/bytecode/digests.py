"""A digest of what a function's section means, for the cache.

The section's bytes will not do: they name attributes by their indices in the file, and those change
with any edit to another function. So each index is replaced by a digest of what it stands for.
"""

from __future__ import annotations

import os
from hashlib import sha256
from typing import Final

from ..attributes.base import Attribute, key_of
from ..attributes.builtin import DistinctAttr
from ..attributes.locations import UNKNOWN, FileLocation
from ..attributes.types import NONE
from ..blobs import Blob
from ..core import Value
from ..core.signature import Signature
from ..limits import MAX_NESTING
from . import format
from .reader import Reader
from .sections import read_section
from .tables import Tables
from .use_orders import read_use_orders
from .varints import Cursor, Malformed, Unknown, varint

_ANY_VALUE: Final = Value(NONE, None, 0)


def section_digest(tables: Tables, section: Cursor, filename: str) -> bytes:
    """That of a damaged section is like no other, so a task reads it and reports the damage."""
    try:
        return _Digester(tables, section, filename).digest()
    except (Malformed, Unknown):
        return os.urandom(32)


class _Digester(Reader):
    """Goes through the section as its base class does, but makes no operations."""

    def __init__(self, tables: Tables, section: Cursor, filename: str) -> None:
        super().__init__(tables, section, 0, None)
        self._filename = filename
        self._known = tables.digests
        self._pieces = [varint(tables.file.version)]

    def digest(self) -> bytes:
        while self._cursor.has_more():
            self._pass_region()
        return sha256(b"".join(self._pieces)).digest()

    def _of_attribute(self, attribute: Attribute) -> bytes:
        found = self._known.get(attribute)
        if found is None:
            kind, *items = key_of(attribute)
            if isinstance(attribute, DistinctAttr):  # the first part is that of this input
                items[0] = items[0].partition(":")[2]
            elif isinstance(attribute, FileLocation):  # an entry holds such a file without its name
                items.append(attribute.file == self._filename)
            found = self._known[attribute] = self._of_item((kind.__name__, *items))
        return found

    def _of_item(self, item: object) -> bytes:
        if isinstance(item, Attribute):
            return self._of_attribute(item)
        if isinstance(item, tuple):
            data = b"(" + b"".join([self._of_item(each) for each in item])
        elif isinstance(item, Blob):
            data = b"[" + item.digest
        else:
            data = (hex(item) if isinstance(item, int) else ascii(item)).encode()
        return sha256(data).digest()

    def _of_signature(self, signature: Signature) -> bytes:
        found = self._known.get(signature)
        if found is None:
            items = (signature.kind.key, signature.properties, signature.attributes)
            found = self._known[signature] = self._of_item((*items, signature.types))
        return found

    def _pass_number(self) -> int:
        number = self._cursor.number()
        self._pieces.append(varint(number))
        return number

    def _pass_location(self) -> None:
        self._pieces.append(self._of_attribute(self._location()))
        self._pieces.append(varint(self._place))

    def _pass_region(self) -> None:
        cursor = self._cursor
        self._depth += 1
        if self._depth > MAX_NESTING:
            cursor.fail("regions nest too deep")
        blocks = self._pass_number()
        if blocks:
            self._pass_number()
        for _ in range(cursor.check_count(blocks)):
            header = self._pass_number()
            if header & 1:
                self._pass_arguments()
            for _ in range(cursor.check_count(header >> 1)):
                self._pass_operation()
        self._depth -= 1

    def _pass_arguments(self) -> None:
        cursor = self._cursor
        has_flags = self._version >= format.OPTIONAL_ARGUMENT_LOCATIONS
        count = cursor.check_count(self._pass_number())
        for _ in range(count):
            number = cursor.number()
            type = self._tables.type(cursor, number >> 1 if has_flags else number, 0)
            self._pieces.append(self._of_attribute(type))
            if number & 1 or not has_flags:
                self._pass_location()
            else:
                self._pieces.append(self._of_attribute(UNKNOWN) + varint(0))
        start = cursor.position
        if self._version >= format.USE_ORDERS and cursor.flag():
            read_use_orders(cursor, [_ANY_VALUE] * count)
        self._pieces.append(cursor.data[start : cursor.position])

    def _pass_operation(self) -> None:
        cursor = self._cursor
        name, mask = cursor.number(), cursor.byte()
        self._pieces.append(varint(mask))
        self._pass_location()
        signature = self._signature(name, mask)
        self._pieces.append(self._of_signature(signature))
        start = cursor.position
        for _ in range(cursor.count() if mask & format.HAS_OPERANDS else 0):
            cursor.number()
        for _ in range(cursor.count() if mask & format.HAS_SUCCESSORS else 0):
            cursor.number()
        if mask & format.HAS_USE_ORDERS:
            read_use_orders(cursor, [_ANY_VALUE] * len(signature.types))
        header = cursor.number() if mask & format.HAS_REGIONS else 0
        self._pieces.append(cursor.data[start : cursor.position])
        if header & 1 and header >> 1:
            kind, self._cursor = read_section(cursor)
            self._pieces.append(varint(kind))
        for _ in range(self._cursor.check_count(header >> 1)):
            self._pass_region()
        if self._cursor is not cursor:
            self._cursor.finish("a region's section")
            self._cursor = cursor
