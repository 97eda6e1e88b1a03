"""What every attribute shares: interning, measures of nesting, and the spelling protocol."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, cast

from ..blobs import Blob
from ..compiling import mypyc_attr
from ..limits import MAX_NESTING
from .interning import InternTable

if TYPE_CHECKING:
    from mypy_extensions import i64
from ..regex import regex
from ..utf8 import encode

# Aliases that double at each step must stay small in the output too. So an attribute is split, and
# its parts print through aliases, if its text is this long and this many times its longest chain.
_HEAVY: Final = 1_000_000
_REPETITIVE: Final = 64

# An attribute with a blob, or with more bytes than this, is freed as soon as nothing holds it.
_LARGE: Final = 4096
_MOST_BULK: Final = 1 << 40
# The others stay for a while, as most are soon made again. About this many bytes of them do,
# during a run and between two.
_MOST_HELD: Final = 64_000_000
_MOST_KEPT: Final = 8_000_000
_OVERHEAD: Final = 500


def require(value: object, kind: type[Any], role: str) -> None:
    """Raise the `TypeError` that compiled code would, before anything has changed."""
    if not isinstance(value, kind):
        raise TypeError(f"{role} must be of type {kind.__name__}, not {type(value).__name__}")


def require_all(values: tuple[object, ...], kind: type[Any], role: str) -> None:
    for each in values:
        require(each, kind, role)


class Speller:
    """Decides how the attributes nested in another are written."""

    def __init__(self, hex_above: int, elide_above: int, pretty_locations: bool) -> None:
        self.hex_above = hex_above
        self.elide_above = elide_above
        self.pretty_locations = pretty_locations

    def bit_layout(self) -> str:
        raise NotImplementedError

    def spell(self, attribute: Attribute) -> str:
        raise NotImplementedError

    def spell_bare(self, attribute: Attribute) -> str:
        """Spell an attribute without its default type, `i64` or `f64`."""
        raise NotImplementedError

    def spell_location(self, location: Attribute) -> str:
        """Spell a location without its `loc(...)`."""
        raise NotImplementedError

    def distinct_id(self, identity: str, has_value: bool) -> str:
        raise NotImplementedError

    def resource_name(self, name: str, blob: Blob | None, alignment: int) -> str:
        raise NotImplementedError

    def hex_digits(self, blob: Blob) -> str:
        raise NotImplementedError


class Alone:
    """How `str` spells an attribute. That takes the printer, so `ir/wiring.py` supplies it."""

    spell: Callable[[Attribute], str]
    spell_briefly: Callable[[Attribute], str]


ALONE: Final = Alone()


@mypyc_attr(weakrefs=True)
class Attribute:
    """A constant. Make one with its class's `get`; equal attributes are the same object."""

    def __init__(self) -> None:
        self._key: tuple[Any, ...] = ()
        self._depth = 0
        # Rough lengths of its text: in full, and along its longest chain of nested parts.
        self._weight = 0
        self._chain = 0
        self._bulk = 0  # see `bulk`
        self._is_split = False
        self._has_symbol_refs = False
        self._alias = ""
        self._alias_depth = 0

    def _spell(self, speller: Speller) -> str:
        raise NotImplementedError

    def _spell_bare(self, speller: Speller) -> str:
        return self._spell(speller)

    def _measure_more(self) -> None:
        """Correct the measures that its key has given it."""

    def _alias_name(self) -> str:
        """The stem of this attribute's alias, with its sigil; empty if it prints in place."""
        return ""

    def __str__(self) -> str:
        return ALONE.spell(self)

    def __repr__(self) -> str:
        text = ALONE.spell_briefly(self)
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


class _Held:
    """Roughly how many bytes the table's recent attributes take."""

    def __init__(self) -> None:
        self.size = 0
        self.most = _MOST_HELD

    def keep_under(self, limit: int) -> None:
        if self.size > limit:
            self.size = 0
            _LIVE.let_go()


_LIVE: Final = InternTable()
_HELD: Final = _Held()
_BY_KEY: Final[dict[tuple[Any, ...], Attribute]] = _LIVE.recent


def trim_attributes(needed: int) -> None:
    """Let go of what earlier IR has left. That of the next may take `needed` bytes, or a few MB."""
    _HELD.most = max(_MOST_HELD, needed)
    _HELD.keep_under(_MOST_KEPT)


def unique(key: tuple[Any, ...]) -> Any:
    """Return the one attribute for `key`: its class, then its constructor's arguments."""
    return _BY_KEY.get(key) or adopt(cast(Attribute, key[0](*key[1:])), key)


def interned(key: tuple[Any, ...]) -> Attribute | None:
    """With `adopt`, `unique` in two steps, between which compiled code can construct directly."""
    return _BY_KEY.get(key)


def adopt(made: Attribute, key: tuple[Any, ...]) -> Attribute:
    """Return `made`, unless an equal attribute is alive."""
    made._key = key
    own = _measure(made, key)
    made._measure_more()
    made._weight += own
    made._chain += own
    if made._depth > MAX_NESTING:
        raise ValueError(f"attributes and types may nest at most {MAX_NESTING} deep")
    if made._weight > max(_HEAVY, _REPETITIVE * made._chain):
        made._is_split = True
        made._weight = made._chain = own
        made._alias_depth = max(made._alias_depth, 2)
    made._alias = made._alias_name()
    if made._alias:
        made._weight = made._chain = 0
        made._alias_depth = max(made._alias_depth, 1)
    if made._bulk or own > _LARGE:
        made._bulk = min(made._bulk + own, _MOST_BULK)
    found: Attribute = _LIVE.intern(key, made, made._bulk > 0)
    if not found._bulk:
        _HELD.size += own + _OVERHEAD
        _HELD.keep_under(_HELD.most)
    return found


def _measure(parent: Attribute, items: tuple[Any, ...]) -> int:
    """Add the measures of the attributes in `items` to `parent`; return the length of the rest."""
    own = 4 * len(items)
    for item in items:
        if isinstance(item, str):  # first, as the test for an attribute is slow to fail
            own += len(item)
        elif isinstance(item, tuple):
            own += _measure(parent, item)
        elif isinstance(item, Attribute):
            if not item._key:
                raise TypeError(f"make a {type(item).__name__} with its `get`, not by calling it")
            parent._depth = max(parent._depth, item._depth + 1)
            parent._weight += item._weight
            parent._bulk += item._bulk
            parent._chain = max(parent._chain, item._chain)
            parent._has_symbol_refs = parent._has_symbol_refs or item._has_symbol_refs
            if item._alias_depth:
                # MLIR wraps a type that stands as an attribute, which makes one level more.
                is_wrapped = isinstance(item, Type) and not isinstance(parent, (Type, TypedAttr))
                depth = item._alias_depth + (2 if is_wrapped else 1)
                parent._alias_depth = max(parent._alias_depth, depth)
        elif isinstance(item, bytes):
            own += len(item)
        elif type(item) is Blob:
            parent._bulk += item.size + _OVERHEAD
    return own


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


_NEEDS_ESCAPE: Final = regex(r"[^ !#-\[\]-~]")


def _escape(match: re.Match[str]) -> str:
    if match[0] == "\\":
        return "\\\\"
    return "".join([f"\\{byte:02X}" for byte in encode(match[0])])


def quote(text: str) -> str:
    """Write `text` as an MLIR string literal."""
    is_safe = text.isascii() and text.isprintable() and '"' not in text and "\\" not in text
    return f'"{text if is_safe else _NEEDS_ESCAPE.sub(_escape, text)}"'


def quote_if_needed(name: str) -> str:
    """Write a key or symbol name, in quotes unless it is a bare identifier."""
    if not name or ord(name[0]) <= 57 or not name.isascii():
        return quote(name)
    data = name.encode()  # compiled code goes through bytes several times faster
    size: i64 = len(data)
    for index in range(size):
        char: i64 = data[index]
        if not (97 <= char <= 122 or 48 <= char <= 57 or 65 <= char <= 90):
            if char != 95 and char != 46 and char != 36:
                return quote(name)
    return name


def word_end(text: str, start: int, end: int) -> int:
    """Where the letters, digits and `_$.` of a bare identifier end."""
    position: i64 = start
    stop: i64 = end
    while position < stop:
        char: i64 = ord(text[position])
        if not (97 <= char <= 122 or 48 <= char <= 57 or 65 <= char <= 90):
            if char != 95 and char != 46 and char != 36:
                break
        position += 1
    return position


# How the rest of `ir` reads an attribute's internals.


def key_of(attribute: Attribute) -> tuple[Any, ...]:
    """What `unique` makes it from."""
    return attribute._key


def spell_with(attribute: Attribute, speller: Speller) -> str:
    return attribute._spell(speller)


def spell_bare_with(attribute: Attribute, speller: Speller) -> str:
    """Spell it without a default type, unless other attributes nest deeply in it."""
    return speller.spell(attribute) if attribute._depth > 1 else attribute._spell_bare(speller)


def alias_stem(attribute: Attribute) -> str:
    """How its alias begins, with the sigil; empty if it prints in place."""
    return attribute._alias


def alias_depth(attribute: Attribute) -> int:
    return attribute._alias_depth


def is_split(attribute: Attribute) -> bool:
    """Whether it is so repetitive that its parts must print through aliases."""
    return attribute._is_split


def text_length(attribute: Attribute) -> int:
    """Roughly how long its text is."""
    return attribute._weight


def bulk(attribute: Attribute) -> int:
    """Roughly how many bytes a large attribute keeps alive; 0 for a small one.

    What lives long, such as a cache, should not hold a large one.
    """
    return attribute._bulk


def has_symbol_refs(attribute: Attribute) -> bool:
    return attribute._has_symbol_refs
