"""What the code for one dialect's encodings reads from, and what it writes to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn, TypeVar

from ..attributes.base import Attribute, Type
from ..attributes.builtin import FloatAttr
from ..attributes.types import F64
from .varints import Cursor, Unknown, varint

if TYPE_CHECKING:
    from .encoder import Encoder
    from .tables import Tables

T = TypeVar("T")


def expect(found: Attribute, kind: type[T]) -> T:
    """Like the checks in an attribute's `get`, this raises `ValueError`."""
    if not isinstance(found, kind):
        raise ValueError(f"expected a {kind.__name__}, not a {type(found).__name__}")
    return found


class EntryReader:
    """One attribute, type or set of properties, inside `depth` others that are being read."""

    def __init__(self, tables: Tables, cursor: Cursor, index: int, depth: int) -> None:
        self.tables = tables
        self.cursor = cursor
        self.index = index
        self._depth = depth

    def unknown(self, dialect: str, what: str, code: int) -> NoReturn:
        raise Unknown(f"dialect '{dialect}' has {what} with the unknown encoding {code}")

    def attribute(self) -> Attribute:
        return self.tables.attribute(self.cursor, self.cursor.number(), self._depth + 1)

    def optional_attribute(self) -> Attribute | None:
        number = self.cursor.number()
        if not number & 1:
            return None
        return self.tables.attribute(self.cursor, number >> 1, self._depth + 1)

    def attributes(self) -> list[Attribute]:
        return [self.attribute() for _ in range(self.cursor.count())]

    def type(self) -> Type:
        return self.tables.type(self.cursor, self.cursor.number(), self._depth + 1)

    def types(self) -> list[Type]:
        return [self.type() for _ in range(self.cursor.count())]

    def string(self) -> str:
        return self.tables.file.string(self.cursor)

    def double(self) -> float:
        return FloatAttr.from_bits(self.cursor.fixed_width(64), F64).value

    def word(self, words: Sequence[str], dialect: str) -> str:
        """The case of an enum. An empty word stands for a number that has none."""
        number = self.cursor.number()
        if number >= len(words) or not words[number]:
            self.unknown(dialect, "the case of an enum", number)
        return words[number]


class EntryWriter:
    """Collects the `parts` of one entry. See `rows.py` for what a part may be."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.parts: list[object] = []

    def raw(self, data: bytes) -> None:
        self.parts.append(data)

    def number(self, number: int) -> None:
        self.parts.append(varint(number))

    def flag(self, value: bool) -> None:
        self.parts.append(b"\1" if value else b"\0")

    def string(self, text: str) -> None:
        self.parts.append(text)

    def attribute(self, attribute: Attribute) -> None:
        self.parts.append(self._encoder.attribute(attribute))

    def optional_attribute(self, attribute: Attribute | None) -> None:
        if attribute is None:
            self.number(0)
        else:
            self.parts.append(self._encoder.flagged(self._encoder.attribute(attribute), True))

    def attributes(self, attributes: Sequence[Attribute]) -> None:
        self.number(len(attributes))
        for each in attributes:
            self.attribute(each)

    def type(self, type: Type) -> None:
        self.parts.append(self._encoder.type(type))

    def types(self, types: Sequence[Type]) -> None:
        self.number(len(types))
        for each in types:
            self.type(each)
