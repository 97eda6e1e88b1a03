"""Reading a counted loop, and making others that count in its way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from ..attributes.affine import AffineExpr, AffineMapAttr
from ..attributes.builtin import IntegerAttr
from ..attributes.types import INDEX
from ..borders import Borders
from ..builder import Builder
from ..core import Operation, Value, refuse
from ..data_layout import value_width
from ..interfaces import LoopLike, defined_constant
from ..ops import affine, arith, scf
from ..traits import TERMINATOR

Bound: TypeAlias = Value | int


class Counted:
    """A loop with one counter. What it makes is of `scf` and `arith`, at the current builder."""

    def __init__(self, op: Operation) -> None:
        interface = op.interface(LoopLike)
        counters = () if interface is None else interface.counters(op)
        if interface is None or len(counters) != 1 or [len(x.blocks) for x in op.regions] != [1]:
            refuse(op, "is not a loop with one counter and one block")
        self.op, self.counter, self.block = op, counters[0], op.regions[0].blocks[0]
        lower, upper, step = self.counter.lower, self.counter.upper, self.counter.step
        if lower is None or upper is None or step is None:
            refuse(op, "has a bound that is neither a value nor a number")
        self.lower: Bound = lower
        self.upper: Bound = upper
        self.step: Bound = step
        self._carried = interface.carried(op)
        if [x.result for x in self._carried if x.yielded is not None] != list(op.results):
            refuse(op, "has results that are not what its last iteration yields")
        self.initial = [each.initial for each in self._carried]
        self.arguments = [each.argument for each in self._carried]
        self.yielded = [each.yielded for each in self._carried if each.yielded is not None]
        self.work = [each for each in self.block.operations if not each.has_trait(TERMINATOR)]
        borders, outside = Borders(), op.parent_block
        for each in self.work:
            if outside is not None and not borders.can_move(each, outside):
                refuse(each, f"would not mean the same outside its '{op.name}'")

    def copy_body(
        self, builder: Builder, counters: dict[Value, Value], carried: Sequence[Value]
    ) -> list[Value]:
        """Copy one iteration, with these values for the counters. Return what it yields."""
        mapping = counters | dict(zip(self.arguments, carried, strict=True))
        for op in self.work:
            builder.insert(op.clone(mapping))
        return [mapping.get(each, each) for each in self.yielded]

    def number(self, bound: Bound) -> int | None:
        constant = None if isinstance(bound, int) else defined_constant(bound)
        if not isinstance(constant, IntegerAttr):
            return bound if isinstance(bound, int) else None
        limit = 1 << value_width(self.counter.variable)
        return constant.value % limit if self.counter.is_unsigned else constant.value

    def check_stride(self, steps: int) -> None:
        """Refuse a stride of so many steps if the counter might wrap around with it.

        For an `index` or a counter of 64 bits, a bound that is not known is taken to be in the
        lower half of its range, and such a step to have no more than half of its bits.
        """
        variable = self.counter.variable
        width, upper, step = value_width(variable), self.number(self.upper), self.number(self.step)
        limit = 1 << (width - (not self.counter.is_unsigned))
        if width >= 64 or variable.type is INDEX:
            upper = limit // 2 if upper is None else upper
            step = 1 << (width // 2) if step is None else step
        if upper is None or step is None or max(upper, 0) + step * steps >= limit:
            problem = f"which {steps} steps at once might overflow"
            refuse(self.op, f"counts in {variable.type}, {problem}")

    def value(self, bound: Bound) -> Value:
        return (
            arith.constant(bound, self.counter.variable.type) if isinstance(bound, int) else bound
        )

    def stride(self, steps: int) -> Bound:
        step = self.number(self.step)
        return arith.muli(self.step, steps) if step is None else step * steps

    def advance(self, start: Bound, steps: int) -> Bound:
        if not steps:
            return start
        first, stride = self.number(start), self.stride(steps)
        if first is not None and isinstance(stride, int):
            return first + stride
        return self._add(start, stride)

    def _add(self, start: Bound, stride: Bound) -> Value:
        return arith.addi(self.value(start), stride)

    def last_whole(self, steps: int) -> Bound:
        """Where the counter is when fewer than `steps` iterations are left."""
        lower, step = self.value(self.lower), self.value(self.step)
        larger = arith.maxui if self.counter.is_unsigned else arith.maxsi
        count = arith.ceildivui(arith.subi(larger(lower, self.upper), lower), step)
        return arith.addi(lower, arith.muli(arith.subi(count, arith.remui(count, steps)), step))

    def loop(
        self, lower: Sequence[Bound], upper: Sequence[Bound], step: Bound, initial: Sequence[Value]
    ) -> Operation:
        """A loop without a body, from the greatest of `lower` to the least of `upper`."""
        is_unsigned, first, last = self.counter.is_unsigned, self.value(lower[0]), upper[0]
        for each in lower[1:]:
            first = (arith.maxui if is_unsigned else arith.maxsi)(first, each)
        for each in upper[1:]:
            last = (arith.minui if is_unsigned else arith.minsi)(self.value(last), each)
        extra = self.op.discardable_attributes.entries
        return scf.for_(first, last, step, initial, unsigned_cmp=is_unsigned, attributes=extra)

    def end(self, values: Sequence[Value]) -> None:
        scf.yield_(values)


class AffineCounted(Counted):
    """A loop of `affine`. What it makes stays affine, as the operations inside may need."""

    def _add(self, start: Bound, stride: Bound) -> Value:
        (first, second), operands = _dimensions([start, stride])
        return affine.apply(AffineMapAttr.get(len(operands), 0, [first + second]), operands, INDEX)

    def last_whole(self, steps: int) -> Bound:
        (lower, upper, step), operands = _dimensions([self.lower, self.upper, self.step])
        end = lower + (upper - lower).ceildiv(step) // steps * steps * step
        return affine.apply(AffineMapAttr.get(len(operands), 0, [end]), operands, INDEX)

    def loop(
        self, lower: Sequence[Bound], upper: Sequence[Bound], step: Bound, initial: Sequence[Value]
    ) -> Operation:
        (first, below), (last, above) = _dimensions(lower), _dimensions(upper)
        maps = AffineMapAttr.get(len(below), 0, first), AffineMapAttr.get(len(above), 0, last)
        assert isinstance(step, int)
        extra = self.op.discardable_attributes.entries
        return affine.for_(maps[0], maps[1], step, below, above, initial, attributes=extra)

    def end(self, values: Sequence[Value]) -> None:
        affine.yield_(values)


def _dimensions(bounds: Sequence[Bound]) -> tuple[list[AffineExpr], list[Value]]:
    values = [each for each in bounds if isinstance(each, Value)]
    exprs = [
        AffineExpr.constant(each) if isinstance(each, int) else AffineExpr.dim(values.index(each))
        for each in bounds
    ]
    return exprs, values


def counted(op: Operation) -> Counted:
    return AffineCounted(op) if op.name in ("affine.for", "affine.parallel") else Counted(op)
