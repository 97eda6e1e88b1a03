"""Text with holes for whatever is numbered across a module, and the join that fills them.

Aliases, `distinct` ids, resource names and generic value numbers depend on the whole module, which
no worker sees. Each is printed as a marker between two NULs, which MLIR text never holds. An alias
marker carries a key made from the attribute's content, so all workers agree on it.
"""

from __future__ import annotations

from _blake2 import blake2b  # as in `hashlib`, which takes long to import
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
    return blake2b(text.encode("utf-8", "surrogateescape"), digest_size=12).hexdigest()


def _is_alias(marker: str) -> bool:
    kind = ord(marker[0])
    return kind == 35 or kind == 64  # ALIAS, BARE_ALIAS


def alias_keys(text: str) -> list[str]:
    """The keys of the aliases in `text`, in order."""
    parts = text.split("\0")
    return [parts[i][1:] for i in range(1, len(parts), 2) if _is_alias(parts[i])]


class Alias:
    """One definition during the join."""

    def __init__(self, definition: tuple[str, int, str]) -> None:
        self.stem, self.depth, self.text = definition
        self.parts = self.text.split("\0")
        self.children: list[Alias] = []  # one for each alias marker in the text
        self.is_reached = self.is_pinned = False
        self.name = ""
        self.inlined = ""
        self.size = 0


class Join:
    """Names what markers stand for, as MLIR would, and puts the names in."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._aliases: dict[str, Alias] = {}
        self._distinct: dict[str, int] = {}
        self._resource_names: set[str] = set()
        self.resources: dict[tuple[str, str], str] = {}

    def _alias(self, key: str) -> Alias:
        alias = self._aliases.get(key)
        if alias is None:
            alias = self._aliases[key] = Alias(self._definitions[key])
        return alias

    def _reach(self, keys: list[str]) -> list[Alias]:
        """The aliases of `keys` and all nested in them, parents first."""
        reached: list[Alias] = []
        pending = [self._alias(key) for key in reversed(keys)]
        while pending:
            alias = pending.pop()
            if not alias.is_reached:
                alias.is_reached = True
                reached.append(alias)
                parts = alias.parts
                for index in range(1, len(parts), 2):
                    if _is_alias(parts[index]):
                        alias.children.append(self._alias(parts[index][1:]))
                for child in reversed(alias.children):
                    pending.append(child)
        return reached

    def name_aliases(
        self, visits: list[str], pinned: list[str], local: bool
    ) -> tuple[list[Alias], list[Alias]]:
        """Name the aliases in `visits`; return those to define before the IR, and after it.

        Only locations that no `pinned` attribute holds can be defined after.
        """
        levels: dict[int, dict[str, list[Alias]]] = {}
        for alias in self._reach(visits):
            levels.setdefault(alias.depth, {}).setdefault(alias.stem, []).append(alias)
        pending = [self._alias(key) for key in pinned]
        while pending:
            alias = pending.pop()
            if not alias.is_pinned:
                alias.is_pinned = True
                pending.extend(alias.children)
        counts: dict[str, int] = {}
        before: list[Alias] = []
        after: list[Alias] = []
        for depth in sorted(levels):
            for stem in sorted(levels[depth]):  # types first, as `!` sorts before `#`
                count = counts.get(stem, 0)
                for alias in levels[depth][stem]:
                    if not local or _is_too_long(alias):
                        alias.name = stem + str(count) if count else stem
                        count += 1
                        (before if local or alias.is_pinned else after).append(alias)
                counts[stem] = count
        return before, after

    def define(self, aliases: list[Alias]) -> str:
        out: list[str] = []
        for alias in aliases:
            out.append(alias.name)
            out.append(" = ")
            parts, child = alias.parts, 0
            for index in range(0, len(parts) - 1, 2):
                out.append(parts[index])
                marker = parts[index + 1]
                if _is_alias(marker):
                    out.append(self._mention(alias.children[child], marker))
                    child += 1
                else:
                    out.append(self._number(marker, 0, 0))
            out.append(parts[-1])
            out.append("\n")
        return "".join(out)

    def fill(self, text: str, first_value: int = 0, first_argument: int = 0) -> str:
        if "\0" not in text:
            return text
        parts = text.split("\0")
        for index in range(1, len(parts), 2):
            marker = parts[index]
            if _is_alias(marker):
                parts[index] = self._mention(self._alias(marker[1:]), marker)
            else:
                parts[index] = self._number(marker, first_value, first_argument)
        return "".join(parts)

    def _mention(self, alias: Alias, marker: str) -> str:
        if alias.name:
            return alias.name
        alias.inlined = alias.inlined or self.fill(alias.text)
        return alias.inlined[4:-1] if marker[0] == BARE_ALIAS else alias.inlined

    def _number(self, marker: str, first_value: int, first_argument: int) -> str:
        kind, key = marker[0], marker[1:]
        if kind == VALUE:
            return str(first_value + int(key))
        if kind == ARGUMENT:
            return str(first_argument + int(key))
        if kind == DISTINCT:
            return str(self._distinct.setdefault(key, len(self._distinct)))
        return self._resource(key)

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


def _is_too_long(alias: Alias) -> bool:
    nested = sum([child.size for child in alias.children])
    too_long = nested > _LONGEST_INLINE or alias.stem == "#attr" or alias.stem == "!type"
    alias.size = 0 if too_long else len(alias.text) + nested
    return too_long


def spell_alone(attribute: Attribute) -> str:
    """The text of one attribute. Only parts too large to write out stay aliases."""
    speller = MarkingSpeller(100, -1)
    with HEADROOM:
        text = speller.spell_in_place(attribute)
        join = Join(speller.definitions)
        join.name_aliases(alias_keys(text), [], True)
        return join.fill(text)
