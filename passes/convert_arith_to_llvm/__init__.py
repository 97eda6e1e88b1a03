"""The `convert-arith-to-llvm` pass."""

from collections.abc import Iterable

from ...engine import ConversionPattern, Pattern, register_pass
from .._llvm.lowering import LowerToLLVM
from .._llvm.types import LLVMTypes
from .direct import direct_patterns
from .expansions import DIVISIONS, expansions
from .rounding import round_as_asked

__all__ = ["ArithToLLVM"]


@register_pass(per_child=True)
class ArithToLLVM(LowerToLLVM):
    """Lower `arith` on scalars and vectors to the `llvm` dialect."""

    name = "convert-arith-to-llvm"
    display_name = "ArithToLLVMConversionPass"

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern | Pattern]:
        return [*direct_patterns(types), *expansions(types), *DIVISIONS, round_as_asked]
