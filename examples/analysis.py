"""An analysis, a pass that uses it, and a pass that changes the IR but preserves it.

nestpass-opt --load-pass-plugin=examples/analysis.py FILE.mlir \\
    --pass-pipeline='builtin.module(func.func(mark-depth,report-depth))'
"""

from __future__ import annotations

from nestpass.engine import Pass, PassState, register_pass
from nestpass.ir import LoopLike, Operation


class LoopDepth:
    """How deep each loop is nested, from 1. Any class that is built from an operation will do."""

    def __init__(self, op: Operation) -> None:
        self.of: dict[Operation, int] = {}
        for inner in op.walk():  # parents come first
            if inner.interface(LoopLike) is not None:
                outer = inner.parent_op
                while outer is not None and outer not in self.of:
                    outer = outer.parent_op
                self.of[inner] = 1 if outer is None else self.of[outer] + 1


@register_pass
class MarkDepth(Pass):
    """Give each loop its depth as an attribute."""

    name = "mark-depth"
    anchor = "func.func"

    def run(self, op: Operation, state: PassState) -> None:
        for loop, depth in state.analysis(LoopDepth).of.items():
            loop.set_attribute("example.depth", depth)
        state.preserve(LoopDepth)  # no loop was added, moved or erased


@register_pass
class ReportDepth(Pass):
    """Print the depth of a function's deepest loop."""

    name = "report-depth"
    anchor = "func.func"

    def run(self, op: Operation, state: PassState) -> None:
        how = "computed" if state.cached_analysis(LoopDepth) is None else "cached"
        deepest = max(state.analysis(LoopDepth).of.values(), default=0)
        state.log(f"@{op.symbol_name}: depth {deepest} ({how})")
        state.preserve_all()
