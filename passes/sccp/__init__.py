"""The `sccp` pass."""

from ...engine import Pass, PassState, register_pass
from ...ir import Dominance, Operation, PostDominance
from .apart import propagate_apart, unconnected_functions
from .constants import ConstantAnalysis
from .replacing import Replacer

__all__ = ["SCCP"]


@register_pass
class SCCP(Pass):
    """Sparse conditional constant propagation, through branches, regions and calls."""

    name = "sccp"

    def run(self, op: Operation, state: PassState) -> None:
        functions = unconnected_functions(op)
        counts = state.map(propagate_apart, functions, keeps_handles=True)
        done = {x: count for x, count in zip(functions, counts, strict=True) if count is not None}
        replacer = Replacer(op, ConstantAnalysis(op, without=done).fact, set(done))
        replacer.run()
        replaced = replacer.replaced + sum([count[0] for count in done.values()])
        state.count("num-replaced", replaced)
        state.count("num-erased", replacer.erased + sum([count[1] for count in done.values()]))
        if replaced:
            state.preserve(Dominance, PostDominance)  # branches stay, even those never taken
        else:
            state.preserve_all()
