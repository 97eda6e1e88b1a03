"""How values are passed: a memref as the scalars of its descriptor, and results in one struct."""

from __future__ import annotations

from collections.abc import Sequence

from ...engine import Declined
from ...ir import DYNAMIC, Builder, MemRefType, Operation, Type, Value
from .._llvm.descriptors import ALIGNED, SIZES, Descriptor, pack, pack_by_dimension, unpack
from .._llvm.emitter import Emitter
from .._llvm.runtime import BARE_POINTER
from .._llvm.types import LLVMTypes, layout_of


class Convention:
    """The way of one function. If `is_bare`, a memref is only a pointer to its elements."""

    def __init__(self, types: LLVMTypes, bare: bool, function: Operation | None) -> None:
        self._types = types
        is_marked = function is not None and function.get_attribute(BARE_POINTER) is not None
        self.is_bare = bare or is_marked

    def argument_types(self, type: Type) -> list[Type]:
        if isinstance(type, MemRefType) and not self.is_bare:
            return self._types.fields(type)
        return [self.whole_type(type)]

    def whole_type(self, type: Type) -> Type:
        converted = self._types.convert(type)
        if not isinstance(type, MemRefType) or not self.is_bare:
            return converted
        if not type.has_static_shape or DYNAMIC in _placement(type):
            raise Declined(f"'{type}' cannot be a bare pointer: its shape or layout is dynamic")
        return self._types.pointer_into(type)

    def result_type(self, results: Sequence[Type]) -> Type | None:
        fields = [self.whole_type(each) for each in results]
        return self._types.struct(fields) if len(fields) > 1 else fields[0] if fields else None

    def arguments(self, emit: Emitter, type: Type, value: Value) -> list[Value]:
        if not isinstance(type, MemRefType):
            return [value]
        if self.is_bare:
            return [Descriptor(emit, type, value).pointer(ALIGNED)]
        return unpack(emit, type, value)


def _placement(type: MemRefType) -> tuple[int, ...]:
    layout = layout_of(type)
    return (layout.offset, *layout.strides)


def describe_pointer(emit: Emitter, type: MemRefType, pointer: Value) -> Value:
    """The descriptor of a memref that came as a bare pointer."""
    offset, *strides = _placement(type)
    return pack_by_dimension(emit, type, [pointer, pointer, offset], type.shape, strides)


def describe_fields(emit: Emitter, type: MemRefType, fields: Sequence[Value]) -> Value:
    """The descriptor of a memref that came as its scalars."""
    if not type.has_rank:
        return pack(emit, type, fields)
    middle = SIZES + len(type.shape)
    return pack_by_dimension(emit, type, fields[:SIZES], fields[SIZES:middle], fields[middle:])


def restore_memref(
    types: LLVMTypes, builder: Builder, values: tuple[Value, ...], type: Type
) -> Value | None:
    """Make a memref of the arguments that stand for it."""
    if not isinstance(type, MemRefType) or values[0].type is types.convert(type):
        return None
    emit = Emitter(builder, types)
    whole = (
        describe_fields(emit, type, values)
        if len(values) > 1
        else describe_pointer(emit, type, values[0])
    )
    return builder.create("builtin.unrealized_conversion_cast", [whole], [type]).result
