"""Loops that may never end. Erasing one would let the program go on where it used to stop."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from .attributes.builtin import IntegerAttr

if TYPE_CHECKING:
    from .core import Block, Operation, Region, Value

# The predicates of `arith.cmpi` that are false for equal operands: ne, slt, sgt, ult and ugt.
_STRICT: Final = (1, 2, 4, 6, 8)
_MOST_STEPS: Final = 8


def may_not_end(op: Operation) -> bool:
    """Whether an operation with the trait `MAY_LOOP` may run for ever, whatever it holds."""
    first = op._regions[0]._first if op._regions else None
    if first is None:
        return False
    if len(op._regions) == 1:
        return first._next is not None and _branches_backwards(op._regions[0])
    second = op._regions[1]._first
    test, back = first._last, None if second is None else second._last
    if test is None or back is None or not test._operands:
        return True
    return _number(test._operands[0]) != 0 and not _counts_to_a_bound(op, test, back)


def _branches_backwards(region: Region) -> bool:
    earlier: set[Block] = set()
    for block in region.blocks:
        earlier.add(block)
        if block._last is not None and not earlier.isdisjoint(block._last._successors):
            return True
    return False


def _counts_to_a_bound(loop: Operation, test: Operation, back: Operation) -> bool:
    """A counter with an odd step takes every value of its type in turn, so it meets any bound."""
    comparison = test._operands[0]._op
    if comparison is None or comparison._signature.name != "arith.cmpi":
        return False
    predicate = comparison._signature.entries.get("predicate")
    if not isinstance(predicate, IntegerAttr) or predicate.value not in _STRICT:
        return False
    lhs, rhs = comparison._operands
    return any(
        _step_of(_origin(counter)[0], test, back) % 2 == 1 and _is_invariant(bound, loop)
        for counter, bound in ((lhs, rhs), (rhs, lhs))
    )


def _step_of(counter: Value, test: Operation, back: Operation) -> int:
    """What one iteration adds to an argument of the first region. It is 0 if that is not known."""
    if counter._op is not None or counter.block is not test._block:
        return 0
    if counter.index >= len(back._operands):
        return 0
    passed, late = _origin(back._operands[counter.index])
    if passed._op is not None or passed.block is not back._block:
        return 0
    if passed.index + 1 >= len(test._operands):
        return 0
    start, early = _origin(test._operands[passed.index + 1])
    return early + late if start is counter else 0


def _origin(value: Value) -> tuple[Value, int]:
    """The value that constants were added to in order to make this one, and their sum."""
    total = 0
    for _ in range(_MOST_STEPS):
        op = value._op
        if op is None or op._signature.name not in ("arith.addi", "arith.subi"):
            break
        step = _number(op._operands[1])
        if step is None:
            break
        value, total = op._operands[0], total + (step if op.name == "arith.addi" else -step)
    return value, total


def _is_invariant(value: Value, loop: Operation) -> bool:
    block = value.block
    return _number(value) is not None or (block is not None and block.parent_op is not loop)


def _number(value: Value) -> int | None:
    constant = None if value._op is None else value._op._signature.constant
    return constant.value if isinstance(constant, IntegerAttr) else None
