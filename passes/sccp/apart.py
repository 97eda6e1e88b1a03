"""The functions that no constant enters or leaves, which workers can take one by one."""

from __future__ import annotations

from ...engine import PassState
from ...ir import IsolationError, Operation, SymbolTable, is_internal_symbol, symbol_uses, traits
from .._common import children, is_defined_function
from .constants import ConstantAnalysis
from .replacing import Replacer, holds_symbol_table


def unconnected_functions(root: Operation) -> list[Operation]:
    """The public ones in `root` that nothing mentions, and that mention no function's body."""
    if not root.has_trait(traits.SYMBOL_TABLE):
        return []
    table, ops = SymbolTable(root), children(root)
    connected: set[Operation] = set()
    for op in ops:
        uses = symbol_uses(op)
        if uses is None:
            return []
        for use in uses:
            for symbol in filter(is_defined_function, table.resolve(use)):
                connected.update((op, symbol))
    return [
        op
        for op in ops
        if op not in connected and is_defined_function(op) and _stands_apart(op, root)
    ]


def _stands_apart(function: Operation, root: Operation) -> bool:
    has_values = bool(function.operands or function.results)
    return function.has_trait(traits.ISOLATED) and not (
        has_values or is_internal_symbol(function, root)
    )


def propagate_apart(function: Operation, state: PassState) -> tuple[int, int] | None:
    """How many values were replaced and operations erased; `None` if it takes the whole module."""
    if holds_symbol_table(function):
        return None
    try:
        analysis = ConstantAnalysis(function)
    except IsolationError:  # a fold has looked into another body
        return None
    replacer = Replacer(function, analysis.fact, set())
    replacer.run()
    return replacer.replaced, replacer.erased
