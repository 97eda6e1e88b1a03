"""What a pattern and a fold are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ...ir.attributes.base import Attribute
from ...ir.core import Operation, Value
from ...ir.core.context import Context, find_dialect
from ...ir.core.signature import name_bit
from ...ir.declare.dialect import declared_as, definition_in, operation_names
from ...ir.traits import Trait, bits_of
from ..errors import suggest

if TYPE_CHECKING:
    from mypy_extensions import i64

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
        # What `marks` must give for the first two operands. This turns most operations down.
        self._first: i64 = _mark(operands[0]) if len(operands) > 0 else 0
        self._second: i64 = _mark(operands[1]) if len(operands) > 1 else 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern, (self.function, self.roots, self._operands, self.benefit, self.name)

    def __repr__(self) -> str:
        return f"<Pattern {self.name} on {', '.join(self.roots) or 'any operation'}>"


def _mark(definer: str | Trait | None) -> int:
    if definer is None:
        return 0
    return name_bit(definer) if isinstance(definer, str) else bits_of(definer)


def marks(value: Value) -> i64:
    """The bits for the name and traits of what defines a value."""
    definer = value._op
    if definer is None:
        return 0
    return definer._signature.bits | definer._signature.kind.name_bit


def may_admit(pattern: Pattern, first: i64, second: i64) -> bool:
    """Given the `marks` of the first two operands, or 0 for one that is missing."""
    return first & pattern._first == pattern._first and second & pattern._second == pattern._second


def admits(pattern: Pattern, op: Operation) -> bool:
    """Whether the operands of `op` come from what the pattern asks for."""
    operands = op._operands
    for need in pattern._needs:
        definer = operands[need.index]._op if need.index < len(operands) else None
        # Only unreachable code uses its own result, and rewriting that need never end.
        if definer is None or definer is op:
            return False
        trait = need.trait
        if trait is None:
            if definer._signature.kind.key != need.name:
                return False
        elif not definer.has_trait(trait):
            return False
    return True


def check_roots(roots: tuple[object, ...], rule: str) -> None:
    """Refuse a pattern that can never apply. One name of several may be of another version."""
    faults: list[str] = []
    for root in roots:  # without its parentheses, `@pattern` passes the function
        if not isinstance(root, str) or "." not in root:
            raise ValueError(f"{rule}'s root is a name like 'arith.addi', not {root!r}")
        name = root.partition(".")[0]
        known = find_dialect(Context(), name)
        dialects = [*([] if known is None else [known]), *declared_as(name)]
        if dialects and not any(x.is_open or definition_in(x, root) is not None for x in dialects):
            advice = suggest(root, operation_names(dialects[-1]))
            faults.append(f"{rule}'s root '{root}' is no operation of '{name}'{advice}")
    if faults and len(faults) == len(roots):
        raise ValueError(faults[0])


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
    check_roots(roots, "a pattern")

    def make(function: Callable[[Operation, Rewriter], object]) -> Pattern:
        return Pattern(function, roots, operands, benefit, name or function.__name__)

    return make
