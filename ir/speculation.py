"""Whether an operation may run where the program would not have run it."""

from __future__ import annotations

from typing import Final

from .attributes.base import Type
from .attributes.types import DYNAMIC, MemRefType, ShapedType, TensorType
from .borders import makes_buffer
from .core import Operation, children_of
from .interfaces import ConditionallySpeculatable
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
        return True
    if not any(_is_dynamic(each.type) for each in operands + op.results):
        return False
    if name in _READS_SIZES or op.has_trait(TERMINATOR):
        return False
    is_unary = len(operands) == 1 and op.has_trait(ELEMENTWISE)
    return not is_unary and name.partition(".")[0] in _TRUSTS_SIZES


def _is_dynamic(type: Type) -> bool:
    return isinstance(type, TensorType) and not type.has_static_shape


def _implies_shape(source: Type, target: Type) -> bool:
    if not isinstance(source, ShapedType) or not isinstance(target, ShapedType):
        return False
    pairs = zip(source.shape, target.shape, strict=False)
    is_known = source.has_rank and all(size in (known, DYNAMIC) for known, size in pairs)
    return is_known or not target.has_rank
