"""The `cse` pass."""

from ...engine import Pass, PassState, register_pass
from ...ir import Dominance, Operation, PostDominance
from .eliminator import Eliminator

__all__ = ["CSE"]


@register_pass(per_child=True)
class CSE(Pass):
    """Eliminate common sub-expressions, and operations that are trivially dead."""

    name = "cse"

    def run(self, op: Operation, state: PassState) -> None:
        eliminator = Eliminator(state.analysis(Dominance))
        changed = eliminator.run(op)
        state.count("num-cse'd", eliminator.replaced)
        state.count("num-dce'd", eliminator.dead)
        if changed:
            state.preserve(Dominance, PostDominance)  # no branch or block that remains has changed
        else:
            state.preserve_all()
