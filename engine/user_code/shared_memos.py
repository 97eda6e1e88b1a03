"""Keeping a worker's copy of each `functools.cache` in step with the coordinator's.

A memo keeps its answers when a variable or a file changes. So for later runs to be the serial
ones, the coordinator takes over what workers have added, and they must not contradict what it has.
"""

from __future__ import annotations

import io
import marshal
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

from ...ir import Attribute, Operation
from ...ir.blobs import Blob
from ...ir.core.guards import Reads, is_frozen
from ..errors import NeedsCoordinator, StateChanged
from ..origins import is_ours
from .answers import without_traces
from .description import UserCode
from .identity import CROSS_BY_NAME, is_compared_by_identity
from .inputs import retain
from .memos import MARK, add_entries, call_for, entries_of, title_of
from .snapshot import Objects, state_of
from .values import PLAIN, invents_attributes, is_fixed, is_plain, outline

_LARGEST_ANSWER = 1 << 24  # as `Snapshot.size`; the coordinator makes a larger one for itself
_LARGEST_KEY = 1000  # objects; one that is held twice counts twice
_MARK, _CONTEXT = -1, -2
_PLAIN = b"="  # starts what is marshalled, which takes a tenth of the time of a pickle

_USED: WeakSet[Any] = WeakSet()
# Of each memo, by id: each answer that nothing can edit, with its digest.
_DIGESTS: WeakKeyDictionary[Any, dict[int, tuple[object, bytes]]] = WeakKeyDictionary()

Digests = list[dict[bytes, bytes]]
"""For each memo, the digest of each answer by its packed key."""


class Fills(NamedTuple):
    """What a batch has added."""

    entries: list[tuple[int, Any, bytes, bytes]]
    """The number of the memo, the packed key, and the answer's digest. Last is the packed answer,
    which is empty if a copy cannot stand for it."""
    inputs: dict[tuple[str, str], str]
    """With a cache, the files and variables that the answers may depend on."""
    refusal: str


class _Packer(pickle.Pickler):
    """Equal keys get equal bytes. What both processes have goes by its name."""

    def __init__(self, code: UserCode, ops: list[Operation]) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, pickle.HIGHEST_PROTOCOL)
        self._objects, self._context = code.snapshot().objects, code.context
        self._numbers = {op: number for number, op in enumerate(ops)}
        self._classes = set(code.snapshot().definitions)
        self.size = 0
        """How many objects the last value has taken, if it is a key."""
        self.has_anchor = False
        """Whether the last value holds an operation that passes may have changed."""

    def pack(self, value: Any, is_key: bool) -> bytes:
        """It is empty if a copy could not stand for the value."""
        self.has_anchor, self.size = False, 0
        if is_plain(value):
            return _PLAIN + marshal.dumps(value, 2)
        self._buffer.seek(0)
        self._buffer.truncate()
        self.clear_memo()
        self.fast = is_key
        try:
            self.dump(value)
        except Exception:
            return b""
        return self._buffer.getvalue()

    def persistent_id(self, each: Any) -> object:
        kind = type(each)
        if kind in PLAIN:
            return None
        self.size += self.fast
        if self.size > _LARGEST_KEY:
            raise pickle.PicklingError
        if kind is tuple or isinstance(each, Attribute):
            return None
        if kind is frozenset and self.fast:
            return sorted(each, key=outline)
        if kind is Operation:
            self.has_anchor |= not is_frozen(each)
            return self._numbers[each]
        if each is MARK or each is self._context:
            return _MARK if each is MARK else _CONTEXT
        if id(each) in self._objects:
            return self._objects[id(each)][1]
        is_own_answer = not self.fast and kind in self._classes  # no library can hold it too
        is_unique = is_compared_by_identity(each) and not is_own_answer
        is_unique |= is_ours(kind.__module__)
        # A set of numbers has one order in every run, and its copy may have another.
        is_unique |= kind in (set, frozenset) and len(each) > 1 and str not in map(type, each)
        is_unique |= invents_attributes(each)
        if kind is Blob or (is_unique and not isinstance(each, CROSS_BY_NAME)):
            raise pickle.PicklingError
        return None


class _Unpacker(pickle.Unpickler):
    shared: dict[Any, object]

    def persistent_load(self, name: Any) -> object:
        return frozenset(name) if isinstance(name, list) else self.shared[name]


def _unpack(data: bytes, shared: dict[Any, object]) -> Any:
    if data.startswith(_PLAIN):
        return marshal.loads(data[1:])
    unpacker = _Unpacker(io.BytesIO(data))
    unpacker.shared = shared
    return unpacker.load()


class SharedMemos:
    """The memos that some code reaches, in one process. Both processes have the `ops`."""

    def __init__(self, code: UserCode, ops: list[Operation]) -> None:
        self._code, self._ops = code, ops
        self._snapshot = code.snapshot()
        self._memos = self._snapshot.memos
        self._packer = _Packer(code, ops)
        self._seen: list[dict[int, object]] = [{} for _ in self._memos]  # keys, by their ids
        self._holders: Counter[int] = Counter()  # how many answers hold each object
        # The digest of each answer: in a worker by its packed key, and else by the key itself.
        self._known: list[dict[Any, bytes]] = [{} for _ in self._memos]
        self._received: dict[int, Fills] = {}
        self._earlier = [_DIGESTS.get(memo, {}) for memo in self._memos]
        self._fixed: list[dict[int, tuple[object, bytes]]] = [{} for _ in self._memos]
        _DIGESTS.update(zip(self._memos, self._fixed, strict=True))

    def _new_in(self, number: int) -> Iterator[tuple[Any, bytes, object]]:
        """Each key, that key packed, and its answer. It packs if another process can ask for it."""
        pairs = entries_of(self._memos[number])
        known, self._seen[number] = self._seen[number], {id(key): key for key, _ in pairs}
        for key, answer in pairs:
            if id(key) not in known:
                yield key, self._packer.pack(key, True), answer

    def _digest(self, number: int, answer: object) -> bytes:
        if is_plain(answer):
            return sha256(self._packer.pack(answer, False)).digest()
        if is_fixed(answer):
            kept = self._fixed[number].get(id(answer)) or self._earlier[number].get(id(answer))
            kept = kept or (answer, state_of(answer, self._code.packages).digest)
            return self._fixed[number].setdefault(id(answer), kept)[1]
        state = state_of(answer, self._code.packages, self._snapshot)
        self._holders.update(self._own_objects(state.objects))
        return state.digest

    def _own_objects(self, objects: Objects) -> list[int]:
        """Those that a copy would not have as the very same."""
        own = [(key, x) for key, (x, _) in objects.items() if key not in self._snapshot.objects]
        return [key for key, x in own if not isinstance(x, (Attribute, Operation, *CROSS_BY_NAME))]

    def _compare(self, number: int, key: object, digest: bytes) -> None:
        if self._known[number].setdefault(key, digest) != digest:
            raise StateChanged(f"what `{title_of(self._memos[number])}` has returned")

    def _uncopied(self, number: int) -> StateChanged:
        title = title_of(self._memos[number])
        return StateChanged(f"the memo of `{title}`, whose entries cannot be copied from a worker")

    # In a worker.

    def expect(self, digests: Digests) -> None:
        """Clear each memo that holds anything which the coordinator's does not."""
        self._known = [each.copy() for each in digests]
        for number, (memo, theirs) in enumerate(zip(self._memos, digests, strict=True)):
            is_inherited = memo not in _USED
            _USED.add(memo)
            if not all(
                theirs.get(key) == self._digest(number, answer) if key else is_inherited
                for _, key, answer in self._new_in(number)
            ):
                memo.cache_clear()
                self._seen[number] = {}
        self._code.watch.accept_memos()

    def fills(self) -> Fills | None:
        """Raises `StateChanged` if the coordinator has another answer, or cannot get this one."""
        new = []
        watched = self._code.watch.snapshot.memos  # the others are of passes that claim scratch
        for number in [n for n, memo in enumerate(self._memos) if memo in watched]:
            for _, key, answer in self._new_in(number):
                has_anchor, is_new = self._packer.has_anchor, key not in self._known[number]
                if self._packer.size > _LARGEST_KEY:
                    raise self._uncopied(number)
                if key:
                    self._compare(number, key, digest := self._digest(number, answer))
                    new += [(number, key, digest, answer, has_anchor)] * is_new
        entries = []
        for number, key, digest, answer, has_anchor in new:
            entries.append((number, key, digest, data := self._packed(answer)))
            if has_anchor and not data:
                raise self._uncopied(number)
        reads = Reads(None)
        if entries and self._code.has_recorder:
            self._code.recorder.complete(reads)
        return Fills(entries, reads.inputs, reads.refusal) if entries else None

    def _packed(self, answer: object) -> bytes:
        if not is_fixed(answer):
            state = state_of(answer, self._code.packages, self._snapshot)
            is_shared = any(self._holders[each] > 1 for each in self._own_objects(state.objects))
            if is_shared or state.size > _LARGEST_ANSWER:
                return b""
        return self._packer.pack(answer, False)

    # In the coordinator.

    def digests(self) -> Digests:
        """For a worker to `expect`."""
        found: Digests = [{} for _ in self._memos]
        for number, digests in enumerate(found):
            for key, packed, answer in self._new_in(number):
                if packed:
                    digests[packed] = self._known[number][key] = self._digest(number, answer)
        return found

    def receive(self, last: int, fills: Fills) -> None:
        """Of the batch with this `last` task. Raises `StateChanged` if a key has two answers.

        Keys that are equal, such as 1 and 1.0, may be packed differently.
        """
        entries = []
        for number, packed, digest, data in fills.entries:
            try:
                hash(key := _unpack(packed, self._shared))
            except Exception:
                raise self._uncopied(number) from None
            self._compare(number, key, digest)
            entries.append((number, key, digest, data))
        self._received[last] = fills._replace(entries=entries)

    @cached_property
    def _shared(self) -> dict[Any, object]:
        shared: dict[Any, object] = {name: each for each, name in self._snapshot.objects.values()}
        return shared | {**dict(enumerate(self._ops)), _CONTEXT: self._code.context, _MARK: MARK}

    def adopt(self, tasks: Iterable[int]) -> None:
        """Take over what these tasks have added. Lacking a true copy, call the function for it."""
        copies: list[list[tuple[Any, object]]] = [[] for _ in self._memos]
        missing = []
        for fills in [self._received[each] for each in tasks if each in self._received]:
            for number in {each[0] for each in fills.entries}:
                retain(self._memos[number], fills.inputs, fills.refusal)
            for number, key, digest, data in fills.entries:
                if answers := self._copy_of(number, data, digest):
                    copies[number].append((key, answers[0]))
                else:
                    missing.append((self._memos[number], key))
        for memo, entries in zip(self._memos, copies, strict=True):
            if entries and not add_entries(memo, entries):
                missing += [(memo, key) for key, _ in entries]
        for memo, key in missing:
            arguments, keywords = call_for(memo, key)
            if memo.cache_info().currsize != memo.cache_info().maxsize:
                with suppress(Exception, NeedsCoordinator), without_traces():
                    memo(*arguments, **keywords)
        self._code.watch.accept_memos()

    def _copy_of(self, number: int, data: bytes, digest: bytes) -> list[object]:
        """The answer, unless a class's own way of pickling has lost something of it."""
        with suppress(Exception):
            answer = _unpack(data, self._shared)
            if isinstance(answer, Attribute):  # our own, which every pickle keeps whole
                self._fixed[number][id(answer)] = (answer, digest)
            if data.startswith(_PLAIN) or self._digest(number, answer) == digest:
                return [answer]
        return []
