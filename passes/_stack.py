"""Which operations take space on the stack, and which give it back."""

from __future__ import annotations

from typing import Final

from ..ir import MemRefType, Operation, Value, traits
from ._common import children

SCOPE: Final = "memref.alloca_scope"
ALLOCATIONS: Final = ("memref.alloca", "llvm.alloca")
_DESCRIBING: Final = frozenset(
    ("memref.cast", "memref.memory_space_cast", "memref.reshape", "func.call", "func.call_indirect")
)


def frees_stack(op: Operation) -> bool:
    """Whether what `op` holds gives its stack back when `op` ends.

    Loops have the trait `ALLOCATION_SCOPE` too, but once lowered to branches they free nothing.
    """
    return op.name == SCOPE or (
        op.has_trait(traits.ALLOCATION_SCOPE) and op.has_trait(traits.ISOLATED)
    )


def is_unranked(value: Value) -> bool:
    type = value.type
    return isinstance(type, MemRefType) and not type.has_rank


def makes_descriptor(op: Operation) -> bool:
    """Whether `op` gives a new unranked memref, for which MLIR's lowering takes stack each time."""
    if op.name not in _DESCRIBING or not any(map(is_unranked, op.results)):
        return False
    return op.name != "memref.cast" or not is_unranked(op.operands[0])


def stack_allocations(op: Operation) -> list[Operation]:
    """The allocations inside `op` that nothing inside it frees.

    Descriptors count too, except in a scope that gives an unranked memref: that must outlive it.
    """
    descriptors = not any(map(is_unranked, op.results))
    found: list[Operation] = []
    pending = children(op)
    while pending:
        inner = pending.pop()
        if inner.name in ALLOCATIONS or (descriptors and makes_descriptor(inner)):
            found.append(inner)
        elif inner.regions and not frees_stack(inner):
            pending.extend(children(inner))
    return found
