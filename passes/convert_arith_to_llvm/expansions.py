"""The `arith` operations that take several of LLVM's."""

from __future__ import annotations

from functools import partial
from typing import Final

from ...engine import ConversionPattern, Declined, Operands, Rewriter, pattern
from ...ir import (
    DenseElementsAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    TensorType,
    Type,
    TypedAttr,
    Value,
    VectorType,
    bit_width,
    element_type_of,
)
from .._llvm.emitter import Emitter
from .._llvm.lowering import replacing
from .._llvm.types import I1, LLVMTypes

_EQUAL, _UNEQUAL, _LESS = 0, 1, 2  # predicates of `arith.cmpi`


def expansions(types: LLVMTypes) -> list[ConversionPattern]:
    lowerings = {
        "arith.mulsi_extended": partial(_multiply, "sext"),
        "arith.mului_extended": partial(_multiply, "zext"),
    }
    return replacing(types, {"arith.addui_extended": _add, **lowerings})


def like(type: Type, element: Type) -> Type:
    return type.with_element_type(element) if isinstance(type, ShapedType) else element


def filled(number: int, type: Type) -> TypedAttr:
    scalar = IntegerAttr.get(number, element_type_of(type))
    return DenseElementsAttr.get([scalar], type) if isinstance(type, ShapedType) else scalar


def _check_flat(op: Operation) -> None:
    type = op.operands[0].type
    if isinstance(type, VectorType) and len(type.shape) > 1:
        raise Declined("LLVM's vectors have one dimension")


def _add(op: Operation, operands: Operands, emit: Emitter) -> list[Value]:
    _check_flat(op)
    fields = [operands[0].type, like(operands[0].type, I1)]
    both = emit.value("intr.uadd.with.overflow", emit.types.struct(fields), operands)
    return [emit.extract(both, type, index) for index, type in enumerate(fields)]


def _multiply(extension: str, op: Operation, operands: Operands, emit: Emitter) -> list[Value]:
    _check_flat(op)
    type = operands[0].type
    width = bit_width(element_type_of(type))
    wide = like(type, IntegerType.get(2 * width))
    lhs, rhs = [emit.value(extension, wide, [each]) for each in operands]
    whole = emit.binary("mul", lhs, rhs)
    low = emit.value("trunc", type, [whole])
    shift = emit.value("mlir.constant", wide, (), {"value": filled(width, wide)})
    return [low, emit.value("trunc", type, [emit.binary("lshr", whole, shift)])]


class _Division:
    """Builds `arith` in place of a division. The conversion then lowers that in turn."""

    def __init__(self, op: Operation, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._type = op.result.type
        if isinstance(self._type, TensorType):
            raise Declined(f"'{self._type}' has no LLVM type")

    def number(self, value: int) -> Value:
        return self._rewriter.constant(filled(value, self._type))

    def apply(self, name: str, *operands: Value) -> Value:
        return self._rewriter.create(f"arith.{name}", operands, [operands[-1].type]).result

    def compare(self, predicate: int, lhs: Value, rhs: Value) -> Value:
        types, attributes = [like(self._type, I1)], {"predicate": predicate}
        return self._rewriter.create("arith.cmpi", [lhs, rhs], types, attributes).result

    def truncated(self, a: Value, b: Value) -> tuple[Value, Value]:
        """The quotient, rounded toward zero, and whether that lost anything."""
        quotient = self.apply("divsi", a, b)
        return quotient, self.compare(_UNEQUAL, a, self.apply("muli", quotient, b))

    def signs(self, predicate: int, a: Value, b: Value, zero: Value) -> Value:
        return self.compare(predicate, self.compare(_LESS, a, zero), self.compare(_LESS, b, zero))


@pattern("arith.ceildivsi")
def round_signed_up(op: Operation, rewriter: Rewriter) -> None:
    make, (a, b) = _Division(op, rewriter), op.operands
    zero, one = make.number(0), make.number(1)
    quotient, is_inexact = make.truncated(a, b)
    is_low = make.apply("andi", is_inexact, make.signs(_EQUAL, a, b, zero))
    rewriter.replace(op, make.apply("select", is_low, make.apply("addi", quotient, one), quotient))


@pattern("arith.floordivsi")
def round_signed_down(op: Operation, rewriter: Rewriter) -> None:
    make, (a, b) = _Division(op, rewriter), op.operands
    quotient, is_inexact = make.truncated(a, b)
    is_high = make.apply("andi", is_inexact, make.signs(_UNEQUAL, a, b, make.number(0)))
    lower = make.apply("addi", quotient, make.number(-1))
    rewriter.replace(op, make.apply("select", is_high, lower, quotient))


@pattern("arith.ceildivui")
def round_unsigned_up(op: Operation, rewriter: Rewriter) -> None:
    make, (a, b) = _Division(op, rewriter), op.operands
    zero = make.number(0)
    is_zero, one = make.compare(_EQUAL, a, zero), make.number(1)
    quotient = make.apply("addi", make.apply("divui", make.apply("subi", a, one), b), one)
    rewriter.replace(op, make.apply("select", is_zero, zero, quotient))


DIVISIONS: Final = (round_signed_up, round_signed_down, round_unsigned_up)
