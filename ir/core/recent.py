"""What a thread has last worked out for each signature, found without hashing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

from .signature import SLOTS, Signature

if TYPE_CHECKING:
    from .operations import Operation

T = TypeVar("T")


class Recent(Generic[T]):
    """A cache with one place for each signature, which some others share. It may forget."""

    def __init__(self) -> None:
        self._keys: list[object] = []
        self._values: list[T | None] = []

    def get(self, signature: Signature) -> T | None:
        slot = signature.slot
        return self._values[slot] if self._keys and self._keys[slot] is signature else None

    def put(self, signature: Signature, value: T) -> None:
        if not self._keys:
            self._keys, self._values = [None] * SLOTS, [None] * SLOTS
        self._keys[signature.slot], self._values[signature.slot] = signature, value


def has_operand_types(op: Operation, types: list[object]) -> bool:
    """They are plain objects here, as compiled code would check the class of each `Type`."""
    if len(op._operands) != len(types):
        return False
    for index, value in enumerate(op._operands):
        if value._type is not types[index]:
            return False
    return True
