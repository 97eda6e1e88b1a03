"""Where modules are, whose they are and what they import, found without running any of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from types import FunctionType, ModuleType
from typing import NamedTuple

from ..origins import is_foreign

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

    @property
    def is_library(self) -> bool:
        """Whether it is installed or compiled, so that its files must stand for its code."""
        return self.is_installed or (self.path or "").endswith(tuple(EXTENSION_SUFFIXES))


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

        spec = find_spec(name) if name and name not in sys.modules else None
    if spec is None:
        return Place(None, [])
    path = spec.origin if spec.has_location else None
    return Place(path, list(spec.submodule_search_locations or ()))


def package_of(module: object) -> str:
    return str(module).partition(".")[0]


def loaded_libraries() -> list[str]:
    """The top-level names of the installed and compiled modules that have been imported."""
    names = [x for x in sys.modules.copy() if "." not in x and is_foreign(x)]
    return [x for x in names if isinstance(sys.modules[x], ModuleType) and locate(x).is_library]


def files_under(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from [os.path.join(parent, name) for name in sorted(names) if name.endswith(suffixes)]


def stamp_of(name: str) -> str:
    """A package is too large to read, so the sizes and times of its code files stand for it."""
    stamp = _first_stamp if name in sys.modules else _stamp
    return "".join([stamp(each) for each in locate(name).extent])


def _stamp(place: str) -> str:
    paths = [place] if os.path.isfile(place) else files_under(place, (".py", *EXTENSION_SUFFIXES))
    stats = [(path, os.stat(path)) for path in paths if os.path.exists(path)]
    return ascii([(path, x.st_size, x.st_mtime_ns) for path, x in stats])


# Once a package is imported, later changes to its files do not reach this process.
_first_stamp = cache(_stamp)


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
    names = _imports_in(source, name if place.folders else name.rpartition(".")[0])
    module = sys.modules.get(name)
    values = list(vars(module).values()) if isinstance(module, ModuleType) else []
    names = names + [x.__name__ for x in values if isinstance(x, ModuleType)]
    return names + [x.__module__ for x in values if isinstance(x, (type, FunctionType))]


@lru_cache(1024)
def _imports_in(source: bytes, package: str) -> list[str]:
    from .names import Names, absolute

    names = Names(compile(source, "<module>", "exec", dont_inherit=True))
    found = names.imports.copy()
    if not {"import_module", "__import__"}.isdisjoint([*names.globals, *names.attributes]):
        words = [x for x in sorted(names.strings) if x.replace(".", "").isidentifier()]
        found += [(x.lstrip("."), len(x) - len(x.lstrip("."))) for x in words]
    return [absolute(name, level, package) for name, level in found]
