"""Finding the Python version of a piece of C++, by its name."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, Final

from ..declare.extension import extensions_of, given_by

STOCK_FOLDER: Final = os.path.join(os.path.dirname(os.path.dirname(__file__)), "dialects")
_STOCK_PACKAGE: Final = __name__.rsplit(".", 2)[0] + ".dialects"
_COMMON: Final = "common"


@cache
def stock_module(name: str) -> ModuleType | None:
    """Import the module of ours that has this dialect's code, if there is one."""
    stem = name + "_" * (name == "async")
    path = os.path.join(STOCK_FOLDER, stem)
    if not stem.isidentifier() or not (os.path.exists(path + ".py") or os.path.isdir(path)):
        return None
    return import_module(f"{_STOCK_PACKAGE}.{stem}")


def given(dialect: str, sort: str, name: str) -> list[Any]:
    """All that the extensions of one dialect give under a name, the latest last."""
    stock_module(dialect)
    return [x for each in extensions_of(dialect) for x in given_by(each).get((sort, name), [])]


def names_given(dialect: str, sort: str) -> Iterator[str]:
    stock_module(dialect)
    for each in extensions_of(dialect):
        yield from (name for kind, name in given_by(each) if kind == sort)


def find(dialect: str, uses: Sequence[str], sort: str, name: str) -> Any:
    """A directive or predicate: the dialect's own, a common one, or one of a dialect it `uses`."""
    for source in (dialect, _COMMON, *uses):
        if found := given(source, sort, name):
            return found[-1]
    return None


def merge(arguments: dict[str, Any], more: dict[str, Any]) -> None:
    """Add an extension's arguments to those of a declaration."""
    if "parse" in more or "syntax" in more:
        for key in ("syntax", "parse", "print"):
            arguments.pop(key, None)
    for key, value in more.items():
        old = arguments.get(key)
        if key in ("traits", "types"):
            value = [*value, *(old or ())]  # the first interface of a class is the one found
        elif isinstance(value, dict):
            value = (old or {}) | value
        elif key.startswith("verify") and old is not None and value is not None:
            value = _both(old, value)
        arguments[key] = value


def _both(first: Any, second: Any) -> Any:
    def verify(*arguments: Any) -> None:
        first(*arguments)
        second(*arguments)

    return verify
