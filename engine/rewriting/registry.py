"""Where folds, canonicalization patterns and constant materializers are kept, and found by name."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import partial
from importlib import import_module
from types import FunctionType
from typing import Final, TypeAlias, TypeVar

from ...ir.attributes.base import Attribute, Type
from ...ir.builder import Builder
from ...ir.core import Operation
from ...ir.core.signature import OpKind
from ..errors import NeedsCoordinator
from ..origins import import_again, is_ours, owners
from .patterns import Constants, Folded, Pattern

T = TypeVar("T")

Fold: TypeAlias = Callable[[Operation, Constants], Folded]
Materializer: TypeAlias = Callable[[Builder, Attribute, Type], Operation | None]

# Each has a module of that name in `passes.canonicalize`, imported when first needed.
_STOCK: Final = ("arith", "builtin", "cf", "func", "math", "memref", "scf", "ub")

# These change only while modules are imported.
_FOLDS: Final[dict[str, tuple[Fold, ...]]] = {}
_CANONICAL: Final[dict[str, tuple[Pattern, ...]]] = {}
_MATERIALIZERS: Final[dict[str, Materializer]] = {}
_GENERATION: Final = [0]  # how often they have

# The operation names whose stock rules are in. Threads may race to add one, to the same effect.
_LOADED: Final[dict[str, None]] = {}

# In a worker: the coordinator's `user_rules`, as the only item.
_EXPECTED: Final[list[dict[str, list[tuple[str, str]]]]] = []


def has_stock_rules(name: str) -> bool:
    """Whether an operation is of a dialect that has stock folds or patterns."""
    return name.partition(".")[0] in _STOCK


def _load(name: str) -> None:
    """Import the stock rules for an operation's dialect.

    Registering does this too, so that a plugin's rules follow the stock ones in every process.
    """
    dialect = name.partition(".")[0]
    if dialect in _STOCK:
        import_module(f"{__name__.rsplit('.', 3)[0]}.passes.canonicalize.{dialect}")


def _is_again(old: object, new: object) -> bool:
    """Whether `new` is a later definition of the function `old`, as when a cell is run twice."""
    if isinstance(old, partial) and isinstance(new, partial):
        is_alike = old.args == new.args and old.keywords == new.keywords
        return is_alike and (old.func is new.func or _is_again(old.func, new.func))
    if old is new or not isinstance(old, FunctionType) or not isinstance(new, FunctionType):
        return old is new
    # What one `def` makes in a loop or a factory are different rules.
    if old.__code__ is new.__code__:
        return False
    if old.__name__ in ("<lambda>", "_"):
        if old.__code__.co_firstlineno != new.__code__.co_firstlineno:
            return False
    return old.__module__ == new.__module__ and old.__qualname__ == new.__qualname__


def _is_pattern_again(old: Pattern, new: Pattern) -> bool:
    if old.function is new.function and old._operands != new._operands:
        return False
    return old.name == new.name and _is_again(old.function, new.function)


def _with(rules: tuple[T, ...], new: T, is_again: Callable[[T, T], bool]) -> tuple[T, ...]:
    """`rules` and `new`, which takes the place of its earlier definition."""
    _GENERATION[0] += 1
    for index, old in enumerate(rules):
        if is_again(old, new):
            return (*rules[:index], new, *rules[index + 1 :])
    return (*rules, new)


def register_fold(*names: str) -> Callable[[Fold], Fold]:
    """Register a function `(op, constants)` as a fold of these operations. It changes no IR."""

    def register(function: Fold) -> Fold:
        for name in names:
            _load(name)
            _FOLDS[name] = _with(_FOLDS.get(name, ()), function, _is_again)
        return function

    return register


def register_canonicalization(pattern: Pattern) -> Pattern:
    """Make `canonicalize` apply a pattern."""
    if not pattern.roots:
        raise ValueError(f"canonicalization '{pattern.name}' must name its root operations")
    for name in pattern.roots:
        _load(name)
        _CANONICAL[name] = _with(_CANONICAL.get(name, ()), pattern, _is_pattern_again)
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
        _match_coordinator(name)
        _LOADED[name] = None
    return _FOLDS.get(name, ())


def materializer_of(dialect: str) -> Materializer | None:
    _load(dialect)
    _match_coordinator(dialect)
    return _MATERIALIZERS.get(dialect)


def all_rules() -> list[object]:
    """The functions of all folds, materializers and canonicalization patterns."""
    names = dict.fromkeys([*_FOLDS, *_MATERIALIZERS, *_CANONICAL])
    return [each for name in names for each in _rules_of(name)]


def _rules_of(name: str) -> list[object]:
    functions: list[object] = [*_FOLDS.get(name, ())]
    functions += [_MATERIALIZERS[name]] if name in _MATERIALIZERS else []
    return functions + [each.function for each in _CANONICAL.get(name, ())]


def users_part(rule: object) -> list[tuple[str, str]]:
    """The module and name of each definition in a rule that is not a stock one."""
    return [(x.__module__, x.__qualname__) for x in owners(rule) if not is_ours(x.__module__)]


def _user_rules_of(name: str) -> list[tuple[str, str]]:
    return [part for each in _rules_of(name) for part in users_part(each)]


def forget_rules(modules: Container[str]) -> None:
    """Undo what the import of these modules has registered."""

    def stays(rule: object) -> bool:
        return not any(module in modules for module, _ in users_part(rule))

    _GENERATION[0] += 1
    for name in list(_FOLDS):
        _FOLDS[name] = tuple([each for each in _FOLDS[name] if stays(each)])
    for name in list(_CANONICAL):
        _CANONICAL[name] = tuple([each for each in _CANONICAL[name] if stays(each.function)])
    for name in [name for name in list(_MATERIALIZERS) if not stays(_MATERIALIZERS[name])]:
        del _MATERIALIZERS[name]


def user_rules() -> dict[str, list[tuple[str, str]]]:
    """By operation or dialect, the module and name of each rule that is not a stock one."""
    found = {name: _user_rules_of(name) for name in [*_FOLDS, *_CANONICAL, *_MATERIALIZERS]}
    return {name: rules for name, rules in found.items() if rules}


def expect_rules(rules: dict[str, list[tuple[str, str]]]) -> None:
    if _EXPECTED != [rules]:
        _EXPECTED[:] = [rules]
        _LOADED.clear()


def _match_coordinator(name: str) -> None:
    """With other rules than the coordinator's, a worker would give another result."""
    for rules in _EXPECTED:
        expected = rules.get(name, [])
        for module, _ in expected:
            import_again(module)
        if _user_rules_of(name) != expected:
            modules = ", ".join(sorted({each[0] for each in expected + _user_rules_of(name)}))
            raise NeedsCoordinator(
                f"a worker has other rules for '{name}'; register those of {modules} "
                "when a module is imported"
            )


class Rules:
    """All that a driver tries on operations of one name, in order."""

    def __init__(self, folds: tuple[Fold, ...], patterns: list[Pattern]) -> None:
        self.folds = folds
        self.patterns = tuple(patterns)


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
        self._generation = 0

    def _refresh(self) -> None:
        """Take in the rules that were registered since the last use."""
        if self._generation != _GENERATION[0]:
            self._index = {}
            self._generation = _GENERATION[0]

    def _rules(self, kind: OpKind) -> Rules:
        rules = self._index.get(kind.key)
        if rules is None:
            rules = self._index[kind.key] = self._gather(kind.key)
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
