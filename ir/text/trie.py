"""Finding which of many known pieces of text comes next, with no slice and no hash."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .raw import has_bytes

if TYPE_CHECKING:
    from mypy_extensions import i64


class Trie:
    """A crit-bit tree of keys, none of which begins another.

    A fork has two tries under it, which one bit tells apart. A leaf has a `key`, what that means,
    and the trie of the keys that have followed it.
    """

    def __init__(self, key: bytes) -> None:
        self._offset: i64 = 0
        self._bit: i64 = 0
        self._clear: Trie | None = None
        self._set: Trie | None = None
        self.key = key
        self.ending: i64 = 0
        self.meaning: object = None
        self.rest: Trie | None = None


def find(trie: Trie, data: bytes, start: i64) -> Trie | None:
    """The leaf whose key stands at `start`."""
    leaf = _nearest(trie, data, start)
    return leaf if has_bytes(data, start, leaf.key) else None


def _nearest(trie: Trie, data: bytes, start: i64) -> Trie:
    size: i64 = len(data)
    while trie._bit:
        position = start + trie._offset
        byte: i64 = data[position] if position < size else 0
        below = trie._set if byte & trie._bit else trie._clear
        assert below is not None
        trie = below
    return trie


def with_key(trie: Trie | None, key: bytes) -> tuple[Trie, Trie]:
    """A trie that has `key` too, and the leaf of that. The old trie becomes part of the new."""
    if trie is None:
        leaf = Trie(key)
        return leaf, leaf
    near = _nearest(trie, key, 0)
    if near.key == key:
        return trie, near
    leaf, fork = Trie(key), Trie(b"")
    while key[fork._offset] == near.key[fork._offset]:
        fork._offset += 1
    byte: i64 = key[fork._offset]
    differing: i64 = byte ^ near.key[fork._offset]
    fork._bit = differing & -differing
    above: Trie | None = None
    below = trie
    while below._bit and _is_asked_first(below, fork):
        above, below = below, _branch(below, key)
    fork._clear, fork._set = (below, leaf) if byte & fork._bit else (leaf, below)
    if above is None:
        return fork, leaf
    if above._set is below:
        above._set = fork
    else:
        above._clear = fork
    return trie, leaf


def _is_asked_first(fork: Trie, other: Trie) -> bool:
    return fork._offset < other._offset or (
        fork._offset == other._offset and fork._bit < other._bit
    )


def _branch(fork: Trie, key: bytes) -> Trie:
    below = fork._set if key[fork._offset] & fork._bit else fork._clear
    assert below is not None
    return below
