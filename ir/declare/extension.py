"""The Python versions of what a dialect's TableGen leaves to C++."""

from __future__ import annotations

import sys
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Any, Final

from .definition import Directive

if TYPE_CHECKING:
    from .constraints import Constraint
    from .parameters import Parameter

_EXTENSIONS: Final[list[DialectExtension]] = []
_CHANGES: Final[list[None]] = []  # a list, as threads may add to it at once
_BY_DIALECT: Final[dict[str, list[DialectExtension]]] = {}


class DialectExtension:
    """Code for a dialect that comes from a table, attached to its declarations by name.

    Make it at the top level of a module, and before the context that is to use it. Where two
    extensions give the same thing, the later one holds.
    """

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.module: str = sys._getframe(1).f_globals.get("__name__", "")
        # All that was given, by name and sort: the method that took it, or ! or #.
        self._given: dict[tuple[str, str], list[Any]] = {}
        _EXTENSIONS.append(self)
        _BY_DIALECT.pop(dialect, None)

    def op(self, names: str, /, *, like: str = "", new: bool = False, **arguments: Any) -> None:
        """Add arguments of `Dialect.op` to operations, whose names have spaces between them.

        Traits, type rules, named parts and `verify` hooks add to those that there are; the rest
        replace them. `like` names an operation, such as `func.func`, whose hand-written syntax
        and rules these share. `new` declares an operation that the table lacks.
        """
        for name in names.split():
            self._give("op", name, {"like": like, "new": new, **arguments})

    def allow_inlining(self) -> None:
        """Let `inline` take all its operations, but for those that `op` gives `NO_INLINE`."""
        self._give("inlining", "", True)

    def directive(self, name: str, directive: Directive) -> None:
        """Give the code behind `custom<name>(...)`, in operations, types and attributes."""
        self._give("directive", name, directive)

    def predicate(self, name: str, function: Callable[..., Any]) -> None:
        """Give a constraint's test, or a C++ function that constraints and type rules call."""
        self._give("predicate", name, function)

    def constraint(self, name: str, constraint: Constraint) -> None:
        """Replace a constraint of the table, say to give the one type that it implies."""
        self._give("constraint", name, constraint)

    def parameter(self, name: str, kind: Parameter) -> None:
        """Give the syntax of the parameters that have this C++ class or TableGen name."""
        self._give("parameter", name, kind)

    def type(self, mnemonic: str, /, **arguments: Any) -> None:
        """Add arguments of `Dialect.type` to a type, or declare one that the table lacks."""
        self._give("!", mnemonic, arguments)

    def attribute(self, mnemonic: str, /, **arguments: Any) -> None:
        """Add arguments of `Dialect.attribute` to an attribute. See `type`."""
        self._give("#", mnemonic, arguments)

    def _give(self, sort: str, name: str, code: Any) -> None:
        self._given.setdefault((sort, name), []).append(code)
        _CHANGES.append(None)


def extensions_of(dialect: str) -> list[DialectExtension]:
    """Ours first, and then the user's in the order of their making."""
    found = _BY_DIALECT.get(dialect)
    if found is None:
        found = sorted([each for each in _EXTENSIONS if each.dialect == dialect], key=is_users)
        _BY_DIALECT[dialect] = found
    return found


def is_users(extension: DialectExtension) -> bool:
    return extension.module.partition(".")[0] != __name__.partition(".")[0]


def given_by(extension: DialectExtension) -> dict[tuple[str, str], list[Any]]:
    return extension._given


def extended_by_users() -> list[str]:
    return [each.dialect for each in _EXTENSIONS if is_users(each)]


def forget_extensions(modules: Container[str]) -> None:
    _EXTENSIONS[:] = [each for each in _EXTENSIONS if each.module not in modules]
    _BY_DIALECT.clear()
    _CHANGES.append(None)


def changes() -> int:
    """A number that grows whenever any code is given or forgotten."""
    return len(_CHANGES)
