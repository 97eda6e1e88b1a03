"""The pass that the lowerings to LLVM have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ...engine import (
    Conversion,
    ConversionPattern,
    ConversionRewriter,
    ConversionTarget,
    Operands,
    Pass,
    PassFailure,
    PassState,
    Pattern,
    conversion_pattern,
    option,
)
from ...ir import Context, Operation
from .emitter import Emitter
from .types import LLVMTypes

Lowering: TypeAlias = Callable[[Operation, Operands, Emitter], Any]
"""It gives the value or values that replace the operation's results, or `None` for none."""


class LowerToLLVM(Pass):
    """A partial conversion. What its patterns do not cover stays, joined to the rest by casts."""

    index_bitwidth: int = option(0, help="Bitwidth of the index type, 0 for 64")

    _conversion: Conversion

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern | Pattern]:
        raise NotImplementedError

    def initialize(self, context: Context) -> None:
        if not 0 <= self.index_bitwidth <= 64:
            raise PassFailure(f"'{self.name}' takes an index-bitwidth of 0 to 64")
        types = LLVMTypes(context, self.index_bitwidth)
        patterns = list(self.patterns(types))
        self._conversion = Conversion(ConversionTarget(legal=["llvm"]), patterns, types.converter)

    def run(self, op: Operation, state: PassState) -> None:
        if not self._conversion.apply_partial(op, state):
            state.preserve_all()


def replacing(types: LLVMTypes, lowerings: Mapping[str, Lowering]) -> list[ConversionPattern]:
    """A pattern for each operation's lowering, tried only if all its types have LLVM's."""

    def as_pattern(name: str, lower: Lowering) -> ConversionPattern:
        def apply(op: Operation, operands: Operands, rewriter: ConversionRewriter) -> None:
            types.converter.expand_all(op.results)
            made = lower(op, operands, Emitter(rewriter, types))
            rewriter.replace(op, () if made is None else made)

        return conversion_pattern(name, name=f"{name} to llvm")(apply)

    return [as_pattern(name, lower) for name, lower in lowerings.items()]
