"""What is left of a declaration for an operation that does not fit it."""

from __future__ import annotations

from typing import Final

from .. import traits
from ..border_table import DEVICE, FUNCTION, INPUTS, PARENT, SEALED, THREAD
from ..interfaces import FunctionLike, Interface
from ..traits import Trait, bits_of
from .definition import UNKNOWN_REGION_KINDS, OpDefinition, unconstrained_parts

# These say where an operation's parts are, and nothing about what it computes.
_SCOPING: Final = (traits.ISOLATED, traits.SYMBOL, traits.SYMBOL_TABLE, traits.TERMINATOR)
_STRUCTURAL: Final = (
    *_SCOPING,
    traits.GRAPH_REGIONS,
    traits.NO_REGION_ARGUMENTS,
    traits.NO_TERMINATOR,
    traits.SAME_TYPE,
    traits.SINGLE_BLOCK,
)


def _never(op: object) -> bool:
    return False


def _kept(declared: OpDefinition, stock: tuple[Trait, ...]) -> list[Trait | Interface]:
    """A function still anchors pipelines, but no pass looks through it."""
    kept: list[Trait | Interface] = []
    for each in declared.traits:
        if isinstance(each, FunctionLike):
            kept.append(FunctionLike(_never, _never))
        elif isinstance(each, Trait) and (each in stock or not bits_of(each)):
            kept.append(each)
    return kept


def _sealed(made: OpDefinition) -> OpDefinition:
    """What is known of the regions and the needs of the declared operation does not hold for it."""
    made.border |= SEALED
    made.ties |= INPUTS | PARENT | THREAD | DEVICE | FUNCTION
    return made


def extended_definition(declared: OpDefinition) -> OpDefinition:
    """For an operation with an undeclared property: the same rules, no syntax, and any effect."""
    made = OpDefinition(
        declared.name,
        operands=declared.operands,
        results=declared.results,
        attributes=declared.attributes,
        regions=declared.regions,
        successors=declared.successors,
        traits=_kept(declared, _STRUCTURAL),
        types=declared.types,
        segments=False,
        parent=declared.parent,
        terminator=declared.terminator,
        verify_types=declared.verify_types,
        verify=declared.verify,
        verify_regions=declared.verify_regions,
        verify_symbols=declared.verify_symbols,
    )
    return _sealed(made)


def foreign_definition(declared: OpDefinition) -> OpDefinition | None:
    """For an operation of another version of MLIR: none, unless pipelines may nest on it."""
    if traits.ISOLATED not in declared.traits:
        return None
    kept = _kept(declared, _SCOPING)
    if not any(isinstance(each, FunctionLike) for each in kept):
        kept += [traits.NO_TERMINATOR, UNKNOWN_REGION_KINDS]
    return _sealed(OpDefinition(declared.name, **unconstrained_parts(), traits=kept))
