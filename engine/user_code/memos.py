"""What a `functools.cache` holds. Filling it is no write, but editing one of its answers is."""

from __future__ import annotations

import gc
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from weakref import WeakSet

from ...instrument.output import CAPTURE, divert
from ...ir import Attribute, Block, Operation, Region, Value
from ..errors import NeedsCoordinator
from .effects import unrepeatable, without_effects
from .glances import Glance
from .log_records import withholding_records
from .snapshot import Snapshot
from .values import PLAIN

# A memo with few entries usually loads settings. A larger one grows with each run, and to tell the
# workers of that would keep them from ever being warm.
_MOST_ENTRIES = 16
# Unless they are given a seed, which we cannot tell, these make other numbers in each worker.
_GENERATORS = frozenset(["Random", "RandomState", "default_rng"])

_USED: WeakSet[Any] = WeakSet()


class Entry(NamedTuple):
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    answer: object


def _held(memo: Any) -> tuple[list[tuple[Any, object]], object]:
    """Each key with its answer, and the mark that goes before the keywords in a key.

    Only the garbage collector is shown these. It gets the type, three objects for each entry if
    the size is limited, the dictionary, the function, the mark, and then more.
    """
    held = gc.get_referents(memo)
    place = max([index for index, each in enumerate(held) if each is memo.__wrapped__])
    if memo.cache_parameters()["maxsize"] is None:
        return list(held[place - 1].items()), held[place + 1]
    return list(zip(held[1 : place - 1 : 3], held[2 : place - 1 : 3], strict=True)), held[place + 1]


def _entry(memo: Any, key: Any, answer: object, mark: object) -> Entry:
    key = key if isinstance(key, tuple) else (key,)
    count = next((index for index, each in enumerate(key) if each is mark), len(key))
    named = key[count + 1 :]
    if memo.cache_parameters()["typed"]:  # the type of each argument follows
        named = named[: (len(named) - count) // 3 * 2]
        count = count if named else count // 2
    return Entry(key[:count], dict(zip(named[::2], named[1::2], strict=True)), answer)


def snapshot_of(memo: Any, packages: Collection[str]) -> Snapshot:
    pairs, mark = _held(memo)
    return Snapshot([_entry(memo, *pair, mark) for pair in pairs], packages, False)


def digest_if_small(memo: Any, packages: Collection[str]) -> bytes:
    is_small = 0 < memo.cache_info().currsize <= _MOST_ENTRIES
    return snapshot_of(memo, packages).digest if is_small else b""


def clear_outdated(memos: list[Any]) -> None:
    """For a worker that is given new state. What it has remembered under the old may not hold."""
    for memo in memos:
        if memo in _USED:
            memo.cache_clear()
        _USED.add(memo)


def _may_vary(snapshot: Snapshot) -> bool:
    """Whether code may read the clock or draw random numbers."""
    borrowed, words = snapshot.borrowed, snapshot.words
    return bool(unrepeatable(borrowed, words) or words & _GENERATORS)


class _Answer(NamedTuple):
    """An answer that is watched. `question` is a digest of its function and arguments."""

    identity: object
    name: str
    question: bytes
    state: Snapshot
    glance: Glance
    value: object

    @property
    def is_editable(self) -> bool:
        state = self.state
        return bool(state.views or state.getters or state.volatile or state.opaque)


class Answers:
    """Notices edits to the lists, dictionaries and other objects that memos have returned.

    In a worker it also notices a small memo that gives other answers than the coordinator's has
    kept, as one does that has loaded settings before they changed. And if a function may give
    another answer on each call, to fill its memo is a write, as each worker would have its own.
    """

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._seen: dict[object, object] = {}
        self._watched: list[_Answer] = []
        self._expected: dict[bytes, bytes] = {}
        self._misses: dict[Any, int] | None = None  # of each memo whose function may vary
        self.size = 0
        """The work of one look at those that were there last, as a number of bytes to hash."""

    def digests(self) -> dict[bytes, bytes]:
        return {each.question: each.state.digest for each in self._watched}

    def expect(self, digests: dict[bytes, bytes]) -> None:
        """In a worker, take the coordinator's `digests`. Another answer here counts as an edit."""
        self._expected = digests

    def change(self, snapshot: Snapshot, proves_new: bool) -> str:
        """In words, an answer that has been edited since the last call, if any.

        A new answer may have been edited before we saw it, or made while a variable had a passing
        value. If it `proves_new` ones, their function is called once more, to compare.
        """
        edited = [each.__qualname__ for each in self._filled_anew(snapshot) if proves_new]
        for index, old in enumerate(self._watched):
            if not old.glance.is_same():
                state = self._state_of(old.value)
                self._watched[index] = old._replace(state=state, glance=Glance(state))
                edited += [old.name] * (state.digest != old.state.digest)
        for memo, entry, new in self._new_in(snapshot.memos):
            self._watched.append(new)
            if proves_new and new.question not in self._expected:
                edited += [new.name] * (self._digest_anew(memo, entry) != new.state.digest)
        self._watched = [each for each in self._watched if each.identity in self._seen]
        for each in self._watched:
            digest = each.state.digest
            if each.state.opaque or self._expected.get(each.question, digest) != digest:
                edited.append(each.name)
        self.size = sum([each.glance.size for each in self._watched])
        return f"what `{edited[0]}` has returned" if edited else ""

    def _filled_anew(self, snapshot: Snapshot) -> list[Any]:
        """The memos whose function may vary, and has been called since the last look."""
        if self._misses is None:
            memos = snapshot.memos if _may_vary(snapshot) else []
            varying = [x for x in memos if _may_vary(Snapshot([x], self._packages, False))]
            self._misses = {each: each.cache_info().misses for each in varying}
        old, self._misses = self._misses, {x: x.cache_info().misses for x in self._misses}
        return [each for each in old if self._misses[each] > old[each]]

    def _state_of(self, value: object) -> Snapshot:
        return Snapshot([value], self._packages, False, skips_code=True)

    def _new_in(self, memos: list[Any]) -> Iterator[tuple[Any, Entry, _Answer]]:
        known, self._seen = self._seen, {}
        for memo in memos:
            pairs, mark = _held(memo)
            is_small = len(pairs) <= _MOST_ENTRIES
            for key, value in pairs:
                is_fixed = type(value) in PLAIN or isinstance(value, Attribute)
                if is_fixed and not is_small:
                    continue
                identity = (id(memo), id(key), id(value)) if is_fixed else id(value)
                is_new = identity not in self._seen and identity not in known
                self._seen[identity] = (key, value)
                if not is_new:
                    continue
                entry = _entry(memo, key, value, mark)
                given = [*entry.arguments, *entry.keywords.values()]
                if any(isinstance(each, (Operation, Value, Block, Region)) for each in given):
                    continue  # it is about one anchor, and no other can ask for it
                state, name = self._state_of(value), memo.__qualname__
                answer = _Answer(identity, name, b"", state, Glance(state), value)
                if is_small or answer.is_editable:
                    question = self._state_of((name, *entry[:2])).digest
                    yield memo, entry, answer._replace(question=question)

    def _digest_anew(self, memo: Any, entry: Entry) -> bytes:
        """The second call must leave no trace. If it would have an effect, there is no digest."""
        sink = divert(lambda event: None)
        try:
            with CAPTURE, without_effects(), withholding_records(gives_back=False):
                return self._state_of(memo.__wrapped__(*entry.arguments, **entry.keywords)).digest
        except (Exception, NeedsCoordinator):
            return b""
        finally:
            divert(sink)
