"""Traits and effects: the facts about an operation that the verifier and passes act on."""

from __future__ import annotations

from typing import Any, Final


class Trait:
    """A mark on a kind of operation. Make your own with `Trait("Name")`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._bits = 0

    def __eq__(self, other: object) -> bool:
        """By name, so that a worker's copy stands for it."""
        return isinstance(other, Trait) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return (_stock, (self.name, self._bits)) if self._bits else (Trait, (self.name,))

    def __repr__(self) -> str:
        return f"Trait({self.name!r})"


class Effect:
    """What running an operation may do, as bits to combine with `|`."""

    NONE: Final = 0
    READ: Final = 1
    WRITE: Final = 2
    ALLOCATE: Final = 4
    """It allocates its own result, so it can go when that is unused."""
    FREE: Final = 8
    UNKNOWN: Final = 31
    """Anything at all."""


# The stock traits are also bits, for the code that asks about every operation.
IS_TERMINATOR: Final = 1 << 0
IS_ISOLATED: Final = 1 << 1
IS_COMMUTATIVE: Final = 1 << 2
HAS_NO_TERMINATOR: Final = 1 << 3
HAS_SINGLE_BLOCK: Final = 1 << 4
HAS_GRAPH_REGIONS: Final = 1 << 5
HAS_NO_REGION_ARGUMENTS: Final = 1 << 6
IS_SYMBOL: Final = 1 << 7
IS_SYMBOL_TABLE: Final = 1 << 8
IS_CONSTANT: Final = 1 << 9
IS_RETURN_LIKE: Final = 1 << 10
IS_PURE: Final = 1 << 11
HAS_RECURSIVE_EFFECTS: Final = 1 << 12
IS_RECURSIVELY_SPECULATABLE: Final = 1 << 13
HAS_SAME_TYPE: Final = 1 << 14
IS_ELEMENTWISE: Final = 1 << 15
IS_UNREGISTERED: Final = 1 << 16
HAS_BUFFER_EFFECTS: Final = 1 << 17
IS_UNBOUNDED: Final = 1 << 18


def bits_of(trait: Trait) -> int:
    """The bit of a stock trait; 0 for any other."""
    return trait._bits


def _stock(name: str, bits: int) -> Trait:
    trait = Trait(name)
    trait._bits = bits
    return trait


TERMINATOR: Final = _stock("Terminator", IS_TERMINATOR)
ISOLATED: Final = _stock("IsolatedFromAbove", IS_ISOLATED)
COMMUTATIVE: Final = _stock("Commutative", IS_COMMUTATIVE)
NO_TERMINATOR: Final = _stock("NoTerminator", HAS_NO_TERMINATOR)
SINGLE_BLOCK: Final = _stock("SingleBlock", HAS_SINGLE_BLOCK)
GRAPH_REGIONS: Final = _stock("HasOnlyGraphRegion", HAS_GRAPH_REGIONS)
NO_REGION_ARGUMENTS: Final = _stock("NoRegionArguments", HAS_NO_REGION_ARGUMENTS)
SYMBOL: Final = _stock("Symbol", IS_SYMBOL)
SYMBOL_TABLE: Final = _stock("SymbolTable", IS_SYMBOL_TABLE)
CONSTANT: Final = _stock("ConstantLike", IS_CONSTANT)
RETURN_LIKE: Final = _stock("ReturnLike", IS_RETURN_LIKE)
PURE: Final = _stock("Pure", IS_PURE)
RECURSIVE_EFFECTS: Final = _stock("RecursiveMemoryEffects", HAS_RECURSIVE_EFFECTS)
RECURSIVELY_SPECULATABLE: Final = _stock("RecursivelySpeculatable", IS_RECURSIVELY_SPECULATABLE)
SAME_TYPE: Final = _stock("SameOperandsAndResultType", HAS_SAME_TYPE)
ELEMENTWISE: Final = _stock("Elementwise", IS_ELEMENTWISE)
BUFFER_EFFECTS: Final = _stock("EffectsOnBuffersOnly", HAS_BUFFER_EFFECTS)
MAY_LOOP: Final = _stock("MayLoop", IS_UNBOUNDED)
"""It repeats as `scf.while` does, or its one region may branch backwards."""
ALLOCATION_SCOPE: Final = Trait("AutomaticAllocationScope")
TRANSPARENT_REGIONS: Final = Trait("TransparentRegions")
PARALLEL_REGIONS: Final = Trait("ParallelRegions")
THREAD_DEPENDENT: Final = Trait("ThreadDependent")
NO_INLINE: Final = Trait("NoInline")

__all__ = [
    "ALLOCATION_SCOPE",
    "BUFFER_EFFECTS",
    "COMMUTATIVE",
    "CONSTANT",
    "ELEMENTWISE",
    "GRAPH_REGIONS",
    "ISOLATED",
    "NO_INLINE",
    "NO_REGION_ARGUMENTS",
    "NO_TERMINATOR",
    "PARALLEL_REGIONS",
    "PURE",
    "RECURSIVELY_SPECULATABLE",
    "RECURSIVE_EFFECTS",
    "RETURN_LIKE",
    "SAME_TYPE",
    "SINGLE_BLOCK",
    "SYMBOL",
    "SYMBOL_TABLE",
    "TERMINATOR",
    "THREAD_DEPENDENT",
    "TRANSPARENT_REGIONS",
]
