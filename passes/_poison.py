"""Where poison can come from. Computing it is harmless, but branching on it is undefined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ..engine import constant_value
from ..ir import FunctionLike, IntegerAttr, LoopLike, Operation, Value, traits, value_width
from ._common import visibility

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
_COMPUTING: Final = ("affine", "arith", "index", "scf")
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
    """Whether poison may reach `values`, other than through `tested`."""
    seen, pending = _sound_values(tested), list(values)
    for _ in range(_MOST_SEARCHED):
        if not pending:
            return False
        value = pending.pop()
        op = value.defining_op
        if value in seen or _is_trusted(value):
            continue
        seen.add(value)
        if op is None or _makes_poison(op) or not _only_computes(op):
            return True
        ends = [block.last_op for region in op.regions for block in region.blocks]
        pending.extend([x for end in ends if end is not None for x in end.operands])
        pending.extend(op.operands)
    return True


def _is_trusted(value: Value) -> bool:
    """Whether it is the size of a buffer, a loop's counter or a public function's argument."""
    op, block = value.defining_op, value.block
    if op is not None:
        return op.name in ("memref.dim", "tensor.dim")
    holder = None if block is None or not block.is_entry else block.parent_op
    if holder is None:
        return False
    if holder.interface(FunctionLike) is not None:
        return visibility(holder) == "public"
    loop = holder.interface(LoopLike)
    return loop is not None and any(each.variable is value for each in loop.counters(holder))


def _only_computes(op: Operation) -> bool:
    """Whether its results come from its operands and regions, and not from memory or a call."""
    if op.has_trait(traits.CONSTANT):
        return True
    is_known = op.is_registered and op.name.partition(".")[0] in _COMPUTING
    return is_known and (op.has_trait(traits.RECURSIVE_EFFECTS) or not op.effects)
