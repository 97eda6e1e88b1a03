"""The `loop-invariant-code-motion` pass."""

from ...engine import Pass, PassState, register_pass
from ...ir import Dominance, Operation, PostDominance
from .hoisting import hoist_invariants

__all__ = ["LoopInvariantCodeMotion"]


@register_pass(per_child=True)
class LoopInvariantCodeMotion(Pass):
    """Move pure operations that do not depend on a loop out of it."""

    name = "loop-invariant-code-motion"

    def run(self, op: Operation, state: PassState) -> None:
        moves = hoist_invariants(op)
        state.count("num-hoisted", moves)
        if moves:
            state.preserve(Dominance, PostDominance)  # every region keeps its blocks and branches
        else:
            state.preserve_all()
