"""The format's primitives: integers of variable width, and reading them within bounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, NoReturn

if TYPE_CHECKING:
    from mypy_extensions import i64

_WORD: Final = (1 << 64) - 1
_SMALL: Final = [bytes([number << 1 | 1]) for number in range(128)]


class Malformed(Exception):
    """The input is not bytecode as the format specifies it. `offset` counts from its start."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset


class Unknown(Exception):
    """The input may be sound, but holds an encoding or a layout that we do not know."""


def varint(number: int) -> bytes:
    """The trailing zeros of the first byte count the bytes that follow it."""
    if number < 128:
        return _SMALL[number]
    if number < 1 << 14:
        return (number << 2 | 2).to_bytes(2, "little")
    size = (number.bit_length() + 6) // 7
    if size > 8:
        return b"\0" + number.to_bytes(8, "little")
    return ((number << 1 | 1) << (size - 1)).to_bytes(size, "little")


def signed_varint(number: int) -> bytes:
    """Of the low 64 bits, with the sign moved to the lowest."""
    number &= _WORD
    return varint((~number << 1 | 1) & _WORD if number >> 63 else number << 1)


def signed_varints(numbers: Sequence[int]) -> bytes:
    return varint(len(numbers)) + b"".join([signed_varint(each) for each in numbers])


def fixed_width(bits: int, width: int) -> bytes:
    """The bits of an integer or float whose width the reader knows."""
    bits &= (1 << width) - 1
    if width <= 8:
        return bytes([bits])
    if width <= 64:
        return signed_varint(bits)
    data = bits.to_bytes(max((bits.bit_length() + 63) // 64, 1) * 8, "little")
    words = [int.from_bytes(data[i : i + 8], "little") for i in range(0, len(data), 8)]
    return signed_varints(words)


def value_of(encoded: bytes) -> int:
    """Undo `varint`."""
    return Cursor(encoded, 0, len(encoded)).number()


class Cursor:
    """Reads `data` from `position` up to `end`, and raises `Malformed` rather than pass that."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self.data = data
        self.position: i64 = start
        self.end: i64 = end

    def fail(self, message: str) -> NoReturn:
        raise Malformed(message, self.position)

    def has_more(self) -> bool:
        return self.position < self.end

    def finish(self, what: str) -> None:
        if self.position != self.end:
            self.fail(f"{what} has {self.end - self.position} bytes left over")

    def skip(self, size: int) -> int:
        """Pass over `size` bytes, and return where they start."""
        start = self.position
        if size > int(self.end - start):
            self.fail(f"expected {size} more bytes, but only {self.end - start} remain")
        self.position = start + size
        return start

    def take(self, size: int) -> bytes:
        start = self.skip(size)
        return self.data[start : start + size]

    def byte(self) -> int:
        at = self.position
        if at >= self.end:
            self.fail("the data ends too soon")
        self.position = at + 1
        return self.data[at]

    def flag(self) -> bool:
        return self.byte() != 0

    def number(self) -> int:
        data, at = self.data, self.position
        if at >= self.end:
            self.fail("the data ends too soon")
        first: i64 = data[at]
        if first & 1:
            self.position = at + 1
            return first >> 1
        if first & 2 and at + 2 <= self.end:
            self.position = at + 2
            return first >> 2 | data[at + 1] << 6
        if first & 7 == 4 and at + 3 <= self.end:
            self.position = at + 3
            return first >> 3 | data[at + 1] << 5 | data[at + 2] << 13
        return self._long_number(first)

    def _long_number(self, first: int) -> int:
        if not first:
            return int.from_bytes(self.take(9)[1:], "little")
        size = (first & -first).bit_length()
        return int.from_bytes(self.take(size), "little") >> size

    def signed(self) -> int:
        number = self.number()
        return ~(number >> 1) if number & 1 else number >> 1

    def count(self) -> int:
        """How many things follow. Each takes a byte at least, so a false count is caught here."""
        return self.check_count(self.number())

    def check_count(self, count: int) -> int:
        if count > int(self.end - self.position):
            self.fail(f"expected {count} items, but only {self.end - self.position} bytes remain")
        return count

    def index(self, size: int, what: str) -> int:
        """A position in a table of `size` things."""
        return self.check_index(self.number(), size, what)

    def check_index(self, index: int, size: int, what: str) -> int:
        if index >= size:
            self.fail(f"invalid {what} index: {index}")
        return index

    def numbers(self) -> list[int]:
        return [self.number() for _ in range(self.count())]

    def signed_numbers(self) -> list[int]:
        return [self.signed() for _ in range(self.count())]

    def fixed_width(self, width: int) -> int:
        """Undo `fixed_width`."""
        if width <= 8:
            bits = self.byte()
        elif width <= 64:
            bits = self.signed() & _WORD
        else:
            words = [(each & _WORD).to_bytes(8, "little") for each in self.signed_numbers()]
            bits = int.from_bytes(b"".join(words), "little")
        return bits if bits.bit_length() <= width else bits & ((1 << width) - 1)

    def align(self, alignment: int) -> None:
        if not alignment or alignment & (alignment - 1):
            self.fail(f"an alignment must be a power of 2, not {alignment}")
        self.skip(-int(self.position) % alignment)

    def part(self, size: int) -> Cursor:
        """A cursor over the next `size` bytes, which this one passes over."""
        start = self.skip(size)
        return Cursor(self.data, start, start + size)
