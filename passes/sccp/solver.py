"""The optimistic search for constants: nothing runs, and no value varies, until shown to.

A value has no fact at first, then perhaps a constant, and at last `VARYING`. An operation is
visited once its block can run, and again whenever a fact that it read changes.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Final

from ...engine import constant_value, fold
from ...ir import Attribute, Block, BranchLike, CallLike, Operation, Region, Value, traits
from .calls import Calls
from .control import STRUCTURED, Edge, entry_edges, exit_edges, taken_successors


class Fact:
    """That a value is one constant, which `dialect` can make; with `None`, that it varies."""

    def __init__(self, constant: Attribute | None, dialect: str) -> None:
        self.constant = constant
        self.dialect = dialect


VARYING: Final = Fact(None, "")


class Solver:
    """One search inside one operation."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._calls = Calls(root)
        self._facts: dict[Value, Fact] = {}
        self._readers: dict[Value, list[Operation]] = {}
        self._live: set[Block] = set()
        self._queue: deque[Operation] = deque()
        self._queued: set[Operation] = set()
        # The results of a function's first call stand for what it returns to all of them.
        self._first_calls: dict[Operation, Operation] = {}
        self._early_exits: dict[Operation, list[Operation]] = {}

    def solve(self) -> dict[Value, Fact]:
        for region in self._root.regions:
            self._enter(region, ())
        while self._queue:
            op = self._queue.popleft()
            self._queued.discard(op)
            self._visit(op)
        return self._facts

    def _push(self, op: Operation) -> None:
        if op not in self._queued:
            self._queued.add(op)
            self._queue.append(op)

    def _read(self, value: Value, reader: Operation) -> Fact | None:
        fact = self._facts.get(value)
        if fact is None or (fact is not VARYING and constant_value(value) is None):
            self._readers.setdefault(value, []).append(reader)
        return fact

    def _join(self, value: Value, fact: Fact | None) -> None:
        known = self._facts.get(value)
        if fact is None or known is VARYING:
            return
        if known is not None and known.constant is fact.constant:
            return
        self._facts[value] = fact if known is None else VARYING
        if value in self._readers:
            for reader in self._readers.pop(value):
                self._push(reader)

    def _vary(self, values: Sequence[Value]) -> None:
        for value in values:
            self._join(value, VARYING)

    def _pass(self, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        """Let values that have been read flow to the last targets. The other targets vary."""
        extra = len(targets) - len(sources)
        for index, target in enumerate(targets):
            is_given = 0 <= extra <= index
            self._join(target, self._facts.get(sources[index - extra]) if is_given else VARYING)

    def _reach(self, block: Block, values: Sequence[Value]) -> None:
        self._pass(values, block.arguments)
        if block not in self._live:
            self._live.add(block)
            for op in block.operations:
                self._push(op)

    def _enter(self, region: Region, values: Sequence[Value]) -> None:
        entry = region.entry
        if entry is not None:
            self._reach(entry, values)

    def _visit(self, op: Operation) -> None:
        constants: list[Attribute | None] = []
        for value in op.operands:
            fact = self._read(value, op)
            if fact is not None:
                constants.append(fact.constant)
        is_ready = len(constants) == len(op.operands)
        first = constants[0] if constants else None
        if op.regions:
            if op.name not in STRUCTURED:
                self._visit_opaque(op)
            elif is_ready:
                self._follow(op, entry_edges(op, first))
        elif op in self._calls.targets:
            self._visit_call(op, self._calls.targets[op])
        elif op.results:
            if op.interface(CallLike) is not None:
                self._vary(op.results)
            elif is_ready:
                self._fold(op, constants)
        if op.successors:
            self._visit_branch(op, first, is_ready)
        elif op.next_op is None:
            self._visit_exit(op, first, is_ready)

    def _visit_opaque(self, op: Operation) -> None:
        self._vary(op.results)
        if op not in self._calls.closed:
            for region in op.regions:
                self._enter(region, ())

    def _fold(self, op: Operation, constants: list[Attribute | None]) -> None:
        results = op.results
        constant = constant_value(results[0])
        folded = fold(op, constants) if constant is None else (constant,)
        if folded is None:
            self._vary(results)
            return
        for index, each in enumerate(folded):
            if isinstance(each, Value):
                self._join(results[index], self._read(each, op))
            else:
                self._join(results[index], Fact(each, op.name.partition(".")[0]))

    def _follow(self, op: Operation, edges: list[Edge]) -> None:
        for edge in edges:
            if edge.region is None:
                self._pass(edge.values, op.results)
            else:
                self._enter(edge.region, edge.values)

    def _visit_branch(self, op: Operation, first: Attribute | None, is_ready: bool) -> None:
        branch = op.interface(BranchLike)
        if branch is None:
            for block in op.successors:
                self._reach(block, ())
        elif is_ready:
            taken = set(taken_successors(op, first))
            for index, block in enumerate(op.successors):
                if block in taken:
                    positions = branch.forwarded(op, index)
                    self._reach(block, op.operands[positions.start : positions.stop])

    def _visit_call(self, op: Operation, function: Operation) -> None:
        call = op.interface(CallLike)
        if call is not None and function in self._calls.closed:
            self._enter(function.regions[0], call.arguments(op))
        first = self._first_calls.setdefault(function, op)
        if first is op:
            for terminator in self._early_exits.pop(function, []):
                self._push(terminator)
        else:
            for result in first.results:
                self._read(result, op)
            self._pass(first.results, op.results)

    def _visit_exit(self, op: Operation, first: Attribute | None, is_ready: bool) -> None:
        parent = op.parent_op
        if parent is None:
            return
        if parent.name in STRUCTURED:
            if is_ready:
                self._follow(parent, exit_edges(op, parent, first))
        elif parent in self._first_calls:
            values = op.operands if op.has_trait(traits.RETURN_LIKE) else ()
            self._pass(values, self._first_calls[parent].results)
        else:
            self._early_exits.setdefault(parent, []).append(op)
