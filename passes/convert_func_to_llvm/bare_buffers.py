"""Buffers that travel as bare pointers.

An aligned `alloc` has two pointers: one to its elements, and one for `free`. Whoever gets just the
first may still free the buffer, so the two must be the same.
"""

from __future__ import annotations

from typing import Any, Final

from ...ir import (
    Builder,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Operation,
    UnitAttr,
    Value,
    element_type_of,
)
from .._common import enclosing_function
from .._llvm.descriptors import ALIGNED, ALLOCATED
from .._llvm.emitter import Emitter
from .._llvm.runtime import BARE_POINTER, GENERIC_PREFIX, allocate_aligned

_PREFIXES: Final = {"@malloc": "", f"@{GENERIC_PREFIX}alloc": GENERIC_PREFIX}


def allocate_exactly(emit: Emitter, user: Operation) -> None:
    """If `user` passes on a memref, or its function stores one, make that
    function's aligned buffers by `aligned_alloc`."""
    function, memo = enclosing_function(user), emit.rewriter.memo
    if function is None or (BARE_POINTER, function) in memo:
        return
    is_passed = any(isinstance(each.type, MemRefType) for each in user.operands)
    if not is_passed and not (user.name == "func.return" and _stores_buffers(function, memo)):
        return
    memo[BARE_POINTER, function] = True
    for op in [x for x in function.walk() if x.name in ("memref.alloc", "llvm.insertvalue")]:
        if op.name == "memref.alloc":
            is_scalar = isinstance(
                element_type_of(op.result.type), (IntegerType, IndexType, FloatType)
            )
            if op.named.alignment is not None or not is_scalar:
                op.set_attribute(BARE_POINTER, UnitAttr.get())  # for `finalize-memref-to-llvm`
        elif _inserts(op, ALIGNED):
            first = op.operands[0].defining_op
            if first is not None and _inserts(first, ALLOCATED):
                _reallocate(emit, first.operands[1], op)


def _stores_buffers(function: Operation, memo: dict[Any, Any]) -> bool:
    """Whether it stores a memref, or the descriptor that one has become, in memory."""
    if ("stores buffers", function) not in memo:
        stored = [x.operands[0].type for x in function.walk() if x.name.endswith(".store")]
        memo["stores buffers", function] = any(
            isinstance(each, MemRefType) or str(each).startswith("!llvm.struct<(ptr")
            for each in set(stored)
        )
    return bool(memo["stores buffers", function])


def _inserts(op: Operation, field: int) -> bool:
    return op.name == "llvm.insertvalue" and tuple(op.named.position.values) == (field,)


def _definer(value: Value, *skipped: str) -> Operation | None:
    op = value.defining_op
    while op is not None and op.name in skipped:
        op = op.operands[0].defining_op
    return op


def _reallocate(emit: Emitter, allocated: Value, insertion: Operation) -> None:
    """Redo an `alloc` that is lowered already, to a `malloc` of its size plus its alignment."""
    call, aligned = _definer(allocated, "llvm.addrspacecast"), insertion.operands[1]
    if call is None or str(call.get_attribute("callee")) not in _PREFIXES or not call.operands:
        return
    casts = ("llvm.zext", "llvm.trunc", "builtin.unrealized_conversion_cast")
    total, rounding = _definer(call.operands[0], *casts), aligned.defining_op
    if total is None or total.name != "llvm.add" or rounding is None:
        return
    is_rounded = any(each.name == "llvm.ptrtoint" for each in allocated.users)
    if is_rounded and rounding.name in ("llvm.inttoptr", "llvm.getelementptr"):
        prefix, (size, alignment) = _PREFIXES[str(call.get_attribute("callee"))], total.operands
        insertion.set_operand(1, allocated)
        start = allocate_aligned(emit.at(Builder.before(call)), size, alignment, prefix)
        emit.rewriter.replace(call, start)
