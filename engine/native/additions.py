"""The symbols that passes add to a module, with the names and places that the tool gives them.

Where `malloc` goes, and whether a string is `msg_0` or `msg_1`, depends on which function asked
first. After one listed pass that is the order of the functions. Otherwise we ask the tool, with
the few functions that decide it in one shard.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from ...ir.outline.fragments import Fragment
from ...ir.outline.reader import Node, OutlineError
from .calls import Answer, Call, Input
from .listed import ADDS_SYMBOLS, NUMBERED, PER_CHILD
from .results import WRAPPER_PREFIX, Addition, Compiled, Output, check_fragments
from .shards import ANCHOR, Shards

_OP_NAME = re.compile(r"(?<![\w$.#!%@])[a-z_]\w*\.[\w.]+")

Places = dict[Node | None, list[Fragment]]
"""The additions before each member of the module, and with `None` those after the last."""


def place_additions(
    shards: Shards, results: dict[Node, Compiled], run: Callable[[Call, Input], Answer]
) -> Places:
    """This also updates the `results` of functions whose symbols get other names."""
    symbols = shards.outline.root.symbols
    for name in symbols:
        if WRAPPER_PREFIX + name in symbols and results[symbols[name]].fragments[0].text.count(
            WRAPPER_PREFIX + name
        ):
            raise OutlineError(f"a pass may add @{WRAPPER_PREFIX}{name}, which the module has")
    if not any(each.needs for each in results.values()):
        return {}
    return _by_function_order(shards, results) or _by_asking(shards, results, run)


def _adds(shards: Shards) -> int:
    """How many of the passes may add symbols to the module."""
    return sum(
        [x.name in ADDS_SYMBOLS or not (x.name in PER_CHILD or x.nests) for x in shards.passes]
    )


def _by_function_order(shards: Shards, results: dict[Node, Compiled]) -> Places | None:
    is_listed = any(x.name in ADDS_SYMBOLS and not x.nests for x in shards.passes)
    taken = shards.outline.root.symbols
    if _adds(shards) != 1 or not is_listed or not shards.is_blind:
        return None
    placed: dict[str, Fragment] = {}
    renamed: dict[Node, Compiled] = {}
    stems: list[str] = []
    for node, result in results.items():
        if result.needs and result.made is None:
            return None
        names, done = dict[str, str](), set[str]()
        for name, fragment, is_declaration in result.made or ():
            if numbered := NUMBERED.fullmatch(f"@{name}"):
                stems.append(numbered[1])
                names[f"@{name}"] = f"@{stems[0]}_{len(stems) - 2}" if stems[1:] else f"@{stems[0]}"
                placed[names[f"@{name}"][1:]] = _renamed(fragment, names)
                done.add(name)
            elif is_declaration:
                placed.setdefault(name, fragment)
            else:
                return None
        if any(
            x not in done and (x not in placed or NUMBERED.match(f"@{x}")) for x in result.needs
        ):
            return None  # in its shard, another function had asked first
        if names:
            renamed[node] = result._replace(
                fragments=[_renamed(x, names) for x in result.fragments]
            )
    is_taken = stems and stems[0].encode() in shards.source.data
    if len(set(stems)) > 1 or placed.keys() & taken.keys() or is_taken:
        return None
    results.update(renamed)
    return {shards.outline.members[0]: list(reversed(placed.values()))}


def _renamed(fragment: Fragment, names: dict[str, str]) -> Fragment:
    return fragment._replace(text=NUMBERED.sub(lambda x: names.get(x[0], x[0]), fragment.text))


def _by_asking(
    shards: Shards, results: dict[Node, Compiled], run: Callable[[Call, Input], Answer]
) -> Places:
    members, own = shards.outline.members, _deciders(shards, results)
    # The shard also shows the neighbours of these functions, so that a position between two
    # operations in it is a position in the module too.
    near = {0, len(members) - 1} | {
        n + x for n, node in enumerate(members) if node in own for x in (-1, 1)
    }
    shard = shards.shard(own, True, [node for n, node in enumerate(members) if n in near])
    timeout = shard.call.timeout and shard.call.timeout * len(own)
    output = Output(shards, shard, run(shard.call._replace(timeout=timeout), shard.input))
    before = dict(zip([*members, None], [None, *members], strict=True))
    places: Places = {}
    waiting: list[Addition] = []
    previous = None
    for each in [*output.sequence, None]:
        if isinstance(each, Addition):
            if each.name in shards.outline.root.symbols:
                raise OutlineError(f"a pass adds @{each.name}, which the module has already")
            waiting.append(each)
            continue
        if waiting and before[each] is not previous:
            raise OutlineError("a pass adds a symbol in a place that a shard cannot tell")
        places[each], waiting, previous = [x.fragment for x in waiting], [], each
        check_fragments(places[each], shards)
    defined = {
        x.name for x in output.sequence if isinstance(x, Addition)
    } | shards.outline.root.symbols.keys()
    if any(not defined.issuperset(x.needs) for node, x in results.items() if node not in own):
        raise OutlineError("a pass adds a symbol to one shard and not to another")
    anchors = [node for node in shards.nodes if node in own and shards.roles[node] == ANCHOR]
    results.update(zip(anchors, output.compiled(anchors), strict=True))
    return places


def _deciders(shards: Shards, results: dict[Node, Compiled]) -> set[Node]:
    """The operations that settle the names and the order of all that is added."""
    symbols, own = shards.outline.root.symbols, set[Node]()
    lowered: dict[str, set[str]] = {}
    for node, result in results.items():
        own.update([symbols[name] for name in result.needs if name in symbols])
        if not all(result.needs.values()):  # a definition's name may be numbered
            own.add(node)
        elif result.needs:
            # The first user of a declaration is not the first to ask for it if a later one has an
            # operation that an earlier pass lowers.
            names = set(_OP_NAME.findall(node.text))
            for name in result.needs:
                if name not in lowered or not names <= lowered[name]:
                    own.add(node)
                    lowered.setdefault(name, set()).update(names)
    stems = tuple({re.sub(r"_?\d+$", "", name) for x in results.values() for name in x.needs})
    return own | {node for name, node in symbols.items() if name.startswith(stems)}
