"""A digest of declarations that is the same in every process."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any, Final

from ..attributes.base import Attribute

_DEEPEST: Final = 100
_MEMOS: Final = ("_compiled", "_unions")  # fields that fill up with use


def digest_of(declarations: object) -> str:
    """Covers nested data, and of a function its name and the data that it has captured.

    The text of functions is left to the digests of their modules.
    """
    return _describe([declarations], {}, 0)


def _describe(item: Any, seen: dict[int, tuple[object, str]], depth: int) -> str:
    """`seen` keeps each object alive, with its digest, so that a shared one is visited once."""
    if item is None or isinstance(item, (bool, int, float, str, bytes, range)):
        return repr(item)
    if isinstance(item, Attribute):
        return str(item)
    if isinstance(item, ModuleType):
        return item.__name__
    if id(item) not in seen:
        name = getattr(item, "__qualname__", type(item).__qualname__)
        seen[id(item)] = item, name
        parts = [_describe(x, seen, depth + 1) for x in _parts(item)] if depth < _DEEPEST else []
        if isinstance(item, (set, frozenset)):
            parts.sort()
        text = f"{name}({', '.join(parts)})".encode("utf-8", "surrogatepass")
        seen[id(item)] = item, hashlib.sha256(text).hexdigest()
    return seen[id(item)][1]


def _parts(item: Any) -> list[Any]:
    if isinstance(item, Mapping):
        return [*item, *item.values()]
    if isinstance(item, (list, tuple, set, frozenset)):
        return list(item)
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, MethodType):
        return [item.__self__]
    if isinstance(item, FunctionType):
        cells = [each for each in item.__closure__ or () if _is_filled(each)]
        return [item.__defaults__, item.__kwdefaults__, *[each.cell_contents for each in cells]]
    if isinstance(item, type):
        return []
    if hasattr(item, "pattern"):  # a regular expression
        return [item.pattern]
    if type(item).__module__.endswith((".declare.dialect", ".tables.dialect", ".core.context")):
        return [getattr(item, "name", "")]  # these fill up as they are used
    names: Any = getattr(item, "__mypyc_attrs__", None) or getattr(item, "__dict__", ())
    return [(x, getattr(item, x, None)) for x in sorted(names) if x not in _MEMOS]


def _is_filled(cell: Any) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True
