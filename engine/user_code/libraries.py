"""The settings and counters of an installed library that the user's code can reach.

A library is too large to follow everywhere, and is full of memos that change no result. So we look
only in the module that defines a function or class, and only at plain data.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar, copy_context
from itertools import count
from sys import modules
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..origins import is_foreign
from .modules import package_of
from .values import PLAIN

_DEEPEST = 6


def is_data(value: object, depth: int = 0) -> bool:
    """An empty container is none, so that a memo of objects stays unseen as it fills."""
    if type(value) in PLAIN or type(value) is count:
        return True
    if not isinstance(value, (dict, list, tuple, set, frozenset)) or depth > _DEEPEST:
        return False
    if is_foreign(type(value).__module__):
        return False
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return bool(depth or items) and all(is_data(each, depth + 1) for each in items)


def variables_behind(
    definitions: list[Any], words: Collection[str]
) -> dict[str, tuple[Mapping[str, Any], str]]:
    """By its full name, the namespace and key of each variable that the `definitions` name.

    Of a class, what makes or calls an instance counts, and what is among the user's `words` or
    is named by code that counts.
    """
    found: dict[str, tuple[Mapping[str, Any], str]] = {}
    pending, seen, named = definitions.copy(), set[int](), set(words)
    holders: list[Any] = []

    def take(title: str, space: Mapping[str, Any], key: str, home: object) -> None:
        value = space[key]
        if isinstance(value, ModuleType):
            if is_foreign(value.__name__) and package_of(value.__name__) == package_of(home):
                pending.append(value)
        elif callable(value) or hasattr(type(value), "__get__"):
            inner = value.fget if isinstance(value, property) else value
            inner = inner.__func__ if isinstance(inner, (staticmethod, classmethod)) else inner
            if getattr(inner, "__module__", None) == home:
                pending.append(inner)
        elif not key.startswith("__"):
            found[f"{title}.{key}"] = (space, key)

    while pending:
        while pending:
            item = pending.pop()
            if id(item) in seen:
                continue
            seen.add(id(item))
            if isinstance(item, (type, ModuleType)):
                holders.append(item)
                pending += [x for x in getattr(item, "__bases__", ()) if is_foreign(x.__module__)]
            elif hasattr(item, "__wrapped__"):
                pending.append(item.__wrapped__)
            elif isinstance(item, FunctionType):
                names, space = set(_names(item.__code__)), item.__globals__
                named |= names
                for key in names & space.keys():
                    take(str(space.get("__name__")), space, key, space.get("__name__"))
        for holder in holders:
            is_class = isinstance(holder, type)
            home = holder.__module__ if is_class else None
            title = f"{home}.{holder.__qualname__}" if is_class else holder.__name__
            for key in list(vars(holder)):
                if key in named or (is_class and key in ("__new__", "__init__", "__call__")):
                    take(title, vars(holder), key, home)
        pending = [each for each in pending if id(each) not in seen]
    return found


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _names(each)


def count_context_variables() -> int:
    return len(copy_context())


def context_variables(packages: Collection[str]) -> list[ContextVar[Any]]:
    """Those that are set and belong to the `packages`, such as a precision or print options."""
    variables = sorted(copy_context(), key=lambda each: each.name)
    if not variables:
        return []
    own = [
        x for name, x in modules.copy().items() if is_foreign(name) and package_of(name) in packages
    ]
    held = {id(x) for module in own for x in list(getattr(module, "__dict__", {}).values())}
    prefixes = tuple([name + mark for name in packages for mark in "._"])
    return [each for each in variables if id(each) in held or each.name.startswith(prefixes)]
