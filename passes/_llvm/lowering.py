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
from ...ir import Context, Operation, index_width, pointer_width, traits
from .._common import children
from .emitter import Emitter
from .types import LLVMTypes

Lowering: TypeAlias = Callable[[Operation, Operands, Emitter], Any]
"""It gives the value or values that replace the operation's results, or `None` for none."""

_Layout: TypeAlias = tuple[int, int | None]  # the widths of an index and of a pointer


class LowerToLLVM(Pass):
    """A partial conversion. What its patterns do not cover stays, joined to the rest by casts."""

    index_bitwidth: int = option(
        0, help="Bitwidth of the index type, 0 for that of the data layout"
    )

    _conversions: dict[_Layout, Conversion]

    def patterns(self, types: LLVMTypes) -> Iterable[ConversionPattern | Pattern]:
        raise NotImplementedError

    def initialize(self, context: Context) -> None:
        if not 0 <= self.index_bitwidth <= 64:
            raise PassFailure(f"'{self.name}' takes an index-bitwidth of 0 to 64")
        self._conversions = {}
        self._conversion(context, (64, None))  # a wrong option is reported before any pass runs

    def _conversion(self, context: Context, layout: _Layout) -> Conversion:
        if layout not in self._conversions:
            width = self.index_bitwidth or layout[0]
            types = LLVMTypes(context, width, layout[1])
            # Folds compute at the width of the data layout, which is wrong for any other.
            self._conversions[layout] = Conversion(
                ConversionTarget(legal=["llvm"]),
                list(self.patterns(types)),
                types.converter,
                fold=width == layout[0],
            )
        return self._conversions[layout]

    def run(self, op: Operation, state: PassState) -> None:
        if not self._convert(op, state):
            state.preserve_all()

    def _convert(self, op: Operation, state: PassState) -> bool:
        layout = _layout_at(op)
        others = _tables_apart(op, layout)
        changed = [self._convert(each, state) for each in others]
        conversion = self._conversion(op.context, layout)
        return conversion.apply_partial(op, state, skip=others) or any(changed)


def _layout_at(op: Operation) -> _Layout:
    return index_width(op), pointer_width(op)


def _tables_apart(op: Operation, layout: _Layout) -> list[Operation]:
    """The outermost modules inside a module that have another data layout."""
    found: list[Operation] = []
    for child in children(op) if op.has_trait(traits.SYMBOL_TABLE) else ():
        if child.has_trait(traits.SYMBOL_TABLE):
            found += _tables_apart(child, layout) if _layout_at(child) == layout else [child]
    return found


def replacing(types: LLVMTypes, lowerings: Mapping[str, Lowering]) -> list[ConversionPattern]:
    """A pattern for each operation's lowering, tried only if all its types have LLVM's."""

    def as_pattern(name: str, lower: Lowering) -> ConversionPattern:
        def apply(op: Operation, operands: Operands, rewriter: ConversionRewriter) -> None:
            types.converter.expand_all(op.results)
            made = lower(op, operands, Emitter(rewriter, types))
            rewriter.replace(op, () if made is None else made)

        return conversion_pattern(name, name=f"{name} to llvm")(apply)

    return [as_pattern(name, lower) for name, lower in lowerings.items()]
