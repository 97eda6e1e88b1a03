"""Interfaces: what a declaration tells passes that know nothing of its dialect.

An operation implements one by listing an instance among its traits, and a pass gets that
instance from `op.interface(TheClass)`. Subclass `Interface` to define your own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .errors import Invalid
from .traits import PURE, RECURSIVELY_SPECULATABLE

if TYPE_CHECKING:
    from .attributes.builtin import SymbolRefAttr
    from .core import Operation, Value


class Interface:
    """The base of all interfaces."""

    def verify(self, op: Operation) -> None:
        """Raise `Invalid` if `op` breaks a rule that all implementers share."""


class FunctionLike(Interface):
    """A symbol whose first region, unless empty, is a body that can be called."""


class CallLike(Interface):
    """A call. `callee` gives a symbol or a value, and `arguments` the values passed."""

    def __init__(
        self,
        callee: Callable[[Operation], SymbolRefAttr | Value],
        arguments: Callable[[Operation], Sequence[Value]],
    ) -> None:
        self.callee = callee
        self.arguments = arguments


class BranchLike(Interface):
    """A terminator that passes operands to its successors' arguments.

    `forwarded(op, i)` gives the positions of the operands that go to successor `i`.
    """

    def __init__(self, forwarded: Callable[[Operation, int], range]) -> None:
        self.forwarded = forwarded

    def verify(self, op: Operation) -> None:
        operands = op.operands
        for number, block in enumerate(op.successors):
            positions, arguments = self.forwarded(op, number), block.arguments
            if len(positions) != len(arguments):
                raise Invalid(
                    f"branch has {len(positions)} operands for successor #{number}, "
                    f"but target block has {len(arguments)}",
                    prefix=False,
                )
            for index, position in enumerate(positions):
                if operands[position].type is not arguments[index].type:
                    raise Invalid(
                        f"type mismatch for bb argument #{index} of successor #{number}",
                        prefix=False,
                    )


class LoopLike(Interface):
    """An operation whose regions may run many times."""


class ConditionallySpeculatable(Interface):
    """An operation that is safe to run early only where `is_speculatable` says so."""

    def __init__(self, is_speculatable: Callable[[Operation], bool]) -> None:
        self.is_speculatable = is_speculatable


def is_speculatable(op: Operation) -> bool:
    """Whether `op` always ends without undefined behaviour. Its effects are another question."""
    condition = op.interface(ConditionallySpeculatable)
    if condition is not None:
        return condition.is_speculatable(op)
    if op.has_trait(RECURSIVELY_SPECULATABLE):
        return holds_only_speculatable(op)
    return op.has_trait(PURE)


def holds_only_speculatable(op: Operation) -> bool:
    blocks = [block for region in op.regions for block in region.blocks]
    return all(is_speculatable(inner) for block in blocks for inner in block.operations)
