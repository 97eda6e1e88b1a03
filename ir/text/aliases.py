"""Text with holes for whatever is numbered across a module, and the join that fills them.

Aliases, `distinct` ids, resource names and generic value numbers depend on the whole module, which
no worker sees. Each is printed as a marker between two NULs, which MLIR text never holds. An alias
marker carries a key made from the attribute's content, so all workers agree on it.
"""

from __future__ import annotations

from typing import Final

from ..attributes.base import Attribute, Speller, Type, quote_if_needed
from ..limits import HEADROOM

# A marker's first character says what it stands for.
ALIAS: Final = "#"
BARE_ALIAS: Final = "@"  # a location inside another: it has no `loc(...)` if printed in place
DISTINCT: Final = "d"
RESOURCE: Final = "r"
VALUE: Final = "v"
ARGUMENT: Final = "a"

# Even in local scope, an attribute keeps its alias if it would expand to more than this.
_LONGEST_INLINE: Final = 1_000_000

Definitions = dict[str, tuple[str, int, str]]
"""For each alias key: the stem of its name, how deep aliases nest in it, and its text."""


class MarkingSpeller(Speller):
    """Spells attributes with markers, and collects the definitions of the aliases."""

    def __init__(self, hex_above: int, elide_above: int, pretty_locations: bool = False) -> None:
        super().__init__(hex_above, elide_above, pretty_locations)
        self.definitions: Definitions = {}
        self._new: Definitions = {}
        self._spelled: dict[Attribute, str] = {}
        self._parts: dict[Attribute, str] = {}
        self._is_splitting = False

    def spell(self, attribute: Attribute) -> str:
        if self._is_splitting:
            return self._spell_part(attribute)
        text = self._spelled.get(attribute)
        if text is None:
            text = self.spell_in_place(attribute)
            if attribute._alias:
                text = self._define(attribute._alias, attribute._alias_depth, text)
            self._spelled[attribute] = text
        return text

    def spell_in_place(self, attribute: Attribute) -> str:
        """Spell an attribute itself, even if it has an alias."""
        self._is_splitting = attribute._is_split
        text = attribute._spell(self)
        self._is_splitting = False
        return text

    def _spell_part(self, part: Attribute) -> str:
        """Spell what a split attribute holds, always through an alias."""
        text = self._parts.get(part)
        if text is None:
            self._is_splitting = False
            text = self.spell(part)
            if not part._alias:
                stem = "!type" if isinstance(part, Type) else "#attr"
                text = self._define(stem, max(part._alias_depth, 1), text)
            self._parts[part], self._is_splitting = text, True
        return text

    def _define(self, stem: str, depth: int, text: str) -> str:
        key = text if len(text) < 64 and "\0" not in text else _digest(text)
        self.definitions[key] = self._new[key] = (stem, depth, text)
        return f"\0{ALIAS}{key}\0"

    def take_new(self) -> Definitions:
        """The definitions made since the last call. A worker sends each only once."""
        new, self._new = self._new, {}
        return new

    def spell_bare(self, attribute: Attribute) -> str:
        if attribute._alias or attribute._depth > 1 or self._is_splitting:
            return self.spell(attribute)
        return attribute._spell_bare(self)

    def spell_location(self, location: Attribute) -> str:
        marker = self.spell(location)
        return marker if self.pretty_locations else f"\0{BARE_ALIAS}{marker[2:]}"

    def distinct_id(self, identity: str, referenced: str) -> str:
        # No one worker could see that an input gives one id two values, so these stay apart.
        return f"\0{DISTINCT}{identity}:{_digest(referenced) if referenced else ''}\0"

    def resource_name(self, origin: str, name: str) -> str:
        return f"\0{RESOURCE}{origin}:{name.encode('utf-8', 'surrogateescape').hex()}\0"


def _digest(text: str) -> str:
    from hashlib import blake2b

    return blake2b(text.encode("utf-8", "surrogateescape"), digest_size=16).hexdigest()


def alias_keys(text: str) -> list[str]:
    """The keys of the aliases in `text`, in order."""
    parts = text.split("\0")
    return [parts[i][1:] for i in range(1, len(parts), 2) if parts[i][0] in "#@"]


class Join:
    """Names what markers stand for, as MLIR would, and puts the names in."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._children: dict[str, list[str]] = {}
        self._names: dict[str, str] = {}
        self._inlined: dict[str, str] = {}
        self._distinct: dict[str, int] = {}
        self._resource_names: set[str] = set()
        self.resources: dict[tuple[str, str], str] = {}

    def _reach(self, keys: list[str]) -> dict[str, None]:
        """`keys` and all nested in them, parents first."""
        seen: dict[str, None] = {}
        pending = keys[::-1]
        while pending:
            key = pending.pop()
            if key not in seen:
                seen[key] = None
                pending.extend(self._children_of(key)[::-1])
        return seen

    def _children_of(self, key: str) -> list[str]:
        children = self._children.get(key)
        if children is None:
            text = self._definitions[key][2]
            children = self._children[key] = alias_keys(text) if "\0" in text else []
        return children

    def name_aliases(
        self, visits: list[str], pinned: list[str], local: bool
    ) -> tuple[list[str], list[str]]:
        """Name the aliases in `visits`; return those to define before the IR, and after it.

        Only locations that no `pinned` attribute holds can be defined after.
        """
        groups: dict[tuple[int, bool, str], list[str]] = {}
        for key in self._reach(visits):
            stem, depth, _ = self._definitions[key]
            groups.setdefault((depth, stem[0] == "#", stem), []).append(key)
        early = self._reach(pinned)
        counts: dict[str, int] = {}
        sizes: dict[str, int] = {}
        before: list[str] = []
        after: list[str] = []
        for group in sorted(groups):
            stem = group[2]
            for key in groups[group]:
                if local and not self._is_too_long(key, sizes):
                    continue
                count = counts.get(stem, 0)
                counts[stem] = count + 1
                self._names[key] = stem + str(count) if count else stem
                (before if local or key in early else after).append(key)
        return before, after

    def _is_too_long(self, key: str, sizes: dict[str, int]) -> bool:
        stem, _, text = self._definitions[key]
        nested = sum([sizes.get(child, 0) for child in self._children_of(key)])
        too_long = nested > _LONGEST_INLINE or stem == "#attr" or stem == "!type"
        sizes[key] = 0 if too_long else len(text) + nested
        return too_long

    def define(self, keys: list[str]) -> str:
        rows = [f"{self._names[key]} = {self.fill(self._definitions[key][2])}\n" for key in keys]
        return "".join(rows)

    def fill(self, text: str, first_value: int = 0, first_argument: int = 0) -> str:
        if "\0" not in text:
            return text
        parts = text.split("\0")
        for index in range(1, len(parts), 2):
            kind, key = parts[index][0], parts[index][1:]
            if kind == ALIAS or kind == BARE_ALIAS:
                parts[index] = self._names.get(key) or self._inline(key, kind == BARE_ALIAS)
            elif kind == VALUE:
                parts[index] = str(first_value + int(key))
            elif kind == ARGUMENT:
                parts[index] = str(first_argument + int(key))
            elif kind == DISTINCT:
                parts[index] = str(self._distinct.setdefault(key, len(self._distinct)))
            else:
                parts[index] = self._resource(key)
        return "".join(parts)

    def _inline(self, key: str, bare: bool) -> str:
        text = self._inlined.get(key)
        if text is None:
            text = self._inlined[key] = self.fill(self._definitions[key][2])
        return text[4:-1] if bare else text

    def _resource(self, key: str) -> str:
        origin, _, encoded = key.partition(":")
        stem = name = bytes.fromhex(encoded).decode("utf-8", "surrogateescape")
        if (origin, stem) not in self.resources:
            suffix = 0
            while name in self._resource_names and name != "__elided__":
                suffix += 1
                name = f"{stem}_{suffix}"
            self._resource_names.add(name)
            self.resources[origin, stem] = quote_if_needed(name)
        return self.resources[origin, stem]


def spell_alone(attribute: Attribute) -> str:
    """The text of one attribute. Only parts too large to write out stay aliases."""
    speller = MarkingSpeller(100, -1)
    with HEADROOM:
        text = speller.spell_in_place(attribute)
        join = Join(speller.definitions)
        join.name_aliases(alias_keys(text), [], True)
        return join.fill(text)
