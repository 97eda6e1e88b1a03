"""The join: it names what markers stand for, as MLIR would, and puts the names in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ..attributes.base import Attribute
from ..blobs import Blob
from ..limits import HEADROOM
from ..spelled import with_resources
from .aliases import (
    ARGUMENT,
    BARE_ALIAS,
    DIGITS,
    DISTINCT,
    VALUE,
    VALUED,
    Alias,
    Definitions,
    alias_keys,
    is_alias,
)
from .resources import ResourceNames, as_strings, with_blobs
from .speller import MarkingSpeller

if TYPE_CHECKING:
    from mypy_extensions import i64

    from .plain import PlainAliases

# Even in local scope, an attribute keeps its alias if it would expand to more than this.
_LONGEST_INLINE: Final = 1_000_000


class Join:
    """Fills in one text, whose aliases are in `definitions` or among the input's `plain` ones."""

    def __init__(
        self, definitions: Definitions, plain: PlainAliases | None, blobs: dict[str, Blob]
    ) -> None:
        self._definitions = definitions
        self._plain: list[Alias] = [] if plain is None else plain.all
        self._by_parts: dict[tuple[object, ...], Alias] = {} if plain is None else plain.by_parts
        self._defined: dict[str, Alias] = {}
        self._spelled: dict[tuple[object, ...], Alias] = {}
        self._names = [""] * len(self._plain)  # by number; empty for one that prints in place
        self._inlined: dict[Alias, str] = {}
        self._sizes: dict[Alias, int] = {}
        self._distinct: dict[str, int] = {}
        self.resources = ResourceNames(blobs)

    def _alias(self, text: str, start: int) -> Alias:
        """The alias whose key is `text` from `start` on."""
        if ord(text[start]) == 61:  # PLAIN
            return self._plain[_read_number(text, start + 1)]
        key = text[start:]
        alias = self._defined.get(key)
        if alias is None:
            alias = self._defined[key] = self._take_apart(key)
        return alias

    def _take_apart(self, key: str) -> Alias:
        stem, depth, text = self._definitions[key]
        pieces = text.split("\0")
        parts: list[object] = []
        piece, bare, has_markers = pieces[0], 0, False
        for index in range(1, len(pieces), 2):
            marker = pieces[index]
            if is_alias(marker):
                if marker[0] == BARE_ALIAS:
                    bare |= 1 << (len(parts) // 2)
                parts.append(piece)
                parts.append(self._alias(marker, 1))
                piece = pieces[index + 1]
            else:
                piece, has_markers = f"{piece}\0{marker}\0{pieces[index + 1]}", True
        parts.append(piece)
        content = tuple(parts)
        # One worker may spell out what another knows as a plain alias, so equals differ in key.
        alias = self._by_parts.get(content) or self._spelled.get(content)
        if alias is None:
            alias = self._spelled[content] = Alias(len(self._names), stem, depth, content, bare)
            alias.has_markers = has_markers
            self._names.append("")
        return alias

    def _reach(self, keys: list[str]) -> list[Alias]:
        """The aliases of `keys` and all nested in them, parents first."""
        pending = [self._alias(key, 0) for key in reversed(keys)]
        is_reached = [False] * len(self._names)
        reached: list[Alias] = []
        while pending:
            alias = pending.pop()
            if not is_reached[alias.number]:
                is_reached[alias.number] = True
                reached.append(alias)
                parts = alias.parts
                for index in range(len(parts) - 2, 0, -2):
                    pending.append(cast(Alias, parts[index]))
        return reached

    def name_aliases(
        self, visits: list[str], pinned: list[str], local: bool
    ) -> tuple[list[Alias], list[Alias]]:
        """Name the aliases in `visits`; return those to define before the IR, and after it.

        Only locations that no `pinned` attribute holds can be defined after.
        """
        levels: list[dict[str, list[Alias]]] = []
        for alias in self._reach(visits):
            while len(levels) <= alias.depth:
                levels.append({})
            group = levels[alias.depth].get(alias.stem)
            if group is None:
                group = levels[alias.depth][alias.stem] = []
            group.append(alias)
        first = self._reach(pinned)
        is_first = [local] * len(self._names)
        for alias in first:
            is_first[alias.number] = True
        counts: dict[str, int] = {}
        before: list[Alias] = []
        after: list[Alias] = []
        for level in levels:
            for stem in sorted(level):  # types first, as `!` sorts before `#`
                count = counts.get(stem, 0)
                for alias in level[stem]:
                    if not local or self._is_too_long(alias):
                        self._names[alias.number] = stem + str(count) if count else stem
                        count += 1
                        (before if is_first[alias.number] else after).append(alias)
                counts[stem] = count
        return before, after

    def reserve_names(self, texts: list[str]) -> None:
        """Call it after `name_aliases` with all that will be filled, if any resource has data."""
        for text in texts:
            self.resources.reserve(text)
        for key in self._defined:
            self.resources.reserve(self._definitions[key][2])

    def _is_too_long(self, alias: Alias) -> bool:
        nested = sum([self._sizes.get(cast(Alias, each), 0) for each in alias.parts[1::2]])
        too_long = nested > _LONGEST_INLINE or alias.stem == "#attr" or alias.stem == "!type"
        if not too_long:
            self._sizes[alias] = nested + sum([len(cast(str, each)) for each in alias.parts[::2]])
        return too_long

    def define(self, aliases: list[Alias]) -> str:
        out: list[str] = []
        for alias in aliases:
            out.append(self._names[alias.number])
            out.append(" = ")
            self._write(alias, out)
            out.append("\n")
        return "".join(out)

    def _write(self, alias: Alias, out: list[str]) -> None:
        parts = alias.parts
        for index in range(len(parts)):
            if index & 1:
                child = cast(Alias, parts[index])
                name = self._names[child.number]
                out.append(name or self._inline(child, alias.bare >> (index // 2) & 1 == 1))
            else:
                piece = cast(str, parts[index])
                if alias.has_markers:
                    # No one worker could see that an input gives one id two values: keep them apart
                    piece = self.fill(piece.replace(f":{VALUED}\0", f":{alias.number}\0"))
                out.append(piece)

    def _inline(self, alias: Alias, is_bare: bool) -> str:
        text = self._inlined.get(alias)
        if text is None:
            out: list[str] = []
            self._write(alias, out)
            text = self._inlined[alias] = "".join(out)
        return text[4:-1] if is_bare else text

    def fill(self, text: str, first_value: int = 0, first_argument: int = 0) -> str:
        """Replace all markers but those for digits."""
        if "\0" not in text:
            return text
        parts = text.split("\0")
        for index in range(1, len(parts), 2):
            marker = parts[index]
            if is_alias(marker):
                parts[index] = self._name(marker)
            else:
                parts[index] = self._number(marker, first_value, first_argument)
        return "".join(parts)

    def _name(self, marker: str) -> str:
        is_plain = ord(marker[1]) == 61  # PLAIN: its number is enough, as a rule
        number = _read_number(marker, 2) if is_plain else self._alias(marker, 1).number
        return self._names[number] or self._inline(self._alias(marker, 1), marker[0] == BARE_ALIAS)

    def _number(self, marker: str, first_value: int, first_argument: int) -> str:
        kind, key = marker[0], marker[1:]
        if kind == VALUE:
            return str(first_value + int(key))
        if kind == ARGUMENT:
            return str(first_argument + int(key))
        if kind == DISTINCT:
            return str(self._distinct.setdefault(key, len(self._distinct)))
        return f"\0{marker}\0" if kind == DIGITS else self.resources.spell(key)


def _read_number(text: str, start: int) -> int:
    """As `int(text[start:])`, which is several times slower once compiled."""
    number: i64 = 0
    first: i64 = start
    for index in range(first, len(text)):
        number = 10 * number + ord(text[index]) - 48
    return number


def spell_alone(attribute: Attribute) -> str:
    """The text of one attribute. Only parts too large to write out stay aliases."""
    speller = MarkingSpeller(100, -1, False, None)
    text, join = _filled(attribute, speller)
    if not speller.blobs:
        return text
    text = "".join(as_strings(with_blobs([text], speller.blobs)))
    return with_resources(text, join.resources.used)


def spell_briefly(attribute: Attribute) -> str:
    """As `spell_alone`, with dots for the digits of each large constant."""
    text = _filled(attribute, MarkingSpeller(100, -1, False, None))[0]
    return "...".join(text.split("\0")[::2])


def _filled(attribute: Attribute, speller: MarkingSpeller) -> tuple[str, Join]:
    with HEADROOM:
        text = speller.spell_in_place(attribute)
        join = Join(speller.definitions, None, speller.blobs)
        join.name_aliases(alias_keys(text), [], True)
        if speller.blobs:
            join.reserve_names([text])
        return join.fill(text), join
