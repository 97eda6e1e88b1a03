"""Where folds, canonicalization patterns and constant materializers are kept, and found by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Final, TypeAlias

from ...ir.attributes.base import Attribute, Type
from ...ir.builder import Builder
from ...ir.core import Operation
from .patterns import Constants, Folded, Pattern

Fold: TypeAlias = Callable[[Operation, Constants], Folded]
Materializer: TypeAlias = Callable[[Builder, Attribute, Type], Operation | None]

# Each has a module of that name in `passes.canonicalize`, imported when first needed.
_STOCK: Final = ("arith", "builtin", "cf", "func", "math", "memref", "scf", "ub")

# These change only while modules are imported.
_FOLDS: Final[dict[str, tuple[Fold, ...]]] = {}
_CANONICAL: Final[dict[str, tuple[Pattern, ...]]] = {}
_MATERIALIZERS: Final[dict[str, Materializer]] = {}

# The operation names whose stock rules are in. Threads may race to add one, to the same effect.
_LOADED: Final[dict[str, None]] = {}


def _load(name: str) -> None:
    """Import the stock rules for an operation's dialect.

    Registering does this too, so that a plugin's rules follow the stock ones in every process.
    """
    dialect = name.partition(".")[0]
    if dialect in _STOCK:
        import_module(f"{__name__.rsplit('.', 3)[0]}.passes.canonicalize.{dialect}")


def register_fold(*names: str) -> Callable[[Fold], Fold]:
    """Register a function `(op, constants)` as a fold of these operations. It changes no IR."""

    def register(function: Fold) -> Fold:
        for name in names:
            _load(name)
            _FOLDS[name] = (*_FOLDS.get(name, ()), function)
        return function

    return register


def register_canonicalization(pattern: Pattern) -> Pattern:
    """Make `canonicalize` apply a pattern."""
    if not pattern.roots:
        raise ValueError(f"canonicalization '{pattern.name}' must name its root operations")
    for name in pattern.roots:
        _load(name)
        _CANONICAL[name] = (*_CANONICAL.get(name, ()), pattern)
    return pattern


def register_materializer(dialect: str) -> Callable[[Materializer], Materializer]:
    """Register the function `(builder, value, type)` that makes a dialect's folded constants.

    It returns one operation without operands or regions, or `None` if it cannot.
    """

    def register(function: Materializer) -> Materializer:
        _load(dialect)
        _MATERIALIZERS[dialect] = function
        return function

    return register


def folds_of(name: str) -> tuple[Fold, ...]:
    if name not in _LOADED:
        _load(name)
        _LOADED[name] = None
    return _FOLDS.get(name, ())


def materializer_of(dialect: str) -> Materializer | None:
    _load(dialect)
    return _MATERIALIZERS.get(dialect)


class Rules:
    """All that a driver tries on operations of one name, in order."""

    def __init__(self, folds: tuple[Fold, ...], patterns: list[Pattern]) -> None:
        self.folds = folds
        self.patterns = patterns


class PatternSet:
    """Patterns, indexed by root operation. Build it once, in a pass's `initialize`.

    With `canonical`, the registered canonicalizations are included. `disabled` leaves out
    patterns by name; `enabled`, unless empty, leaves out all others.
    """

    def __init__(
        self,
        patterns: Iterable[Pattern] = (),
        *,
        canonical: bool = False,
        disabled: Iterable[str] = (),
        enabled: Iterable[str] = (),
    ) -> None:
        self._patterns = list(patterns)
        self._canonical = canonical
        self._disabled = frozenset(disabled)
        self._enabled = frozenset(enabled)
        self._index: dict[str, Rules] = {}

    def _rules(self, name: str) -> Rules:
        rules = self._index.get(name)
        if rules is None:
            rules = self._index[name] = self._gather(name)
        return rules

    def _gather(self, name: str) -> Rules:
        folds = folds_of(name)
        found = list(_CANONICAL.get(name, ())) if self._canonical else []
        found += [each for each in self._patterns if name in each.roots]
        found += [each for each in self._patterns if not each.roots]
        found = [each for each in found if each.name not in self._disabled]
        if self._enabled:
            found = [each for each in found if each.name in self._enabled]
        return Rules(folds, sorted(found, key=lambda each: -each.benefit))
