"""Putting constants in place of the values that are known to equal them."""

from __future__ import annotations

from ...engine import ConstantPool
from ...ir import Block, Effect, Operation, Value, replace_all_uses, traits
from .facts import Facts


class Replacer:
    """One run over one operation. Its order decides that of the constants, and is MLIR's."""

    def __init__(self, root: Operation, facts: Facts, without: set[Operation]) -> None:
        self._root = root
        self._facts = facts
        self._without = without
        self._pool = ConstantPool(root.context)
        self._pending: list[Block] = []
        self._constants: dict[Value, Value] = {}
        self.replaced = 0
        self.erased = 0

    def run(self) -> None:
        doomed: list[Operation] = []
        self._enter(self._root)
        while self._pending:
            block = self._pending.pop()
            for op in block.operations:
                results, before = op.results, len(self._constants)
                for result in results:
                    self._note(result, block)
                if results and len(self._constants) - before == len(results) and _can_go(op):
                    doomed.append(op)
                elif not (self._without and op in self._without) and op.regions:
                    self._enter(op)
            for argument in block.arguments:
                self._note(argument, block)
        replace_all_uses(self._constants)
        for op in doomed:
            op.erase()
        self.replaced, self.erased = len(self._constants), len(doomed)

    def _enter(self, op: Operation) -> None:
        for region in op.regions:
            self._pending.extend(region.blocks[::-1])

    def _note(self, value: Value, block: Block) -> None:
        fact = self._facts(value)
        if fact is not None and fact.constant is not None:
            constant = self._pool.get(block, fact.dialect, fact.constant, value.type)
            if constant is not None:
                self._constants[value] = constant


def holds_symbol_table(root: Operation) -> bool:
    for op in root.walk():
        if op.has_trait(traits.SYMBOL_TABLE):
            return True
    return False


def _can_go(op: Operation) -> bool:
    """Whether `op` will be trivially dead once its results are unused."""
    if op.has_trait(traits.TERMINATOR) or op.symbol_name is not None:
        return False
    return not op.effects & ~(Effect.READ | Effect.ALLOCATE)
