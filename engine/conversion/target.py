"""What may remain after a conversion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Final

from ...ir.core import Operation
from .casts import CAST

LEGAL: Final = 0
ILLEGAL: Final = 1
UNKNOWN: Final = 2


class Legality:
    """What a target says of one name. With `when`, an operation is illegal unless that holds."""

    def __init__(
        self, status: int, when: Callable[[Operation], object] | None, is_recursive: bool
    ) -> None:
        self.status = status
        self.when = when
        self.is_recursive = is_recursive

    def of(self, op: Operation) -> int:
        when = self.when
        return LEGAL if when is not None and when(op) else self.status

    def __reduce__(self) -> tuple[Any, ...]:
        return Legality, (self.status, self.when, self.is_recursive)


class ConversionTarget:
    """Says which operations are legal, illegal, or legal on a condition.

    A name is an operation's, as `arith.addi`, or a dialect's. The first wins over the second.
    """

    def __init__(self, legal: Iterable[str] = (), illegal: Iterable[str] = ()) -> None:
        self._stated: dict[str, Legality] = {}
        self._found: dict[str, Legality] = {}
        self._others = Legality(UNKNOWN, None, False)
        self._state((CAST,), Legality(LEGAL, None, False))
        self._state(_names(legal), Legality(LEGAL, None, False))
        self._state(_names(illegal), Legality(ILLEGAL, None, False))

    def add_legal(
        self,
        *names: str,
        when: Callable[[Operation], object] | None = None,
        recursive: bool = False,
    ) -> None:
        """Make these legal, or, with no names, all that the target does not name.

        With `when`, only operations for which it is true are legal, and the others are illegal.
        With `recursive`, all that a legal one holds is legal too.
        """
        legality = Legality(LEGAL if when is None else ILLEGAL, when, recursive)
        if not names:
            self._others = legality
        self._state(names, legality)

    def add_illegal(self, *names: str) -> None:
        """Make these illegal: a conversion fails if one remains."""
        self._state(names, Legality(ILLEGAL, None, False))

    def is_legal(self, op: Operation) -> bool:
        return self._legality(op.name).of(op) == LEGAL

    def __reduce__(self) -> tuple[Any, ...]:
        return ConversionTarget, (), self.__getstate__()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._stated, self._others

    def __setstate__(self, state: Any) -> None:
        self._stated, self._others = state[0], state[1]

    def _state(self, names: tuple[str, ...], legality: Legality) -> None:
        for name in names:
            if not name or " " in name:
                raise ValueError(f"{name!r} names neither an operation nor a dialect")
            self._stated[name] = legality
        self._found.clear()

    def _legality(self, name: str) -> Legality:
        found = self._found.get(name)
        if found is None:
            stated = self._stated
            found = stated.get(name) or stated.get(name.partition(".")[0]) or self._others
            self._found[name] = found
        return found


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
