"""The `arith` operations that LLVM has too, if only for vectors of one dimension."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Final

from ...engine import ConversionPattern, Declined, Operands, rename
from ...ir import (
    Attribute,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type_of,
)
from .._llvm.emitter import Emitter, flags
from .._llvm.lowering import Lowering, replacing
from .._llvm.types import LLVMTypes, is_stored_as_integer

_NAMES: Final = dict(
    pair.split(":")
    for pair in """
    addi:add subi:sub muli:mul divsi:sdiv divui:udiv remsi:srem remui:urem andi:and ori:or xori:xor
    shli:shl shrsi:ashr shrui:lshr maxsi:intr.smax maxui:intr.umax minsi:intr.smin minui:intr.umin
    addf:fadd subf:fsub mulf:fmul divf:fdiv remf:frem negf:fneg maximumf:intr.maximum
    minimumf:intr.minimum maxnumf:intr.maxnum minnumf:intr.minnum cmpi:icmp cmpf:fcmp select:select
    extsi:sext extui:zext trunci:trunc extf:fpext truncf:fptrunc sitofp:sitofp uitofp:uitofp
    fptosi:fptosi fptoui:fptoui constant:mlir.constant
    """.split()
)
_ONLY_MOVE_BITS: Final = ("arith.constant", "arith.select")


def direct_patterns(types: LLVMTypes) -> list[ConversionPattern]:
    lowerings: dict[str, Lowering] = {f"arith.{name}": _lower_by_rows for name in _NAMES}
    lowerings["arith.index_cast"] = partial(_resize, "sext")
    lowerings["arith.index_castui"] = partial(_resize, "zext")
    lowerings["arith.bitcast"] = partial(_resize, "bitcast")
    renamings = [rename(f"arith.{old}", f"llvm.{new}", _as_one) for old, new in _NAMES.items()]
    return renamings + replacing(types, lowerings)


def _has_rows(type: Type) -> bool:
    return isinstance(type, VectorType) and len(type.shape) > 1


def _as_one(op: Operation) -> Mapping[str, object]:
    if op.operands and _has_rows(op.operands[0].type):
        raise Declined("LLVM's vectors have one dimension")
    return _attributes(op)


def _attributes(op: Operation) -> dict[str, Attribute]:
    """The declared attributes, as LLVM has them."""
    if op.name not in _ONLY_MOVE_BITS:
        for value in op.operands + op.results:
            if is_stored_as_integer(element_type_of(value.type)):
                raise Declined(f"LLVM cannot compute with '{value.type}'")
    if op.name == "arith.constant" and isinstance(op.result.type, MemRefType):
        raise Declined("LLVM has no constant memrefs")
    made = op.properties.entries
    if "roundingmode" in made:
        raise Declined("`fptrunc` has no rounding mode")
    overflow, fast = made.pop("overflowFlags", None), made.pop("fastmath", None)
    if overflow is not None:
        made["overflowFlags"] = flags(("nsw" in str(overflow)) + 2 * ("nuw" in str(overflow)))
    if fast is not None and op.name not in ("arith.extf", "arith.truncf"):
        words = re.findall(r"\w+", str(fast).partition("<")[2])
        words.sort(key=lambda word: word == "reassoc")  # first in `arith`, and last in `llvm`
        made["fastmathFlags"] = op.context.parse_attribute(f"#llvm.fastmath<{', '.join(words)}>")
    return made


def _lower_by_rows(op: Operation, operands: Operands, emit: Emitter) -> Value:
    attributes = _attributes(op)
    name = _NAMES[op.name.removeprefix("arith.")]
    attributes |= op.discardable_attributes.entries
    return _by_rows(op, operands, emit, lambda type, row: emit.value(name, type, row, attributes))


def _resize(widening: str, op: Operation, operands: Operands, emit: Emitter) -> Value:
    """Lower a cast whose two types may turn out to be the same."""
    source, target = op.operands[0].type, op.result.type
    if operands[0].type is emit.types.convert(target):
        if not isinstance(source, MemRefType) or _width(emit, source) == _width(emit, target):
            same: Value = operands[0]
            return same
    if isinstance(source, MemRefType):
        raise Declined("the elements of a memref cannot change their width")
    name = "trunc" if _width(emit, target) < _width(emit, source) else widening
    return _by_rows(op, operands, emit, partial(emit.value, name))


def _width(emit: Emitter, type: Type) -> int:
    return bit_width(emit.types.convert(element_type_of(type)))


def _by_rows(
    op: Operation,
    operands: Sequence[Value],
    emit: Emitter,
    compute: Callable[[Type, Sequence[Value]], Value],
) -> Value:
    """Compute a result at once, or a vector of several dimensions row by row."""
    type, types = op.result.type, emit.types
    if not isinstance(type, VectorType) or not _has_rows(type):
        return compute(types.convert(type), operands)

    def row_of(value: Value) -> Type:
        element = element_type_of(value.type)
        return types.convert(VectorType.get(type.shape[-1:], element, type.scalable[-1:]))

    whole = emit.poison(types.convert(type))
    for position in product(*map(range, type.shape[:-1])):
        pairs = zip(operands, op.operands, strict=True)
        row = [emit.extract(new, row_of(old), *position) for new, old in pairs]
        whole = emit.insert(whole, compute(row_of(op.result), row), *position)
    return whole
