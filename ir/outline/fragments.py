"""Pieces of printed modules that mean the same outside them, and a module made of such pieces.

A printer numbers aliases and `distinct` attributes afresh in each output. A fragment has the
markers of `ir/text/aliases.py` in their place, so the IR's own join can number them again.
"""

from __future__ import annotations

import re
from collections import Counter
from hashlib import sha256
from typing import Final, NamedTuple

from ..limits import HEADROOM
from ..text.aliases import ALIAS, Definitions, distinct_marker
from ..text.join import Join
from ..utf8 import encode
from .names import AliasFinder, resource_section, resources_in
from .reader import STRING, Outline, OutlineError

_DISTINCT: Final = re.compile(rf"{STRING}|\bdistinct\[(\d+)\]")
_PLAIN_LOCATION: Final = re.compile(rf"loc\(({STRING}:[\d: to]+|unknown)\)")


class Fragment(NamedTuple):
    """The text of one operation, or of one end of a symbol table."""

    text: str
    definitions: Definitions  # of all the aliases that it needs, in the printer's order
    inherited: list[str]  # those that earlier text used first, so that their order says nothing
    resources: dict[str, str]


def digest_of(text: str) -> str:
    return sha256(encode(text)).hexdigest()[:24]


class Fragmenter:
    """Makes fragments of one printed module. Ask for those of all its text, in order.

    `distinct` gives, for the number of each such attribute here, an identity that holds elsewhere.
    """

    def __init__(self, outline: Outline, distinct: dict[str, str]) -> None:
        self._outline = outline
        self._distinct = distinct
        self._finder = AliasFinder(outline.aliases)
        self._rank = {name: rank for rank, name in enumerate(outline.aliases)}
        self._keys: dict[str, str] = {}
        self._uses: dict[str, list[str]] = {}
        self._definitions: Definitions = {}
        self._locations: dict[str, str] = {}  # most aliases are these, and are written in place
        self._seen: dict[str, None] = {}
        for name, node in outline.aliases.items():
            value = node.text[len(name) + 3 :]
            if (place := _PLAIN_LOCATION.fullmatch(value)) is not None:
                self._locations[name] = place[1]
            else:
                self._define(name, value)

    def _define(self, name: str, value: str) -> None:
        text, used = self.marked(value)
        stem = name.rstrip("0123456789")
        stem = next((x for x in (stem, stem.removesuffix("_")) if x in self._rank), name)
        depth = max([self._definitions[self._keys[each]][1] + 1 for each in used], default=0)
        self._keys[name], self._uses[name] = digest_of(text), used
        self._definitions[self._keys[name]] = (stem, depth, text)

    def marked(self, text: str) -> tuple[str, list[str]]:
        """The text with markers, and the names of the aliases that it used."""
        if "distinct[" in text:
            text = _DISTINCT.sub(self._distinct_marker, text)
        if not self._finder.may_be_used_in(text):
            return text, []
        out: list[str] = []
        used: dict[str, None] = {}
        for before, word in self._finder.split(text):
            if word in self._locations and before.endswith("loc("):
                word = self._locations[word]
            elif word in self._rank:
                if word in self._locations and word not in self._keys:
                    self._define(word, f"loc({self._locations[word]})")
                if word not in self._keys:
                    raise OutlineError(f"{word} is used before it is defined")
                used[word] = None
                word = f"\0{ALIAS}{self._keys[word]}\0"
            out.append(before)
            out.append(word)
        return "".join(out), list(used)

    def _distinct_marker(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        if found[1] not in self._distinct:
            raise OutlineError("a pass makes `distinct` attributes")
        return f"distinct[{distinct_marker(self._distinct[found[1]], False)}]"

    def fragment(self, text: str) -> Fragment:
        text, pending = self.marked(text)
        needed = set(pending)
        while pending:
            fresh = set(self._uses[pending.pop()]) - needed
            needed |= fresh
            pending += fresh
        names = sorted(needed, key=self._rank.__getitem__)
        definitions = {self._keys[x]: self._definitions[self._keys[x]] for x in names}
        inherited = [self._keys[x] for x in names if x in self._seen]
        self._seen.update(dict.fromkeys(names))
        texts = [*[each[2] for each in definitions.values()], text]
        return Fragment(text, definitions, inherited, resources_in(texts, self._outline.resources))

    def is_numbered_by_first_use(self) -> bool:
        """Whether `join_fragments` would give this very module's aliases their names and order."""
        if len(self._seen) != len(self._rank):
            return False
        _, text = _named(self._definitions, [self._keys[name] for name in self._seen])
        return text == "".join([node.text + "\n" for node in self._outline.aliases.values()])


def _named(definitions: Definitions, visits: list[str]) -> tuple[Join, str]:
    """A join that has named these aliases, and the text that defines them."""
    with HEADROOM:
        join = Join(definitions, None, {})
        return join, join.define(join.name_aliases(visits, visits, False)[0])


def join_fragments(fragments: list[Fragment]) -> tuple[str, bool]:
    """The module's text, and whether the fragments tell in what order MLIR defines its aliases."""
    definitions: Definitions = {}
    resources: dict[str, str] = {}
    is_certain = True
    for fragment in fragments:
        if fragment.definitions:
            is_certain = is_certain and _is_order_known(fragment, definitions)
            definitions.update(fragment.definitions)
        resources.update(fragment.resources)
    # MLIR sorts nested aliases by a depth that also counts attributes without an alias. And its
    # versions differ in how they number a name that ends in a digit.
    stems = Counter([stem for stem, _, _ in definitions.values() if stem[-1].isdigit()])
    nested = sum([depth > 0 for _, depth, _ in definitions.values()])
    is_certain = is_certain and nested <= 1 and max(stems.values(), default=0) <= 1
    join, aliases = _named(definitions, list(definitions))
    rows = [join.fill(fragment.text) for fragment in fragments]
    rows[0] = aliases + rows[0]
    return "\n".join([*rows, resource_section(resources_in(rows, resources).values())]), is_certain


def _is_order_known(fragment: Fragment, earlier: Definitions) -> bool:
    """A fragment may be the first to use aliases that, where it was printed, it was not."""
    own = fragment.definitions
    doubtful = [own[key][0] for key in fragment.inherited if key not in earlier]
    fresh = Counter([own[key][0] for key in own if key not in earlier] if doubtful else [])
    return all(fresh[stem] == 1 for stem in doubtful)
