"""A memref in LLVM: two pointers, an offset, sizes and strides; or a rank and a pointer to such."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...ir import DYNAMIC, MemRefType, Value
from .emitter import Emitter
from .types import layout_of

# The fields of a descriptor with a rank, and of one without.
ALLOCATED: Final = 0
ALIGNED: Final = 1
OFFSET: Final = 2
SIZES: Final = 3
STRIDES: Final = 4
RANK: Final = 0
RANKED: Final = 1

# The flags `nsw` and `nuw` of arithmetic, and `inbounds` and `nuw` of addresses.
_NO_SIGNED_WRAP, _NO_WRAP = 1, 3
_IN_BOUNDS, _IN_BOUNDS_FORWARD = 3, 7


def positions(type: MemRefType) -> list[tuple[int, ...]]:
    """Where each scalar of a descriptor lies."""
    if not type.has_rank:
        return [(RANK,), (RANKED,)]
    extents = [(field, i) for field in (SIZES, STRIDES) for i in range(len(type.shape))]
    return [(ALLOCATED,), (ALIGNED,), (OFFSET,), *extents]


def pack(emit: Emitter, type: MemRefType, fields: Sequence[Value | int]) -> Value:
    """Make a descriptor of its scalars."""
    whole = emit.poison(emit.types.convert(type))
    for position, field in zip(positions(type), fields, strict=True):
        whole = emit.insert(whole, emit.index(field), *position)
    return whole


def pack_by_dimension(
    emit: Emitter,
    type: MemRefType,
    first: Sequence[Value | int],
    sizes: Sequence[Value | int],
    strides: Sequence[Value | int],
    whole: Value | None = None,
) -> Value:
    """As `pack`, in the order that MLIR has for some operations: each size with its stride."""
    whole = whole or emit.poison(emit.types.convert(type))
    for field, value in enumerate(first):
        whole = emit.insert(whole, emit.index(value), field)
    for dimension, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        whole = emit.insert(whole, emit.index(size), SIZES, dimension)
        whole = emit.insert(whole, emit.index(stride), STRIDES, dimension)
    return whole


def unpack(emit: Emitter, type: MemRefType, descriptor: Value) -> list[Value]:
    fields = zip(emit.types.fields(type), positions(type), strict=True)
    return [emit.extract(descriptor, field, *position) for field, position in fields]


class Descriptor:
    """Reads the descriptor of a memref that has a rank."""

    def __init__(self, emit: Emitter, type: MemRefType, value: Value) -> None:
        self._emit = emit
        self.type = type
        self.value = value

    def pointer(self, field: int) -> Value:
        return self._emit.extract(self.value, self._emit.types.pointer_into(self.type), field)

    def number(self, *position: int) -> Value:
        return self._emit.extract(self.value, self._emit.types.index, *position)

    def start(self) -> Value:
        """The address of the element whose indices are all zero."""
        emit, offset = self._emit, layout_of(self.type).offset
        base = self.pointer(ALIGNED)
        if not offset:
            return base
        distance = self.number(OFFSET) if offset == DYNAMIC else emit.index(offset)
        return emit.address(base, emit.types.convert(self.type.element_type), [distance])

    def element(self, indices: Sequence[Value], in_bounds: bool = False) -> Value:
        """The address of an element."""
        emit, type, strides = self._emit, self.type, layout_of(self.type).strides
        wraps = promises = 0
        if in_bounds and (type.layout is None or min(strides, default=0) >= 0):
            wraps, promises = _NO_WRAP, _IN_BOUNDS_FORWARD
        elif in_bounds:  # a stride that is or may be negative wraps as an unsigned number
            wraps, promises = _NO_SIGNED_WRAP, _IN_BOUNDS
        base = self.start()
        total: Value | None = None
        for dimension, (term, stride) in enumerate(zip(indices, strides, strict=True)):
            if stride != 1:
                step = self.number(STRIDES, dimension) if stride == DYNAMIC else emit.index(stride)
                term = emit.binary("mul", term, step, wraps)
            total = term if total is None else emit.binary("add", total, term, wraps)
        if total is None:
            return base
        return emit.address(base, emit.types.convert(type.element_type), [total], promises)
