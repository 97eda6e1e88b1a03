"""Where the descriptor that an unranked memref points to is kept.

MLIR puts it on the stack where it is made. That is right only if the place runs once in a call and
outside any `alloca_scope`. Every other place gets slots of its own at the start of the function.
"""

from __future__ import annotations

from typing import Final

from ...ir import Block, Builder, Dominance, FunctionLike, MemRefType, Operation, Type, Value
from .._flow import possible_copies
from .._stack import SCOPE
from .descriptors import RANK, RANKED
from .emitter import AT_MOST, EQUAL, Emitter
from .runtime import allocate, free
from .types import I8, I64

# The operations whose regions run on the thread, and in the frame, of what holds them.
_SEQUENTIAL: Final = frozenset(
    f"{SCOPE} affine.for affine.if scf.execute_region scf.for scf.if scf.index_switch scf.while"
    .split()
)  # fmt: skip
_MOST_SLOTS: Final = 8
_SLOT_WORDS: Final = 69  # a descriptor of rank 32, even with pointers of two words


def spill_descriptor(emit: Emitter, result: Value, descriptor: Value) -> Value:
    """Store a descriptor for as long as the unranked `result` is used, and return its address."""
    if _may_stay_in_place(emit, result):
        return emit.spill(descriptor)
    slot = _free_slot(emit, result, descriptor.type) or allocate(
        emit, emit.size_of(descriptor.type)
    )
    emit.op("store", [descriptor, slot])
    return slot


def copy_to_heap(emit: Emitter, type: MemRefType, unranked: Value) -> Value:
    """An unranked memref that outlives this function, as one that is returned must."""
    size = _descriptor_size(emit, type, unranked)
    copy = allocate(emit, size)
    emit.copy_bytes(copy, emit.extract(unranked, emit.types.pointer, RANKED), size)
    return _pointing_to(emit, unranked, copy)


def take_from_heap(emit: Emitter, result: Value, unranked: Value) -> Value:
    """Move the descriptor that a call has returned for `result` to the stack."""
    types, type = emit.types, result.type
    assert isinstance(type, MemRefType)
    if _may_stay_in_place(emit, result):
        size = _descriptor_size(emit, type, unranked)
        copy, source = emit.alloca(I8, size), emit.extract(unranked, types.pointer, RANKED)
        emit.copy_bytes(copy, source, size)
        free(emit, source)
        return _pointing_to(emit, unranked, copy)
    slot = _free_slot(emit, result, types.array([_SLOT_WORDS], I64))
    if slot is None:
        return unranked
    # The rank is not known until the program runs. A descriptor that is too large stays put.
    size = _descriptor_size(emit, type, unranked)
    source = emit.extract(unranked, types.pointer, RANKED)
    fits = emit.compare(AT_MOST, size, emit.index(8 * _SLOT_WORDS))
    emit.copy_bytes(slot, source, emit.select(fits, size, emit.index(0)))
    free(emit, emit.select(fits, source, emit.value("mlir.zero", types.pointer)))
    return _pointing_to(emit, unranked, emit.select(fits, slot, source))


def _descriptor_size(emit: Emitter, type: MemRefType, unranked: Value) -> Value:
    """In bytes: two pointers, an offset, and a size and a stride for each dimension."""
    types = emit.types
    one, two = emit.index(1), emit.index(2)
    pointer = types.pointer_into(type)
    if types.index is I64 and types.size is I64 and pointer is types.pointer:
        number_size = emit.index(8)
        pointers = emit.binary("mul", two, emit.index(8))
    else:  # only LLVM knows the sizes and the padding on this target
        number_size = emit.size_of(types.index)
        pointers = emit.size_of(types.struct([pointer, pointer, types.array([0], types.index)]))
    extents = emit.binary("mul", two, emit.extract(unranked, types.index, RANK))
    numbers = emit.binary("mul", emit.binary("add", extents, one), number_size)
    return emit.binary("add", pointers, numbers)


def _pointing_to(emit: Emitter, unranked: Value, descriptor: Value) -> Value:
    made = emit.poison(unranked.type)
    made = emit.insert(made, emit.extract(unranked, emit.types.index, RANK), RANK)
    return emit.insert(made, descriptor, RANKED)


def _may_stay_in_place(emit: Emitter, result: Value) -> bool:
    """Whether `result` is made once in each call, where the stack lasts until the call ends."""
    block = result.block
    holder = None if block is None else block.parent_op
    if block is None or holder is None or not block.is_entry or not holder.interface(FunctionLike):
        return False
    memo, key = emit.rewriter.memo, ("outside scopes", block)
    if key not in memo:
        memo[key], depth = set(), 0
        for op in block.operations:
            depth += (op.name == "llvm.intr.stacksave") - (op.name == "llvm.intr.stackrestore")
            if not depth:
                memo[key].add(op)
    return result.defining_op in memo[key]


def _free_slot(emit: Emitter, result: Value, type: Type) -> Value | None:
    """Room on the stack that no live value points to when `result` is made. `None` for the heap.

    Only a value that a loop carries can hold what the same place made earlier. With one slot more
    than there are such values, one slot is always free.
    """
    site = result.defining_op
    assert site is not None
    home = _frame_of(site)
    carried = _earlier_copies(emit, result, site, home)
    if carried is None or len(carried) >= _MOST_SLOTS:
        return None
    start = emit.at(Builder.at_start(home))
    chosen, *others = [start.alloca(type) for _ in range(len(carried) + 1)]
    pointer, live = emit.types.pointer, []
    for value in carried:  # frozen, as a loop may start with poison
        address = emit.extract(emit.rewriter.converted(value)[0], pointer, RANKED)
        live.append(emit.value("freeze", pointer, [address]))
    for other in others:
        is_taken = emit.compare(EQUAL, chosen, live[0])
        for address in live[1:]:
            is_taken = emit.binary("or", is_taken, emit.compare(EQUAL, chosen, address))
        chosen = emit.select(is_taken, other, chosen)
    return chosen


def _frame_of(op: Operation) -> Block:
    """The entry block of the function around `op`, or of a region that may run beside itself."""
    region = op.parent_region
    while region is not None and region.parent_op.name in _SEQUENTIAL:
        region = region.parent_op.parent_region
    assert region is not None and region.entry is not None
    return region.entry


def _earlier_copies(
    emit: Emitter, result: Value, site: Operation, home: Block
) -> list[Value] | None:
    """The values that may hold an earlier `result` at `site`. `None` if one outlives `home`."""
    holder, lowered = home.parent_op, emit.types.convert(result.type)
    assert holder is not None
    dominance, found = Dominance(holder), []

    def may_hold(type: Type) -> bool:
        return type is lowered or (isinstance(type, MemRefType) and not type.has_rank)

    for value in possible_copies(result, may_hold)[1:]:
        op, block = value.defining_op, value.block
        assert block is not None and block.parent_op is not None
        if not holder.is_ancestor_of(block.parent_op) or (op is None and block is home):
            return None
        if (op is None or op.regions) and dominance.properly_dominates(value, site):
            found.append(value)
    return found
