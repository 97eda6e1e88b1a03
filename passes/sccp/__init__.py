"""The `sccp` pass."""

from ...engine import Pass, PassState, register_pass
from ...ir import Dominance, Operation, PostDominance
from .constants import ConstantAnalysis
from .replacing import Replacer

__all__ = ["SCCP"]


@register_pass
class SCCP(Pass):
    """Sparse conditional constant propagation, through branches, regions and calls."""

    name = "sccp"

    def run(self, op: Operation, state: PassState) -> None:
        replacer = Replacer(op, ConstantAnalysis(op))
        replacer.run()
        state.count("num-replaced", replacer.replaced)
        state.count("num-erased", replacer.erased)
        if replacer.replaced:
            state.preserve(Dominance, PostDominance)  # branches stay, even those never taken
        else:
            state.preserve_all()
