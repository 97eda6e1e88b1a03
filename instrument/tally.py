"""Totals kept in the shape of the pipeline, for the timing and statistics reports.

A tree is made of plain containers, because every anchor sends one back from its worker.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .hooks import PassRun

Key = tuple[Any, ...]
"""`(PASS, name, position)`, `(ADAPTOR, anchors, position)`, or another kind and its name."""

Node = tuple[dict[Any, Any], dict[Key, "Node"]]
"""Amounts by name, and the nodes below."""

PASS, ADAPTOR, PIPELINE, ANALYSIS, PHASE, STAGE = range(6)
TOP = (PIPELINE, "")

_PHASE_RANKS = {"parse": -1, "verify": 1, "print": 2, "pack": 2}

CPU = ""
"""In a timing, a node's amounts are its CPU time under this name, and each worker's wall time."""


def key_of(run: PassRun) -> Key:
    if run.anchors:
        return ADAPTOR, run.anchors, run.position
    return PASS, run.display_name, run.position


def child(node: Node, key: Key) -> Node:
    found = node[1].get(key)
    if found is None:
        found = node[1][key] = ({}, {})
    return found


def add_amounts(totals: dict[Any, Any], amounts: Any) -> None:
    for name, amount in amounts.items():
        totals[name] = totals.get(name, 0) + amount


def add_below(node: Node, other: Node) -> None:
    """Add the nodes below `other` to those below `node`, which may take them over."""
    for key, theirs in other[1].items():
        ours = node[1].setdefault(key, theirs)
        if ours is not theirs:
            add_amounts(ours[0], theirs[0])
            if theirs[1]:
                add_below(ours, theirs)


def rows(node: Node, depth: int = 0) -> Iterator[tuple[int, str, Node]]:
    """The depth and title of each node that a report shows, parents first."""
    for key, below in _shown(node):
        yield depth, _title(key), below
        yield from rows(below, depth + 1)


def _shown(node: Node) -> list[tuple[Key, Node]]:
    """The top pipeline has no row, and an adaptor with one pipeline shares that one's."""
    shown = []
    for key, below in _without(node, TOP).items():
        if key[0] == ADAPTOR and len(key[1]) == 1:
            key = (PIPELINE, key[1][0])
            below = (below[0], _without(below, key))
        shown.append((key, below))
    return sorted(shown, key=lambda row: _rank(row[0]))


def _without(node: Node, hidden: Key) -> dict[Key, Node]:
    """The nodes below `node`, with the hidden one replaced by its own."""
    found: dict[Key, Node] = {}
    for key, below in node[1].items():
        found.update(below[1] if key == hidden else {key: below})
    return found


def _rank(key: Key) -> int:
    if key[0] == STAGE:
        return 3 if key[1] == "Output" else -2
    return _PHASE_RANKS.get(key[1], 0) if key[0] == PHASE else 0


def _title(key: Key) -> str:
    kind, name = key[:2]
    if kind == ADAPTOR:
        return f"Pipeline Collection : {list(name)}"
    return {PIPELINE: "'{}' Pipeline", ANALYSIS: "(A) {}", PHASE: "({})"}.get(kind, "{}").format(
        name
    )


def banner(title: str) -> str:
    rule = f"==={'-' * 73}===\n"
    return f"{rule}{f'... {title} ...':^80}".rstrip() + f"\n{rule}"
