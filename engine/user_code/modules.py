"""The user's modules and what they import, found without running any of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from ..origins import is_foreign

if TYPE_CHECKING:
    from ast import AST

_INSTALLED = ("site-packages", "dist-packages")


class Place(NamedTuple):
    """A module's file, if it has one, and its folders, if it is a package."""

    path: str | None
    folders: list[str]

    @property
    def extent(self) -> list[str]:
        """The folders or the file that hold all of it."""
        return self.folders or ([] if self.path is None else [self.path])

    @property
    def is_installed(self) -> bool:
        inside = [any(part in _INSTALLED for part in x.split(os.sep)) for x in self.extent]
        return bool(inside) and all(inside)


def file_of(module: object) -> str | None:
    return vars(module).get("__file__") if isinstance(module, ModuleType) else None


def locate(name: str) -> Place:
    """Where a module is, or would be imported from. One that does not exist is nowhere."""
    module = sys.modules.get(name)
    if isinstance(module, ModuleType):
        return Place(file_of(module), list(vars(module).get("__path__", ())))
    spec: ModuleSpec | None
    if "." in name:
        parent, _, last = name.rpartition(".")
        spec = PathFinder.find_spec(last, locate(parent).folders)
    else:
        from importlib.util import find_spec

        spec = find_spec(name) if name not in sys.modules else None
    if spec is None:
        return Place(None, [])
    path = spec.origin if spec.has_location else None
    return Place(path, list(spec.submodule_search_locations or ()))


def walk(roots: Iterable[str], visit: Callable[[str], Iterable[str]]) -> None:
    """Visit each foreign module once: the roots, those that a visit returns, and their packages."""
    pending, seen = list(roots), {""}
    while pending:
        name = pending.pop()
        if name not in seen and is_foreign(name):
            seen.add(name)
            pending += [name.rpartition(".")[0], *visit(name)]


def needed_by(name: str, place: Place, source: bytes) -> list[str]:
    """What a module imports, or may import later. Raises `SyntaxError` or `ValueError`."""
    package = name if place.folders else name.rpartition(".")[0]
    names = [
        ".".join(filter(None, [package.rsplit(".", level - 1)[0], each])) if level else each
        for each, level in imports_in(source)
    ]
    module = sys.modules.get(name)
    values = list(vars(module).values()) if isinstance(module, ModuleType) else []
    names += [x.__name__ for x in values if isinstance(x, ModuleType)]
    return names + [x.__module__ for x in values if isinstance(x, (type, FunctionType))]


@lru_cache(1024)
def imports_in(source: bytes) -> list[tuple[str, int]]:
    """Each name that a file imports anywhere, with the number of dots before it."""
    import ast

    found: list[tuple[str, int]] = []
    for node in nodes_of(source):
        if isinstance(node, ast.Import):
            found += [(each.name, 0) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            found += [(prefix + each.name, node.level) for each in node.names]
        elif isinstance(node, ast.Call):
            name = argument_of(node, "import_module", "__import__")
            found += [(name.lstrip("."), len(name) - len(name.lstrip(".")))] if name else []
    return found


@lru_cache(1)
def nodes_of(source: bytes) -> list[AST]:
    import ast

    return list(ast.walk(ast.parse(source)))


def argument_of(call: Any, *functions: str) -> str:
    """The first argument of a call of one of these functions, if it is a literal string."""
    called = getattr(call.func, "attr", getattr(call.func, "id", ""))
    value = getattr(call.args[0], "value", "") if called in functions and call.args else ""
    return value if isinstance(value, str) else ""
