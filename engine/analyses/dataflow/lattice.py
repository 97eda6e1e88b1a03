"""What all four kinds of analysis ask of their facts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Final, Generic, TypeVar

from ....ir import Operation

T = TypeVar("T")

_PATIENCE: Final = 8
_LIMIT: Final = 100_000


class Lattice(ABC, Generic[T]):
    """Facts are any objects but `None` that `==` compares. Never change one in place."""

    @abstractmethod
    def join(self, first: T, second: T) -> T:
        """The fact that holds where either of two may."""

    def widen(self, old: T, new: T) -> T:
        """Called when a fact has changed many times, so that the search ends.

        Return `new`, or a fact that says less. Only lattices with long chains need this.
        """
        return new


class Growth(Generic[T]):
    """Lets the fact at each place grow, and keeps it from growing for ever."""

    def __init__(self, lattice: Lattice[T]) -> None:
        self._lattice = lattice
        self._changes: dict[Hashable, int] = {}

    def grown(self, place: Hashable, old: T, incoming: T, may_widen: bool) -> T | None:
        """The new fact, or `None` if `old` covers what comes in.

        It is enough to widen at one place in each cycle, which keeps the others precise.
        """
        if incoming is old:
            return None
        new = self._lattice.join(old, incoming)
        if new is None:
            raise TypeError(f"{type(self._lattice).__name__}.join gave None, which is not a fact")
        if new is old or new == old:
            return None
        is_restless = may_widen and self._changes.get(place, 0) >= _PATIENCE
        return self._lattice.widen(old, new) if is_restless else new

    def count(self, place: Hashable) -> None:
        """Note that a change was passed on."""
        changes = self._changes[place] = self._changes.get(place, 0) + 1
        if changes > _LIMIT:
            raise RuntimeError(
                f"{type(self._lattice).__name__} does not settle: one fact changed {_LIMIT} times. "
                "Its facts need `==`, and `widen` if they can grow without end"
            )


def check_count(
    lattice: Lattice[T], op: Operation, facts: Sequence[object], count: int, what: str
) -> None:
    if not isinstance(facts, (list, tuple)) or len(facts) != count:
        raise TypeError(
            f"{type(lattice).__name__}.transfer must give None, or a list with a fact for each of "
            f"the {count} {what} of '{op.name}', not {facts!r}"
        )
