"""Whether an operation may run where the program would not have run it."""

from __future__ import annotations

from typing import Final, cast

from .attributes.base import Type
from .attributes.builtin import IntegerAttr
from .attributes.dense import DenseArrayAttr
from .attributes.types import DYNAMIC, MemRefType, ShapedType, TensorType
from .borders import makes_buffer
from .core import Operation, Value, children_of
from .interfaces import ConditionallySpeculatable, LoopLike, defined_constant
from .traits import ELEMENTWISE, PURE, RECURSIVELY_SPECULATABLE, TERMINATOR

# These dialects call operations pure that, once lowered, trust sizes which no verifier has seen.
_TRUSTS_SIZES: Final = ("arith", "chlo", "linalg", "math", "stablehlo", "tensor", "tosa")
_READS_SIZES: Final = ("tensor.dim", "tensor.rank", "stablehlo.get_dimension_size")


def can_run_early(op: Operation) -> bool:
    """Whether it does no harm to run `op` once, in place of any number of times or of none.

    That takes that it, and all inside it, has no effects, makes no buffer, surely ends and is
    never undefined. Whether it means the same in its new place is a question for `Borders`.
    """
    if op.effects or makes_buffer(op):
        return False
    pending = [op]
    while pending:
        op = pending.pop()
        condition = op.interface(ConditionallySpeculatable)
        if condition is not None:
            if not condition.is_speculatable(op):
                return False
        elif not op.has_trait(PURE) and not op.has_trait(RECURSIVELY_SPECULATABLE):
            return False
        if _may_mistake_sizes(op):
            return False
        pending += children_of(op)
    return True


def _may_mistake_sizes(op: Operation) -> bool:
    name, operands = op.name, op.operands
    if name == "memref.cast":  # only the descriptor of an unranked one is read from memory
        return isinstance(operands[0].type, MemRefType) and not operands[0].type.has_rank
    if name == "tensor.cast":
        return not _implies_shape(operands[0].type, op.result.type)
    if name == "tensor.extract_slice" and len(operands) > 1:
        return not _is_slice_inside(op)
    if name == "tensor.reshape" or (name == "tensor.pad" and len(operands) > 1):
        return True  # its operands give sizes, which need not be those of its type
    if not any(_is_dynamic(each.type) for each in operands + op.results):
        return False
    if name in _READS_SIZES or op.has_trait(TERMINATOR):
        return False
    is_unary = len(operands) == 1 and op.has_trait(ELEMENTWISE)
    return not is_unary and name.partition(".")[0] in _TRUSTS_SIZES


def _is_slice_inside(op: Operation) -> bool:
    """Whether only its offsets vary, and each within a range that keeps it inside its source."""
    source, dynamic = op.operands[0].type, list(op.operands[1:])
    offsets, sizes, strides = [
        cast(DenseArrayAttr, op.get_attribute(f"static_{name}")).values
        for name in ("offsets", "sizes", "strides")
    ]
    if not isinstance(source, TensorType) or DYNAMIC in (*source.shape, *sizes, *strides):
        return False
    for limit, offset, size, stride in zip(source.shape, offsets, sizes, strides, strict=True):
        if offset == DYNAMIC:
            starts = _range_of(dynamic.pop(0))
            reach = (size - 1) * stride
            if not starts or starts[0] < 0 or reach < 0 or starts[-1] + reach >= limit:
                return False
    return True


def _range_of(index: Value) -> range | None:
    """The numbers that a constant, or the counter of a loop with constant bounds, can be."""
    constant = _number(index)
    if constant is not None:
        return range(constant, constant + 1)
    holder = None if index.block is None else index.block.parent_op
    loop = None if holder is None else holder.interface(LoopLike)
    for counter in () if holder is None or loop is None else loop.counters(holder):
        if counter.variable is index and counter.trip_count:
            lower, step = cast(int, _number(counter.lower)), cast(int, _number(counter.step))
            return range(lower, lower + counter.trip_count * step, step)
    return None


def _number(bound: Value | int | None) -> int | None:
    constant = defined_constant(bound) if isinstance(bound, Value) else bound
    if isinstance(constant, IntegerAttr):
        return constant.value
    return constant if isinstance(constant, int) else None


def _is_dynamic(type: Type) -> bool:
    return isinstance(type, TensorType) and not type.has_static_shape


def _implies_shape(source: Type, target: Type) -> bool:
    if not isinstance(source, ShapedType) or not isinstance(target, ShapedType):
        return False
    pairs = zip(source.shape, target.shape, strict=False)
    is_known = source.has_rank and all(size in (known, DYNAMIC) for known, size in pairs)
    return is_known or not target.has_rank
