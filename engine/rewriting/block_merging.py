"""Aggressive region simplification: merging blocks that do the same, and needless arguments."""

from __future__ import annotations

from ...ir.core import Block, Operation, Region, Value, blocks_in, home_of, ops_in, set_successors
from ...ir.core.replacing import replace_all_uses
from .branches import Edge, Inflow, all_forward, erase_arguments, pass_values


def merge_blocks(region: Region) -> bool:
    """Merge blocks that differ only in values from outside, which become arguments."""
    groups: dict[object, list[Block]] = {}
    for block in blocks_in(region)[1:]:
        if _is_self_contained(block):
            groups.setdefault(_shape(block), []).append(block)
    changed, inflow = False, Inflow()
    for blocks in groups.values():
        # An earlier merge may have added operands to these blocks' terminators.
        current: dict[object, list[Block]] = {}
        for block in blocks if len(blocks) > 1 else []:
            if _is_self_contained(block):
                current.setdefault(_shape(block), []).append(block)
        for alike in current.values():
            if len(alike) > 1 and _merge(alike, [inflow.edges_into(each) for each in alike]):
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


def _merge(blocks: list[Block], inflow: list[list[Edge]]) -> bool:
    leader = blocks[0]
    bodies = [ops_in(block) for block in blocks]
    columns: dict[tuple[Value, ...], list[tuple[Operation, int]]] = {}
    for position, op in enumerate(bodies[0]):
        for index, value in enumerate(op._operands):
            column = tuple([body[position]._operands[index] for body in bodies])
            if home_of(value) is not leader and any(each is not value for each in column):
                columns.setdefault(column, []).append((op, index))
    if columns and not all(all_forward(edges) for edges in inflow):
        return False
    for column, uses in columns.items():
        argument = leader.add_argument(column[0]._type, column[0].location)
        for op, index in uses:
            op.set_operand(index, argument)
    if columns:
        pass_values(
            [
                (edge, [*edge.values(), *[column[number] for column in columns]])
                for number, edges in enumerate(inflow)
                for edge in edges
            ]
        )
    merged = set(blocks)
    for op in dict.fromkeys([edge.op for edges in inflow for edge in edges]):
        set_successors(op, tuple([leader if each in merged else each for each in op._successors]))
    for block in blocks[1:]:
        block.erase()
    return True


def drop_redundant_arguments(region: Region) -> bool:
    """Replace each argument that receives one value from all predecessors by that value."""
    doomed: dict[Block, set[int]] = {}
    inflow = Inflow()
    for block in blocks_in(region):
        edges = inflow.edges_into(block) if block._arguments else []
        if not edges or not all_forward(edges):
            continue
        passed = [edge.values() for edge in edges]
        known: dict[Value, Value] = {}
        for index, argument in enumerate(block._arguments):
            incoming = {known.get(values[index], values[index]) for values in passed}
            if len(incoming) == 1 and argument not in incoming:
                known[argument] = incoming.pop()
                doomed.setdefault(block, set()).add(index)
        replace_all_uses(known)
    erase_arguments(doomed)
    return bool(doomed)
