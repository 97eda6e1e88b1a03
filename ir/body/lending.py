"""How weights cross between the coordinator and a worker: by reference, unless they are new.

A worker that was forked has the coordinator's weights already. Any other gets only their digests.
If a pass there reads one, `WeightsNotSent` tells the engine to start again and send the bytes.
"""

from __future__ import annotations

import copyreg
import io
import pickle
from typing import Any, cast

from ..blobs import Blob
from ..text.source import Source

_LARGEST_SENT = 4096  # bytes; a reference would save nothing
_MOST_SENT_WITH_INPUT = 1 << 20


class Loans:
    """The weights that the coordinator has referred to in one session, on either end of it.

    Each has a number. The coordinator keeps them alive, so a worker may answer with the number.
    """

    def __init__(self, is_lender: bool = True) -> None:
        self._is_lender = is_lender  # the coordinator is
        self.sends_bytes = False
        self._blobs: dict[int, Blob] = {}
        self._numbers: dict[Blob, int] = {}
        self._places: dict[Blob, tuple[Source, int]] = {}
        self._sources: set[str] = set()

    def add_source(self, source: Source) -> None:
        """Both ends have this input, so each of its weights is known by its position there."""
        if source.identity not in self._sources:
            self._sources.add(source.identity)
            for index, blob in enumerate(source.blobs()):
                self._places.setdefault(blob, (source, index))

    def reduce(self, blob: Blob) -> tuple[Any, ...]:
        """For a pickler's `dispatch_table`. The unpickler must give `resolve` for `lent`."""
        if blob in self._places:
            return _blob_in, self._places[blob]
        if not self._is_lender:
            return (lent, (self._numbers[blob],)) if blob in self._numbers else blob.__reduce__()
        if blob.size <= _LARGEST_SENT:
            return blob.__reduce__()
        number = self._numbers.setdefault(blob, len(self._numbers))
        self._blobs[number] = blob
        return lent, (number, _Copy(blob, self.sends_bytes))

    def resolve(self, number: int, blob: Blob | None = None) -> Blob:
        if blob is None:
            return self._blobs[number]
        self._blobs[number], self._numbers[blob] = blob, number
        return blob


class _Copy:
    """Unpickles as the blob, with or without its bytes."""

    def __init__(self, blob: Blob, has_bytes: bool) -> None:
        self._blob = blob
        self._has_bytes = has_bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return self._blob.__reduce__() if self._has_bytes else _by_digest(self._blob)


def lent(number: int, blob: Blob | None = None) -> Blob:
    raise pickle.UnpicklingError("only `Loans.resolve` can find a weight by its number")


def _blob_in(source: Source, index: int) -> Blob:
    return source.blobs()[index]


def _by_digest(blob: Blob) -> tuple[Any, ...]:
    return Blob.of_digest, (blob.sample, blob.digest)


def pickle_source(source: Source, with_weights: bool) -> bytes:
    """An input for a worker. Without its weights, it has their digests, unless they are few."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    if not with_weights and sum([each.size for each in source.blobs()]) > _MOST_SENT_WITH_INPUT:
        pickler.dispatch_table = {**copyreg.dispatch_table, Blob: _by_digest}
    pickler.dump(source)
    return buffer.getvalue()


def receive_source(data: bytes, known: Source | None) -> Source:
    """Undo `pickle_source`. The copy that is `known` already stays, and gains any weights."""
    if known is None:
        return cast(Source, pickle.loads(data))
    if data and any(each.is_absent for each in known.blobs()):
        pickle.loads(data)  # equal blobs are one object, so this fills in the absent ones
    return known
