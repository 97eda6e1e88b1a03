"""Operations, blocks and regions from the IR section."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from ..attributes.locations import UNKNOWN, Location
from ..attributes.types import NONE
from ..core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    add_regions,
    append_op,
    link_block,
    set_successors,
)
from ..core.signature import Signature
from ..limits import MAX_NESTING
from ..traits import IS_ISOLATED, IS_SYMBOL_TABLE
from . import format
from .encodings import builtin_codes
from .sections import read_section
from .signatures import read_signature
from .tables import Tables
from .use_orders import UseOrder, read_use_orders
from .varints import Cursor

_POSITION: Final = builtin_codes.POSITION << 1 | 1  # as a varint
_LARGEST_LINE: Final = (1 << 31) - 1
_IN_SIGNATURE: Final = format.HAS_ATTRIBUTES | format.HAS_PROPERTIES | format.HAS_RESULTS


class _Scope:
    """The values of one isolated operation. Those of a region follow those around it."""

    def __init__(self) -> None:
        self.values: list[Value | None] = []
        self.next = 0  # the number of the next value that the innermost region defines
        self.orders: list[UseOrder] = []
        # For each value that was used before its definition: what stood in for it, and itself.
        self._early: dict[Value, Value] = {}

    def define(self, value: Value, at: Cursor) -> None:
        number = self.next
        if number >= len(self.values):
            at.fail("a region defines more values than it says")
        stand_in = self.values[number]
        if stand_in is not None:
            self._early[stand_in] = value
        self.values[number] = value
        self.next = number + 1

    def operand(self, at: Cursor) -> Value:
        number = at.index(len(self.values), "value")
        value = self.values[number]
        if value is None:
            value = self.values[number] = Value(NONE, None, 0)
        return value

    def finish(self) -> None:
        early = self._early
        for op in {op for stand_in in early for op in stand_in._users}:
            op._operands = tuple([early.get(each, each) for each in op._operands])
        for stand_in, value in early.items():
            value._users = stand_in._users + value._users
            value._use_count += stand_in._use_count
        for order in self.orders:
            order.apply()


class Reader:
    """Reads what lies under `cursor`, inside `depth` regions. Raises `Malformed` or `Unknown`.

    With `on_skip`, that is given each function instead of its blocks, and the bounds of its
    section, counted from where the cursor starts.
    """

    def __init__(
        self,
        tables: Tables,
        cursor: Cursor,
        depth: int,
        on_skip: Callable[[Operation, int, int], None] | None,
    ) -> None:
        self._tables = tables
        self._version = tables.file.version
        self._cursor = cursor
        self._depth = depth
        self._on_skip = on_skip
        self._scope = _Scope()
        self._entry = Cursor(cursor.data, 0, 0)
        self._place = 0  # that of the location read last
        # Each region, block and value takes a byte at least, however they nest.
        self._room = cursor.end - cursor.position
        self._start = cursor.position

    def top_block(self) -> Block:
        block = Block()
        self._block(block, [block])
        self._cursor.finish("the IR section")
        return block

    def regions(self, regions: tuple[Region, ...]) -> None:
        """Fill those of an isolated operation, from its section."""
        self._isolated(regions)
        self._cursor.finish("a region's section")

    def _isolated(self, regions: tuple[Region, ...]) -> None:
        outer, self._scope = self._scope, _Scope()
        for region in regions:
            self._region(region)
        self._scope.finish()
        self._scope = outer

    def _reserve(self, count: int) -> int:
        if count > self._room:
            self._cursor.fail(f"there is no room for {count} regions, blocks or values")
        self._room -= count
        return count

    def _region(self, region: Region) -> None:
        cursor, scope = self._cursor, self._scope
        blocks = [Block() for _ in range(self._reserve(cursor.number()))]
        if not blocks:
            return
        self._depth += 1
        if self._depth > MAX_NESTING + 1:  # the outermost module does not count
            cursor.fail(f"regions may nest at most {MAX_NESTING} deep")
        outer, first = scope.next, len(scope.values)
        scope.values.extend([None] * self._reserve(cursor.number()))
        scope.next = first
        for block in blocks:
            link_block(region, block, None)
        for block in blocks:
            self._block(block, blocks)
        if scope.next != len(scope.values):
            cursor.fail("a region defines fewer values than it says")
        del scope.values[first:]
        scope.next = outer
        self._depth -= 1

    def _block(self, block: Block, siblings: list[Block]) -> None:
        header = self._cursor.number()
        if header & 1:
            self._arguments(block)
        for _ in range(self._cursor.check_count(header >> 1)):
            self._operation(block, siblings)

    def _arguments(self, block: Block) -> None:
        cursor, tables = self._cursor, self._tables
        has_flags = self._version >= format.OPTIONAL_ARGUMENT_LOCATIONS
        arguments: list[BlockArgument] = []
        for index in range(cursor.count()):
            number = cursor.number()
            type = tables.type(cursor, number >> 1 if has_flags else number, 0)
            self._place = 0
            location = UNKNOWN if has_flags and not number & 1 else self._location()
            arguments.append(BlockArgument(type, block, index, location, self._place))
            self._scope.define(arguments[index], cursor)
        block._arguments = tuple(arguments)
        if self._version >= format.USE_ORDERS and cursor.flag():
            self._scope.orders.extend(read_use_orders(cursor, arguments))

    def _location(self) -> Location:
        """The base of a compact location, whose place is left in `_place`. See `located`."""
        cursor, tables = self._cursor, self._tables
        entries = tables.file.attributes
        index = cursor.index(len(entries.dialects), "attribute")
        start, end = entries.starts[index], entries.starts[index + 1]
        if start < end and cursor.data[start] == _POSITION and entries.is_encoded[index]:
            entry = self._entry
            entry.position, entry.end = start + 1, end
            if entries.dialects[index] == "builtin":
                name, line, column = entry.number(), entry.number(), entry.number()
                if 0 < line <= _LARGEST_LINE and column <= _LARGEST_LINE and not entry.has_more():
                    self._place = line << 32 | column
                    return tables.whole_file(entry, name)
        self._place = 0
        found = tables.attribute(cursor, index, 0)
        if not isinstance(found, Location):
            cursor.fail(f"expected a location, not a {type(found).__name__}")
        return found

    def _signature(self, name: int, mask: int) -> Signature:
        cursor = self._cursor
        start = cursor.position
        if mask & format.HAS_ATTRIBUTES:
            cursor.number()
        if mask & format.HAS_PROPERTIES:
            cursor.number()
        if mask & format.HAS_RESULTS:
            for _ in range(cursor.count()):
                cursor.number()
        kind = name << 8 | mask & _IN_SIGNATURE
        known = self._tables.signatures.get(kind)
        if known is None:
            known = self._tables.signatures.setdefault(kind, {})
        key = cursor.data[start : cursor.position]
        found = known.get(key)
        if found is None:
            again = Cursor(cursor.data, start, cursor.position)
            found = known[key] = read_signature(self._tables, again, name, mask)
        return found

    def _operation(self, block: Block, blocks: list[Block]) -> None:
        cursor, scope = self._cursor, self._scope
        name, mask = cursor.number(), cursor.byte()
        if mask > 0x7F:
            cursor.fail(f"invalid mask of an operation: {mask:#x}")
        location = self._location()
        signature = self._signature(name, mask)
        count = cursor.count() if mask & format.HAS_OPERANDS else 0
        operands = tuple([scope.operand(cursor) for _ in range(count)])
        op = Operation(signature, operands, location, self._place)
        append_op(block, op)
        for result in op._results:
            scope.define(result, cursor)
        if mask & format.HAS_SUCCESSORS:
            indices = [cursor.index(len(blocks), "successor") for _ in range(cursor.count())]
            set_successors(op, tuple([blocks[each] for each in indices]))
        if mask & format.HAS_USE_ORDERS:
            scope.orders.extend(read_use_orders(cursor, op._results))
        if mask & format.HAS_REGIONS:
            self._regions_of(op)

    def _regions_of(self, op: Operation) -> None:
        cursor = self._cursor
        header = cursor.number()
        add_regions(op, self._reserve(header >> 1))
        if not header & 1:
            for region in op._regions:
                self._region(region)
        elif self._version < format.REGION_SECTIONS:
            self._isolated(op._regions)
        elif op._regions:
            kind, section = read_section(cursor)
            if kind != format.OPERATIONS:
                section.fail("expected IR section for region")
            if self._on_skip is not None and _can_wait(op, section):
                self._on_skip(op, section.position - self._start, section.end - self._start)
            else:
                self._cursor = section
                self.regions(op._regions)
                self._cursor = cursor


def _can_wait(op: Operation, section: Cursor) -> bool:
    """Whether it is a function with a body. An empty region takes one byte."""
    if op._signature.bits & (IS_ISOLATED | IS_SYMBOL_TABLE) != IS_ISOLATED:
        return False
    return (
        not op._operands
        and not op._successors
        and section.end - section.position > len(op._regions)
    )
