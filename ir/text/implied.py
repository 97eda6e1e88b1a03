"""Making again a body that syntax has built by itself, as that of `linalg.matmul` does."""

from __future__ import annotations

from typing import Final

from ..attributes.base import Type
from ..attributes.locations import UNKNOWN, Location
from ..core import Block, BlockArgument, Operation, Region, Value, append_op, link_block, ops_in
from ..core.signature import Signature

LOCATIONS: Final = ("holder", "unknown", "unknown arguments", "operands")
"""See `Parser.implicit_block`."""


class ImpliedBlock:
    """One block of plain operations, all at the place of the operation that holds it."""

    def __init__(self, types: list[Type]) -> None:
        self._types = types
        self.locations = LOCATIONS[0]
        self.signatures: list[Signature] = []
        self.operands: list[list[int]] = []  # counted among the arguments, and then the results

    def region(self, location: Location, place: int) -> Region:
        region, block = Region(None), Block()
        link_block(region, block, None)
        arguments = [BlockArgument(x, block, i, location, place) for i, x in enumerate(self._types)]
        block._arguments = tuple(arguments)
        values: list[Value] = list(arguments)
        for index, signature in enumerate(self.signatures):
            operands = tuple([values[each] for each in self.operands[index]])
            op = Operation(signature, operands, location, place)
            append_op(block, op)
            values.extend(op._results)
        return region


def relocate(region: Region, locations: str) -> None:
    """Give an implied block its final locations, once those of all operands are known."""
    block, holder = region._first, region._op
    if block is None or holder is None:
        return
    for index, argument in enumerate(block._arguments):
        source = holder._operands[index] if index < len(holder._operands) else None
        if locations != "operands" or source is None:
            argument._location, argument._place = UNKNOWN, 0
        elif isinstance(source, BlockArgument):
            argument._location, argument._place = source._location, source._place
        elif source._op is not None:
            argument._location, argument._place = source._op._location, source._op._place
    if locations == "unknown":
        for op in ops_in(block):
            op._location, op._place = UNKNOWN, 0


def implied_block(region: Region, location: Location) -> ImpliedBlock | None:
    """What `region` holds, if that is such a block at this location."""
    block = region._first
    if block is None or block is not region._last:
        return None
    numbers: dict[Value, int] = {}
    for argument in block._arguments:
        if argument.location is not location:
            return None
        numbers[argument] = len(numbers)
    found = ImpliedBlock([each._type for each in block._arguments])
    for op in ops_in(block):
        operands = [numbers.get(each, -1) for each in op._operands]
        if op._regions or op._successors or -1 in operands or op.location is not location:
            return None
        found.signatures.append(op._signature)
        found.operands.append(operands)
        for result in op._results:
            numbers[result] = len(numbers)
    return found
