"""Aggressive region simplification: merging blocks that do the same, and needless arguments."""

from __future__ import annotations

from ...ir.core import Block, Operation, Region, Value, blocks_in, home_of, ops_in
from .branches import all_forward, edges_into, erase_arguments


def merge_blocks(region: Region) -> bool:
    """Merge blocks that differ only in values from outside, which become arguments."""
    groups: dict[object, list[Block]] = {}
    for block in blocks_in(region)[1:]:
        if _is_self_contained(block):
            groups.setdefault(_shape(block), []).append(block)
    changed = False
    for blocks in groups.values():
        # An earlier merge may have added operands to these blocks' terminators.
        current: dict[object, list[Block]] = {}
        for block in blocks if len(blocks) > 1 else []:
            if _is_self_contained(block):
                current.setdefault(_shape(block), []).append(block)
        for alike in current.values():
            if len(alike) > 1 and _merge(alike):
                changed = True
    return changed


def _defined_in(block: Block) -> list[Value]:
    values: list[Value] = list(block._arguments)
    for op in ops_in(block):
        values.extend(op._results)
    return values


def _is_self_contained(block: Block) -> bool:
    if any(region._first is not None for op in ops_in(block) for region in op._regions):
        return False
    return all(user._block is block for value in _defined_in(block) for user in value.users)


def _shape(block: Block) -> object:
    """A key that is equal for blocks that can be merged."""
    numbers = {value: number for number, value in enumerate(_defined_in(block))}
    key: list[object] = [each._type for each in block._arguments]
    for op in ops_in(block):
        key += [op.signature, op._successors]
        for value in op._operands:
            definer = value._op
            if value in numbers:
                key.append(numbers[value])
            else:
                # A terminator cannot pass on its own result, so that must be the same in all.
                key.append(value if definer is not None and definer._successors else value._type)
    return tuple(key)


def _merge(blocks: list[Block]) -> bool:
    leader = blocks[0]
    bodies = [ops_in(block) for block in blocks]
    columns: dict[tuple[Value, ...], list[tuple[Operation, int]]] = {}
    for position, op in enumerate(bodies[0]):
        for index, value in enumerate(op._operands):
            column = tuple([body[position]._operands[index] for body in bodies])
            if home_of(value) is not leader and any(each is not value for each in column):
                columns.setdefault(column, []).append((op, index))
    inflow = [edges_into(block) for block in blocks]
    if columns and not all(all_forward(edges) for edges in inflow):
        return False
    for column, uses in columns.items():
        argument = leader.add_argument(column[0]._type, column[0].location)
        for op, index in uses:
            op.set_operand(index, argument)
    for number, edges in enumerate(inflow):
        for edge in edges:
            if columns:
                edge.set_values([*edge.values(), *[column[number] for column in columns]])
            edge.op.set_successor(edge.number, leader)
    for block in blocks[1:]:
        block.erase()
    return True


def drop_redundant_arguments(region: Region) -> bool:
    """Replace each argument that receives one value from all predecessors by that value."""
    changed = False
    for block in blocks_in(region):
        edges = edges_into(block)
        if not block._arguments or not edges or not all_forward(edges):
            continue
        doomed: set[int] = set()
        for index, argument in enumerate(block._arguments):
            incoming = {edge.op._operands[edge.positions()[index]] for edge in edges}
            if len(incoming) == 1 and argument not in incoming:
                argument.replace_all_uses_with(incoming.pop())
                doomed.add(index)
        if doomed:
            erase_arguments({block: doomed})
            changed = True
    return changed
