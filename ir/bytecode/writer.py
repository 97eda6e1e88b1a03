"""Operations, blocks and regions as the parts of a fragment."""

from __future__ import annotations

from ..attributes.locations import UNKNOWN, FileLocation, Location, located
from ..core import Block, Operation, Region, Value, blocks_in, open_regions, regions_of
from ..core.listing import ValueList
from ..core.stored import printed_text
from ..traits import IS_ISOLATED
from . import format
from .encoder import Encoder
from .rows import Fragment, Unwritable
from .use_orders import write_use_orders
from .varints import varint


class Writer:
    """Encodes one isolated operation. After an `Unwritable`, `at` is where it arose."""

    def __init__(self, encoder: Encoder) -> None:
        self.at: Operation | None = None
        self._encoder = encoder
        self._parts: list[object] = []
        self._inner: list[Fragment] = []
        self._values = ValueList()
        self._numbers: list[bytes] = []  # of those values, as operands name them
        self._counts: dict[Region, int] = {}
        self._blocks: dict[Block, int] = {}
        self._position = 0

    def whole(self, op: Operation) -> Fragment:
        """The content of the IR section: a block that holds only `op`."""
        self._parts.append(varint(1 << 1))
        self._operation(op, True)
        return self._encoder.fragment(self._parts, self._inner, True)

    def regions(self, op: Operation, is_outermost: bool = True) -> Fragment:
        regions = open_regions(op)
        for region in regions:
            self._number(region, 0)
        for region in regions:
            self._region(region)
        return self._encoder.fragment(self._parts, self._inner, is_outermost)

    def _number(self, region: Region, first: int) -> None:
        """Number its values from `first` on, and then those in it. Note each user's position."""
        blocks, number = blocks_in(region), first
        for index, block in enumerate(blocks):
            self._blocks[block] = index
            for argument in block._arguments:
                number = self._add(argument, number)
            op = block._first
            while op is not None:
                for result in op._results:
                    number = self._add(result, number)
                op = op._next
        self._counts[region] = number - first
        for block in blocks:
            op = block._first
            while op is not None:
                op._packed_at = self._position
                self._position += 1
                if op._regions and not op._signature.bits & IS_ISOLATED:
                    for inner in open_regions(op):
                        self._number(inner, number)
                op = op._next

    def _add(self, value: Value, number: int) -> int:
        self._values.add(value)
        self._numbers.append(varint(number))
        return number + 1

    def _region(self, region: Region) -> None:
        blocks = blocks_in(region)
        self._parts.append(varint(len(blocks)) + (varint(self._counts[region]) if blocks else b""))
        for block in blocks:
            count, op = 0, block._first
            while op is not None:
                count, op = count + 1, op._next
            self._parts.append(varint(count << 1 | (1 if block._arguments else 0)))
            if block._arguments:
                self._arguments(block)
            op = block._first
            while op is not None:
                self._operation(op, op._signature.bits & IS_ISOLATED != 0)
                op = op._next

    def _arguments(self, block: Block) -> None:
        encoder, parts = self._encoder, self._parts
        has_flags = encoder.version >= format.OPTIONAL_ARGUMENT_LOCATIONS
        parts.append(varint(len(block._arguments)))
        for argument in block._arguments:
            base, place = argument._location, argument._place
            type = encoder.type(argument._type)
            is_known = place > 0 or located(base, place) is not UNKNOWN
            parts.append(encoder.flagged(type, is_known) if has_flags else type)
            if is_known or not has_flags:
                parts.append(self._location(base, place))
        if encoder.version >= format.USE_ORDERS:
            orders = write_use_orders(block._arguments)
            parts.append(bytes([format.HAS_USE_ORDERS]) + orders if orders else b"\0")

    def _location(self, base: Location, place: int) -> object:
        if place > 0 and isinstance(base, FileLocation):
            ending = varint(place >> 32) + varint(place & 0xFFFFFFFF)
            return self._encoder.positions_in(base), ending
        return self._encoder.attribute(located(base, place))

    def _operation(self, op: Operation, is_isolated: bool) -> None:
        self.at = op
        encoder, parts = self._encoder, self._parts
        header = encoder.header(op._signature)
        mask, rest = header.mask, b""
        if op._operands:
            mask |= format.HAS_OPERANDS
            rest = varint(len(op._operands)) + b"".join([self._operand(x) for x in op._operands])
        if op._successors:
            mask |= format.HAS_SUCCESSORS
            rest += varint(len(op._successors))
            rest += b"".join([self._successor(op, each) for each in op._successors])
        if op._results and encoder.version >= format.USE_ORDERS:
            orders = write_use_orders(op._results)
            if orders:
                mask |= format.HAS_USE_ORDERS
                rest += orders
        if op._regions:
            mask |= format.HAS_REGIONS
            rest += varint(len(op._regions) << 1 | (1 if is_isolated else 0))
        parts.append(encoder.head(header, mask))
        parts.append(self._location(op._location, op._place))
        parts.append(header.tail)
        parts.append(rest)
        if op._regions and is_isolated:
            self._isolated(op)
        else:
            for region in regions_of(op):
                self._region(region)

    def _operand(self, value: Value) -> bytes:
        index = self._values.index(value)
        if index < 0:
            raise Unwritable("an operand is defined outside the isolated operation around it")
        return self._numbers[index]

    def _successor(self, op: Operation, block: Block) -> bytes:
        if op._block is None or block._region is not op._block._region:
            raise Unwritable("a successor is in another region")
        return varint(self._blocks[block])

    def _isolated(self, op: Operation) -> None:
        printed = printed_text(op)
        fragment = None if printed is None else printed.fragment
        if fragment is None:
            writer = Writer(self._encoder)
            try:
                fragment = writer.regions(op, False)
            except Unwritable:
                self.at = writer.at or op
                raise
        self._parts.append(fragment)
        self._inner.append(fragment)
