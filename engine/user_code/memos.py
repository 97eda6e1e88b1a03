"""What a `functools.cache` holds. Filling it is no write, but editing one of its answers is."""

from __future__ import annotations

import gc
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from weakref import WeakSet

from ...instrument.output import CAPTURE, divert
from ...ir import Attribute, Block, Operation, Region, Value
from ...ir.core.guards import is_frozen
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
_SPEAKING = frozenset(
    "emit emit_error emit_remark emit_warning pprint print stderr stdout warn".split()
)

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


def _impurity(snapshot: Snapshot, has_spoken: bool) -> str:
    """In words, why it may matter which anchor is the first to call some code."""
    borrowed, words = snapshot.borrowed, snapshot.words
    if unrepeatable(borrowed, words) or words & _GENERATORS:
        return "reads the clock or draws random numbers"
    if has_spoken and words & _SPEAKING:
        return "prints or warns"
    return "changes a variable" if snapshot.has_writer else ""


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
    kept, as one does that has loaded settings before they changed. And to fill the memo of an
    impure function is a write, as each worker would call that for itself.
    """

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._seen: dict[object, object] = {}
        self._watched: list[_Answer] = []
        self._expected: dict[bytes, bytes] = {}
        self._is_in_worker = False
        self._misses: dict[Any, int] = {}
        self._reaches: dict[Any, Snapshot] = {}
        self.second_calls = 0
        self.size = 0
        """The work of one look at those that were there last, as a number of bytes to hash."""

    def digests(self) -> dict[bytes, bytes]:
        return {each.question: each.state.digest for each in self._watched}

    def expect(self, digests: dict[bytes, bytes]) -> None:
        """In a worker, take the coordinator's `digests`. Another answer here counts as an edit."""
        self._expected, self._is_in_worker = digests, True

    def change(self, snapshot: Snapshot, proves_new: bool, has_spoken: bool = False) -> str:
        """In words, an answer that has been edited since the last call, if any.

        A new answer may have been edited before we saw it. If it `proves_new` ones, their function
        is called once more, to compare. A worker can undo that call, and so makes it for all the
        answers of a small memo, which may have been made while a variable had a passing value.
        """
        filled = self._filled(snapshot.memos)
        is_doubted = proves_new and filled and _impurity(snapshot, has_spoken)
        impure = self._first_impure(filled, has_spoken) if is_doubted else ""
        edited = []
        for index, old in enumerate(self._watched):
            if not old.glance.is_same():
                state = self._state_of(old.value)
                self._watched[index] = old._replace(state=state, glance=Glance(state))
                edited += [old.name] * (state.digest != old.state.digest)
        for memo, entry, new in self._new_in(snapshot.memos):
            self._watched.append(new)
            if proves_new and not impure and new.question not in self._expected:
                edited += [new.name] * (not self._is_proved(memo, entry, new))
        self._watched = [each for each in self._watched if each.identity in self._seen]
        for each in self._watched:
            digest = each.state.digest
            if each.state.opaque or self._expected.get(each.question, digest) != digest:
                edited.append(each.name)
        self.size = sum([each.glance.size for each in self._watched])
        return impure or (f"what `{edited[0]}` has returned" if edited else "")

    def _filled(self, memos: list[Any]) -> list[Any]:
        """Those whose function has been called since the last look."""
        old, self._misses = self._misses, {each: each.cache_info().misses for each in memos}
        return [each for each, misses in self._misses.items() if misses > old.get(each, 0)]

    def _first_impure(self, memos: list[Any], has_spoken: bool) -> str:
        for memo in memos:
            if memo not in self._reaches:
                self._reaches[memo] = Snapshot([memo], self._packages, False)
            if why := _impurity(self._reaches[memo], has_spoken):
                return f"the memo of `{memo.__qualname__}`, a function that {why}"
        return ""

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
                entry, name = _entry(memo, key, value, mark), memo.__qualname__
                given = [*entry.arguments, *entry.keywords.values()]
                if any(isinstance(x, (Value, Block, Region)) or _is_inner(x) for x in given):
                    continue  # it is about one anchor, and no other can ask for it
                state = self._state_of(value)
                answer = _Answer(identity, name, b"", state, Glance(state), value)
                if is_small or answer.is_editable:
                    question = self._state_of((name, *entry[:2]))
                    # An argument may hold the anchor, or something of its run, at any depth.
                    holds_anchor = question.holds_ir and Operation not in map(type, given)
                    if not (question.opaque or holds_anchor):
                        yield memo, entry, answer._replace(question=question.digest)

    def _is_proved(self, memo: Any, entry: Entry, new: _Answer) -> bool:
        """Whether a second call gives the same. That call must leave no trace."""
        if not (new.is_editable or self._is_in_worker):
            return True
        self.second_calls += 1
        sink = divert(lambda event: None)
        try:
            with CAPTURE, without_effects(), withholding_records(gives_back=False):
                answer = memo.__wrapped__(*entry.arguments, **entry.keywords)
                return self._state_of(answer).digest == new.state.digest
        except (Exception, NeedsCoordinator):
            return not new.is_editable
        finally:
            divert(sink)


def _is_inner(value: object) -> bool:
    """Whether it is an operation other than the anchors' ancestors."""
    return isinstance(value, Operation) and not is_frozen(value)
