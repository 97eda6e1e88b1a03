"""A shard's output as pieces that mean the same outside it.

The tool numbers aliases and `distinct` attributes afresh in each output. In a piece an alias is
named after its definition, and a `distinct` attribute has the number that it had in the input.
"""

from __future__ import annotations

import re
from collections import Counter
from hashlib import sha256
from typing import NamedTuple

from .cutting import RESOURCE_USE, STRING, Layout, Part, Unshardable, cut
from .process import encode
from .shards import ROLL, WRAPPER_PREFIX, Shard

DIGEST_LENGTH = 16
# Each match is the text up to the next thing outside strings, and that thing.
_UP_TO_ALIAS = re.compile(rf'((?:[^"#!]++|{STRING})*+)([#!"][\w$.-]*+<?|\Z)')
_DISTINCT = re.compile(rf"{STRING}|\bdistinct\[(\d+)\]")
_FILE_LOCATION = re.compile(rf"loc\(({STRING}:[\d: to]+|unknown)\)")


class Piece(NamedTuple):
    """The text of one operation, or of one end of the module."""

    text: str
    aliases: dict[str, str]  # all that it needs, each after those that it names
    inherited: list[str]  # those that an earlier piece used first: their order here says nothing
    resources: dict[str, str]
    is_plain: bool  # whether we can tell how the tool would number its aliases in another module


def stem_of(alias: str) -> str:
    """`#map` of a piece's alias."""
    return alias[: -DIGEST_LENGTH - 1]


def split_at_aliases(text: str) -> list[tuple[str, str]]:
    return _UP_TO_ALIAS.findall(text) if "#" in text or "!" in text else [(text, "")]


def renumber_distinct(text: str, numbers: dict[str, str], is_open: bool) -> str:
    """With `is_open`, a number that is not in `numbers` gets the next one."""

    def renumbered(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        if found[1] not in numbers and not is_open:
            raise Unshardable("a pass makes `distinct` attributes")
        return f"distinct[{numbers.setdefault(found[1], str(len(numbers)))}]"

    return _DISTINCT.sub(renumbered, text) if "distinct[" in text else text


class Printed:
    """What the tool made of a shard."""

    def __init__(self, output: str, shard: Shard, source: Layout) -> None:
        self._layout = layout = cut(output)
        if not layout.frame:
            raise Unshardable("the tool printed no module")
        if not layout.resources.keys() <= source.resources.keys():
            raise Unshardable("a pass makes resources")
        self._numbers: dict[str, str] = {}
        items = [x for x in layout.items if not self._take_roll(x, shard)]
        self._rank = {name: rank for rank, name in enumerate(layout.aliases)}
        self._names: dict[str, tuple[str, str, list[str]]] = {}
        self._inline: dict[str, str] = {}
        self._seen: dict[str, None] = {}
        for name, part in layout.aliases.items():
            self._define(name, part.text[len(name) + 3 :])
        opening = self._piece(layout.frame[0].text)
        self.sequence = [(x, part, self._piece(part.text)) for x, part in _match(items, shard)]
        """Each operation, with its place in the module unless a pass has added it."""
        self.frame = (opening, self._piece(layout.frame[1].text))
        if not self._is_numbered_as_expected():
            self.sequence = [(*x[:2], x[2]._replace(is_plain=False)) for x in self.sequence]

    def _take_roll(self, item: Part, shard: Shard) -> bool:
        if not shard.distinct or item.op != "builtin.module" or ROLL not in item.text:
            return False
        printed = re.findall(r"distinct\[(\d+)\]", item.text)
        self._numbers = dict(zip(printed, shard.distinct, strict=False))
        return True

    def _define(self, name: str, text: str) -> None:
        if place := _FILE_LOCATION.fullmatch(text):
            self._inline[name] = place[1]  # most aliases are these, and need no name
        else:
            self._name(name, text)

    def _name(self, name: str, text: str) -> None:
        text, used = self._rewrite(text)
        digest = sha256(encode(text)).hexdigest()[:DIGEST_LENGTH]
        self._names[name] = (f"{name.rstrip('0123456789')}_{digest}", text, used)

    def _rewrite(self, text: str) -> tuple[str, list[str]]:
        """The text with our names for aliases, and the tool's names of those that it uses."""
        text = renumber_distinct(text, self._numbers, False)
        if not self._rank:
            return text, []
        out: list[str] = []
        used: dict[str, None] = {}
        for before, word in split_at_aliases(text):
            if word in self._inline and before.endswith("loc("):
                word = self._inline[word]
            elif word in self._rank:
                if word in self._inline and word not in self._names:
                    self._name(word, f"loc({self._inline[word]})")
                if word not in self._names:
                    raise Unshardable(f"{word} is used before it is defined")
                used[word] = None
                word = self._names[word][0]
            out += (before, word)
        return "".join(out), list(used)

    def _piece(self, text: str) -> Piece:
        text, used = self._rewrite(text)
        needed = set(used)
        while used:
            fresh = set(self._names[used.pop()][2]) - needed
            needed |= fresh
            used += fresh
        ordered = sorted(needed, key=self._rank.__getitem__)
        aliases = {self._names[x][0]: self._names[x][1] for x in ordered}
        inherited = [self._names[x][0] for x in ordered if x in self._seen]
        self._seen.update(dict.fromkeys(ordered))
        known, resources = self._layout.resources, dict[str, str]()
        for each in [*aliases.values(), text] if known else ():
            names = [name.strip('"') for name in RESOURCE_USE.findall(each)]
            resources |= {name: known[name] for name in names if name in known}
        is_plain = not any(self._names[x][2] for x in ordered)
        return Piece(text, aliases, inherited, resources, is_plain)

    def _is_numbered_as_expected(self) -> bool:
        """Whether the join's rule gives this very output's aliases."""
        names = number_aliases([self._names[name][0] for name in self._seen])
        return [(self._names.get(x, ("",))[0], x) for x in self._rank] == list(names.items())


def number_aliases(aliases: list[str]) -> dict[str, str]:
    """MLIR's names and order for aliases that use no other, given in order of first use."""
    counts: Counter[str] = Counter()
    names = {}
    for alias in sorted(aliases, key=stem_of):  # `!` sorts before `#`, as types come first
        stem = stem_of(alias)
        names[alias] = f"{stem}{counts[stem] or ''}"
        counts[stem] += 1
    return names


def _match(items: list[Part], shard: Shard) -> list[tuple[int | None, Part]]:
    """Tell the shard's own operations, by name or else by order, from those that are new."""
    named = {part.name: index for index, part in shard.parts.items() if part.name}
    unnamed = iter([index for index, part in shard.parts.items() if not part.name])
    matched: list[tuple[int | None, Part]] = []
    for item in items:
        index = named.get(item.name) if item.name else next(unnamed, -1)
        if index is None and matched and item.name == WRAPPER_PREFIX + matched[-1][1].name:
            matched[-1][1].text += "\n" + item.text
        else:
            matched.append((index, item))
    if [index for index, _ in matched if index is not None] != list(shard.parts):
        raise Unshardable("a pass removes, renames or moves operations of the module")
    return matched
