"""Numbering values. Each remembers its last number, so that finding one needs no hashing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .values import Value

if TYPE_CHECKING:
    from mypy_extensions import i64


class ValueList:
    """Values in the order that they were added."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        # For those that another list has numbered since: the first so many, by value.
        self._indexed: dict[Value, int] = {}
        self._count = 0

    def add(self, value: Value) -> None:
        value._listed_at = len(self.values)
        self.values.append(value)

    def index(self, value: Value) -> i64:
        """Where it was added last, or -1."""
        index = value._listed_at
        if index < len(self.values) and self.values[index] is value:
            return index
        for later in range(self._count, len(self.values)):
            self._indexed[self.values[later]] = later
        self._count = len(self.values)
        return self._indexed.get(value, -1)
