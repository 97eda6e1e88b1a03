"""A data-flow analysis: the range of each integer. A pass uses it to decide comparisons.

    nestpass-opt --load-pass-plugin=examples/integer_ranges.py --decide-comparisons FILE.mlir

The analysis knows only a few `arith` operations. The solver follows branches, loops and calls.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nestpass.engine import Pass, PassState, SparseForwardAnalysis, constant_value, register_pass
from nestpass.ir import (
    Attribute,
    Builder,
    IndexType,
    IntegerAttr,
    IntegerType,
    LoopCounter,
    Operation,
    Type,
    Value,
    bit_width,
)


class Range(NamedTuple):
    """The least and the greatest that a value of `type` may be, read as signed."""

    low: int
    high: int
    type: Type


def full(type: Type) -> Range:
    """All that a type holds. An `i1` counts as 0 or 1, and so does what is not an integer."""
    width = bit_width(type) if isinstance(type, (IntegerType, IndexType)) else 1
    half = 1 << width >> 1
    return Range(0, 1, type) if width <= 1 else Range(-half, half - 1, type)


def spanning(numbers: Sequence[int], type: Type) -> Range:
    """The range of some numbers, or the full one if they would wrap around."""
    limits, low, high = full(type), min(numbers), max(numbers)
    return Range(low, high, type) if limits.low <= low and high <= limits.high else limits


# For each of these, the extremes of the result come from the extremes of the operands.
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.minsi": min,
    "arith.maxsi": max,
}
SIGNED_COMPARISONS: dict[Attribute, Callable[[int, int], int]] = {
    IntegerAttr.get(2): operator.lt,
    IntegerAttr.get(3): operator.le,
    IntegerAttr.get(4): operator.gt,
    IntegerAttr.get(5): operator.ge,
}


class IntegerRanges(SparseForwardAnalysis[Range]):
    def unknown(self, value: Value) -> Range:
        return full(value.type)

    def join(self, first: Range, second: Range) -> Range:
        return Range(min(first.low, second.low), max(first.high, second.high), first.type)

    def widen(self, old: Range, new: Range) -> Range:
        """An end that keeps moving goes to its limit."""
        limits = full(new.type)
        low = limits.low if new.low < old.low else old.low
        return Range(low, limits.high if new.high > old.high else old.high, new.type)

    def transfer(self, op: Operation, operands: Sequence[Range]) -> list[Range] | None:
        result = op.results[0]
        constant = constant_value(result)
        if isinstance(constant, IntegerAttr):
            return [spanning([constant.value], result.type)]
        if op.name == "arith.select":
            return [self.join(operands[1], operands[2])]
        function = ARITHMETIC.get(op.name)
        if op.name == "arith.cmpi":
            function = SIGNED_COMPARISONS.get(op.attributes["predicate"])
        if function is None or full(operands[0].type).low == 0:  # an `i1`, or a vector
            return None
        left, right = operands
        return [spanning([int(function(x, y)) for x in left[:2] for y in right[:2]], result.type)]

    def counter(self, counter: LoopCounter) -> Range:
        type = counter.variable.type
        lower, upper, step = [
            self.bound(each, type) for each in (counter.lower, counter.upper, counter.step)
        ]
        if counter.is_unsigned or step.low < 1 or upper.high - 1 + step.high > full(type).high:
            return full(type)  # it may wrap around
        return Range(lower.low, max(lower.low, upper.high - 1), type)

    def bound(self, bound: Value | int | None, type: Type) -> Range:
        if isinstance(bound, int):
            return Range(bound, bound, type)
        return (bound and self.fact(bound)) or full(type)

    def constant(self, fact: Range) -> Attribute | None:
        return IntegerAttr.get(fact.low, fact.type) if fact.low == fact.high else None


@register_pass
class DecideComparisons(Pass):
    """Replace the comparisons whose answer follows from the ranges of their operands."""

    name = "decide-comparisons"

    def run(self, op: Operation, state: PassState) -> None:
        ranges = state.analysis(IntegerRanges)
        for inner in op.walk():
            fact = ranges.fact(inner.result) if inner.name == "arith.cmpi" else None
            answer = None if fact is None else ranges.constant(fact)
            if answer is not None:
                made = Builder.before(inner).create(
                    "arith.constant", result_types=[inner.result.type], attributes={"value": answer}
                )
                inner.replace_all_uses_with(made.results)
                inner.erase()
                state.count("decided")
