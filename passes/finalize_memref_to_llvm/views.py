"""Casts and views: other descriptors of the same elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...engine import Declined, Operands
from ...ir import DYNAMIC, Operation, Value
from .._llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    RANKED,
    SIZES,
    STRIDES,
    pack,
    pack_by_dimension,
    positions,
    unpack,
)
from .._llvm.emitter import Emitter
from .._llvm.lowering import Lowering
from .._llvm.types import I8
from .._llvm.unranked import spill_descriptor
from .access import descriptor, memref_type, pointer_of


def _cast(op: Operation, operands: Operands, emit: Emitter) -> Value:
    source, target = memref_type(op.operands[0]), memref_type(op.result)
    value: Value = operands[0]
    if source.has_rank == target.has_rank:
        return value
    if source.has_rank:
        slot = spill_descriptor(emit, op.result, value)
        return pack(emit, target, [emit.index(len(source.shape)), slot])
    return emit.load(emit.extract(value, emit.types.pointer, RANKED), emit.types.convert(target))


def _space_cast(op: Operation, operands: Operands, emit: Emitter) -> Value:
    source, target = descriptor(op, operands, emit), memref_type(op.result)
    fields = unpack(emit, source.type, source.value)
    pointers = [emit.in_space(each, emit.types.pointer_into(target)) for each in fields[:2]]
    return pack(emit, target, pointers + fields[2:])


def _mixed(numbers: Sequence[int], values: Sequence[Value]) -> list[int | Value]:
    given = iter(values)
    return [next(given) if each == DYNAMIC else each for each in numbers]


def _reinterpret(op: Operation, operands: Operands, emit: Emitter) -> Value:
    source, named = memref_type(op.operands[0]), op.named
    whole = emit.poison(emit.types.convert(op.result.type))
    pointers = [pointer_of(emit, source, operands[0], field) for field in (ALLOCATED, ALIGNED)]
    offset = _mixed(named.static_offsets.values, operands.offsets)
    sizes = _mixed(named.static_sizes.values, operands.sizes)
    strides = _mixed(named.static_strides.values, operands.strides)
    return pack_by_dimension(
        emit, memref_type(op.result), [*pointers, *offset], sizes, strides, whole
    )


def _metadata(op: Operation, operands: Operands, emit: Emitter) -> list[Value]:
    source = descriptor(op, operands, emit)
    pointers = [source.pointer(ALLOCATED), source.pointer(ALIGNED)]
    base = pack(emit, memref_type(op.results[0]), [*pointers, 0])
    return [base, *[source.number(*position) for position in positions(source.type)[OFFSET:]]]


def _transpose(op: Operation, operands: Operands, emit: Emitter) -> Value:
    source = descriptor(op, operands, emit)
    whole = emit.poison(source.value.type)
    for field in (ALLOCATED, ALIGNED):
        whole = emit.insert(whole, source.pointer(field), field)
    whole = emit.insert(whole, source.number(OFFSET), OFFSET)
    for dimension, expr in enumerate(op.named.permutation.results):
        for field in (SIZES, STRIDES):
            whole = emit.insert(whole, source.number(field, expr.value), field, dimension)
    return whole


def _view(op: Operation, operands: Operands, emit: Emitter) -> Value:
    source, type = descriptor(op, operands, emit), memref_type(op.result)
    if type.layout is not None or source.type.layout is not None:
        raise Declined("a view with a layout of its own")
    whole = emit.poison(emit.types.convert(type))
    whole = emit.insert(whole, source.pointer(ALLOCATED), ALLOCATED)
    start = emit.address(source.pointer(ALIGNED), I8, [operands.byte_shift])
    whole = emit.insert(emit.insert(whole, start, ALIGNED), emit.index(0), OFFSET)
    stride: int | Value = 1
    for dimension, size in reversed(list(enumerate(_mixed(type.shape, operands.sizes)))):
        extent = emit.index(size)
        whole = emit.insert(whole, extent, SIZES, dimension)
        step = emit.index(stride)
        whole = emit.insert(whole, step, STRIDES, dimension)
        if isinstance(size, int) and isinstance(stride, int):
            stride *= size
        elif dimension:
            stride = emit.binary("mul", step, extent)
    return whole


VIEWS: Final[dict[str, Lowering]] = {
    "memref.cast": _cast,
    "memref.memory_space_cast": _space_cast,
    "memref.reinterpret_cast": _reinterpret,
    "memref.extract_strided_metadata": _metadata,
    "memref.transpose": _transpose,
    "memref.view": _view,
}
