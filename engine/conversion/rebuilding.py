"""Making an operation again with converted types, where each may become several or none."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from ...ir.attributes.builtin import ArrayAttr
from ...ir.attributes.dense import DenseArrayAttr
from ...ir.attributes.types import FunctionType
from ...ir.core import Block, Operation, Value
from ...ir.declare.definition import SEGMENTS
from .rewriter import ConversionRewriter
from .types import Declined, TypeConverter


def check_successor(block: Block, types: TypeConverter) -> None:
    """Decline unless the arguments of a block can be converted, for all that branch to it."""
    arguments = block._arguments
    if arguments and types.expand_all(arguments) != [each._type for each in arguments]:
        for op in block._branches:
            if op._signature.kind.definition is None:
                raise Declined(f"nothing says what '{op.name}' passes to a successor")


def rebuild(
    op: Operation,
    name: str,
    operands: list[tuple[Value, ...]],
    attributes: dict[str, object],
    rewriter: ConversionRewriter,
) -> None:
    """Replace `op` by a `name` that takes over its regions and successors."""
    types = rewriter.types
    blocks = [block for region in op.regions for block in region.blocks] + list(op.successors)
    for block in blocks:
        types.expand_all(block.arguments)  # while the pattern may still decline
    for block in op.successors:
        check_successor(block, types)
    inputs = [len(each) for each in operands]
    outputs = [len(types.expand(each.type)) for each in op.results]
    _resize(attributes, SEGMENTS, inputs)
    _resize(attributes, "resultSegmentSizes", outputs)
    cases = attributes.get("case_operand_segments")
    if isinstance(cases, DenseArrayAttr):
        _resize(attributes, "case_operand_segments", inputs[len(inputs) - sum(cases.values) :])
    header = attributes.get("function_type")
    if isinstance(header, FunctionType):
        inputs = [len(types.expand(each)) for each in header.inputs]
        _repeat(attributes, "res_attrs", [len(types.expand(each)) for each in header.results])
        sides = types.expand_all(header.inputs), types.expand_all(header.results)
        attributes["function_type"] = FunctionType.get(sides[0], sides[1])
    else:
        _repeat(attributes, "res_attrs", outputs)
    _repeat(attributes, "arg_attrs", inputs)
    if name == op.name and op.symbol_name is not None and not operands and not outputs:
        rewriter.update(op, attributes=attributes)  # an anchor stays the same object
    else:
        made = rewriter.create(
            name,
            [value for group in operands for value in group],
            types.expand_all(op.results),
            attributes,
            successors=op.successors,
            regions=len(op.regions),
        )
        for index, region in enumerate(op.regions):
            rewriter.move_blocks(region, made.regions[index])
        results = iter(made.results)
        rewriter.replace(op, [tuple(islice(results, count)) for count in outputs] or made)
    for block in blocks:
        rewriter.convert_block(block)


def _resize(attributes: dict[str, object], name: str, counts: Sequence[int]) -> None:
    """Update the sizes of groups, whose members have become so many values each."""
    sizes = attributes.get(name)
    if isinstance(sizes, DenseArrayAttr):
        each = iter(counts)
        totals = [sum(islice(each, size)) for size in sizes.values]
        attributes[name] = DenseArrayAttr.get(totals, sizes.element_type)


def _repeat(attributes: dict[str, object], name: str, counts: Sequence[int]) -> None:
    """Give the attributes of each argument or result to all that stand for it."""
    found = attributes.get(name)
    if isinstance(found, ArrayAttr) and len(found.elements) == len(counts):
        repeated = [x for x, n in zip(found.elements, counts, strict=True) for _ in range(n)]
        attributes[name] = ArrayAttr.get(repeated)
