"""`with body(op) as arguments:`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from ..attributes.base import Type
from ..attributes.types import INDEX, FunctionType, element_type_of
from ..builder import Builder
from ..core import BlockArgument, Operation, Value, refuse
from ..traits import TERMINATOR
from .recipes import create


def _types(values: Sequence[Value]) -> list[Type]:
    return [each.type for each in values]


def _counters(op: Operation, name: str) -> list[Type]:
    return [INDEX] * len(getattr(op.named, name).values)


# The types of a region's arguments, given its number. Declarations do not say.
_ARGUMENTS: Final[dict[str, Callable[[Operation, int], list[Type]]]] = {
    "scf.for": lambda op, _: _types(op.operands[2:]),
    "scf.while": lambda op, number: _types(op.results if number else op.operands),
    "scf.parallel": lambda op, _: _types(op.named.step),
    "scf.reduce": lambda op, number: [op.operands[number].type] * 2,
    "scf.forall": lambda op, _: _counters(op, "static_step") + _types(op.results),
    "affine.for": lambda op, _: [INDEX, *_types(op.results)],
    "linalg.generic": lambda op, _: [element_type_of(each.type) for each in op.operands],
}


@contextmanager
def body(
    op: Operation, region: int = 0, argument_types: Sequence[Type] | None = None
) -> Iterator[tuple[BlockArgument, ...]]:
    """Build at the end of the first block of a region, before any terminator. Gives its arguments.

    A missing block is made: functions and the stock loops know their `argument_types`. A
    terminator that custom syntax may leave out may be left out here too.
    """
    if not 0 <= region < len(op.regions):
        refuse(op, f"has no region #{region}")
    block = op.regions[region].entry
    if block is None:
        header = op.get_attribute("function_type")
        if argument_types is None and isinstance(header, FunctionType):
            argument_types = header.inputs
        if argument_types is None and op.name in _ARGUMENTS:
            argument_types = _ARGUMENTS[op.name](op, region)
        block = op.regions[region].add_block(argument_types or ())
    end = block.last_op
    with Builder.before(end) if end and end.has_trait(TERMINATOR) else Builder.at_end(block):
        yield block.arguments
        definition, end = op._signature.kind.definition, block.last_op
        if definition is not None and definition.terminator and not op.results:
            if end is None or not end.has_trait(TERMINATOR):
                create(definition.terminator)
