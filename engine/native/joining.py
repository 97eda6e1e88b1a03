"""Pieces back into one module, with the bytes that the tool would have printed for it."""

from __future__ import annotations

from collections import Counter

from .cutting import RESOURCE_USE, resource_section
from .pieces import Piece, number_aliases, renumber_distinct, split_at_aliases, stem_of


def join(pieces: list[Piece], is_final: bool) -> tuple[str, bool]:
    """The module's text, and whether its aliases have the tool's own names and order."""
    aliases: dict[str, str] = {}
    resources: dict[str, str] = {}
    is_exact = is_final
    for piece in pieces:
        if piece.aliases:
            is_exact = is_exact and _is_order_known(piece, aliases)
            aliases |= piece.aliases
        is_exact = is_exact and piece.is_plain
        resources |= piece.resources
    names = number_aliases(list(aliases)) if is_exact else {name: name for name in aliases}
    rows = [f"{name} = {aliases[alias]}" for alias, name in names.items()]
    rows += [_renamed(x.text, names) if is_exact and x.aliases else x.text for x in pieces]
    text = "\n".join([*rows, ""])
    if is_exact:
        text = renumber_distinct(text, {}, True)
    used = dict.fromkeys([x.strip('"') for x in RESOURCE_USE.findall(text)] if resources else [])
    section = resource_section([resources[name] for name in used if name in resources])
    return text + section, is_exact


def _is_order_known(piece: Piece, earlier: dict[str, str]) -> bool:
    """A cached piece may now be the first to use aliases that, in its shard, it was not."""
    doubtful = [stem_of(name) for name in piece.inherited if name not in earlier]
    fresh = Counter([stem_of(x) for x in piece.aliases if x not in earlier] if doubtful else [])
    return all(fresh[stem] == 1 for stem in doubtful)


def _renamed(text: str, names: dict[str, str]) -> str:
    return "".join([before + names.get(word, word) for before, word in split_at_aliases(text)])
