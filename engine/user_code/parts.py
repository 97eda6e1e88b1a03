"""Naming a value by the way to it: from a variable, into containers, and into new ones."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

_LONGEST_PATH = 5

Place = tuple[object, tuple[object, ...], bool]
"""A name, a path into its value, and whether all that lies deeper is meant too."""


class Step(Enum):
    """A way into a container. A constant key or position is a step too."""

    EACH = "iteration"
    ANY = "a subscript"


class Field(NamedTuple):
    """A step from an object to one of its own attributes."""

    name: str


class Part(NamedTuple):
    """What lies along a `path` inside the value of a `name`, perhaps put into new containers.

    A global or an attribute has its plain name, whatever holds it. Other names are pairs, such as
    a function and one of its locals.
    """

    name: object
    path: tuple[object, ...] = ()
    wraps: tuple[object, ...] = ()
    """The steps that lead to it through the new containers."""
    is_copy: bool = False
    """Whether the innermost of those is a copy of its own container, with that one's order."""


Parts = frozenset[Part]


def _leads_to(step: object, wrap: object) -> bool:
    """Whether a step into a new container may find what was put there by `wrap`."""
    if type(step) is int and type(wrap) is int:
        return step == wrap or step < 0
    return type(step) is not Field and not (step is Step.EACH and wrap is Step.ANY)


def inside(parts: Iterable[Part], step: object) -> Parts:
    return frozenset(
        Part(x.name, x.path, x.wraps[1:], x.is_copy and len(x.wraps) > 1)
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
    if left > 0 and is_order and part.is_copy and (is_deep or left == 1):
        return part.name, part.path[:-1], is_deep
    if left > 0 and not is_deep:
        return None
    whole = part.path + path[len(part.wraps) :]
    return part.name, whole[:_LONGEST_PATH], is_deep or len(whole) > _LONGEST_PATH
