"""The `strip-debuginfo` pass."""

from __future__ import annotations

from ..engine import CallGraph, Liveness, Pass, PassState, register_pass
from ..ir import Dominance, Operation, PostDominance, SymbolTable, UnknownLocation


@register_pass(per_child=True)
class StripDebugInfo(Pass):
    """Make the location of every operation and block argument unknown."""

    name = "strip-debuginfo"

    def run(self, op: Operation, state: PassState) -> None:
        unknown = UnknownLocation.get()
        stripped = 0
        for inner in op.walk():
            if inner.has_location:
                inner.set_location(unknown)
                stripped += 1
            for region in inner.regions:
                for block in region.blocks:
                    for argument in block.arguments:
                        if argument.location is not unknown:
                            argument.set_location(unknown)
                            stripped += 1
        state.count("num-stripped", stripped)
        if stripped:
            # None of these depends on locations.
            state.preserve(CallGraph, Dominance, Liveness, PostDominance, SymbolTable)
        else:
            state.preserve_all()
