"""What a conversion pattern receives in place of its operation's operands."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...ir.core import Operation
from ...ir.core.named import operand_named


class Operands(tuple[Any, ...]):
    """The converted operands, by position or by the name that the declaration gives them.

    Each is a `Value`, or a tuple of values if the pattern is `one_to_many`.
    """

    _op: Operation

    def __new__(cls, op: Operation, entries: Iterable[Any]) -> Operands:
        made = super().__new__(cls, entries)
        made._op = op
        return made

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return operand_named(self._op, name, self)

    # Operands often have the names of these two methods of a tuple.
    index: Any = property(lambda self: self.__getattr__("index"))
    count: Any = property(lambda self: self.__getattr__("count"))
