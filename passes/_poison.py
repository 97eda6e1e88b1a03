"""Where poison can come from. Computing it is harmless, but branching on it is undefined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ..engine import constant_value
from ..ir import IntegerAttr, Operation, Value, traits, value_width

# So that one question takes constant time. Beyond it, the answer is the careful one.
_MOST_SEARCHED: Final = 64

# Without flags, these give poison just when an operand is poison.
_PLAIN: Final = frozenset(
    f"arith.{name}"
    for name in """addi subi muli andi ori xori maxsi maxui minsi minui divsi divui ceildivsi
    ceildivui floordivsi remsi remui shli shrsi shrui cmpi extsi extui trunci index_cast
    index_castui addf subf mulf divf negf cmpf sitofp uitofp extf truncf""".split()
)
_SHIFTS: Final = ("arith.shli", "arith.shrsi", "arith.shrui")
_MAKERS: Final = frozenset(
    """ub.poison arith.fptosi arith.fptoui index.shl index.shrs index.shru llvm.mlir.poison
    llvm.mlir.undef llvm.shl llvm.lshr llvm.ashr llvm.fptosi llvm.fptoui llvm.extractelement
    vector.extract""".split()
)
_FLAGS: Final = ("overflowFlags", "fastmath", "fastmathFlags", "isExact", "isDisjoint", "nonNeg")


def _makes_poison(op: Operation) -> bool:
    """Whether `op` is known to give poison for some operands that are not."""
    if op.name in _SHIFTS:
        amount = constant_value(op.operands[1])
        if not isinstance(amount, IntegerAttr) or not 0 <= amount.value < value_width(op.result):
            return True
    for name in _FLAGS:
        flags = op.get_attribute(name)
        if isinstance(flags, IntegerAttr):
            if flags.value:
                return True
        elif flags is not None and not str(flags).endswith("<none>"):
            return True
    return op.name in _MAKERS


def _sound_values(tested: Sequence[Value]) -> set[Value]:
    """Values that are not poison, given that `tested` are not."""
    found = list(tested)
    for value in found:
        op = value.defining_op
        if op is not None and op.name in _PLAIN and len(found) < _MOST_SEARCHED:
            found.extend(op.operands)
    return set(found)


def is_never_poison(value: Value, tested: Value) -> bool:
    """Whether `value` cannot be poison where a branch on `tested` has been taken."""
    sound, pending = _sound_values([tested]), [value]
    for each in pending:
        if each in sound:
            continue
        op = each.defining_op
        if op is None or len(pending) > _MOST_SEARCHED or _makes_poison(op):
            return False
        if op.name not in _PLAIN and op.name != "arith.constant":
            return False
        pending.extend(op.operands)
    return True


def has_source_of_poison(values: Sequence[Value], tested: Sequence[Value]) -> bool:
    """Whether an operation that can make poison feeds `values`, other than through `tested`.

    Arguments, and what comes from memory or from a call, are trusted.
    """
    seen, pending = _sound_values(tested), list(values)
    for _ in range(_MOST_SEARCHED):
        if not pending:
            return False
        value = pending.pop()
        op = value.defining_op
        if op is None or value in seen:
            continue
        seen.add(value)
        if _makes_poison(op):
            return True
        if op.regions:
            ends = [block.last_op for region in op.regions for block in region.blocks]
            pending.extend([x for end in ends if end is not None for x in end.operands])
        if not op.effects or op.has_trait(traits.RECURSIVE_EFFECTS):
            pending.extend(op.operands)
    return True
