"""The `lower-affine` pass."""

from ...engine import Conversion, ConversionTarget, Pass, PassState, register_pass
from ...ir import Context, Operation
from .patterns import PATTERNS

__all__ = ["LowerAffine"]


@register_pass(per_child=True)
class LowerAffine(Pass):
    """Lower `affine` to `arith`, `scf`, `memref` and `vector`."""

    name = "lower-affine"
    display_name = "LowerAffinePass"

    _conversion: Conversion

    def initialize(self, context: Context) -> None:
        target = ConversionTarget(legal=["arith", "memref", "scf", "vector"])
        self._conversion = Conversion(target, PATTERNS)

    def run(self, op: Operation, state: PassState) -> None:
        if not self._conversion.apply_partial(op, state):
            state.preserve_all()
