"""What a conversion pattern is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from ...ir.core import Operation
from ..rewriting.patterns import check_roots
from .operands import Operands
from .rebuilding import rebuild
from .rewriter import ConversionRewriter

Function: TypeAlias = Callable[[Operation, Operands, ConversionRewriter], object]
Attributes: TypeAlias = Callable[[Operation], Mapping[str, object]]


class ConversionPattern:
    """A rewrite that gets converted operands. Make one with `@conversion_pattern` or `rename`."""

    def __init__(
        self, function: Function, roots: tuple[str, ...], one_to_many: bool, benefit: int, name: str
    ) -> None:
        self.function = function
        self.roots = roots
        self.benefit = benefit
        self.name = name
        self._one_to_many = one_to_many
        self._renaming: Renaming | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        renaming = self._renaming
        if renaming is not None:
            return partial(rename, benefit=self.benefit), (*self.roots, *renaming.arguments())
        arguments = (self.function, self.roots, self._one_to_many, self.benefit, self.name)
        return ConversionPattern, arguments

    def __repr__(self) -> str:
        return f"<ConversionPattern {self.name} on {', '.join(self.roots) or 'any operation'}>"


def conversion_pattern(
    *roots: str, one_to_many: bool = False, benefit: int = 1, name: str = ""
) -> Callable[[Function], ConversionPattern]:
    """Turn a function `(op, operands, rewriter)` into a pattern.

    It has applied if it used the rewriter. Until then it may return, or raise `Declined`.

    Args:
        roots: the names of the operations to try it on; with none, every operation.
        one_to_many: give each operand as a tuple of values. Without it, the pattern is not tried
            where the type of an operand becomes several or none.
        benefit: patterns with more are tried first.
        name: what errors and logs call it, if not the function's name.
    """
    check_roots(roots, "a pattern")

    def make(function: Function) -> ConversionPattern:
        return ConversionPattern(function, roots, one_to_many, benefit, name or function.__name__)

    return make


class Renaming:
    """What `rename` was told."""

    def __init__(self, target: str, attributes: Attributes | None) -> None:
        self.target = target
        self._attributes = attributes

    def arguments(self) -> tuple[str, Attributes | None]:
        return self.target, self._attributes

    def attributes_for(self, op: Operation) -> dict[str, object]:
        function = self._attributes
        made: dict[str, object] = dict(op.discardable_attributes.entries)
        made.update(op.properties.entries if function is None else function(op))
        return made

    def apply(self, op: Operation, operands: Operands, rewriter: ConversionRewriter) -> None:
        rebuild(op, self.target, list(operands), self.attributes_for(op), rewriter)


def rename(
    source: str, target: str, attributes: Attributes | None = None, *, benefit: int = 1
) -> ConversionPattern:
    """A pattern that turns `source` into `target`, with the same parts and converted types.

    `attributes(op)` gives the attributes that take the place of those that `source` declares, or
    raises `Declined`. It may read only attributes and types, as it is asked once for each
    combination of them. That makes this the fastest kind of pattern.
    """
    check_roots((source, target), "a renaming")
    renaming = Renaming(target, attributes)
    made = ConversionPattern(renaming.apply, (source,), True, benefit, f"{source} -> {target}")
    made._renaming = renaming
    return made
