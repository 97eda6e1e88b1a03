"""Rewriting parallel loops as nests of `scf.for`."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import (
    DYNAMIC,
    Block,
    Builder,
    DenseArrayAttr,
    IndexType,
    IntegerAttr,
    Operation,
    Value,
)
from .._common import terminator_of


def serialize(op: Operation) -> list[Operation]:
    """Replace an `scf.parallel` or `scf.forall` with loops, and return them, outermost first."""
    initial: Sequence[Value] = ()
    if op.name == "scf.forall":
        bounds = [_mixed(op, kind) for kind in ("LowerBound", "UpperBound", "Step")]
    else:
        bounds = [op.operand_group(kind) for kind in ("lowerBound", "upperBound", "step")]
        initial = op.operand_group("initVals")
    types = [value.type for value in initial]
    loops: list[Operation] = []
    indices: list[Value] = []
    builder, carried, last = Builder.before(op), initial, op
    for lower, upper, step in zip(bounds[0], bounds[1], bounds[2], strict=True):
        loop = builder.create("scf.for", [lower, upper, step, *carried], types, regions=1)
        if loops:
            last.set_operands(loop.results)
        block = loop.regions[0].add_block([lower.type])
        for value in carried:
            block.add_argument(value.type, value.location)
        last = Builder.at_end(block).create("scf.yield")
        builder, carried = Builder.before(last), block.arguments[1:]
        indices.append(block.arguments[0])
        loops.append(loop)
    end = _splice(op.regions[0].blocks[0], indices, last)
    if loops:
        reduced: list[Value] = []
        for index, value in enumerate(carried):
            reduction = end.regions[index].blocks[0]
            reduced.append(_splice(reduction, [value, end.operands[index]], last).operands[0])
        last.set_operands(reduced)
        op.replace_all_uses_with(loops[0].results)
    op.erase()
    return loops


def _mixed(op: Operation, kind: str) -> Sequence[Value]:
    """The bounds of one kind of an `scf.forall`, with a constant made for each static one."""
    static, dynamic = op.get_attribute(f"static{kind}"), iter(op.operand_group(f"dynamic{kind}"))
    assert isinstance(static, DenseArrayAttr)
    index, builder = IndexType.get(), Builder.before(op)
    return [
        next(dynamic)
        if each == DYNAMIC
        else builder.create(
            "arith.constant", [], [index], {"value": IntegerAttr.get(each, index)}
        ).result
        for each in static.values
    ]


def _splice(block: Block, values: Sequence[Value], before: Operation) -> Operation:
    """Move all of a block but its terminator, which is returned, with values for its arguments."""
    for index, argument in enumerate(block.arguments):
        argument.replace_all_uses_with(values[index])
    for op in block.operations[:-1]:
        op.move_before(before)
    return terminator_of(block)
