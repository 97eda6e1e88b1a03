"""Text with holes for whatever is numbered across a module.

Aliases, `distinct` ids, resource names and generic value numbers depend on the whole module, which
no worker sees. Each is printed as a marker between two NULs, which MLIR text never holds. An alias
marker carries a key that all workers agree on: one made from the attribute's content, or the number
of a plain alias of the input.
"""

from __future__ import annotations

from typing import Final

from ..attributes.base import Attribute

# A marker's first character says what it stands for.
ALIAS: Final = "#"
BARE_ALIAS: Final = "@"  # a location inside another: it has no `loc(...)` if printed in place
DISTINCT: Final = "d"
RESOURCE: Final = "r"
DIGITS: Final = "w"  # those of a large constant, which go straight from its blob to the output
VALUE: Final = "v"
ARGUMENT: Final = "a"

VALUED: Final = "+"
"""Ends the marker of a `distinct` id that refers to an attribute."""

PLAIN: Final = "="
"""Starts the key of a plain alias, and no other."""

Definitions = dict[str, tuple[str, int, str]]
"""For each alias key: the stem of its name, how deep aliases nest in it, and its text."""


class Alias:
    """A definition. Its `parts` are text and the aliases in it by turns, with text at both ends."""

    def __init__(
        self, number: int, stem: str, depth: int, parts: tuple[object, ...], bare: int
    ) -> None:
        self.number = number
        self.stem = stem
        self.depth = depth
        self.parts = parts
        self.bare = bare  # a bit for each alias in it: whether that is a `BARE_ALIAS`
        self.has_markers = False  # whether its text has any, for things other than aliases
        # Of a plain alias: where its name is in the input, and its value once something has asked.
        self.start = 0
        self.value: Attribute | None = None


def distinct_marker(identity: str, has_value: bool) -> str:
    return f"\0{DISTINCT}{identity}:{VALUED if has_value else ''}\0"


def is_alias(marker: str) -> bool:
    kind = ord(marker[0])
    return kind == 35 or kind == 64  # ALIAS, BARE_ALIAS


def alias_keys(text: str) -> list[str]:
    """The keys of the aliases in `text`, in order."""
    parts = text.split("\0")
    return [parts[i][1:] for i in range(1, len(parts), 2) if is_alias(parts[i])]
