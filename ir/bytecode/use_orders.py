"""The order of a value's users, which passes can see, where it is not that of the operations.

The format takes the uses from the last in the IR to the first, and gives each its place in MLIR's
list of them. That list has the latest use first, where ours has it last.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..core import Operation, Value, distinct_users
from .varints import Cursor, Malformed, varint


class UseOrder:
    """One that has been read. It can be applied once all the uses of the value exist."""

    def __init__(self, value: Value, cursor: Cursor) -> None:
        self._value = value
        self._offset = cursor.position
        header = cursor.number()
        self._has_pairs = header & 1 == 1
        self._numbers = [cursor.number() for _ in range(cursor.check_count(header >> 1))]

    def _places(self, count: int) -> list[int]:
        numbers = self._numbers
        if not self._has_pairs:
            return numbers
        if len(numbers) % 2 or any(each >= count for each in numbers):
            return []
        places = list(range(count))
        for index in range(0, len(numbers), 2):
            places[numbers[index]] = numbers[index + 1]
        return places

    def apply(self) -> None:
        users = self._value._users
        count = len(users)
        if count < 2:
            return
        places = self._places(count)
        if sorted(places) != list(range(count)):
            raise Malformed(f"a use-list order does not fit {count} uses", self._offset)
        ordered = users.copy()
        for rank, place in enumerate(places):
            ordered[count - 1 - place] = users[count - 1 - rank]
        self._value._users = ordered


def read_use_orders(cursor: Cursor, values: Sequence[Value]) -> list[UseOrder]:
    """Those of an operation's results, or of a block's arguments."""
    if not values:
        cursor.fail("a use-list order belongs to no value")
    if len(values) == 1:
        return [UseOrder(values[0], cursor)]
    orders: dict[int, UseOrder] = {}
    for _ in range(cursor.count()):
        index = cursor.index(len(values), "value")
        orders.setdefault(index, UseOrder(values[index], cursor))
    return list(orders.values())


def write_use_orders(values: Sequence[Value]) -> bytes:
    """Nothing if all are in order. Each user's `_packed_at` must be its position in the IR."""
    found = b""
    count = 0
    for index, value in enumerate(values):
        if value._use_count > 1 and not _is_in_order(value):
            count += 1
            found += (b"" if len(values) == 1 else varint(index)) + _order_of(value)
    return varint(count) + found if count and len(values) > 1 else found


def _is_in_order(value: Value) -> bool:
    users = value._users
    if len(users) == value._use_count and _ascend(users):
        return True
    return _ascend(distinct_users(value))


def _ascend(ops: list[Operation]) -> bool:
    last = -1
    for op in ops:
        if op._packed_at < last:
            return False
        last = op._packed_at
    return True


def _order_of(value: Value) -> bytes:
    latest_first = [
        (op._packed_at, index)
        for op in distinct_users(value)
        for index, operand in enumerate(op._operands)
        if operand is value
    ][::-1]
    places = sorted(range(len(latest_first)), key=latest_first.__getitem__, reverse=True)
    return varint(len(places) << 1) + b"".join([varint(each) for each in places])
