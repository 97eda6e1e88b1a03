"""Sparse forward analysis: a fact for each value, from the facts of what it is made of."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence

from ....ir import Attribute, Block, LoopCounter, Operation, Value
from .forward_search import ForwardSearch
from .lattice import Lattice, T


class SparseForwardAnalysis(Lattice[T]):
    """Subclass it with `unknown`, `join` and `transfer`. Building one solves it.

    Facts follow branches, `RegionBranchLike` operations and, if `op` is a symbol table, calls.
    The operations `without` are passed over, and stay closed. They must be isolated, and neither
    mention a function that has a body nor be mentioned.
    """

    def __init__(self, op: Operation, *, without: Iterable[Operation] = ()) -> None:
        self._facts: dict[Value, T] = {}
        self._reached: dict[Block, int] = {}
        search = ForwardSearch(self, op, set(without))
        self._read: Callable[[Value], T | None] | None = search.read
        try:
            search.run()
        finally:
            self._read = None

    @abstractmethod
    def unknown(self, value: Value) -> T:
        """The fact for a value that may be anything, such as a public function's argument."""

    @abstractmethod
    def transfer(self, op: Operation, operands: Sequence[T]) -> Sequence[T] | None:
        """A fact for each result, given one for each operand; `None` if they are all unknown."""

    def counter(self, counter: LoopCounter) -> T:
        """The fact for a loop's induction variable. It may ask `fact` about the bounds."""
        return self.unknown(counter.variable)

    def constant(self, fact: T) -> Attribute | None:
        """The one constant that a fact allows, if so. Branches that it rules out do not run."""
        return None

    def fact(self, value: Value) -> T | None:
        """What holds of a value, or `None` if the program never computes it.

        The methods above may ask too, and are called again if the answer changes.
        """
        return self._facts.get(value) if self._read is None else self._read(value)

    def is_reachable(self, block: Block) -> bool:
        return block in self._reached
