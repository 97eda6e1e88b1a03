"""What every attribute shares: interning, measures of nesting, and the spelling protocol."""

from __future__ import annotations

import re
from typing import Any, Final, cast

from ..limits import MAX_NESTING

# An attribute that expands to more nested attributes than this prints through an alias, so that
# aliases which double at each step stay small in the output too.
_HEAVY: Final = 100_000


class Speller:
    """Decides how the attributes nested in another are written."""

    def __init__(self, hex_above: int, elide_above: int) -> None:
        self.hex_above = hex_above
        self.elide_above = elide_above

    def spell(self, attribute: Attribute) -> str:
        raise NotImplementedError

    def spell_bare(self, attribute: Attribute) -> str:
        """Spell an attribute without its default type, `i64` or `f64`."""
        raise NotImplementedError

    def spell_location(self, location: Attribute) -> str:
        """Spell a location without its `loc(...)`."""
        raise NotImplementedError

    def distinct_id(self, identity: str) -> str:
        raise NotImplementedError

    def resource_name(self, origin: str, name: str) -> str:
        raise NotImplementedError


class Attribute:
    """A constant. Make one with its class's `get`; equal attributes are the same object."""

    def __init__(self) -> None:
        self._key: tuple[Any, ...] = ()
        self._depth = 0
        self._weight = 0
        self._alias = ""
        self._alias_depth = 0

    def _spell(self, speller: Speller) -> str:
        raise NotImplementedError

    def _spell_bare(self, speller: Speller) -> str:
        return self._spell(speller)

    def _alias_name(self) -> str:
        """The stem of this attribute's alias, with its sigil; empty if it prints in place."""
        return ""

    def __str__(self) -> str:
        from ..text.aliases import spell_alone

        return spell_alone(self)

    def __repr__(self) -> str:
        text = str(self)
        return f"{type(self).__name__}({text if len(text) < 200 else text[:200] + '...'})"

    def __reduce__(self) -> tuple[Any, ...]:
        return unique, (self._key,)


class Type(Attribute):
    """The type of a value. A type is also an attribute."""


class TypedAttr(Attribute):
    """An attribute that has a type, and so can be the value of a constant."""

    def __init__(self, type: Type) -> None:
        super().__init__()
        self.type = type


_INTERNED: Final[dict[tuple[Any, ...], Attribute]] = {}


def unique(key: tuple[Any, ...]) -> Any:
    """Return the one attribute for `key`: its class, then its constructor's arguments."""
    found = _INTERNED.get(key)
    if found is not None:
        return found
    made = cast(Attribute, key[0](*key[1:]))
    made._key = key
    _measure(made, key)
    if made._depth > MAX_NESTING:
        raise ValueError(f"attributes and types may nest at most {MAX_NESTING} deep")
    made._alias = made._alias_name()
    if not made._alias and made._weight > _HEAVY:
        made._alias = "!type" if isinstance(made, Type) else "#attr"
    if made._alias:
        made._weight = 0
        made._alias_depth = max(made._alias_depth, 1)
    return _INTERNED.setdefault(key, made)


def _measure(parent: Attribute, items: tuple[Any, ...]) -> None:
    for item in items:
        if isinstance(item, Attribute):
            if not item._key:
                raise TypeError(f"make a {type(item).__name__} with its `get`, not by calling it")
            parent._depth = max(parent._depth, item._depth + 1)
            if item._depth > 1:
                parent._weight += item._weight + len(item._key)
            if item._alias_depth:
                parent._alias_depth = max(parent._alias_depth, item._alias_depth + 1)
        elif isinstance(item, tuple):
            _measure(parent, item)


def nested_attributes(attribute: Attribute) -> list[Attribute]:
    """Return the attributes and types directly inside `attribute`."""
    found: list[Attribute] = []
    _collect(attribute._key, found)
    return found


def _collect(items: tuple[Any, ...], found: list[Attribute]) -> None:
    for item in items:
        if isinstance(item, Attribute):
            found.append(item)
        elif isinstance(item, tuple):
            _collect(item, found)


_NEEDS_ESCAPE: Final = re.compile(r"[^ !#-\[\]-~]")
_BARE_NAME: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")


def _escape(match: re.Match[str]) -> str:
    if match[0] == "\\":
        return "\\\\"
    return "".join([f"\\{byte:02X}" for byte in match[0].encode("utf-8", "surrogateescape")])


def quote(text: str) -> str:
    """Write `text` as an MLIR string literal."""
    return '"' + _NEEDS_ESCAPE.sub(_escape, text) + '"'


def quote_if_needed(name: str) -> str:
    """Write a key or symbol name, in quotes unless it is a bare identifier."""
    return name if _BARE_NAME.fullmatch(name) else quote(name)
