"""The `convert-func-to-llvm` pass."""

from collections.abc import Iterable
from functools import partial

from ...engine import ConversionPattern, conversion_pattern, option, register_pass
from .._llvm.lowering import Lowering, LowerToLLVM, replacing
from .._llvm.types import LLVMTypes
from .calls import lower_call, lower_constant, lower_return
from .convention import restore_memref
from .functions import lower_function

__all__ = ["FuncToLLVM"]


@register_pass(per_child=True)
class FuncToLLVM(LowerToLLVM):
    """Lower functions, calls and returns to the `llvm` dialect."""

    name = "convert-func-to-llvm"
    display_name = "ConvertFuncToLLVMPass"

    use_bare_ptr_memref_call_conv: bool = option(
        False, help="Pass each memref, which must have a static shape, as one pointer"
    )

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern]:
        bare = self.use_bare_ptr_memref_call_conv
        types.lowers_functions = True
        types.converter.source_materialization(partial(restore_memref, types))
        function, call = partial(lower_function, types, bare), partial(lower_call, bare)
        lowerings: dict[str, Lowering] = {
            "func.call": call,
            "func.call_indirect": call,
            "func.constant": partial(lower_constant, bare),
            "func.return": partial(lower_return, bare),
        }
        return [
            conversion_pattern("func.func", name="func.func to llvm")(function),
            *replacing(types, lowerings),
        ]
