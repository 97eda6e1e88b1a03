"""The solver of sparse forward analyses.

The search is optimistic. No block runs, and no value has a fact, until shown to. An operation is
visited when its block can run, and again when a fact that it read changes. A value that control
flow passes on is linked to its receiver, so that one change never revisits a wide branch.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from ....ir import (
    Attribute,
    Block,
    BranchLike,
    CallLike,
    LoopCounter,
    LoopLike,
    Operation,
    Region,
    RegionBranchLike,
    Value,
    traits,
)
from ....ir.interfaces import defined_constant
from .calls import Calls
from .edges import Passed, passed_along, passed_to_last, passed_to_successor
from .lattice import Growth, check_count

if TYPE_CHECKING:
    from .forward import SparseForwardAnalysis

T = TypeVar("T")


class _Jump:
    """The task of following the edges from `op`: in the regions of `holder`, or to successors."""

    def __init__(self, op: Operation, holder: Operation | None) -> None:
        self.op = op
        self.holder = holder


_Task: TypeAlias = Operation | _Jump


class ForwardSearch(Generic[T]):
    def __init__(
        self, analysis: SparseForwardAnalysis[T], root: Operation, without: set[Operation]
    ) -> None:
        self._analysis = analysis
        self._transfer_facts = analysis.transfer
        self._unknown = analysis.unknown
        self._without = without
        self._root = root
        self._is_isolated = root.has_trait(traits.ISOLATED)
        self._facts = analysis._facts
        self._depths = analysis._reached
        self._growth = Growth(analysis)
        self._calls = Calls(root, without)
        # The blocks under way. Inner ones come first, then those early in their region, so that
        # a value has mostly settled by the time that it is read.
        self._blocks: list[tuple[int, int, int, Block, Iterator[Operation]]] = []
        self._positions: dict[Block, int] = {}
        self._task: _Task = root
        self._readers: dict[Value, list[_Task]] = {}
        self._receivers: dict[Value, dict[Value, None]] = {}
        self._awaited: set[Value] = set()  # those that have had a reader, receiver or waiter
        self._final: set[Value] = set()  # results that are unknown for good
        self._waiters: dict[Value, list[_Task]] = {}
        self._missing: dict[_Task, int] = {}  # how many of its operands have no fact yet
        self._queue: deque[_Task | Value] = deque()
        self._queued: set[_Task | Value] = set()
        # The results of a function's first call stand for what it returns to all of them.
        self._first_calls: dict[Operation, Operation] = {}
        self._early_returns: dict[Operation, list[Operation]] = {}

    def run(self) -> None:
        self._enter_all(self._root, 0)
        blocks, queue, called = self._blocks, self._queue, self._calls.targets
        while blocks:
            current = blocks[0]
            block = current[3]
            last = block.last_op
            for op in current[4]:
                if op._regions:
                    if op not in self._without:
                        self._begin_holder(op, block)
                elif op._signature.symbol_refs and op in called:
                    self._begin_call(op, block)
                elif op.results:
                    self._transfer(op)
                if op is last:
                    self._begin_exit(op, block)
                if len(queue):
                    self._settle()
                if blocks[0] is not current:
                    break
            else:
                heappop(blocks)

    def read(self, value: Value) -> T | None:
        if value not in self._final:
            self._readers.setdefault(value, []).append(self._task)
            self._awaited.add(value)
        if value not in self._facts and self._is_outside(value):
            self._facts[value] = self._analysis.unknown(value)
        return self._facts.get(value)

    def _known(self, value: Value) -> Attribute | None:
        constant = defined_constant(value)
        fact = self.read(value) if constant is None else None
        return constant if fact is None else self._analysis.constant(fact)

    def _is_outside(self, value: Value) -> bool:
        block = None if self._is_isolated else value.block
        return block is not None and not self._root.is_ancestor_of(block.parent_op)

    def _push(self, item: _Task | Value) -> None:
        if item not in self._queued:
            self._queued.add(item)
            self._queue.append(item)

    def _settle(self) -> None:
        while self._queue:
            item = self._queue.popleft()
            self._queued.discard(item)
            if isinstance(item, Value):
                self._pass_on(item)
            elif isinstance(item, _Jump):
                self._jump(item)
            else:
                self._transfer(item)

    def _join(self, value: Value, fact: T, is_passed: bool = False) -> None:
        old = self._facts.get(value)
        new = fact if old is None else self._growth.grown(value, old, fact, is_passed)
        if new is not None:
            self._facts[value] = new
            if value in self._awaited and (
                value in self._readers or value in self._receivers or value in self._waiters
            ):
                self._push(value)

    def _pass_on(self, value: Value) -> None:
        self._growth.count(value)
        for task in self._waiters.pop(value, ()):
            self._missing[task] -= 1
            if not self._missing[task]:
                self._push(task)
        for task in self._readers.pop(value, ()):
            self._push(task)
        for receiver in self._receivers.get(value, ()):
            self._join(receiver, self._facts[value], is_passed=True)

    def _is_ready(self, task: _Task, operands: Sequence[Value]) -> bool:
        """Whether each operand has a fact. If not, `task` is queued once they all do."""
        missing = [value for value in operands if value not in self._facts]
        for value in missing:
            if self._is_outside(value):
                self._facts[value] = self._analysis.unknown(value)
            else:
                self._waiters.setdefault(value, []).append(task)
                self._awaited.add(value)
                self._missing[task] = self._missing.get(task, 0) + 1
        return not missing or not self._missing.get(task)

    def _transfer(self, op: Operation) -> None:
        facts, final, operands = self._facts, self._final, op.operands
        try:
            given = [facts[value] for value in operands]
        except KeyError:
            if not self._is_ready(op, operands):
                return
            given = [facts[value] for value in operands]
        self._task = op
        analysis, results = self._analysis, op.results
        found: Any = self._transfer_facts(op, given)  # `check_count` looks at it
        if found is None:
            for result in results:
                self._join(result, self._unknown(result))
                final.add(result)
            return
        check_count(analysis, op, found, len(results), "results")
        for value in operands:
            if value not in final:
                self._readers.setdefault(value, []).append(op)
                self._awaited.add(value)
        for index, result in enumerate(results):
            fact = found[index]
            self._join(result, self._unknown(result) if fact is None else fact)

    def _link(self, passed: Passed, holder: Operation | None = None) -> None:
        """Let each value flow to its receiver from now on. `holder` makes the ones not passed."""
        counters: dict[Value, LoopCounter] | None = None
        for source, receiver in passed:
            if source is None:
                counters = _counters_of(holder) if counters is None else counters
                counter, analysis = counters.get(receiver), self._analysis
                made = analysis.unknown(receiver) if counter is None else analysis.counter(counter)
                self._join(receiver, made)
                continue
            if source not in self._final:
                self._receivers.setdefault(source, {})[receiver] = None
                self._awaited.add(source)
            fact = self._facts.get(source)
            if fact is not None:
                self._join(receiver, fact, is_passed=True)

    def _reach(self, block: Block, depth: int, position: int = 0) -> None:
        if block not in self._depths:
            self._depths[block] = depth
            entry = (-depth, position, len(self._depths), block, iter(block.operations))
            heappush(self._blocks, entry)

    def _enter(self, region: Region, depth: int, values: Sequence[Value]) -> None:
        entry = region.entry
        if entry is not None:
            self._link(passed_to_last(values, entry.arguments), region.parent_op)
            self._reach(entry, depth)

    def _enter_all(self, op: Operation, depth: int) -> None:
        for region in op.regions:
            self._enter(region, depth, ())

    def _begin_holder(self, op: Operation, block: Block) -> None:
        if op.interface(RegionBranchLike) is not None or op.interface(LoopLike) is not None:
            self._start(_Jump(op, op))
        elif op not in self._calls.closed:
            self._enter_all(op, self._depths[block] + 1)
        if op.results and op.interface(RegionBranchLike) is None:
            self._transfer(op)

    def _begin_call(self, op: Operation, block: Block) -> None:
        function, call = self._calls.targets[op], op.interface(CallLike)
        if call is not None and function in self._calls.closed:
            self._enter(function.regions[0], self._depths[block] + 1, call.arguments(op))
        first = self._first_calls.setdefault(function, op)
        if first is not op:
            self._link(passed_to_last(first.results, op.results))
        for terminator in self._early_returns.pop(function, ()):
            self._return(terminator, first)

    def _return(self, terminator: Operation, call: Operation) -> None:
        values = terminator.operands if terminator.has_trait(traits.RETURN_LIKE) else ()
        self._link(passed_to_last(values, call.results))

    def _begin_exit(self, op: Operation, block: Block) -> None:
        holder = block.parent_op
        if op.successors:
            self._start(_Jump(op, None))
        elif holder is None or holder is self._root:
            return
        elif holder.interface(RegionBranchLike) is not None:
            self._start(_Jump(op, holder))
        elif holder in self._first_calls:
            self._return(op, self._first_calls[holder])
        else:
            self._early_returns.setdefault(holder, []).append(op)

    def _start(self, jump: _Jump) -> None:
        if self._is_ready(jump, jump.op.operands):
            self._jump(jump)

    def _jump(self, jump: _Jump) -> None:
        self._task, op, holder = jump, jump.op, jump.holder
        block = op.parent_block
        assert block is not None
        depth = self._depths[block]
        if holder is None:
            self._branch(op, block, depth)
            return
        flow = holder.interface(RegionBranchLike)
        if flow is None:
            self._enter_all(op, depth + 1)
            return
        if op is holder:
            edges, depth = flow.entries(op, self._known), depth + 1
        else:
            edges = flow.exits(holder, op, self._known)
        for edge in edges:
            self._link(passed_along(edge, holder), holder)
            entry = None if edge.region is None else edge.region.entry
            if entry is not None:
                self._reach(entry, depth)

    def _branch(self, op: Operation, block: Block, depth: int) -> None:
        if block not in self._positions and block.parent_region is not None:
            self._positions.update({x: i for i, x in enumerate(block.parent_region.blocks)})
        branch, successors = op.interface(BranchLike), op.successors
        taken = None if branch is None or branch.taken is None else branch.taken(op, self._known)
        for number, successor in enumerate(successors):
            # As in MLIR, two edges to one block count as taken together.
            if taken is None or successor is successors[taken]:
                self._link(passed_to_successor(op, number))
                self._reach(successor, depth, self._positions[successor])


def _counters_of(op: Operation | None) -> dict[Value, LoopCounter]:
    loop = None if op is None else op.interface(LoopLike)
    if op is None or loop is None:
        return {}
    return {counter.variable: counter for counter in loop.counters(op)}
