"""Keeping a worker's copy of each `functools.cache` in step with the coordinator's.

A memo keeps its answers when a variable or a file changes. So for later runs to be the serial
ones, the coordinator takes over what workers have added, and they must not contradict what it has.
"""

from __future__ import annotations

import io
import pickle
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakSet

from ...ir import Attribute, Operation
from ...ir.blobs import Blob
from ...ir.core.guards import Reads
from ..errors import NeedsCoordinator, StateChanged
from ..origins import is_ours
from .description import UserCode
from .identity import CROSS_BY_NAME, is_compared_by_identity
from .inputs import retain
from .memos import call_for, entries_of, is_fixed, state_of, without_traces
from .values import PLAIN, outline

_LARGEST_ANSWER = 1 << 24  # as `Snapshot.size`; the coordinator makes a larger one for itself
_MARK, _CONTEXT = -1, -2

_USED: WeakSet[Any] = WeakSet()

Digests = list[dict[bytes, bytes]]
"""For each memo, the digest of each answer by its pickled key."""


class Fills(NamedTuple):
    """What a batch has added: the number of the memo, and the pickles of the key and the answer.

    An answer that a copy cannot stand for is left empty.
    """

    entries: list[tuple[int, bytes, bytes]]
    inputs: dict[tuple[str, str], str]
    """With a cache, the files and variables that the answers may depend on."""
    refusal: str


class _Pickler(pickle.Pickler):
    """Equal keys get equal bytes. What both processes have goes by its name."""

    def __init__(self, code: UserCode, numbers: dict[Operation, int]) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, pickle.HIGHEST_PROTOCOL)
        self._objects, self._context = code.snapshot().objects, code.context
        self._numbers = numbers
        self.mark: object = None
        self.has_ir = False

    def dumps(self, value: object, is_key: bool) -> bytes:
        """It is empty if a copy could not stand for the value."""
        self._buffer.seek(0)
        self._buffer.truncate()
        self.clear_memo()
        self.fast, self.has_ir = is_key, False
        try:
            self.dump(value)
        except Exception:
            return b""
        return self._buffer.getvalue()

    def persistent_id(self, each: Any) -> object:
        kind = type(each)
        if kind in PLAIN or kind is tuple or isinstance(each, Attribute):
            return None
        if kind is frozenset:
            return sorted(each, key=outline)
        if kind is Operation:
            self.has_ir = True
            return self._numbers[each]
        if each is self.mark or each is self._context:
            return _MARK if each is self.mark else _CONTEXT
        is_by_name = isinstance(each, CROSS_BY_NAME)
        if kind is Blob or (not is_by_name and id(each) not in self._objects and _is_unique(each)):
            raise pickle.PicklingError
        return self._objects[id(each)][1] if id(each) in self._objects else None


def _is_unique(value: object) -> bool:
    return is_compared_by_identity(value) or is_ours(type(value).__module__)


class SharedMemos:
    """The memos that some code reaches, in one process. Both processes have the `ops`."""

    def __init__(self, code: UserCode, ops: list[Operation]) -> None:
        self._code, self._ops = code, ops
        self._snapshot = code.snapshot()
        self._memos = self._snapshot.memos
        self._pickler = _Pickler(code, {op: number for number, op in enumerate(ops)})
        self._seen: list[dict[int, object]] = [{} for _ in self._memos]  # keys, by their ids
        self._holders: Counter[object] = Counter()  # how many answers hold each object
        self._expected: Digests = []

    def _new_in(self, number: int) -> Iterator[tuple[bytes, object]]:
        """Each answer, with its pickled key."""
        pairs, self._pickler.mark, _ = entries_of(self._memos[number])
        known, self._seen[number] = self._seen[number], {id(key): key for key, _ in pairs}
        for key, answer in pairs:
            if id(key) not in known:
                yield self._pickler.dumps(key, True), answer

    def _digest(self, answer: object) -> bytes:
        if type(answer) in PLAIN:
            return self._pickler.dumps(answer, True)
        state = state_of(answer, self._code.packages)
        self._holders.update(state.mutable - self._snapshot.reached)
        return state.digest

    def digests(self) -> Digests:
        """In the coordinator, for `expect`."""
        numbers = range(len(self._memos))
        return [{key: self._digest(x) for key, x in self._new_in(n) if key} for n in numbers]

    def expect(self, digests: Digests) -> None:
        """In a worker. Clear each memo that holds anything which the coordinator's does not."""
        self._expected = digests
        for number, (memo, theirs) in enumerate(zip(self._memos, digests, strict=True)):
            is_inherited = memo not in _USED
            _USED.add(memo)
            if not all(
                theirs.get(key) == self._digest(answer) if key else is_inherited
                for key, answer in self._new_in(number)
            ):
                memo.cache_clear()
                self._seen[number] = {}
        self._code.watch.accept_memos()

    def fills(self) -> Fills | None:
        """In a worker. Raises `StateChanged` if the coordinator has kept another answer."""
        new = []
        watched = self._code.watch.snapshot.memos  # the others are of passes that claim scratch
        for number, memo in enumerate(self._memos):
            for key, answer in self._new_in(number) if memo in watched else ():
                has_ir, digest = self._pickler.has_ir, self._digest(answer) if key else b""
                if self._expected[number].get(key, digest) != digest:
                    raise StateChanged(f"what `{memo.__qualname__}` has returned")
                if key and key not in self._expected[number]:
                    new.append((number, key, answer, has_ir))
        entries = []
        for number, key, answer, has_ir in new:
            # The coordinator cannot ask again about IR that the passes have changed since.
            if (data := self._pickled(answer)) or not has_ir:
                entries.append((number, key, data))
        reads = Reads(None)
        if entries and self._code.has_recorder:
            self._code.recorder.complete(reads)
        return Fills(entries, reads.inputs, reads.refusal) if entries else None

    def _pickled(self, answer: object) -> bytes:
        if not is_fixed(answer):
            state = state_of(answer, self._code.packages)
            if state.size > _LARGEST_ANSWER or any(self._holders[x] > 1 for x in state.mutable):
                return b""
        return self._pickler.dumps(answer, False)

    def adopt(self, batches: Collection[Fills]) -> None:
        """In the coordinator. A memo of limited size takes an answer only from its function."""
        shared: dict[Any, object] = {name: each for each, name in self._snapshot.objects.values()}
        entries = [entries_of(memo) for memo in self._memos]
        shared |= {**dict(enumerate(self._ops)), _CONTEXT: self._code.context}
        shared[_MARK] = entries[0].mark
        calls = []
        for fills in batches:
            for number, key, answer in fills.entries:
                with suppress(Exception):  # the worker's class or library may be missing here
                    key, table = _loads(key, shared), entries[number].table
                    if answer and table is not None:
                        table.setdefault(key, _loads(answer, shared))
                    else:
                        calls.append((self._memos[number], key))
            for number in {each[0] for each in fills.entries}:
                retain(self._memos[number], fills.inputs, fills.refusal)
        for memo, key in calls:
            arguments, keywords = call_for(memo, key, entries[0].mark)
            has_room = memo.cache_info().currsize != memo.cache_info().maxsize
            if has_room and not state_of(key, self._code.packages).holds_ir:
                with suppress(Exception, NeedsCoordinator), without_traces():
                    memo(*arguments, **keywords)
        self._code.watch.accept_memos()


def _loads(data: bytes, shared: dict[Any, object]) -> Any:
    class Loader(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            return frozenset(name) if isinstance(name, list) else shared[name]

    return Loader(io.BytesIO(data)).load()
