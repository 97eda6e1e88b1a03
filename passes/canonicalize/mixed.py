"""Sizes, offsets and bounds that are each either a number or a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from ...ir import DYNAMIC, Value
from .numbers import integer_of

Mixed: TypeAlias = list[int | Value]


def mixed(numbers: Sequence[int], values: Sequence[Value]) -> Mixed:
    """Put a value in the place of each dynamic number."""
    rest = iter(values)
    return [next(rest) if each == DYNAMIC else each for each in numbers]


def resolved(entries: Mixed, least: int = 0) -> Mixed:
    """Turn the values that are constants of at least `least` into numbers."""
    numbers = [each if isinstance(each, int) else integer_of(each) for each in entries]
    return [
        old if new is None or new < least else new
        for old, new in zip(entries, numbers, strict=True)
    ]


def numbers_in(entries: Mixed) -> list[int]:
    return [each if isinstance(each, int) else DYNAMIC for each in entries]


def values_in(entries: Mixed) -> list[Value]:
    return [each for each in entries if isinstance(each, Value)]
