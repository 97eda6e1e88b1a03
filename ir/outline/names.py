"""The symbols, aliases, resources and `distinct` ids that a piece of text names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Final

from .reader import NAME, RESOURCE_USE, OutlineError

_SYMBOL_USE: Final = re.compile(rf"@{NAME}(?:\s*::\s*@{NAME})*")
_SYMBOL: Final = re.compile(rf"@({NAME})")
_DISTINCT: Final = re.compile(r"distinct\s*\[\s*(\d+)\s*\]\s*<\s*(>?)")


def references_in(text: str) -> list[list[str]]:
    """Each `@a::@b` as its names. Those in strings and comments count too, which does no harm."""
    paths: dict[str, None] = dict.fromkeys(_SYMBOL_USE.findall(text))
    return [
        [name.strip('"') for name in _SYMBOL.findall(path)]
        if '"' in path or len(path.split()) > 1
        else path[1:].split("::@")
        for path in paths
    ]


def resources_in(texts: Iterable[str], known: dict[str, str]) -> dict[str, str]:
    """Those of the `known` resources that the texts name, in order of first use."""
    if not known:
        return {}
    names = [name.strip('"') for text in texts for name in RESOURCE_USE.findall(text)]
    return {name: known[name] for name in names if name in known}


def resource_section(entries: Iterable[str]) -> str:
    """The block that ends a file, laid out as MLIR prints it."""
    rows = ",\n      ".join(entries)
    return (
        rows
        and f"\n{{-#\n  dialect_resources: {{\n    builtin: {{\n      {rows}\n    }}\n  }}\n#-}}\n"
    )


def distinct_in(text: str) -> dict[str, bool]:
    """The number of each `distinct` attribute, and whether it holds no other attribute."""
    found = _DISTINCT.findall(text) if "distinct" in text else []
    if any(number != str(int(number)) for number, _ in found):
        raise OutlineError("the number of a `distinct` attribute has a leading zero")
    return {number: bool(closer) for number, closer in found}


class AliasFinder:
    """Finds the uses of one module's aliases."""

    def __init__(self, aliases: Collection[str]) -> None:
        self._aliases = aliases
        # Types are everywhere and seldom aliases, so they are looked at only if they must be.
        self._marks = "#!" if any(name[0] == "!" for name in aliases) else "#"
        self._use = re.compile(rf"(?a)[{self._marks}][\w$.-]+")

    def may_be_used_in(self, text: str) -> bool:
        return bool(self._aliases) and (self._marks != "#" or "#" in text)

    def used_in(self, text: str) -> list[str]:
        """In order of first use. As with symbols, strings and comments count."""
        if not self.may_be_used_in(text):
            return []
        words: dict[str, None] = dict.fromkeys(self._use.findall(text))
        return [word for word in words if word in self._aliases]

    def split(self, text: str, more_marks: str = "") -> list[tuple[str, str]]:
        """Each word outside strings that may be an alias, after the text that leads up to it."""
        pieces: list[str] = re.split(rf"(?a)([{self._marks + more_marks}][\w$.-]*+<?)", text)
        found: list[tuple[str, str]] = []
        first = quotes = 0
        for index in range(1, len(pieces), 2):
            before = pieces[index - 1]
            if "\\" in before:
                before = before.replace("\\\\", "").replace('\\"', "")
            quotes += before.count('"')
            if quotes % 2 == 0:
                found.append(("".join(pieces[first:index]), pieces[index]))
                first = index + 1
        found.append(("".join(pieces[first:]), ""))
        return found
