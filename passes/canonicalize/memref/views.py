"""Folds and patterns of `memref.subview` and `memref.reinterpret_cast`."""

from __future__ import annotations

from typing import Final, cast

from ....engine import Constants, Folded, Rewriter, Update, register_fold
from ....ir import DYNAMIC, DenseArrayAttr, MemRefType, Operation, StridedLayoutAttr, Value
from ..matching import canonical, defined_by
from ..mixed import Mixed, numbers_in, resolved, values_in
from .casts import can_cast, more_static
from .shapes import memref_type, replace_with_cast, slice_of

_SUBVIEW: Final = "memref.subview"
_REINTERPRET: Final = "memref.reinterpret_cast"


def _layout(value: Value) -> StridedLayoutAttr:
    return cast(StridedLayoutAttr, memref_type(value).strided_layout)


def _resolved_slice(op: Operation) -> list[Mixed]:
    offsets, sizes, strides = slice_of(op)
    return [resolved(offsets), resolved(sizes), resolved(strides, DYNAMIC + 1)]


def kept_dimensions(op: Operation) -> list[int]:
    """The dimensions of a subview's source that its result has. Those of size 1 may be dropped."""
    offsets, sizes, steps = [numbers_in(each) for each in slice_of(op)]
    strides = _layout(op.operands[0]).sliced(offsets, steps).strides
    wanted = list(zip(memref_type(op.result).shape, _layout(op.result).strides, strict=True))
    kept: list[int] = []
    for dimension in reversed(range(len(sizes))):
        if wanted and wanted[-1] == (sizes[dimension], strides[dimension]):
            kept.insert(0, dimension)
            wanted.pop()
    return kept


def _replace_view(
    op: Operation, source: Value, parts: list[Mixed], type: MemRefType, rewriter: Rewriter
) -> None:
    if not can_cast(type, memref_type(op.result)):
        return  # a constant contradicts the type, which is undefined only where it runs
    names = ("static_offsets", "static_sizes", "static_strides")
    attributes = {name: DenseArrayAttr.get(numbers_in(parts[i])) for i, name in enumerate(names)}
    operands = [[source], *[values_in(each) for each in parts]]
    replace_with_cast(op, rewriter.create(op.name, operands, [type], attributes).result, rewriter)


def _is_in_bounds(limit: int, offset: int, size: int, step: int) -> bool:
    if DYNAMIC in (limit, offset):
        return True
    last = offset + (size - 1) * step
    return offset < limit and (DYNAMIC in (size, step) or not size or 0 <= last < limit)


def _replace_subview(op: Operation, source: Value, parts: list[Mixed], rewriter: Rewriter) -> None:
    offsets, sizes, steps = [numbers_in(each) for each in parts]
    old = memref_type(source)
    # Running out of bounds is undefined, but would not verify once it is plain to see.
    if not all(map(_is_in_bounds, old.shape, offsets, sizes, steps)):
        return
    full, kept = _layout(source).sliced(offsets, steps), kept_dimensions(op)
    layout = StridedLayoutAttr.get(full.offset, [full.strides[each] for each in kept])
    type = MemRefType.get(
        [sizes[each] for each in kept], old.element_type, layout, old.memory_space
    )
    _replace_view(op, source, parts, type, rewriter)


def _starts_densely(op: Operation) -> bool:
    offsets, _, steps = _resolved_slice(op)
    return all(each == 0 for each in offsets) and all(each == 1 for each in steps)


@register_fold(_SUBVIEW)
def _whole_subview(op: Operation, constants: Constants) -> Folded:
    source, type = op.operands[0], memref_type(op.result)
    if source.type is not type:
        return None
    if DYNAMIC not in (*type.shape, *_layout(source).strides, _layout(source).offset):
        return source
    inner = defined_by(source, _SUBVIEW)
    if inner is not None and _starts_densely(op) and slice_of(inner)[1] == slice_of(op)[1]:
        return source
    return None


@canonical("OpWithOffsetSizesAndStridesConstantArgumentFolder", _SUBVIEW)
def _use_constant_slice(op: Operation, rewriter: Rewriter) -> None:
    parts = _resolved_slice(op)
    if parts != slice_of(op):
        _replace_subview(op, op.operands[0], parts, rewriter)


@canonical("SubViewOpMemRefCastFolder", _SUBVIEW, operands=["memref.cast"])
def _slice_before_cast(op: Operation, rewriter: Rewriter) -> None:
    source, parts = more_static(op.operands[0]), slice_of(op)
    if source is not None and parts == _resolved_slice(op):
        _replace_subview(op, source, parts, rewriter)


@canonical("TrivialSubViewOpFolder", _SUBVIEW)
def _drop_whole_subview(op: Operation, rewriter: Rewriter) -> None:
    source, type = op.operands[0], memref_type(op.result)
    shape = list(memref_type(source).shape)
    if len(shape) == len(type.shape) and _starts_densely(op) and _resolved_slice(op)[1] == shape:
        if source.type is type:
            rewriter.replace(op, source)
        else:
            replace_with_cast(op, source, rewriter)


@register_fold(_REINTERPRET)
def _reinterpret(op: Operation, constants: Constants) -> Folded:
    """Only the underlying buffer matters, not the view of it that is given."""
    source, type = op.operands[0], memref_type(op.result)
    inner = source.defining_op
    if inner is not None and (
        inner.name in (_REINTERPRET, "memref.cast")
        or (inner.name == _SUBVIEW and all(each == 0 for each in _resolved_slice(inner)[0]))
    ):
        return Update([inner.operands[0], *op.operands[1:]])
    if source.type is type and type.has_static_shape and slice_of(op)[0] == [0]:
        layout = _layout(source)
        return source if layout.offset == 0 and DYNAMIC not in layout.strides else None
    return None


@canonical("ReinterpretCastOpConstantFolder", _REINTERPRET)
def _use_constant_layout(op: Operation, rewriter: Rewriter) -> None:
    old, parts = memref_type(op.result), _resolved_slice(op)
    if parts != slice_of(op):
        offsets, sizes, strides = [numbers_in(each) for each in parts]
        layout = StridedLayoutAttr.get(offsets[0], strides)
        type = MemRefType.get(sizes, old.element_type, layout, old.memory_space)
        _replace_view(op, op.operands[0], parts, type, rewriter)
