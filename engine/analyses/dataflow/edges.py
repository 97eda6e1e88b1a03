"""Which value goes to which along the edges of control flow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....ir import BranchLike, Operation, RegionEdge, Value

Passed = Iterator[tuple[Value | None, Value]]
"""Each value that receives, after the one that it gets, or `None` if that is not known."""


def passed_to_last(values: Sequence[Value], targets: Sequence[Value]) -> Passed:
    extra = len(targets) - len(values)
    for index, target in enumerate(targets):
        yield values[index - extra] if 0 <= extra <= index else None, target


def passed_along(edge: RegionEdge, holder: Operation) -> Passed:
    targets: Sequence[Value] = holder.results
    if edge.region is not None:
        entry = edge.region.entry
        targets = () if entry is None else entry.arguments
    if edge.inputs is None:
        return passed_to_last(edge.values, targets)
    sources = dict(zip(edge.inputs, edge.values, strict=True))
    return ((sources.get(target), target) for target in targets)


def passed_to_successor(op: Operation, number: int) -> Passed:
    branch, arguments = op.interface(BranchLike), op.successors[number].arguments
    positions = branch.forwarded(op, number) if branch is not None and arguments else range(0)
    return passed_to_last(op.operands[positions.start : positions.stop], arguments)
