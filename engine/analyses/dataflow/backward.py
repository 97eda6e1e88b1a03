"""Sparse backward analysis: a fact for each value, from the facts of what is made of it."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Generic

from ....ir import BranchLike, Operation, RegionBranchLike, RegionEdge, Value
from .edges import Passed, passed_along, passed_to_successor
from .lattice import Growth, Lattice, T, check_count


class SparseBackwardAnalysis(Lattice[T]):
    """Subclass it with `unused`, `unknown`, `join` and `transfer`. Building one solves it.

    Facts follow branches and `RegionBranchLike` operations. The operands that steer those, such
    as conditions and bounds, are unknown. Calls and returns go to `transfer`.
    """

    def __init__(self, op: Operation) -> None:
        self._facts: dict[Value, T] = {}
        _Search(self).run(op)

    @abstractmethod
    def unused(self, value: Value) -> T:
        """The fact for a value that nothing uses, from which each starts."""

    @abstractmethod
    def unknown(self, value: Value) -> T:
        """The fact for a value that may be used in any way."""

    @abstractmethod
    def transfer(self, op: Operation, results: Sequence[T]) -> Sequence[T] | None:
        """A fact for each operand, given one for each result; `None` if they are all unknown."""

    def fact(self, value: Value) -> T:
        """What holds of a value, over all its uses."""
        found = self._facts.get(value)
        return self.unused(value) if found is None else found


class _Search(Generic[T]):
    def __init__(self, analysis: SparseBackwardAnalysis[T]) -> None:
        self._analysis = analysis
        self._growth = Growth(analysis)
        self._sources: dict[Value, list[Value]] = {}
        self._visited: set[Operation] = set()
        self._queue: deque[Value | Operation] = deque()
        self._queued: set[Value | Operation] = set()

    def run(self, root: Operation) -> None:
        ordinary = [op for op in root.walk() if op is not root and not self._link(op, root)]
        self._settle()
        for op in reversed(ordinary):
            self._visited.add(op)
            self._transfer(op)
            self._settle()

    def _link(self, op: Operation, root: Operation) -> bool:
        """Note the values that `op` passes on, and return whether that is all that it does."""
        passed: list[Passed] = []
        holder, flow = op.parent_op, op.interface(RegionBranchLike)
        outer = None if holder is None or holder is root else holder.interface(RegionBranchLike)
        if flow is not None:
            passed = _along(flow.entries(op), op)
        elif op.interface(BranchLike) is not None:
            passed = [passed_to_successor(op, number) for number in range(len(op.successors))]
        elif outer is not None and holder is not None and op.next_op is None and not op.successors:
            passed = _along(outer.exits(holder, op), holder)
        else:
            return False
        # An operand may both steer and be passed on, so each edge accounts for one use of it.
        uses: dict[Value, int] = {}
        for value in op.operands:
            uses[value] = uses.get(value, 0) + 1
        forwarded: dict[Value, int] = {}
        for edge in passed:
            counts: dict[Value, int] = {}
            for source, receiver in edge:
                if source is not None:
                    self._sources.setdefault(receiver, []).append(source)
                    counts[source] = counts.get(source, 0) + 1
            for source, count in counts.items():
                # Successors have operands of their own, while the edges of regions share theirs.
                known = forwarded.get(source, 0)
                forwarded[source] = known + count if op.successors else max(known, count)
        for value, count in uses.items():
            if forwarded.get(value, 0) < count:
                self._join(value, self._analysis.unknown(value))
        return True

    def _push(self, item: Value | Operation) -> None:
        if item not in self._queued:
            self._queued.add(item)
            self._queue.append(item)

    def _join(self, value: Value, fact: T, is_passed: bool = False) -> None:
        new = self._growth.grown(value, self._analysis.fact(value), fact, is_passed)
        if new is not None:
            self._analysis._facts[value] = new
            self._push(value)

    def _settle(self) -> None:
        while self._queue:
            item = self._queue.popleft()
            self._queued.discard(item)
            if isinstance(item, Operation):
                self._transfer(item)
                continue
            definer, sources = item.defining_op, self._sources.get(item, ())
            if sources or definer in self._visited:
                self._growth.count(item)
            if definer is not None and definer in self._visited:
                self._push(definer)
            for source in sources:
                self._join(source, self._analysis.fact(item), is_passed=True)

    def _transfer(self, op: Operation) -> None:
        analysis, operands = self._analysis, op.operands
        if not operands:
            return
        found = analysis.transfer(op, [analysis.fact(result) for result in op.results])
        if found is not None:
            check_count(analysis, op, found, len(operands), "operands")
        for index, value in enumerate(operands):
            fact = None if found is None else found[index]
            self._join(value, analysis.unknown(value) if fact is None else fact)


def _along(edges: Iterable[RegionEdge], holder: Operation) -> list[Passed]:
    return [passed_along(edge, holder) for edge in edges]
