"""Attributes, to text with markers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.base import (
    Attribute,
    Speller,
    Type,
    alias_depth,
    alias_stem,
    bulk,
    is_split,
    spell_bare_with,
    spell_with,
)
from ..blobs import Blob
from ..utf8 import encode
from .aliases import ALIAS, BARE_ALIAS, DIGITS, PLAIN, Definitions, distinct_marker
from .resources import resource_marker, with_digests

if TYPE_CHECKING:
    from .plain import PlainAliases
    from .style import InputStyle


class MarkingSpeller(Speller):
    """Spells attributes with markers, and collects the definitions of all aliases but `plain`."""

    def __init__(
        self, hex_above: int, elide_above: int, pretty_locations: bool, plain: PlainAliases | None
    ) -> None:
        super().__init__(hex_above, elide_above, pretty_locations)
        self.plain = None if pretty_locations else plain
        self.style: InputStyle | None = None
        self.definitions: Definitions = {}
        self._new: Definitions = {}
        self.blobs: dict[str, Blob] = {}  # by label
        self._new_blobs: dict[str, Blob] = {}
        self._spelled: dict[Attribute, str] = {}
        self._parts: dict[Attribute, str] = {}
        self._is_splitting = False
        self._has_large = False

    def bit_layout(self) -> str:
        return "" if self.style is None else self.style.settled().bit_layout

    def spell(self, attribute: Attribute) -> str:
        if self._is_splitting:
            return self._spell_part(attribute)
        text = self._spelled.get(attribute)
        if text is None:
            is_aliased = alias_stem(attribute) != ""
            text = self._spell_alias(attribute) if is_aliased else self.spell_in_place(attribute)
            self._spelled[attribute] = text
        return text

    def _spell_alias(self, attribute: Attribute) -> str:
        alias = None if self.plain is None else self.plain.by_value.get(attribute)
        if alias is not None:
            return f"\0{ALIAS}{PLAIN}{alias.number}\0"
        text = self.spell_in_place(attribute)
        return self._define(alias_stem(attribute), alias_depth(attribute), text)

    def stem(self, key: str) -> str:
        """How the name of an alias that this has spelled begins."""
        if self.plain is not None and key[0] == PLAIN:
            return self.plain.all[int(key[1:])].stem
        return self.definitions[key][0]

    def spell_in_place(self, attribute: Attribute) -> str:
        """Spell an attribute itself, even if it has an alias."""
        self._is_splitting = is_split(attribute)
        self._has_large = self._has_large or bulk(attribute) > 0
        text = spell_with(attribute, self)
        self._is_splitting = False
        return text

    def _spell_part(self, part: Attribute) -> str:
        """Spell what a split attribute holds, always through an alias."""
        text = self._parts.get(part)
        if text is None:
            self._is_splitting = False
            text = self.spell(part)
            if not alias_stem(part):
                stem = "!type" if isinstance(part, Type) else "#attr"
                text = self._define(stem, max(alias_depth(part), 1), text)
            self._parts[part], self._is_splitting = text, True
        return text

    def _define(self, stem: str, depth: int, text: str) -> str:
        # A pretty location starts with its file's name, which may be anything.
        is_key = len(text) < 64 and "\0" not in text and not text.startswith(PLAIN)
        key = text if is_key else _digest(with_digests(text, self.blobs) if self.blobs else text)
        self.definitions[key] = self._new[key] = (stem, depth, text)
        return f"\0{ALIAS}{key}\0"

    def take_new(self) -> Definitions:
        """The definitions made since the last call. A worker sends each only once."""
        new, self._new = self._new, {}
        return new

    def take_new_blobs(self) -> dict[str, Blob]:
        """As `take_new`."""
        new, self._new_blobs = self._new_blobs, {}
        return new

    def holds_much(self) -> bool:
        """Whether it keeps a large attribute alive."""
        return self._has_large

    def spell_bare(self, attribute: Attribute) -> str:
        if alias_stem(attribute) or self._is_splitting:
            return self.spell(attribute)
        return spell_bare_with(attribute, self)

    def spell_location(self, location: Attribute) -> str:
        marker = self.spell(location)
        return marker if self.pretty_locations else f"\0{BARE_ALIAS}{marker[2:]}"

    def distinct_id(self, identity: str, has_value: bool) -> str:
        return distinct_marker(identity, has_value)

    def resource_name(self, name: str, blob: Blob | None, alignment: int) -> str:
        if blob is not None:
            self._note(blob)
        return resource_marker(name, blob, alignment)

    def hex_digits(self, blob: Blob) -> str:
        self._note(blob)
        return f"\0{DIGITS}{blob.label}\0"

    def _note(self, blob: Blob) -> None:
        self.blobs[blob.label] = self._new_blobs[blob.label] = blob
        self._has_large = True


def _digest(text: str) -> str:
    from hashlib import blake2b

    return blake2b(encode(text), digest_size=12).hexdigest()
