"""The `finalize-memref-to-llvm` pass."""

from collections.abc import Iterable
from functools import partial

from ...engine import ConversionPattern, PassFailure, conversion_pattern, option, register_pass
from .._llvm.lowering import LowerToLLVM, replacing
from .._llvm.types import LLVMTypes
from .access import ACCESSES
from .allocation import allocations, lower_global, lower_scope
from .views import VIEWS

__all__ = ["FinalizeMemRefToLLVM"]


@register_pass(per_child=True)
class FinalizeMemRefToLLVM(LowerToLLVM):
    """Lower `memref` to descriptors and pointers in the `llvm` dialect."""

    name = "finalize-memref-to-llvm"
    display_name = "FinalizeMemRefToLLVMConversionPass"

    use_aligned_alloc: bool = option(False, help="Not supported: it must be false")
    use_generic_functions: bool = option(
        False, help="Call _mlir_memref_to_llvm_alloc and _free in place of malloc and free"
    )

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern]:
        if self.use_aligned_alloc:
            raise PassFailure(f"'{self.name}' does not support the option 'use-aligned-alloc'")
        lowerings = ACCESSES | VIEWS | allocations(self.use_generic_functions)
        yield from replacing(types, lowerings)
        for name, lower in {
            "memref.global": lower_global,
            "memref.alloca_scope": lower_scope,
        }.items():
            yield conversion_pattern(name, name=f"{name} to llvm")(partial(lower, types))
