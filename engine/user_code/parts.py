"""Naming a value by the way to it: from a variable, into containers, and into new ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from enum import Enum
from types import FunctionType, MappingProxyType, MemberDescriptorType
from typing import Any, NamedTuple

from .values import MISSING, PLAIN

_SEQUENCES = (list, tuple, deque)
_SETS = (set, frozenset)
_MAPPINGS = (dict, MappingProxyType)
_LONGEST_PATH = 5

Place = tuple[object, tuple[object, ...], bool]
"""A name, a path into its value, and whether all that lies deeper is meant too."""


class Step(Enum):
    """A way into a container. A constant key or position is a step too."""

    EACH = "iteration"
    ANY = "a subscript"


class Part(NamedTuple):
    """What lies along a `path` inside the value of a `name`, perhaps put into new containers.

    A global, an attribute and a closure's variable have their plain names, whatever holds them. A
    local is a pair with its code, and an argument or the `RESULT` of a call one with the callee.
    """

    name: object
    path: tuple[object, ...] = ()
    wraps: tuple[object, ...] = ()
    """The steps that lead to it through the new containers."""
    keeps_order: bool = False
    """Whether the innermost of those has the order of the container that it was taken from."""


Parts = frozenset[Part]


def _leads_to(step: object, wrap: object) -> bool:
    """Whether a step into a new container may find what was put there by `wrap`."""
    if type(step) is int and type(wrap) is int:
        return step == wrap or step < 0
    return not (step is Step.EACH and wrap is Step.ANY)


def inside(parts: Iterable[Part], step: object) -> Parts:
    return frozenset(
        Part(x.name, x.path, x.wraps[1:], x.keeps_order and len(x.wraps) > 1)
        if x.wraps
        else Part(x.name, (*x.path, step))
        for x in parts
        if not x.wraps or _leads_to(step, x.wraps[0])
    )


def wrapped(parts: Iterable[Part], *steps: object) -> Parts:
    return frozenset(x._replace(wraps=(*steps, *x.wraps)) for x in parts)


def copied(parts: Parts) -> Parts:
    """A new container with the same items."""
    old = [x for x in parts if not x.wraps]
    items = [Part(x.name, (*x.path, Step.EACH), (Step.EACH,), True) for x in old]
    return parts.difference(old).union(items, wrapped(inside(old, Step.ANY), Step.ANY))


def named(name: object) -> Parts:
    return frozenset([Part(name)])


def through(part: Part, path: tuple[object, ...], is_deep: bool, is_order: bool) -> Place | None:
    """Where a path into a part leads. It is `None` if that is a new container."""
    if not all(map(_leads_to, path, part.wraps)):
        return None
    left = len(part.wraps) - len(path)
    if left > 0 and is_order and part.keeps_order and (is_deep or left == 1):
        return part.name, part.path[:-1], is_deep
    if left > 0 and not is_deep:
        return None
    whole = part.path + path[len(part.wraps) :]
    return part.name, whole[:_LONGEST_PATH], is_deep or len(whole) > _LONGEST_PATH


def along(values: list[Any], path: Iterable[object], is_deep: bool, has_views: bool) -> list[Any]:
    """The objects at the end of a path. If it `has_views`, a part of an array is that array."""
    for step in path:
        values = [x for each in values for x in _items_of(each, step, has_views)]
        values = [each for each in values if type(each) not in PLAIN]
    found = {id(each): each for each in values}
    pending = values.copy() if is_deep else []
    while pending:
        each = pending.pop()
        inner = [*_items_of(each, Step.EACH, False), *_items_of(each, Step.ANY, False)]
        if isinstance(type(each).__repr__, FunctionType):  # its text may show them
            inner += fields_of(each).values()
        new = {id(x): x for x in inner if type(x) not in PLAIN and id(x) not in found}
        found |= new
        pending += new.values()
    return list(found.values())


def _items_of(value: Any, step: object, has_views: bool) -> Iterable[Any]:
    if isinstance(value, _MAPPINGS):
        if step is Step.EACH:
            return value.keys()
        is_key = not isinstance(step, Step) and step in value
        return [value[step]] if is_key else value.values()
    if isinstance(value, _SEQUENCES) and type(step) is int:
        return [value[step]] if -len(value) <= step < len(value) else []
    if isinstance(value, (*_SEQUENCES, *_SETS)):
        return value
    return [value] if has_views and hasattr(type(value), "__array_interface__") else []


def fields_of(value: Any) -> dict[str, Any]:
    fields = dict(getattr(value, "__dict__", ()))
    if isinstance(value, tuple):
        return fields | dict(zip(getattr(type(value), "_fields", ()), value, strict=False))
    for base in type(value).__mro__:
        members = vars(base).items() if "__slots__" in vars(base) else ()
        slots = [key for key, x in members if isinstance(x, MemberDescriptorType)]
        fields |= {key: getattr(value, key, MISSING) for key in slots}
    return fields
