"""`truncf` with a rounding mode.

LLVM's constrained `fptrunc` only assumes that the processor is in the mode that it names. So we
round to the nearest even number, and step to its neighbour where the mode asks for that one.
"""

from __future__ import annotations

from typing import Final

from ...engine import Declined, Rewriter, pattern
from ...ir import IntegerType, Operation, TensorType, bit_width, element_type_of, ops
from .._llvm.types import is_stored_as_integer
from .expansions import filled, like

arith = ops.arith

_NEAREST_EVEN, _DOWNWARD, _UPWARD, _TOWARD_ZERO, _NEAREST_AWAY = range(5)
# In these types, the bits of the next number away from zero are greater by one.
_STEPPED: Final = ("f16", "bf16", "f32", "f64")


@pattern("arith.truncf")
def round_as_asked(op: Operation, rewriter: Rewriter) -> None:
    mode, exact, type = op.named.roundingmode, op.operands[0], op.result.type
    element = element_type_of(type)
    if mode is None:
        return
    if isinstance(type, TensorType) or is_stored_as_integer(element_type_of(exact.type)):
        raise Declined(f"LLVM cannot compute with '{exact.type}'")
    if mode.value == _NEAREST_EVEN:
        rewriter.replace_with(op, op.name, [exact])
        return
    if str(element) not in _STEPPED:
        raise Declined(f"there is no lowering of a rounding mode to '{element}'")
    integer = like(type, IntegerType.get(bit_width(element)))
    nearest = rewriter.create(op.name, [exact], [type]).result
    widened, bits = arith.extf(nearest, exact.type), arith.bitcast(nearest, integer)
    zero, one = rewriter.constant(filled(0, integer)), rewriter.constant(filled(1, integer))
    outer, inner = arith.addi(bits, one), arith.subi(bits, one)
    is_negative = arith.cmpi("slt", bits, zero)
    if mode.value == _NEAREST_AWAY:
        beyond = arith.extf(arith.bitcast(outer, type), exact.type)
        is_wrong = arith.cmpf("oeq", arith.subf(exact, widened), arith.subf(beyond, exact))
        other = outer
    elif mode.value == _TOWARD_ZERO:
        is_low, is_high = [arith.cmpf(each, widened, exact) for each in ("olt", "ogt")]
        is_wrong, other = arith.select(is_negative, is_low, is_high), inner
    elif mode.value == _UPWARD:
        is_wrong, other = arith.cmpf("olt", widened, exact), arith.select(is_negative, inner, outer)
    else:
        is_wrong, other = arith.cmpf("ogt", widened, exact), arith.select(is_negative, outer, inner)
    rewriter.replace(op, arith.bitcast(arith.select(is_wrong, other, bits), type))
