"""What a pattern and a fold are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ...ir.attributes.base import Attribute
from ...ir.core import Operation, Value
from ...ir.traits import Trait

if TYPE_CHECKING:
    from .rewriter import Rewriter


class Update:
    """A fold's request to keep its operation, with these operands and changed attributes."""

    def __init__(
        self, operands: Sequence[Value], attributes: Mapping[str, Attribute] | None = None
    ) -> None:
        self.operands = operands
        self.attributes = attributes or {}


Constants: TypeAlias = tuple[Attribute | None, ...]
"""For each operand, its constant if that is known."""

Folded: TypeAlias = Value | Attribute | tuple[Value | Attribute, ...] | Update | None
"""What a fold gives: a stand-in for the result, or one for each; an `Update`; or nothing."""


class _Need:
    """A demand that one operand come from an operation of some name, or with some trait."""

    def __init__(self, index: int, definer: str | Trait) -> None:
        self.index = index
        self.name = definer if isinstance(definer, str) else ""
        self.trait = None if isinstance(definer, str) else definer


class Pattern:
    """A rewrite, and the operations that it is tried on. Make one with `@pattern`."""

    def __init__(
        self,
        function: Callable[[Operation, Rewriter], object],
        roots: tuple[str, ...],
        operands: Sequence[str | Trait | None],
        benefit: int,
        name: str,
    ) -> None:
        self.function = function
        self.roots = roots
        self.benefit = benefit
        self.name = name
        self._operands = operands
        self._needs = [_Need(i, each) for i, each in enumerate(operands) if each is not None]

    def _admits(self, op: Operation) -> bool:
        operands = op._operands
        for need in self._needs:
            definer = operands[need.index]._op if need.index < len(operands) else None
            # Only unreachable code uses its own result, and rewriting that need never end.
            if definer is None or definer is op:
                return False
            trait = need.trait
            if trait is None:
                if definer._signature.name != need.name:
                    return False
            elif not definer.has_trait(trait):
                return False
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern, (self.function, self.roots, self._operands, self.benefit, self.name)

    def __repr__(self) -> str:
        return f"<Pattern {self.name} on {', '.join(self.roots) or 'any operation'}>"


def pattern(
    *roots: str, operands: Sequence[str | Trait | None] = (), benefit: int = 1, name: str = ""
) -> Callable[[Callable[[Operation, Rewriter], object]], Pattern]:
    """Turn a function `(op, rewriter)` into a pattern. It has applied if it used the rewriter.

    Args:
        roots: the names of the operations to try it on; with none, every operation.
        operands: for each leading operand, the name or a trait of the operation that must
            define it, or `None` for anything.
        benefit: patterns with more are tried first.
        name: what logs and filters call it, if not the function's name.
    """
    given: tuple[object, ...] = roots  # without its parentheses, `@pattern` passes the function
    for root in given:
        if not isinstance(root, str) or "." not in root:
            raise ValueError(f"a pattern's root is a name like 'arith.addi', not {root!r}")

    def make(function: Callable[[Operation, Rewriter], object]) -> Pattern:
        return Pattern(function, roots, operands, benefit, name or function.__name__)

    return make
