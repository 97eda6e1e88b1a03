"""Memrefs on the heap, on the stack and in globals."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Final

from ...engine import ConversionRewriter, Declined, Operands
from ...ir import (
    DYNAMIC,
    Builder,
    DenseElementsAttr,
    ElementsAttr,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Operation,
    UnitAttr,
    Value,
)
from .._common import terminator_of, visibility
from .._llvm.descriptors import ALLOCATED, pack
from .._llvm.emitter import Emitter
from .._llvm.lowering import Lowering
from .._llvm.runtime import BARE_POINTER, GENERIC_PREFIX, allocate, allocate_aligned, free, round_up
from .._llvm.types import I8, I64, LLVMTypes
from .access import memref_type, pointer_of

_NEVER_ALLOCATED: Final = 0xDEADBEEF  # what `free` is given, and fails on, for a global


def allocations(generic: bool) -> dict[str, Lowering]:
    prefix = GENERIC_PREFIX if generic else ""
    return {
        "memref.alloc": partial(_alloc, prefix),
        "memref.dealloc": partial(_dealloc, prefix),
        "memref.alloca": _alloca,
        "memref.get_global": _get_global,
    }


class _Buffer:
    """The sizes and strides of a new memref, and its `count` of elements."""

    def __init__(self, emit: Emitter, type: MemRefType, dynamic_sizes: Sequence[Value]) -> None:
        if type.layout is not None:
            raise Declined(f"'{type}' has a layout of its own")
        self._emit, self.type = emit, type
        self.element = emit.types.convert(type.element_type)
        self.pointer = emit.types.pointer_into(type)
        given = iter(dynamic_sizes)
        self._sizes = [next(given) if x == DYNAMIC else emit.index(x) for x in type.shape]
        self._strides: list[Value] = []
        self.count, known = emit.index(1), 1
        for size, value in zip(type.shape[::-1], self._sizes[::-1], strict=True):
            self._strides.insert(0, self.count)
            is_first = known == 1
            known = DYNAMIC if DYNAMIC in (size, known) else known * size
            if is_first:
                self.count = value
            elif known == DYNAMIC:
                self.count = emit.binary("mul", self.count, value)
            else:
                self.count = emit.index(known)

    def descriptor(self, allocated: Value, aligned: Value) -> Value:
        return pack(self._emit, self.type, [allocated, aligned, 0, *self._sizes, *self._strides])


def _alloc(prefix: str, op: Operation, operands: Operands, emit: Emitter) -> Value:
    buffer, types = _Buffer(emit, memref_type(op.result), operands), emit.types
    size = emit.size_of(buffer.element, buffer.count)
    alignment: Value | None = None
    if op.named.alignment is not None:
        alignment = emit.index(op.named.alignment.value)
    elif not isinstance(buffer.type.element_type, (IntegerType, IndexType, FloatType)):
        alignment = emit.size_of(buffer.element)
    if alignment is None:
        start = emit.in_space(allocate(emit, size, prefix), buffer.pointer)
        return buffer.descriptor(start, start)
    if op.get_attribute(BARE_POINTER) is not None:
        start = emit.in_space(allocate_aligned(emit, size, alignment, prefix), buffer.pointer)
        return buffer.descriptor(start, start)
    start = emit.in_space(
        allocate(emit, emit.binary("add", size, alignment), prefix), buffer.pointer
    )
    number = emit.value("ptrtoint", types.index, [start])
    rounded = round_up(emit, number, alignment)
    if types.index is I64:
        return buffer.descriptor(start, emit.value("inttoptr", buffer.pointer, [rounded]))
    # An index may hold only the low bits of an address.
    return buffer.descriptor(start, emit.address(start, I8, [emit.binary("sub", rounded, number)]))


def _dealloc(prefix: str, op: Operation, operands: Operands, emit: Emitter) -> None:
    pointer = pointer_of(emit, memref_type(op.operands[0]), operands[0], ALLOCATED)
    free(emit, pointer, prefix)


def _alloca(op: Operation, operands: Operands, emit: Emitter) -> Value:
    buffer = _Buffer(emit, memref_type(op.result), operands)
    attributes = {"elem_type": buffer.element}
    if op.named.alignment is not None:
        attributes["alignment"] = op.named.alignment
    start = emit.value("alloca", buffer.pointer, [buffer.count], attributes)
    return buffer.descriptor(start, start)


def _get_global(op: Operation, operands: Operands, emit: Emitter) -> Value:
    buffer = _Buffer(emit, memref_type(op.result), ())
    shape = buffer.type.shape
    emit.size_of(buffer.element, buffer.count)  # unused, but MLIR's text has it
    whole = emit.value("mlir.addressof", buffer.pointer, (), {"global_name": op.named.name})
    start = emit.address(whole, emit.types.array(shape, buffer.element), [0] * (len(shape) + 1))
    marker = emit.value("inttoptr", buffer.pointer, [emit.index(_NEVER_ALLOCATED)])
    return buffer.descriptor(marker, start)


def lower_global(
    types: LLVMTypes, op: Operation, operands: Operands, rewriter: ConversionRewriter
) -> None:
    type, value = op.named.type, op.named.initial_value
    if type.layout is not None:
        raise Declined(f"'{type}' has a layout of its own")
    stored = types.array(type.shape, types.convert(type.element_type))
    linkage = "external" if visibility(op) == "public" or value is None else "private"
    attributes: dict[str, object] = {
        "sym_name": op.symbol_name,
        "global_type": stored,
        "linkage": op.context.parse_attribute(f"#llvm.linkage<{linkage}>"),
        "addr_space": op.context.parse_attribute(f"{types.address_space(type)} : i32"),
    }
    attributes |= {x: op.attributes[x] for x in ("constant", "alignment") if x in op.attributes}
    if isinstance(value, DenseElementsAttr) and not type.shape:
        numbers = value.elements
        attributes["value"] = numbers[0] if len(numbers) == 1 else numbers
    elif isinstance(value, ElementsAttr):
        attributes["value"] = value
    made = rewriter.create("llvm.mlir.global", (), (), attributes, regions=1)
    if isinstance(value, UnitAttr):
        emit = Emitter(Builder.at_end(made.regions[0].add_block()), types)
        emit.op("return", [emit.value("mlir.undef", stored)])
    rewriter.replace(op, made)


def lower_scope(
    types: LLVMTypes, op: Operation, operands: Operands, rewriter: ConversionRewriter
) -> None:
    """Its one block needs no branches, so this works inside structured loops too."""
    emit, (body,) = Emitter(rewriter, types), op.regions[0].blocks
    stack, end = emit.value("intr.stacksave", types.pointer), terminator_of(body)
    results = end.operands
    rewriter.erase(end)
    rewriter.inline_block(body, op)
    emit.op("intr.stackrestore", [stack])
    rewriter.replace(op, results)
