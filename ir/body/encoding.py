"""The bytes of a packed body: its attributes, its signatures and its numbers.

A row refers to an attribute by its position in the first table. But a short signature is bytes that
hold a table of its own.
"""

from __future__ import annotations

import marshal
from typing import Any


def join_tables(attributes: list[Any], signatures: list[Any], numbers: list[int]) -> bytes:
    """The `data` of a packed body. An array is several times quicker than `marshal` for numbers."""
    from array import array

    return marshal.dumps((attributes, signatures, array("q", numbers).tobytes()), 2)


def split_tables(data: bytes) -> tuple[list[Any], list[Any], list[int]]:
    attributes, signatures, numbers = marshal.loads(data)
    return attributes, signatures, memoryview(numbers).cast("q").tolist()


def shared_tables(data: bytes) -> tuple[list[Any], list[Any], list[int]]:
    """As `split_tables`, but with the attributes of all signatures in the one table."""
    attributes, signatures, numbers = split_tables(data)
    for index, row in enumerate(signatures):
        if isinstance(row, bytes):
            (own, (name, parts)), first = marshal.loads(row), len(attributes)
            attributes += [(kind, _moved(parameters, first)) for kind, parameters in own]
            signatures[index] = (name, [first + each for each in parts])
    return attributes, signatures, numbers


def _moved(item: object, distance: int) -> object:
    if isinstance(item, list):
        return [item[0] + distance]
    return tuple([_moved(each, distance) for each in item]) if isinstance(item, tuple) else item
