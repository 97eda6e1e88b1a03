"""Making again a body that syntax has built by itself, as that of `linalg.matmul` does."""

from __future__ import annotations

from ..attributes.base import Type
from ..attributes.locations import Location
from ..core import Block, BlockArgument, Operation, Region, Value, append_op, link_block, ops_in
from ..core.signature import Signature


class ImpliedBlock:
    """One block of plain operations, all at the place of the operation that holds it."""

    def __init__(self, types: list[Type]) -> None:
        self._types = types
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
