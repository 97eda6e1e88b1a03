"""Filling regions: `with body(op) as arguments:`, and the `body=` of a builder."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final

from ..attributes.base import Type
from ..attributes.types import INDEX, FunctionType, TensorType, element_type_of
from ..builder import Builder
from ..core import BlockArgument, Operation, Value, refuse
from ..inference import shape_if_ranked
from ..traits import TERMINATOR
from .arguments import is_value, listed
from .coercion import constant_of
from .constants import Constant
from .recipes import build_constant, create


def _types(values: Sequence[Value]) -> list[Type]:
    return [each.type for each in values]


def _counters(op: Operation, name: str) -> list[Type]:
    return [INDEX] * len(getattr(op.named, name).values)


def _elements(values: Sequence[Value]) -> list[Type]:
    return [element_type_of(each.type) for each in values]


def _scalars(values: Sequence[Value]) -> list[Type]:
    return [TensorType.get([], each) for each in _elements(values)]


def _indices(op: Operation, number: int) -> list[Type]:
    return [INDEX] * len(shape_if_ranked(op.result.type) or ())


# The types of a region's arguments, given its number. Declarations do not say.
_ARGUMENTS: Final[dict[str, Callable[[Operation, int], list[Type]]]] = {
    "scf.for": lambda op, _: _types(op.operands[2:]),
    "scf.while": lambda op, number: _types(op.results if number else op.operands),
    "scf.parallel": lambda op, _: _types(op.named.step),
    "scf.reduce": lambda op, number: [op.operands[number].type] * 2,
    "scf.forall": lambda op, _: _counters(op, "static_step") + _types(op.results),
    "affine.for": lambda op, _: [INDEX, *_types(op.results)],
    "linalg.generic": lambda op, _: _elements(op.operands),
    "linalg.map": lambda op, _: _elements(op.operands),
    "linalg.reduce": lambda op, _: _elements(op.operands),
    "tensor.generate": _indices,
    "tensor.pad": _indices,
    "stablehlo.reduce": lambda op, _: _scalars(op.results) * 2,
    "stablehlo.reduce_window": lambda op, _: _scalars(op.results) * 2,
    "stablehlo.scatter": lambda op, _: _scalars(op.results) * 2,
    "stablehlo.select_and_scatter": lambda op, _: _scalars(op.results) * 2,
    "stablehlo.all_reduce": lambda op, _: _scalars(op.results[:1]) * 2,
    "stablehlo.sort": lambda op, _: [x for each in _scalars(op.operands) for x in (each, each)],
    "stablehlo.map": lambda op, _: _scalars(op.operands),
    "stablehlo.while": lambda op, _: _types(op.operands),
    "tosa.cond_if": lambda op, _: _types(op.operands[1:]),
    "tosa.while_loop": lambda op, _: _types(op.operands),
}


@contextmanager
def body(
    op: Operation, region: int = 0, argument_types: Sequence[Type] | None = None
) -> Iterator[tuple[BlockArgument, ...]]:
    """Build at the end of the first block of a region, before any terminator. Gives its arguments.

    A missing block is made: functions and the stock operations know their `argument_types`. A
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


def compute_body(op: Operation, function: Callable[..., Any], terminator: str) -> None:
    """Fill the only region: `function` gets its arguments, and returns what it is to yield."""
    with body(op) as arguments:
        yielded = listed(function(*arguments))
        for index, each in enumerate(yielded):
            if not is_value(each):
                yielded[index] = _yielded_constant(op, index, each)
        create(terminator, [x.result if isinstance(x, Operation) else x for x in yielded])


def _yielded_constant(op: Operation, index: int, number: Any) -> Value:
    if index >= len(op.results):
        refuse(op, f"has no result #{index}, from which to tell the type of {number!r}")
    name, type = "arith.constant", op.results[index].type
    if op.name.startswith("stablehlo."):
        name, type = "stablehlo.constant", TensorType.get([], element_type_of(type))
    elif op.name.startswith(("linalg.", "tensor.")):
        type = element_type_of(type)
    return build_constant(Constant(name, "value", constant_of(number, type), type))
