"""Which operations take space on the stack, and which give it back."""

from __future__ import annotations

from typing import Final

from ..ir import Operation, traits
from ._common import children

SCOPE: Final = "memref.alloca_scope"
_ALLOCATIONS: Final = ("memref.alloca", "llvm.alloca")


def frees_stack(op: Operation) -> bool:
    """Whether what `op` holds gives its stack back when `op` ends.

    Loops have the trait `ALLOCATION_SCOPE` too, but once lowered to branches they free nothing.
    """
    return op.name == SCOPE or (
        op.has_trait(traits.ALLOCATION_SCOPE) and op.has_trait(traits.ISOLATED)
    )


def stack_allocations(op: Operation) -> list[Operation]:
    """The allocations inside `op` that nothing inside it frees."""
    found: list[Operation] = []
    pending = children(op)
    while pending:
        inner = pending.pop()
        if inner.name in _ALLOCATIONS:
            found.append(inner)
        elif inner.regions and not frees_stack(inner):
            pending.extend(children(inner))
    return found
