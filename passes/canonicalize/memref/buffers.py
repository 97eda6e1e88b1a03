"""Folds and patterns for making, measuring and copying buffers."""

from __future__ import annotations

from typing import cast

from ....engine import Constants, Folded, Rewriter, register_fold
from ....ir import DYNAMIC, Effect, IntegerAttr, MemRefType, Operation, Value, traits
from ..._common import children
from ..._stack import frees_stack, stack_allocations
from ..matching import body_of, canonical, defined_by, kept, replace_with_block, source
from ..mixed import Mixed, mixed, numbers_in, resolved, values_in
from ..numbers import INDEX
from .casts import skip_casts
from .shapes import memref_type, replace_with_cast, slice_of
from .views import kept_dimensions


def _sizes(op: Operation) -> Mixed | None:
    """The sizes of the buffer that `op` makes, if it names them."""
    if op.name in ("memref.alloc", "memref.alloca"):
        return mixed(memref_type(op.result).shape, op.operand_group("dynamicSizes"))
    if op.name == "memref.view":
        return mixed(memref_type(op.result).shape, op.operand_group("sizes"))
    if op.name == "memref.subview":
        sizes = slice_of(op)[1]
        return [sizes[each] for each in kept_dimensions(op)]
    return slice_of(op)[1] if op.name == "memref.reinterpret_cast" else None


@register_fold("memref.dim")
def _dimension(op: Operation, constants: Constants) -> Folded:
    index, shape = constants[1], memref_type(op.operands[0]).shape
    if not isinstance(index, IntegerAttr) or not 0 <= index.value < len(shape):
        return None
    if shape[index.value] != DYNAMIC:
        return IntegerAttr.get(shape[index.value], INDEX)
    maker = op.operands[0].defining_op
    sizes = None if maker is None else _sizes(maker)
    size = None if sizes is None else sizes[index.value]
    return size if isinstance(size, Value) else skip_casts(op, constants)


@register_fold("memref.rank")
def _rank(op: Operation, constants: Constants) -> Folded:
    type = memref_type(op.operands[0])
    return IntegerAttr.get(len(type.shape), INDEX) if type.has_rank else None


def _use_constant_sizes(op: Operation, rewriter: Rewriter) -> None:
    """Constant sizes move into the type, and a cast gives the old one back."""
    type, sizes = memref_type(op.result), _sizes(op) or []
    known = resolved(sizes)
    if known == sizes:
        return
    static = MemRefType.get(numbers_in(known), type.element_type, type.layout, type.memory_space)
    operands: list[Value | list[Value]]
    if op.name == "memref.view":
        operands = [*op.operands[:2], values_in(known)]
    else:
        operands = [values_in(known), list(op.operand_group("symbolOperands"))]
    made = rewriter.create(op.name, operands, [static], kept(op, "alignment"))
    replace_with_cast(op, made.result, rewriter)


canonical("SimplifyAllocConst", "memref.alloc", "memref.alloca")(_use_constant_sizes)
canonical("ViewOpShapeFolder", "memref.view")(_use_constant_sizes)


@canonical("ViewOpMemrefCastFolder", "memref.view", operands=["memref.cast"])
def _view_allocation(op: Operation, rewriter: Rewriter) -> None:
    original = source(op.operands[0]).operands[0]
    if defined_by(original, "memref.alloc") is not None:
        rewriter.replace_with(op, op.name, [original, *op.operands[1:]])


@canonical("SimplifyDeadAlloc", "memref.alloc", "memref.alloca", "memref.realloc")
def _drop_unread_buffer(op: Operation, rewriter: Rewriter) -> None:
    users = op.result.users
    for user in users:
        is_store = user.name == "memref.store" and user.operands[0] is not op.result
        if not is_store and user.name != "memref.dealloc":
            return
    if op.name == "memref.realloc" and any(each.name == "memref.dealloc" for each in users):
        rewriter.create("memref.dealloc", op.operands[:1])
    for user in reversed(users):
        rewriter.erase(user)
    rewriter.erase(op)


@canonical("FoldEmptyCopy", "memref.copy")
def _drop_empty_copy(op: Operation, rewriter: Rewriter) -> None:
    if any(0 in memref_type(each).shape for each in op.operands):
        rewriter.erase(op)


@canonical("FoldSelfCopy", "memref.copy")
def _drop_self_copy(op: Operation, rewriter: Rewriter) -> None:
    if op.operands[0] is op.operands[1]:
        rewriter.erase(op)


def _may_use_stack(op: Operation) -> bool:
    """Whether something directly in the scope `op` may do anything, and so allocate in it."""
    pending = [op]
    while pending:
        for inner in children(pending.pop()):
            if not inner.has_trait(traits.RECURSIVE_EFFECTS) and inner.effects == Effect.UNKNOWN:
                return True
            if not inner.has_trait(traits.ALLOCATION_SCOPE):
                pending.append(inner)
    return False


def _ends_a_scope(op: Operation) -> bool:
    parent, following = cast(Operation, op.parent_op), op.next_op
    if not parent.has_trait(traits.ALLOCATION_SCOPE) or following is None:
        return False
    region = op.parent_region
    is_last = following.next_op is None and following.has_trait(traits.TERMINATOR)
    return is_last and region is not None and len(region.blocks) == 1


@canonical("AllocaScopeInliner", "memref.alloca_scope")
def _inline_scope(op: Operation, rewriter: Rewriter) -> None:
    if stack_allocations(op):
        is_needless = _ends_a_scope(op) and frees_stack(cast(Operation, op.parent_op))
    else:
        is_needless = _ends_a_scope(op) or not _may_use_stack(op)
    if is_needless:
        replace_with_block(op, body_of(op), rewriter)
