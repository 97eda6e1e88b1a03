"""Which regions may be given more blocks."""

from __future__ import annotations

from .builder import Builder
from .core import Region
from .declare.definition import split_groups
from .traits import HAS_GRAPH_REGIONS, HAS_SINGLE_BLOCK


def may_hold_several_blocks(region: Region) -> bool:
    """Whether the declaration of the operation that holds `region` allows branches in it."""
    op = region.parent_op
    definition = op._signature.kind.definition
    if op._signature.bits & (HAS_SINGLE_BLOCK | HAS_GRAPH_REGIONS):
        return False
    if definition is None or not definition.constrains_regions:
        return True
    # A constraint is a function of a region, so it is asked about one with two blocks.
    sample = Builder(op.context).create("builtin.module", regions=1).regions[0]
    sample.add_block()
    sample.add_block()
    number, groups = op.regions.index(region), split_groups(definition.regions, len(op.regions))
    names = [name for name, positions in groups.items() if number in positions]
    return all(definition.regions[name].accepts(sample) for name in names)
