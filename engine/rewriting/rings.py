"""Operations that depend on their own results, as those of a graph region may."""

from __future__ import annotations

from ...ir.core import Operation, Region, blocks_in, ops_in
from ...ir.dominance import has_ssa_dominance
from .registry import has_stock_rules


def ops_in_rings(top: Region, holders: list[Operation]) -> set[Operation]:
    """The operations with stock rules that lie on a ring of such operations, or follow from one.

    The stock rules look through the definer of an operand, and would go round a ring for ever.
    """
    found: set[Operation] = set()
    for region in [top, *[region for op in holders for region in op._regions]]:
        if region._first is not None and not has_ssa_dominance(region):
            ops = [op for block in blocks_in(region) for op in ops_in(block) if op._results]
            found.update(_unordered([op for op in ops if has_stock_rules(op._signature.name)]))
    return found


def _unordered(ops: list[Operation]) -> list[Operation]:
    """Those that a topological sort cannot place."""
    users: dict[Operation | None, list[Operation]] = {op: [] for op in ops}
    waiting = dict.fromkeys(ops, 0)
    for op in ops:
        for inner in op.walk():
            for value in inner._operands:
                if value._op in users:
                    users[value._op].append(op)
                    waiting[op] += 1
    ready = [op for op in ops if not waiting[op]]
    while ready:
        for user in users[ready.pop()]:
            waiting[user] -= 1
            if not waiting[user]:
                ready.append(user)
    return [op for op in ops if waiting[op]]


def touches(op: Operation, rings: set[Operation]) -> bool:
    return op in rings or any(value._op in rings for value in op._operands)
