"""A pass made of rewrite patterns: strength reduction.

    nestpass-opt --load-pass-plugin=examples/pattern.py --reduce-strength FILE.mlir

It turns `x * 8` into `x << 3`, and `x * 2` into `x + x`.
"""

from __future__ import annotations

from nestpass.engine import (
    Pass,
    PassState,
    PatternSet,
    Rewriter,
    apply_patterns_greedily,
    constant_value,
    pattern,
    register_pass,
)
from nestpass.ir import Context, IntegerAttr, Operation


@pattern("arith.muli")
def multiply_to_shift(op: Operation, rewriter: Rewriter) -> None:
    # The driver has already moved a constant factor to the right.
    factor = constant_value(op.operands[1])
    if isinstance(factor, IntegerAttr) and factor.value > 1 and factor.value.bit_count() == 1:
        amount = rewriter.constant(IntegerAttr.get(factor.value.bit_length() - 1, factor.type))
        rewriter.replace_with(op, "arith.shli", [op.operands[0], amount])


@pattern("arith.muli", benefit=2)  # tried before the shift, which would match too
def double_to_add(op: Operation, rewriter: Rewriter) -> None:
    factor = constant_value(op.operands[1])
    if isinstance(factor, IntegerAttr) and factor.value == 2:
        rewriter.replace_with(op, "arith.addi", [op.operands[0], op.operands[0]])


@register_pass
class ReduceStrength(Pass):
    """Replace multiplications by powers of two with cheaper operations."""

    name = "reduce-strength"
    anchor = "func.func"

    def initialize(self, context: Context) -> None:
        self._patterns = PatternSet([multiply_to_shift, double_to_add])

    def run(self, op: Operation, state: PassState) -> None:
        outcome = apply_patterns_greedily(op, self._patterns, state)
        state.count("reduced", outcome.applied)
        if not outcome.changed:
            state.preserve_all()
