"""Digests of the code that a pipeline runs: ours, and that of plugins and what they import."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache, lru_cache
from hashlib import sha256
from importlib.machinery import EXTENSION_SUFFIXES
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ...ir import Context
from ...ir.body.portable import Uncacheable
from ..origins import OURS, is_foreign, is_ours
from ..pipeline.container import OpPassManager, passes_in
from ..pipeline.passes import FunctionPass, Pass, options_of
from ..pipeline.registry import PLUGIN_PREFIX
from ..user_code.description import UserCode
from ..user_code.modules import (
    argument_of,
    file_of,
    imports_in,
    locate,
    needed_by,
    nodes_of,
    walk,
)

_FOLDERS = ("ir", "instrument", "engine", "passes")
_PLAIN = (bool, int, float, str, bytes, type(None))
_DEEPEST = 8

# By path: how a module was imported, and what its file held when we first saw that import.
_FIRST_SEEN: dict[str, tuple[object, bytes]] = {}


class Code(NamedTuple):
    """A pipeline's digest, and whether its plugins ask locations for their lines or files."""

    digest: bytes
    reads_lines: bool
    reads_files: bool


def code_of(manager: OpPassManager, context: Context) -> Code:
    """Raises `Uncacheable` if options and files do not say all that the passes will do."""
    roots: list[Any] = []
    description = _describe_pipeline(manager, roots)
    code = UserCode(context, roots)
    dialects = [(each.name, each.digest) for each in code.dialects]
    extra = (_our_digest(), description, dialects, sorted(_Modules(code.plugins()).digests))
    return _code(code.definitions, code.modules(), extra)


def registered_code() -> Code:
    """Of all that the text of a dynamic pipeline can name."""
    nameable = UserCode.nameable()
    return _code(nameable, {x.__module__ for x in nameable if is_foreign(x.__module__)}, None)


def _code(definitions: list[Any], names: set[str], extra: object) -> Code:
    foreign = [each for each in definitions if not is_ours(str(each.__module__))]
    for each in foreign:
        if not is_foreign(each.__module__):
            raise Uncacheable(f"a `{each.__qualname__}` object hides the code that it runs")
    stock = {x.__module__ for x in definitions if isinstance(x, type) and x not in foreign}
    modules = _Modules(names, [library for name in stock for library in _libraries(name)])
    parts = (extra, [each.__qualname__ for each in foreign], sorted(modules.digests))
    return Code(
        sha256(ascii(parts).encode()).digest(),
        not modules.words.isdisjoint(("line", "end_line")),
        "file" in modules.words,
    )


@cache
def _libraries(module: str) -> list[str]:
    """What the module of a stock pass imports."""
    content = _read(file_of(sys.modules[module]) or "")
    return [name for name, level in imports_in(content) if not level]


def _describe_pipeline(manager: OpPassManager, roots: list[Any]) -> list[Any]:
    return [str(manager), *[_describe_pass(each, roots) for each in passes_in(manager)]]


def _describe_pass(instance: Pass, roots: list[Any]) -> list[Any]:
    state = Pass.__getstate__(instance)
    source: Any = type(instance)
    if source is FunctionPass:
        source, state = state["_function"], {}
    if not isinstance(source, (type, FunctionType)) or "<locals>" in source.__qualname__:
        raise Uncacheable(f"pass '{instance.name}' is not defined at the top level of a module")
    options = options_of(instance)
    others = {name: state[name] for name in sorted(state) if name not in options}
    for name, value in others.items():
        try:
            others[name] = _describe_state(value, roots, 0)
        except TypeError:
            problem = f"pass '{instance.name}' has state outside its options: `{name}`"
            raise Uncacheable(problem) from None
    roots.append(source)
    values = [_describe_option(value, roots) for value in options.values()]
    loaded = _loaded(source, source.__module__, 0) if is_foreign(source.__module__) else None
    return [source.__qualname__, loaded, values, others]


def _describe_state(value: Any, roots: list[Any], depth: int) -> object:
    """A constant, or a tuple that may also hold classes and plain objects, as a wrapper's does.

    Raises `TypeError` for anything else.
    """
    if type(value) in _PLAIN:
        return value
    if depth < _DEEPEST and (type(value) is tuple or (depth and type(value) is list)):
        return [_describe_state(each, roots, depth + 1) for each in value]
    kind = value if isinstance(value, type) else type(value)
    is_named = is_foreign(kind.__module__) and "<locals>" not in kind.__qualname__
    if not (is_named and 0 < depth < _DEEPEST):
        raise TypeError(kind)
    state: object = None
    if isinstance(value, Enum):
        state = value.name
    elif value is not kind:
        reduced: list[Any] = [*value.__reduce_ex__(2), None]
        _, arguments, fields, *items = reduced
        if arguments != (kind,) or any(items) or not isinstance(fields or {}, dict):
            raise TypeError(kind)
        state = _describe_state(sorted((fields or {}).items()), roots, depth + 1)
    library = locate(kind.__module__.partition(".")[0])
    if library.is_installed:
        return [kind.__module__, kind.__qualname__, state, *map(_stamp, library.extent)]
    roots.append(kind)
    return [kind.__qualname__, state, _loaded(kind, kind.__module__, 0)]


def _describe_option(value: object, roots: list[Any]) -> object:
    if isinstance(value, OpPassManager):
        return _describe_pipeline(value, roots)
    if isinstance(value, (list, tuple)):
        return [_describe_option(each, roots) for each in value]
    if isinstance(value, Enum):
        return value.name
    if not isinstance(value, _PLAIN):
        raise Uncacheable(f"an option holds a {type(value).__name__}")
    return value


@cache
def _our_digest() -> bytes:
    """The sources say more than a version does, and compiled modules are made from them."""
    digest = sha256(sys.version.encode())
    for folder in _FOLDERS:
        __import__(f"{OURS}.{folder}")
        for path in _files(sys.modules[f"{OURS}.{folder}"].__path__[0], (".py", ".json")):
            digest.update(sha256(_read(path)).digest())
    return digest.digest()


def _files(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from [os.path.join(parent, name) for name in sorted(names) if name.endswith(suffixes)]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Uncacheable(f"its code in '{path}' cannot be read: {error.strerror}") from None


class _Modules:
    """Some modules and all that they import, or may import later, without importing any."""

    def __init__(self, roots: set[str], imported: Sequence[str] = ()) -> None:
        self.digests: set[bytes] = set()
        self.words: set[str] = set()
        self._used: set[str] = set()
        self._files: list[tuple[str, tuple[object, ...]]] = []
        self._packages = {name.partition(".")[0] for name in roots}
        for name in roots:
            if file_of(sys.modules.get(name)) is None:
                raise Uncacheable(f"the code of module '{name}' has no file")
        walk([*roots, *imported], self._add)
        for name, file in self._files:
            # A script's other variables, such as its input, are nothing to its passes.
            values = list(vars(sys.modules[name]).items()) if name in sys.modules else []
            used = {key: x for key, x in values if key in self._used or callable(x)}
            self.digests.add(sha256(ascii((file, _namespace(used, name, 0))).encode()).digest())

    def _add(self, name: str) -> list[str]:
        """Digest one module, and return the names of those that it leads to."""
        top = name.partition(".")[0]
        library = locate(top)
        if top not in self._packages and library.is_installed:
            self.digests.update(map(_stamp, library.extent))
            return []
        place = locate(name)
        path = place.path
        if path is None:
            return []
        content = _read(path)
        digest, source = sha256(content).digest(), content if path.endswith(".py") else b""
        try:
            words, used = _names_in(source)
        except (SyntaxError, ValueError) as error:
            raise Uncacheable(f"some of its code does not parse: {error}") from None
        self.words |= words
        self._used |= used
        module, first = sys.modules.get(name), digest
        if module is not None:
            # The code that runs may be older than its file.
            spec = vars(module).get("__spec__")
            if path not in _FIRST_SEEN or _FIRST_SEEN[path][0] is not spec:
                _FIRST_SEEN[path] = (spec, digest)
            first = _FIRST_SEEN[path][1]
        own = os.path.basename(path) if name.startswith(PLUGIN_PREFIX) else name
        self._files.append((name, (own, digest, first)))
        return needed_by(name, place, source)


@cache
def _stamp(place: str) -> bytes:
    """A library is too large to read, so the sizes and times of its files stand for it."""
    paths = [place] if os.path.isfile(place) else _files(place, (".py", *EXTENSION_SUFFIXES))
    stats = [(path, os.stat(path)) for path in paths if os.path.exists(path)]
    return sha256(ascii([(path, x.st_size, x.st_mtime_ns) for path, x in stats]).encode()).digest()


@lru_cache(1024)
def _names_in(source: bytes) -> tuple[set[str], set[str]]:
    """A file's attribute names, and all the names in its functions."""
    import ast

    words: set[str] = set()
    used: set[str] = set()
    for node in nodes_of(source):
        if isinstance(node, (ast.FunctionDef, ast.Lambda)):
            used.update([getattr(x, "id", "") or getattr(x, "attr", "") for x in ast.walk(node)])
        elif isinstance(node, ast.Attribute):
            words.add(node.attr)
        elif isinstance(node, ast.Call):
            words.update(argument_of(node, "attrgetter").split("."))
    return words, used


def _namespace(names: Any, module: str, depth: int) -> list[Any]:
    rows = [(name, _loaded(each, module, depth + 1)) for name, each in list(names.items())]
    is_hidden = {name for name, _ in rows if name.startswith("__") and not callable(names[name])}
    return [row for row in rows if row[1] is not None and row[0] not in is_hidden]


def _loaded(item: Any, module: str, depth: int) -> object:
    """A module's functions and constants as they are in this process; `None` for all else."""
    if depth > _DEEPEST:
        return None
    if type(item) in _PLAIN:
        return hex(item) if type(item) is int else ascii(item)
    if isinstance(item, (tuple, frozenset)):
        parts = [ascii(_loaded(each, module, depth + 1)) for each in item]
        return parts if isinstance(item, tuple) else sorted(parts)
    if isinstance(item, CodeType):
        return item.co_code, item.co_names, _loaded(item.co_consts, module, depth)
    if isinstance(item, (staticmethod, classmethod, property)):
        return _loaded(getattr(item, "fget", None) or getattr(item, "__func__", 0), module, depth)
    if isinstance(item, FunctionType):
        return _loaded((item.__code__, item.__defaults__), module, depth)
    if isinstance(item, type) and item.__module__ == module:
        return _namespace(vars(item), module, depth)
    return None
