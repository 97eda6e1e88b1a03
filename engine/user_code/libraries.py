"""The state of the installed libraries that the user's code can reach.

A library's Python code is followed by the names in it, as the user's is, but more coarsely: an
attribute's name counts for every class and module that has been reached. What compiled code keeps
cannot be seen at all.
"""

from __future__ import annotations

import gc
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import cached_property, partial
from importlib.machinery import EXTENSION_SUFFIXES
from opcode import opmap
from sys import modules
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

from ..origins import is_foreign
from .modules import file_of, package_of
from .names import absolute, names_in
from .values import MISSING, PLAIN

# The packages that are not followed, as we know what they keep. Each function gives the settings
# that a pass may depend on. NumPy's and Python's random numbers come from objects that code names.
_KNOWN: dict[str, Callable[[Any], object]] = {
    "decimal": lambda decimal: [
        str(getattr(decimal.getcontext(), name))
        for name in ("prec", "rounding", "Emin", "Emax", "capitals", "clamp", "traps")
    ],
    **dict.fromkeys(["datetime", "time"], lambda module: [time.tzname, time.timezone]),
    "locale": lambda locale: locale.setlocale(locale.LC_ALL),
    "numpy": lambda numpy: [numpy.get_printoptions(), numpy.geterr()],
    **dict.fromkeys(["loguru", "ml_dtypes", "tqdm", "xdsl"], lambda package: None),
}
_CALLS_C = frozenset(["ctypes", "_ctypes", "cffi", "_cffi_backend"])
_MOST_FUNCTIONS = 1500  # following that many takes about a tenth of a second
_MOST_OBJECTS = 20_000  # and so does describing that many
_DEEPEST = 6
_IMPORT = opmap["IMPORT_NAME"]


def known_settings(packages: Collection[str]) -> dict[str, object]:
    found = {x: _KNOWN[x](modules[x]) for x in _KNOWN if x in packages and x in modules}
    return {name: each for name, each in found.items() if each is not None}


def is_followed(module: object) -> bool:
    return is_foreign(module) and package_of(module) not in _KNOWN


def calls_c(packages: Collection[str]) -> bool:
    return not _CALLS_C.isdisjoint(packages)


def is_compiled(item: object) -> bool:
    """Whether a function or class of a library or of the user's is compiled code."""
    module = getattr(item, "__module__", None)
    if not is_followed(module):
        return False
    if isinstance(item, type):
        methods = (WrapperDescriptorType, MethodDescriptorType)
        if any(isinstance(x, methods) and x.__objclass__ is item for x in vars(item).values()):
            return True
    path = file_of(modules.get(str(module))) or ""
    return isinstance(item, BuiltinFunctionType) or path.endswith(tuple(EXTENSION_SUFFIXES))


def is_data(value: object, depth: int = 0) -> bool:
    """An empty container is none, so that a memo of objects stays unseen as it fills."""
    if type(value) in PLAIN:
        return True
    if not isinstance(value, (dict, list, tuple, set, frozenset)) or depth > _DEEPEST:
        return False
    if is_foreign(type(value).__module__):
        return False
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return bool(depth or items) and all(is_data(each, depth + 1) for each in items)


def held_by(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


class Libraries:
    """Follows the functions and classes of libraries to the variables that they name."""

    def __init__(self) -> None:
        self.unseen = ""
        """In words, the first code whose state cannot be found. Nothing is followed after that."""
        self.packages: set[str] = set()
        """The top-level names of the modules that the code names, Python's own included."""
        self._found: dict[str, Callable[[], object]] = {}
        self._pending: list[Any] = []
        self._seen: dict[int, object] = {}
        self._holders: list[tuple[Any, set[str]]] = []  # classes and modules, and what is taken
        self._named = {"__new__", "__init__", "__call__"}
        self._functions = 0
        self._held: set[int] = set()  # the objects in the variables, but for tuples

    def follow(
        self, definitions: list[Any], words: Collection[str]
    ) -> dict[str, Callable[[], object]]:
        """By its full name, what gets the value of each variable that no earlier call has found.

        The `words` are the names in the user's code.
        """
        self._named.update(words)
        self._pending += definitions
        self._found = {}
        self._take_members()
        while self._pending and not self.unseen:
            while self._pending and not self.unseen:
                item = self._pending.pop()
                if id(item) not in self._seen:
                    self._seen[id(item)] = item
                    self._enter(item)
            self._take_members()
        return self._found

    def _enter(self, item: Any) -> None:
        if isinstance(item, ModuleType):
            self._holders.append((item, set()))
        elif is_compiled(item):
            self.unseen = f"`{item.__module__}.{getattr(item, '__name__', '')}` is compiled code"
        elif isinstance(item, type):
            self._holders.append((item, set()))
            self._pending += [x for x in (type(item), *item.__bases__) if is_followed(x.__module__)]
        elif isinstance(item, FunctionType):
            self._enter_function(item)
        if not isinstance(item, (type, ModuleType)) and hasattr(item, "__wrapped__"):
            self._pending.append(item.__wrapped__)

    def _enter_function(self, function: FunctionType) -> None:
        code, space = function.__code__, function.__globals__
        home = str(space.get("__name__"))
        if not is_followed(home):
            return
        self._functions += 1
        if self._functions > _MOST_FUNCTIONS:
            self.unseen = f"too much of `{package_of(home)}` can be reached to follow it all"
        title = f"{home}.{code.co_qualname}"
        names = {name for each in _codes_in(code) for name in each.co_names}
        self._named |= names
        for key in sorted(names & space.keys()):
            self._take(f"{home}.{key}", partial(space.get, key))
        for key, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._take(f"{title}.{key}", partial(held_by, cell))
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for number, value in enumerate(defaults):
            if type(value) not in PLAIN:
                self._take(f"{title}, default {number}", partial(defaults.__getitem__, number))
        for key in vars(function):
            if not key.startswith("__"):
                self._take(f"{title}.{key}", partial(vars(function).get, key))
        if any(_IMPORT in each.co_code[::2] for each in _codes_in(code)):
            for name, level in names_in(code).imports:
                name = absolute(name, level, space.get("__package__") or "")
                if name in modules:
                    self._take(name, partial(modules.get, name))

    def _take_members(self) -> None:
        """Of a class, the methods that Python calls for operators count too."""
        for holder, taken in self._holders:
            members, is_class = vars(holder), isinstance(holder, type)
            title = f"{holder.__module__}.{holder.__qualname__}" if is_class else holder.__name__
            keys = self._named & members.keys()
            if is_class and not taken:
                keys |= {key for key, x in members.items() if key[:2] == "__" and callable(x)}
            for key in sorted(keys - taken):
                if not key.startswith("__") or callable(members[key]):
                    self._take(f"{title}.{key}", partial(members.get, key))
            taken |= keys

    def _take(self, title: str, get: Callable[[], object]) -> None:
        value: Any = get()
        if isinstance(value, (staticmethod, classmethod)):
            value = value.__func__
        elif isinstance(value, (property, cached_property)):
            value = value.fget if isinstance(value, property) else value.func
        if isinstance(value, ModuleType):
            module = value.__name__
        elif _is_definition(value):
            module = getattr(value, "__module__", None) or ""
        else:
            if not title.rpartition(".")[2].startswith("__"):
                self._found[title] = get
                self._count(title, value)
            return
        self.packages.add(package_of(module))
        if is_followed(module) or isinstance(value, FunctionType):
            self._pending.append(value)

    def _count(self, title: str, value: object) -> None:
        """A framework's variable may lead to every object of the program."""
        pending, tuples = [value], set[int]()
        while pending and not self.unseen:
            item = pending.pop()
            seen = tuples if type(item) is tuple else self._held
            if id(item) in seen or issubclass(type(item), (type, ModuleType)):
                continue
            seen.add(id(item))
            inner = item.__closure__ if type(item) is FunctionType else gc.get_referents(item)
            pending += filter(gc.is_tracked, inner or ())
            if len(self._held) > _MOST_OBJECTS:
                self.unseen = f"`{title}` leads to too many objects to follow them all"


def _is_definition(value: object) -> bool:
    """Whether it is code, and no object whose fields may change."""
    if isinstance(value, (MethodType, BuiltinFunctionType)):
        return isinstance(value.__self__, (ModuleType, type)) or value.__self__ is None
    with suppress(Exception):  # a proxy may raise anything
        return isinstance(getattr(value, "__qualname__", None), str)
    return False


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _codes_in(each)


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
