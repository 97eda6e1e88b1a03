"""Deep copies of operations and blocks."""

from __future__ import annotations

from typing import Any

from .core import (
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    add_regions,
    add_user,
    append_op,
    blocks_in,
    check_add,
    check_usable,
    link_block,
    ops_in,
    set_source,
    set_successors,
    source_of,
)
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
    check_add(target, before)
    copies: _Copies = []
    with HEADROOM:
        blocks = [_copy_block(block, mapping, copies, True) for block in source.blocks]
    _connect(copies, mapping)
    for block in blocks:
        link_block(target, block, before)
    return blocks


def _copy_op(op: Operation, mapping: dict[Any, Any], copies: _Copies) -> Operation:
    regions = op.regions
    copy = Operation(op._signature, (), op._location, op._place)
    copies.append((op, copy))
    for index, result in enumerate(op._results):
        mapping[result] = copy._results[index]
    if regions:
        add_regions(copy, len(regions))
        set_source(copy, source_of(op))
        for index, region in enumerate(regions):
            for block in blocks_in(region):
                link_block(copy._regions[index], _copy_block(block, mapping, copies, False), None)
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
    for op in ops_in(block):
        append_op(copy, _copy_op(op, mapping, copies))
    return copy


def _connect(copies: _Copies, mapping: dict[Any, Any]) -> None:
    for op, _ in copies:  # first, so that a refusal leaves no uses behind
        for value in op._operands:
            check_usable(mapping.get(value, value))
    for op, copy in copies:
        operands: list[Value] = [mapping.get(value, value) for value in op._operands]
        for value in operands:
            add_user(value, copy)
        copy._operands = tuple(operands)
        if op._successors:
            set_successors(copy, tuple([mapping.get(block, block) for block in op._successors]))
