"""Reading and writing the elements of a memref, and asking for its shape."""

from __future__ import annotations

from math import prod
from typing import Final, cast

from ...engine import Declined, Operands, constant_value
from ...ir import (
    DYNAMIC,
    Attribute,
    DenseArrayAttr,
    FunctionLike,
    IntegerAttr,
    MemRefType,
    Operation,
    UnitAttr,
    Value,
    bit_width,
)
from .._llvm.descriptors import ALIGNED, OFFSET, RANK, RANKED, SIZES, Descriptor, pack, unpack
from .._llvm.emitter import EQUAL, Emitter, flags
from .._llvm.lowering import Lowering
from .._llvm.runtime import call_runtime
from .._llvm.types import I1, I32, I64, LLVMTypes, is_stored_as_integer, layout_of
from .._llvm.unranked import copy_to_heap
from .._stack import is_unranked

# LLVM's number for each kind of `atomic_rmw`. It cannot multiply.
_ATOMICS: Final = (11, 1, 3, 0, 19, 13, 7, 9, 20, 14, 8, 10, None, None, 5, 6)
_ACQUIRE_RELEASE: Final = 6
_ATOMIC_WIDTHS: Final = (8, 16, 32, 64, 128)


def memref_type(value: Value) -> MemRefType:
    return cast(MemRefType, value.type)


def descriptor(op: Operation, operands: Operands, emit: Emitter, index: int = 0) -> Descriptor:
    """The descriptor of an operand, which must have a rank."""
    type = memref_type(op.operands[index])
    if not type.has_rank:
        raise Declined(f"'{type}' has no rank")
    return Descriptor(emit, type, operands[index])


def _hints(op: Operation) -> dict[str, Attribute]:
    alignment, is_rare = op.get_attribute("alignment"), op.get_attribute("nontemporal")
    hints = {} if alignment is None else {"alignment": alignment}
    if isinstance(is_rare, IntegerAttr) and is_rare.value:
        hints["nontemporal"] = UnitAttr.get()
    return hints


def _load(op: Operation, operands: Operands, emit: Emitter) -> Value:
    address = descriptor(op, operands, emit).element(operands[1:], True)
    return emit.value("load", emit.types.convert(op.result.type), [address], _hints(op))


def _store(op: Operation, operands: Operands, emit: Emitter) -> None:
    address = descriptor(op, operands, emit, 1).element(operands[2:], True)
    value = operands[0]
    if is_unranked(op.operands[0]):  # the memory may outlive the stack that this points to
        value = copy_to_heap(emit, memref_type(op.operands[0]), value)
    emit.op("store", [value, address], _hints(op))


def _atomic(op: Operation, operands: Operands, emit: Emitter) -> Value:
    kind, value = _ATOMICS[op.named.kind.value], operands[0]
    if kind is None or (kind and is_stored_as_integer(op.result.type)):
        raise Declined("LLVM has no such atomic operation")
    if bit_width(value.type) not in _ATOMIC_WIDTHS:
        raise Declined(f"LLVM has no atomic operation on '{value.type}'")
    address = descriptor(op, operands, emit, 1).element(operands[2:])
    attributes = {"bin_op": kind, "ordering": _ACQUIRE_RELEASE}
    return emit.value("atomicrmw", value.type, [address, value], attributes)


def _prefetch(op: Operation, operands: Operands, emit: Emitter) -> None:
    names = {"rw": "isWrite", "hint": "localityHint", "cache": "isDataCache"}
    attributes = {new: flags(getattr(op.named, old).value) for new, old in names.items()}
    emit.op("intr.prefetch", [descriptor(op, operands, emit).element(operands[1:])], attributes)


def _assume_alignment(op: Operation, operands: Operands, emit: Emitter) -> Value:
    memref = descriptor(op, operands, emit)
    start = memref.start()
    holds = emit.value("mlir.constant", I1, (), {"value": True})
    bundle = {"op_bundle_sizes": DenseArrayAttr.get([2], I32), "op_bundle_tags": ["align"]}
    emit.op("intr.assume", [holds, start, emit.index(op.named.alignment.value)], bundle)
    return memref.value


def _dim(op: Operation, operands: Operands, emit: Emitter) -> Value:
    types, type = emit.types, memref_type(op.operands[0])
    if not type.has_rank:
        ranked = emit.extract(operands[0], types.pointer, RANKED)
        offset = emit.address(ranked, types.convert(scalar_like(type)), [0, OFFSET])
        position = emit.binary("add", emit.index(1), operands[1])
        return emit.load(emit.address(offset, types.index, [position]), types.index)
    block = op.parent_block
    assert block is not None and op.parent_op is not None
    runs_once = block.is_entry and op.parent_op.interface(FunctionLike) is not None
    known = constant_value(op.operands[1]) or (None if runs_once else constant_value(operands[1]))
    if isinstance(known, IntegerAttr) and 0 <= known.value < len(type.shape):
        size = type.shape[known.value]
        if size != DYNAMIC:
            return emit.index(size)
        return emit.extract(operands[0], types.index, SIZES, known.value)
    if not type.shape:
        return emit.poison(types.index)
    if not runs_once:  # MLIR's way, below, takes more of the stack each time
        chosen = emit.extract(operands[0], types.index, SIZES, 0)
        for dimension in range(1, len(type.shape)):
            test = emit.compare(EQUAL, operands[1], emit.index(dimension))
            other = emit.extract(operands[0], types.index, SIZES, dimension)
            chosen = emit.select(test, other, chosen)
        return chosen
    array, one = types.array([len(type.shape)], types.index), emit.index(1)
    sizes = emit.spill(emit.extract(operands[0], array, SIZES), one)
    return emit.load(emit.address(sizes, array, [0, operands[1]]), types.index)


def scalar_like(type: MemRefType) -> MemRefType:
    """The memref of rank 0, whose descriptor is how that of any rank begins."""
    return MemRefType.get([], type.element_type, None, type.memory_space)


def pointer_of(emit: Emitter, type: MemRefType, value: Value, field: int) -> Value:
    """One of the two pointers of a memref with or without a rank."""
    if type.has_rank:
        return Descriptor(emit, type, value).pointer(field)
    pointer = emit.types.pointer_into(type)
    address = emit.extract(value, emit.types.pointer, RANKED)
    return emit.load(emit.address(address, pointer, [field]) if field else address, pointer)


def _rank(op: Operation, operands: Operands, emit: Emitter) -> Value:
    type = memref_type(op.operands[0])
    if type.has_rank:
        return emit.index(len(type.shape))
    return emit.extract(operands[0], emit.types.index, RANK)


def _pointer_as_index(op: Operation, operands: Operands, emit: Emitter) -> Value:
    pointer = pointer_of(emit, memref_type(op.operands[0]), operands[0], ALIGNED)
    return emit.value("ptrtoint", emit.types.index, [pointer])


def _for_runtime(emit: Emitter, type: MemRefType, value: Value) -> Value:
    """A memref as `memrefCopy` takes it: without a rank, and with numbers of 64 bits."""
    if not type.has_rank:
        return value
    rank = emit.value("mlir.constant", I64, (), {"value": IntegerAttr.get(len(type.shape))})
    if emit.types.index is not I64:
        fields = unpack(emit, type, value)
        emit = Emitter(emit.builder, emit.types.with_index(64))
        numbers = [emit.resize(each, I64, "sext") for each in fields[OFFSET:]]
        value = pack(emit, type, fields[:OFFSET] + numbers)
    unranked = MemRefType.get(None, type.element_type, None, type.memory_space)
    return pack(emit, unranked, [rank, emit.spill(value)])


def _is_one_piece(type: MemRefType) -> bool:
    if not type.has_rank or type.layout is None:
        return type.has_rank
    if not type.has_static_shape or not type.element_count:
        return False
    steps = enumerate(layout_of(type).strides)
    return all(step == prod(type.shape[i + 1 :]) or type.shape[i] == 1 for i, step in steps)


def _copy(op: Operation, operands: Operands, emit: Emitter) -> None:
    types: LLVMTypes = emit.types
    sides = [memref_type(each) for each in op.operands]
    element = types.convert(sides[0].element_type)
    if all(map(_is_one_piece, sides)):
        source, target = descriptor(op, operands, emit), descriptor(op, operands, emit, 1)
        count = emit.index(1)
        for dimension in range(len(sides[0].shape)):
            count = emit.binary("mul", count, source.number(SIZES, dimension))
        size = emit.binary("mul", count, emit.size_of(element))
        starts = [
            emit.address(x.pointer(ALIGNED), element, [x.number(OFFSET)]) for x in (source, target)
        ]
        emit.copy_bytes(starts[1], starts[0], size)
        return
    if types.index is not I64 and not all(each.has_rank for each in sides):
        raise Declined("`memrefCopy` takes descriptors with an index of 64 bits")
    stack = emit.value("intr.stacksave", types.pointer)
    unranked = [_for_runtime(emit, *each) for each in zip(sides, operands, strict=True)]
    one = emit.index(1)
    slots = [emit.spill(each, one) for each in unranked]
    call_runtime(emit, "memrefCopy", [emit.resize(emit.size_of(element), I64), *slots])
    emit.op("intr.stackrestore", [stack])


ACCESSES: Final[dict[str, Lowering]] = {
    "memref.load": _load,
    "memref.store": _store,
    "memref.atomic_rmw": _atomic,
    "memref.prefetch": _prefetch,
    "memref.assume_alignment": _assume_alignment,
    "memref.copy": _copy,
    "memref.dim": _dim,
    "memref.rank": _rank,
    "memref.extract_aligned_pointer_as_index": _pointer_as_index,
}
