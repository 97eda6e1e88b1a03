"""The checks that come before outlining, so that a refusal changes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ..attributes.dialect import DialectType
from ..attributes.types import INDEX, MemRefType
from ..borders import Borders
from ..core import Block, Operation, Value, children_of, describe, refuse
from ..slices import inputs_of
from ..speculation import can_run_early
from ..traits import ALLOCATION_SCOPE, ISOLATED, SYMBOL, TERMINATOR, Effect, Trait

_ALLOCATIONS: Final = ("memref.alloca", "llvm.alloca")
_STACK_MARKS: Final = ("llvm.intr.stacksave", "llvm.intr.stackrestore")
_STORES: Final = ("memref.store", "affine.store", "llvm.store")
_ADDRESSES: Final = ("memref.extract_aligned_pointer_as_index", "llvm.ptrtoint")
_CHANGES_MEMORY: Final = Effect.WRITE | Effect.FREE
_AFFINE_SCOPE: Final = Trait("AffineScope")


def check_separable(block: Block, ops: Sequence[Operation], outputs: Sequence[Value]) -> None:
    """Refuse unless `ops` do the same in a function that `block` calls for its `outputs`."""
    borders, holder = Borders(), block.parent_op
    if holder is not None and not borders.allows_calls(block):
        refuse(
            holder, "cannot have code outlined: it is, or is in, a region that no call may cross"
        )
    for op in ops:
        if op.name in _STACK_MARKS or op.has_trait(SYMBOL) or not borders.can_change_function(op):
            refuse(op, "cannot be outlined: it, or something in it, depends on what holds it")
    _check_stack(ops, set(outputs))


def _check_stack(ops: Sequence[Operation], outputs: set[Value]) -> None:
    """A function frees its stack when it returns, so no address in that may leave it."""
    inside = {inner for op in ops for inner in op.walk()}
    seen: set[Value] = set()
    for allocation in _allocations(ops):
        pending = list(allocation.results)
        while pending:
            value = pending.pop()
            if value in seen:
                continue
            seen.add(value)
            users = [each for each in value.users if each in inside]
            if value in outputs or any(x.name in _STORES and x.operands[0] is value for x in users):
                refuse(allocation, "cannot be outlined: its memory may be used after the call")
            pending += [each for user in users for each in _aliases(user, value)]


def _allocations(ops: Sequence[Operation]) -> list[Operation]:
    """Those whose memory outlasts the operations."""
    pending = list(ops)
    for op in pending:
        if not op.has_trait(ALLOCATION_SCOPE):
            pending += children_of(op)
    return [op for op in pending if op.name in _ALLOCATIONS]


def _aliases(user: Operation, address: Value) -> list[Value]:
    """The values that may get `address`, or one derived from it, through `user`."""
    holder = user.parent_op if user.has_trait(TERMINATOR) else None
    blocks = [*user.successors, *[block for each in user.regions for block in each.blocks]]
    values = [*user.results, *(holder.results if holder else ())]
    values += [argument for block in blocks for argument in block.arguments]
    if user.name in _ADDRESSES or not isinstance(address.type, (MemRefType, DialectType)):
        return values
    return [each for each in values if isinstance(each.type, (MemRefType, DialectType))]


def check_passable(values: Sequence[Value], op: Operation) -> None:
    """A shape of `tosa` must be known when compiling, so it is no argument or result."""
    for type in [each.type for each in values]:
        if isinstance(type, DialectType) and str(type).startswith("!tosa.shape"):
            refuse(op, f"cannot be outlined: a value of type {type} may not pass through a call")


def check_affine_uses(block: Block, outputs: Sequence[Value], inside: set[Operation]) -> None:
    """The result of a call is a valid affine subscript only at the top of an affine scope."""
    holder = block.parent_op
    if holder is None or holder.has_trait(ISOLATED) or holder.has_trait(_AFFINE_SCOPE):
        return
    pending, seen = [each for each in outputs if each.type is INDEX], inside.copy()
    while pending:
        for user in pending.pop().users:
            if user.name.startswith("affine.") and user.name != "affine.yield" and user not in seen:
                refuse(user, "needs an affine value, which the result of an outlined call is not")
            if user not in seen and not user.effects:
                seen.add(user)
                pending += user.results


def delayed_by(ops: Sequence[Operation]) -> list[Operation]:
    """The operations between these that must follow a call which stands where the last one does.

    Those are the ones that use their results, or whose order with them matters.
    """
    members = set(ops)
    outlined, delayed = _Postponed(), _Postponed()
    op = ops[0].next_op
    outlined.add(ops[0])
    while op is not None and len(outlined.ops) < len(ops):
        if op in members:
            obstacle = delayed.must_precede(op)
            if obstacle is not None:
                problem = f"{describe(obstacle)} must run before it, but after others of the set"
                refuse(op, f"cannot be outlined: {problem}")
            outlined.add(op)
        elif outlined.must_precede(op) or delayed.must_precede(op):
            delayed.add(op)
        op = op.next_op
    return list(delayed.ops)


class _Postponed:
    """Operations that are to run later than they do now."""

    def __init__(self) -> None:
        self.ops: dict[Operation, None] = {}
        self._writer: Operation | None = None
        self._accessor: Operation | None = None  # one with any effect

    def add(self, op: Operation) -> None:
        self.ops[op] = None
        effects = op.effects
        if effects & _CHANGES_MEMORY:
            self._writer = op
        if effects & ~Effect.ALLOCATE:
            self._accessor = op

    def must_precede(self, op: Operation) -> Operation | None:
        """One of them that `op` may not overtake. A write may be a check that ends the program."""
        for value in inputs_of(op):
            if value.defining_op in self.ops:
                return value.defining_op
        if op.effects & _CHANGES_MEMORY:
            return self._accessor
        return None if self._writer is None or can_run_early(op) else self._writer
