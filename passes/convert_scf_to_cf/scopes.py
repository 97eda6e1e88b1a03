"""Keeping the scopes of allocations on the stack, which blocks and branches do not have."""

from __future__ import annotations

from ...ir import Builder, DialectType, MemRefType, Operation, Type, traits
from .._common import terminator_of
from .._flow import possible_copies
from .._stack import SCOPE, is_unranked, stack_allocations


def free_in_each_iteration(ops: list[Operation], allocations: list[Operation]) -> None:
    """Have the loops among `ops` give back the stack that an iteration takes.

    A loop that may hand such a buffer on keeps it, as it does under MLIR's lowering.
    """
    lowered = set(ops) if allocations else set()
    frees: dict[Operation, bool] = {}
    for allocation in allocations:
        holder = allocation.parent_op
        while holder is not None and holder in lowered:
            if holder.has_trait(traits.ALLOCATION_SCOPE):
                if not _may_outlive(allocation, holder):
                    frees.setdefault(holder, True)
                    break
                frees[holder] = False
            holder = holder.parent_op
    for loop in frees:
        if frees[loop] and not any(map(is_unranked, loop.results)):
            body = loop.regions[0].blocks[0]
            _save_stack(Builder.before(body.operations[0]), terminator_of(body))


def _holds_address(type: Type) -> bool:
    return isinstance(type, MemRefType) or (
        isinstance(type, DialectType) and type.dialect == "llvm"
    )


def _may_outlive(allocation: Operation, holder: Operation) -> bool:
    """Whether a buffer may be yielded from the body of `holder`, or its address stored."""
    for value in possible_copies(allocation.result, _holds_address):
        for user in value.users:
            if user.has_trait(traits.TERMINATOR) and user.parent_op is holder:
                return True
            if user.name.endswith(".store") and user.operands[0] is value:
                return True
    return False


def _save_stack(start: Builder, end: Operation) -> None:
    saved = start.create("llvm.intr.stacksave", [], [DialectType.get("llvm", "ptr")])
    Builder.before(end).create("llvm.intr.stackrestore", saved.results)


def open_scopes(ops: list[Operation]) -> None:
    """Replace each scope that would get the blocks of one of `ops` by what it holds.

    A `memref.alloca_scope` can hold only one block.
    """
    # A scope inside another gives its blocks to that one.
    doomed: dict[Operation, None] = {}
    for op in ops:
        scope = op.parent_op
        while scope is not None and scope.name == SCOPE and scope not in doomed:
            doomed[scope] = None
            scope = scope.parent_op
    allocating = {scope for scope in doomed if stack_allocations(scope)}
    for scope in doomed:
        _open(scope, scope in allocating)


def _open(scope: Operation, allocates: bool) -> None:
    block = scope.regions[0].blocks[0]
    end = terminator_of(block)
    if allocates:
        _save_stack(Builder.before(scope), end)
    for op in block.operations[:-1]:
        op.move_before(scope)
    scope.replace_all_uses_with(end.operands)
    scope.erase()
