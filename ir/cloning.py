"""Deep copies of operations and blocks."""

from __future__ import annotations

from typing import Any

from .core import Block, BlockArgument, Operation, Region, Value, check_usable
from .limits import HEADROOM

# Uses may come before definitions, so operands and successors are set once all is copied.
_Copies = list[tuple[Operation, Operation]]


def clone_op(op: Operation, mapping: dict[Any, Any]) -> Operation:
    copies: _Copies = []
    with HEADROOM:
        copy = _copy_op(op, mapping, copies)
    _connect(copies, mapping)
    return copy


def clone_blocks(
    source: Region, target: Region, before: Block | None, mapping: dict[Any, Any]
) -> list[Block]:
    target._check_add(before)
    copies: _Copies = []
    with HEADROOM:
        blocks = [_copy_block(block, mapping, copies, True) for block in source.blocks]
    _connect(copies, mapping)
    for block in blocks:
        target._link(block, before)
    return blocks


def _copy_op(op: Operation, mapping: dict[Any, Any], copies: _Copies) -> Operation:
    regions = op.regions
    copy = Operation(op._signature, (), op._location, op._place)
    copies.append((op, copy))
    for index, result in enumerate(op._results):
        mapping[result] = copy._results[index]
    if regions:
        copy._add_regions(len(regions))
        copy._source = op._source
        for index, region in enumerate(regions):
            for block in region._block_list():
                copy._regions[index]._link(_copy_block(block, mapping, copies, False), None)
    return copy


def _copy_block(block: Block, mapping: dict[Any, Any], copies: _Copies, inline: bool) -> Block:
    """Copy a block. With `inline`, drop the arguments that `mapping` already replaces."""
    copy = mapping[block] = Block()
    arguments: list[BlockArgument] = []
    for each in block._arguments:
        if not inline or each not in mapping:
            argument = BlockArgument(each._type, copy, len(arguments), each._location, each._place)
            mapping[each] = argument
            arguments.append(argument)
    copy._arguments = tuple(arguments)
    for op in block._op_list():
        copy._append(_copy_op(op, mapping, copies))
    return copy


def _connect(copies: _Copies, mapping: dict[Any, Any]) -> None:
    for op, _ in copies:  # first, so that a refusal leaves no uses behind
        for value in op._operands:
            check_usable(mapping.get(value, value))
    for op, copy in copies:
        operands: list[Value] = [mapping.get(value, value) for value in op._operands]
        for value in operands:
            value._add_user(copy)
        copy._operands = tuple(operands)
        if op._successors:
            copy._set_successors(tuple([mapping.get(block, block) for block in op._successors]))
