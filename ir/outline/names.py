"""The symbols, aliases, resources and `distinct` ids that a piece of text names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Final

from .reader import NAME, STRING

_SYMBOL_USE: Final = re.compile(rf"@{NAME}(?:\s*::\s*@{NAME})*")
_SYMBOL: Final = re.compile(rf"@({NAME})")
_RESOURCE_USE: Final = re.compile(rf"dense_resource\s*<\s*({NAME})")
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
    names = [name.strip('"') for text in texts for name in _RESOURCE_USE.findall(text)]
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
    return {number: bool(closer) for number, closer in found}


class AliasFinder:
    """Finds the uses of one module's aliases."""

    def __init__(self, aliases: Collection[str]) -> None:
        self._aliases = aliases
        # Types are everywhere and seldom aliases, so they are looked at only if they must be.
        self._marks = "#!" if any(name[0] == "!" for name in aliases) else "#"
        self._use = re.compile(rf"[{self._marks}][\w$.-]+")

    def used_in(self, text: str) -> list[str]:
        """In order of first use. As with symbols, strings and comments count."""
        if not self._aliases or (self._marks == "#" and "#" not in text):
            return []
        words: dict[str, None] = dict.fromkeys(self._use.findall(text))
        return [word for word in words if word in self._aliases]

    def split(self, text: str, more_marks: str = "") -> list[tuple[str, str]]:
        """Each word outside strings that may be an alias, after the text that leads up to it."""
        marks = self._marks + more_marks
        return re.findall(rf'((?:[^"{marks}]++|{STRING})*+)([{marks}][\w$.-]*+<?|"|\Z)', text)
