"""Where control goes next, given those operands that are constant."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...ir import (
    Attribute,
    Block,
    DenseArrayAttr,
    DenseElementsAttr,
    IntegerAttr,
    Operation,
    Region,
    Value,
    traits,
)

# The operations whose regions the edges below describe. Others may run theirs in any way.
STRUCTURED: Final = frozenset(
    ["scf.if", "scf.for", "scf.while", "scf.index_switch", "scf.execute_region"]
    + ["memref.alloca_scope"]
)


class Edge:
    """A way into a region of a structured operation or, with `None`, out to its results.

    The values go to the last arguments or results; any before them may be anything.
    """

    def __init__(self, region: Region | None, values: Sequence[Value]) -> None:
        self.region = region
        self.values = values


def taken_successors(op: Operation, first: Attribute | None) -> Sequence[Block]:
    """The blocks that a terminator may go to, if its first operand is `first`."""
    successors = op.successors
    if op.name == "cf.cond_br" and isinstance(first, IntegerAttr):
        return [successors[0 if first.value else 1]]
    if op.name == "cf.switch" and isinstance(first, IntegerAttr):
        cases = op.get_attribute("case_values")
        if isinstance(cases, DenseElementsAttr):
            for index, case in enumerate(cases.elements):
                if case is first:
                    return [successors[index + 1]]
        return successors[:1]
    return successors


def entry_edges(op: Operation, first: Attribute | None) -> list[Edge]:
    """Where a structured operation may begin, if its first operand is `first`."""
    name, regions = op.name, op.regions
    if name == "scf.for":
        initial = op.operands[3:]
        return [Edge(regions[0], initial), Edge(None, initial)]
    if name == "scf.while":
        return [Edge(regions[0], op.operands)]
    if isinstance(first, IntegerAttr):
        if name == "scf.if":
            return [Edge(regions[0 if first.value else 1], ())]
        cases = op.get_attribute("cases")
        if isinstance(cases, DenseArrayAttr):
            index = cases.values.index(first.value) + 1 if first.value in cases.values else 0
            return [Edge(regions[index], ())]
    return [Edge(region, ()) for region in regions]


def exit_edges(terminator: Operation, parent: Operation, first: Attribute | None) -> list[Edge]:
    """Where the terminator of a structured operation's region may go."""
    values, regions = terminator.operands, parent.regions
    if terminator.name == "scf.condition":
        again, out = Edge(regions[1], values[1:]), Edge(None, values[1:])
        if isinstance(first, IntegerAttr):
            return [again if first.value else out]
        return [again, out]
    if parent.name == "scf.while":
        return [Edge(regions[0], values)]
    if parent.name == "scf.for":
        return [Edge(regions[0], values), Edge(None, values)]
    if terminator.has_trait(traits.RETURN_LIKE):
        return [Edge(None, values)]
    return [] if terminator.name == "ub.unreachable" else [Edge(None, ())]
