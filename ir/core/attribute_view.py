"""`op.attributes`."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING

from ..attributes.base import Attribute
from .checks import visible_signature

if TYPE_CHECKING:
    from .operations import Operation


class AttributeView(MutableMapping[str, Attribute]):
    """An operation's properties and other attributes, by name. Edits reach the operation."""

    __slots__ = ("_op",)

    def __init__(self, op: Operation) -> None:
        self._op = op

    def __getitem__(self, name: str) -> Attribute:
        return visible_signature(self._op).entries[name]

    def __setitem__(self, name: str, value: object) -> None:
        self._op.set_attribute(name, value)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._op.remove_attribute(name)

    def clear(self) -> None:
        """Remove all attributes. Those with a declared default return to it."""
        for name in list(self):
            self._op.remove_attribute(name)

    def __iter__(self) -> Iterator[str]:
        return iter(visible_signature(self._op).entries)

    def __len__(self) -> int:
        return len(visible_signature(self._op).entries)

    def __repr__(self) -> str:
        return repr(dict(self))
