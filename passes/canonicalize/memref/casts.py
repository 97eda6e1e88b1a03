"""Looking through `memref.cast`, and other reshaping that undoes itself."""

from __future__ import annotations

from ....engine import Constants, Folded, Update, register_fold
from ....ir import DYNAMIC, AffineMapAttr, MemRefType, Operation, Value
from ..matching import defined_by
from .shapes import memref_type


def _uncast(value: Value) -> Value:
    cast = defined_by(value, "memref.cast")
    return value if cast is None or not memref_type(cast.operands[0]).has_rank else cast.operands[0]


def skip_casts(op: Operation, constants: Constants) -> Folded:
    for each in op.operands:
        if _uncast(each) is not each:
            # A buffer that is itself stored must keep the type of the cell that it goes to.
            start = int(op.name == "memref.store")
            operands = [*op.operands[:start], *[_uncast(x) for x in op.operands[start:]]]
            return None if operands == list(op.operands) else Update(operands)
    return None


def _extents(type: MemRefType) -> list[int] | None:
    layout = type.strided_layout
    return None if layout is None else [*type.shape, *layout.strides, layout.offset]


def more_static(value: Value) -> Value | None:
    """What `value` is cast from, if the cast only forgets sizes, strides or the offset."""
    before, after = _extents(memref_type(_uncast(value))), _extents(memref_type(value))
    if _uncast(value) is value or before is None or after is None:
        return None
    forgets = all(a == b or a != DYNAMIC for a, b in zip(before, after, strict=True))
    return _uncast(value) if forgets else None


def can_cast(first: MemRefType, second: MemRefType) -> bool:
    """Whether one type can be cast to the other. Two casts in a row need not make one."""
    if not second.has_rank or first is second:
        return True
    before, after = _extents(first), _extents(second)
    if before is None or after is None or len(before) != len(after):
        return False
    return all(a == b or DYNAMIC in (a, b) for a, b in zip(before, after, strict=True))


@register_fold("memref.cast")
def _cast(op: Operation, constants: Constants) -> Folded:
    value = op.operands[0]
    original = _uncast(value)
    if original is value:
        return value if value.type is op.result.type else None
    return Update([original]) if can_cast(memref_type(original), memref_type(op.result)) else None


@register_fold("memref.copy")
def _copy(op: Operation, constants: Constants) -> Folded:
    operands = [more_static(each) or each for each in op.operands]
    return None if operands == list(op.operands) else Update(operands)


@register_fold("memref.memory_space_cast")
def _space_cast(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], op.name)
    if inner is not None:
        return Update(inner.operands)
    return op.operands[0] if op.operands[0].type is op.result.type else None


@register_fold("memref.collapse_shape", "memref.expand_shape")
def _reshape(op: Operation, constants: Constants) -> Folded:
    value, type = op.operands[0], memref_type(op.result)
    if value.type is type:
        return value
    expands = op.name == "memref.expand_shape"
    inner = defined_by(value, "memref.collapse_shape" if expands else "memref.expand_shape")
    if inner is None or inner.operands[0].type is not type:
        return None
    is_undone = inner.get_attribute("reassociation") is op.get_attribute("reassociation")
    # The number of elements fixes one dynamic size, unless another size is zero.
    is_fixed = type.shape.count(DYNAMIC) + (0 in type.shape) < 2
    return inner.operands[0] if is_fixed or (is_undone and not expands) else None


@register_fold("memref.transpose")
def _transpose(op: Operation, constants: Constants) -> Folded:
    permutation, value = op.get_attribute("permutation"), op.operands[0]
    is_idle = isinstance(permutation, AffineMapAttr) and permutation.is_identity
    return value if is_idle and value.type is op.result.type else None


@register_fold("memref.assume_alignment")
def _assume_again(op: Operation, constants: Constants) -> Folded:
    inner = defined_by(op.operands[0], op.name)
    if inner is not None and inner.get_attribute("alignment") is op.get_attribute("alignment"):
        return op.operands[0]
    return None


register_fold(
    "memref.atomic_rmw",
    "memref.dealloc",
    "memref.dma_start",
    "memref.dma_wait",
    "memref.load",
    "memref.prefetch",
    "memref.store",
)(skip_casts)
