"""A digest of declarations that is the same in every process."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ..attributes.base import Attribute


def digest_of(declarations: object) -> str:
    """Covers data at any depth, and of a function its name and the data that it has captured.

    The text of functions is left to the digests of their modules.
    """
    return hashlib.sha256(_describe(declarations, {}).encode("utf-8", "surrogatepass")).hexdigest()


def _describe(item: Any, open_items: dict[int, None]) -> str:
    if item is None or isinstance(item, (bool, int, float, str, bytes, range)):
        return repr(item)
    if isinstance(item, Attribute):
        return str(item)
    if isinstance(item, ModuleType):
        return item.__name__
    if id(item) in open_items:
        return "..."
    open_items[id(item)] = None
    parts = [_describe(each, open_items) for each in _parts(item)]
    del open_items[id(item)]
    if isinstance(item, (set, frozenset)):
        parts.sort()
    name = getattr(item, "__qualname__", type(item).__qualname__)
    return f"{name}({', '.join(parts)})"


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
    # Our own classes keep what they work out on first use in private fields.
    is_ours = type(item).__module__.startswith(__name__.partition(".")[0] + ".")
    names: Any = getattr(item, "__mypyc_attrs__", None) or getattr(item, "__dict__", ())
    return [(x, getattr(item, x, None)) for x in sorted(names) if not (is_ours and x[0] == "_")]


def _is_filled(cell: Any) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True
