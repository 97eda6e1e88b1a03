"""What a thread has last worked out for each signature, found without hashing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Generic, TypeVar

from .signature import Signature

if TYPE_CHECKING:
    from mypy_extensions import i64

    from .operations import Operation
    from .values import Value

T = TypeVar("T")

_SLOTS: Final = 4096


class _Entry(Generic[T]):
    """It holds a number, as threads slow each other down when they count references to one key."""

    def __init__(self, serial: i64, value: T) -> None:
        self.serial = serial
        self.value = value


class Recent(Generic[T]):
    """A cache with one place for each signature, which some others share. It may forget."""

    def __init__(self) -> None:
        self._entries: list[_Entry[T] | None] = []

    def get(self, signature: Signature) -> T | None:
        entries = self._entries
        entry = entries[signature.serial & (_SLOTS - 1)] if entries else None
        return entry.value if entry is not None and entry.serial == signature.serial else None

    def put(self, signature: Signature, value: T) -> None:
        if not self._entries:
            self._entries.extend([None] * _SLOTS)
        self._entries[signature.serial & (_SLOTS - 1)] = _Entry(signature.serial, value)


def operand_types(op: Operation) -> tuple[object, ...]:
    """They are plain objects here, as compiled code would check the class of each `Type`."""
    return tuple([value._type for value in op._operands])


def has_operand_types(op: Operation, types: tuple[object, ...]) -> bool:
    return have_types(op._operands, types)


def have_types(values: tuple[Value, ...], types: tuple[object, ...]) -> bool:
    count: i64 = len(values)
    if count != len(types):
        return False
    for index in range(count):
        if values[index]._type is not types[index]:
            return False
    return True
