"""Dense analysis: a fact for each point between operations."""

from __future__ import annotations

from abc import abstractmethod
from heapq import heappop, heappush
from typing import ClassVar, Generic

from ....ir import Block, Operation
from .lattice import Growth, Lattice, T
from .points import Points


class _DenseAnalysis(Lattice[T]):
    _is_backward: ClassVar[bool]

    def __init__(self, op: Operation) -> None:
        points = Points(op)
        self._before, self._after = points.before, points.after
        self._facts = _Search(self, points).run()

    @abstractmethod
    def boundary(self, function: Operation) -> T:
        """The fact where a function begins or, in a backward analysis, where it ends."""

    @abstractmethod
    def transfer(self, op: Operation, fact: T) -> T:
        """The fact on the far side of `op`.

        Of an operation with regions, only its own part counts here: the solver follows the regions.
        """

    def transfer_block(self, block: Block, fact: T) -> T:
        """The same for the step into a block, which gives its arguments new values."""
        return fact

    def before(self, op: Operation) -> T | None:
        """What holds just before `op`. A forward analysis gives `None` if it cannot be reached."""
        return self._facts[self._before[op]]

    def after(self, op: Operation) -> T | None:
        """What holds just after `op`, and all in its regions."""
        return self._facts[self._after[op]]


class DenseForwardAnalysis(_DenseAnalysis[T]):
    """Subclass it with `boundary`, `join` and `transfer`. Building one solves it.

    Facts follow branches and regions. Each function is solved alone, and calls go to `transfer`.
    """

    _is_backward = False


class DenseBackwardAnalysis(_DenseAnalysis[T]):
    """Like `DenseForwardAnalysis`, but `transfer` goes from after an operation to before it."""

    _is_backward = True


class _Search(Generic[T]):
    """Always goes on from the first changed point, in the direction of the analysis."""

    def __init__(self, analysis: _DenseAnalysis[T], points: Points) -> None:
        self._analysis = analysis
        self._points = points
        self._sign = -1 if analysis._is_backward else 1
        self._growth = Growth(analysis)
        self._facts: list[T | None] = [None] * points.count
        self._steps: list[list[tuple[int, Operation | Block | None]]] = [[] for _ in self._facts]
        for start, end, cause in points.steps:
            if analysis._is_backward:
                start, end = end, start
            self._steps[start].append((end, cause))
        self._heap: list[int] = []
        self._queued: set[int] = set()

    def run(self) -> list[T | None]:
        analysis, points = self._analysis, self._points
        for point, function in points.exits if analysis._is_backward else points.entries:
            self._join(point, analysis.boundary(function))
        self._settle()
        if analysis._is_backward:
            # Code that never reaches an exit, such as an endless loop, counts as if it might.
            bodies = {function for _, function in points.entries}
            for op in sorted(points.after, key=points.after.__getitem__, reverse=True):
                for point in (points.after[op], points.before[op]):
                    if self._facts[point] is None:
                        self._join(point, analysis.boundary(_nearest(op, bodies)))
                        self._settle()
        return self._facts

    def _join(self, point: int, fact: T, goes_back: bool = False) -> None:
        if fact is None:
            raise TypeError(f"a method of {type(self._analysis).__name__} gave None for a fact")
        old = self._facts[point]
        new = fact if old is None else self._growth.grown(point, old, fact, goes_back)
        if new is not None:
            self._facts[point] = new
            if point not in self._queued:
                self._queued.add(point)
                heappush(self._heap, point * self._sign)

    def _settle(self) -> None:
        analysis = self._analysis
        while self._heap:
            point = abs(heappop(self._heap))
            self._queued.discard(point)
            self._growth.count(point)
            fact = self._facts[point]
            assert fact is not None
            for target, cause in self._steps[point]:
                if cause is None:
                    passed = fact
                elif isinstance(cause, Block):
                    passed = analysis.transfer_block(cause, fact)
                else:
                    passed = analysis.transfer(cause, fact)
                self._join(target, passed, (target - point) * self._sign <= 0)


def _nearest(op: Operation, holders: set[Operation]) -> Operation:
    holder = op.parent_op
    while holder is not None and holder not in holders:
        holder = holder.parent_op
    assert holder is not None
    return holder
