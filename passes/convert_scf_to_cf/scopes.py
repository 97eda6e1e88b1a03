"""Making room for branches inside `memref.alloca_scope`, which can hold only one block."""

from __future__ import annotations

from ...ir import Builder, DialectType, Operation
from .._common import terminator_of
from .._stack import SCOPE, stack_allocations


def open_scopes(ops: list[Operation]) -> None:
    """Replace each scope that would get the blocks of one of `ops` by what it holds."""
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
        pointer = DialectType.get("llvm", "ptr")
        saved = Builder.before(scope).create("llvm.intr.stacksave", [], [pointer])
        Builder.before(end).create("llvm.intr.stackrestore", saved.results)
    for op in block.operations[:-1]:
        op.move_before(scope)
    scope.replace_all_uses_with(end.operands)
    scope.erase()
