"""The symbols that passes add to a module, with the names and places that the tool gives them.

Where `malloc` goes, and whether a string is `msg_0` or `msg_1`, depends on which function asked
first. Rather than guess, we give the tool the few functions that decide it, in one shard.
"""

from __future__ import annotations

import re

from .cutting import Unshardable
from .pieces import Piece
from .sharded import Made, Shards
from .shards import FUNCTIONS

_OP_NAME = re.compile(r"(?<![\w$.#!%@])[a-z_]\w*\.[\w.]+")


def arrange(shards: Shards, made: list[Made]) -> list[Piece]:
    """Every piece of the module in its order, from its opening to its end."""
    opening, closing = made[0].frame
    if any((x.frame[0].text, x.frame[1].text) != (opening.text, closing.text) for x in made):
        raise Unshardable("a pass changes the module's attributes")
    pieces = [[each.piece] for each in made] + [[closing]]
    if any(each.added for each in made):
        _place_additions(shards, made, pieces)
    return [opening, *[piece for group in pieces for piece in group]]


def _place_additions(shards: Shards, made: list[Made], pieces: list[list[Piece]]) -> None:
    """Put each added symbol in the group of the operation that it precedes."""
    layout, own = shards.sharder.layout, _deciders(shards, made)
    # With their neighbours there, a place between two operations is a place in the module too.
    beside = {0, len(made) - 1} | {x + step for x in own for step in (-1, 1)}
    shard = shards.sharder.shard(own, beside & set(range(len(made))))
    call = shards.call
    if call.timeout is not None:
        call = call._replace(timeout=call.timeout * len(own))
    printed = shards.printed(shard, call.on_shard(shard.text, shards.running))
    missing = {name for each in made for name in each.added} - layout.symbols.keys()
    waiting: list[Piece] = []
    previous = -1
    for index, part, piece in [*printed.sequence, (len(made), None, printed.frame[1])]:
        if index is None and part is not None:
            if part.name in layout.symbols:
                raise Unshardable(f"a pass adds @{part.name}, which the module has already")
            missing.discard(part.name)
            waiting.append(piece)
        elif index is not None:
            if waiting and index != previous + 1:
                raise Unshardable("a pass adds a symbol in a place that a shard cannot tell")
            pieces[index] = [*waiting, piece if index in own else pieces[index][0]]
            waiting, previous = [], index
    if any(is_mere and name in missing for each in made for name, is_mere in each.added.items()):
        raise Unshardable("a pass adds a symbol to one shard and not to another")


def _deciders(shards: Shards, made: list[Made]) -> set[int]:
    """The operations that settle the names and the order of all that is added."""
    layout = shards.sharder.layout
    own = {index for index, item in enumerate(layout.items) if item.op not in FUNCTIONS}
    kinds: dict[str, set[str]] = {}
    for index, each in enumerate(made):
        taken = [layout.symbols[name] for name in each.added if name in layout.symbols]
        if taken or not all(each.added.values()):
            own.update([index, *taken])  # a definition's name may be numbered
        elif each.added and len(shards.call.steps) == 1:
            if not each.added.keys() <= kinds.keys():
                own.add(index)
                kinds |= {name: set() for name in each.added}
        elif each.added:
            # The first user of a declaration is not the first to ask for it if a later one
            # has an operation that an earlier pass lowers.
            names = set(_OP_NAME.findall(layout.items[index].text))
            for name in each.added:
                if name not in kinds or not names <= kinds[name]:
                    own.add(index)
                    kinds.setdefault(name, set()).update(names)
    return own
