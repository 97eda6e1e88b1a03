"""Putting constants in place of the values that are known to equal them."""

from __future__ import annotations

from ...engine import ConstantPool
from ...ir import Block, Operation, Value
from .solver import Fact


class Replacer:
    """One run over one operation. Its order decides that of the constants, and is MLIR's."""

    def __init__(self, root: Operation, facts: dict[Value, Fact]) -> None:
        self._root = root
        self._facts = facts
        self._pool = ConstantPool(root.context)
        self._pending: list[Block] = []
        self.replaced = 0
        self.erased = 0

    def run(self) -> None:
        self._enter(self._root)
        while self._pending:
            block = self._pending.pop()
            for op in block.operations:
                results, before = op.results, self.replaced
                for result in results:
                    self._replace(result, block)
                if results and self.replaced - before == len(results) and op.is_trivially_dead:
                    op.erase()
                    self.erased += 1
                else:
                    self._enter(op)
            for argument in block.arguments:
                self._replace(argument, block)

    def _enter(self, op: Operation) -> None:
        for region in op.regions:
            self._pending.extend(region.blocks[::-1])

    def _replace(self, value: Value, block: Block) -> None:
        fact = self._facts.get(value)
        if fact is not None and fact.constant is not None:
            constant = self._pool.get(block, fact.dialect, fact.constant, value.type)
            if constant is not None:
                value.replace_all_uses_with(constant)
                self.replaced += 1
