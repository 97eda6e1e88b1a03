"""The bytes of a weight, which stay a span of the input until something reads them."""

from __future__ import annotations

import os
from binascii import a2b_hex, b2a_hex
from collections.abc import Iterator
from threading import RLock
from typing import Any, Final
from weakref import WeakValueDictionary, ref

CHUNK: Final = 1 << 17
"""How many bytes are converted at a time: few enough to stay in the processor's cache."""

_SAMPLED: Final = 32  # bytes from the start, the middle and the end

Sample = tuple[int, bytes]
"""A size and a few bytes. Blobs that differ in it need no digest to be told apart."""


class WeightsNotSent(BaseException):
    """A pass in a worker has read a weight of which it was sent only the digest.

    It is no `Exception`, so that it gets past the pass to the engine, which then sends the bytes.
    """


class Blob:
    """Bytes that never change. Equal blobs are one object: make one with `of_bytes` or `of_digits`.

    In a worker a blob may be *absent*: it has a digest, and reading it raises `WeightsNotSent`.
    """

    __slots__ = (
        "__weakref__",
        "_bytes",
        "_digest",
        "_digits",
        "_group",
        "_is_upper",
        "label",
        "sample",
        "size",
    )

    def __init__(self, sample: Sample, digest: bytes = b"") -> None:
        self.sample = sample
        self.size = sample[0]
        self.label = os.urandom(8).hex()
        """What stands for it in text with markers. No other blob of any process has the same."""
        self._bytes: bytes | memoryview | None = None
        self._digits: memoryview | None = None
        self._is_upper = True
        self._digest = digest
        self._group: _Group | None = None

    @staticmethod
    def of_bytes(data: bytes | memoryview, digest: bytes = b"") -> Blob:
        """The blob of these bytes, which are not copied. A view must be of a `bytes` object."""
        picked = b"".join([data[start:end] for start, end in _sampled(len(data))])
        blob = Blob((len(data), picked), digest)
        blob._bytes = data
        return _intern(blob)

    @staticmethod
    def of_digits(digits: memoryview, is_upper: bool) -> Blob:
        """The blob that these hex digits spell. The caller has checked them."""
        size = len(digits) // 2
        picked = b"".join([digits[2 * start : 2 * end] for start, end in _sampled(size)])
        blob = Blob((size, a2b_hex(picked)))
        blob._digits, blob._is_upper = digits, is_upper
        return _intern(blob)

    @staticmethod
    def of_digest(sample: Sample, digest: bytes) -> Blob:
        """The blob with this digest. It is absent unless this process has its bytes already."""
        return _intern(Blob(sample, digest))

    @property
    def is_absent(self) -> bool:
        return self._bytes is None and self._digits is None

    @property
    def data(self) -> bytes:
        """All the bytes, decoded or copied out of the input the first time."""
        data = self.view()
        if not isinstance(data, bytes):
            data = self._bytes = bytes(data)
        return data

    def view(self) -> bytes | memoryview:
        """As `data`, but raw bytes of the input are not copied."""
        if self._bytes is None:
            if self._digits is None:
                raise WeightsNotSent
            self._bytes = a2b_hex(self._digits)
        return self._bytes

    def chunks(self) -> Iterator[bytes | memoryview]:
        """The bytes, a few at a time. Nothing that is decoded for this is kept."""
        if self._bytes is None and self._digits is not None:
            return map(a2b_hex, _slices(self._digits, 2 * CHUNK))
        return _slices(memoryview(self.view()), CHUNK)

    def hex_chunks(self) -> Iterator[bytes | memoryview]:
        """The upper-case hex digits, a few at a time."""
        if self._digits is None:
            return (b2a_hex(each).upper() for each in self.chunks())
        slices = _slices(self._digits, 2 * CHUNK)
        return slices if self._is_upper else (bytes(each).upper() for each in slices)

    def hex(self) -> str:
        return "".join([str(each, "ascii") for each in self.hex_chunks()])

    @property
    def digest(self) -> bytes:
        """The SHA-256 of the bytes. It is computed once."""
        if not self._digest:
            from hashlib import sha256

            hasher = sha256()
            for each in self.chunks():
                hasher.update(each)
            self._digest = hasher.digest()
        return self._digest

    def repeated(self, size: int) -> bytes | None:
        """Its first `size` bytes, if it is nothing but repeats of them."""
        head = self.sample[1][:_SAMPLED]
        if head[size:] != head[:-size]:
            return None
        if self._bytes is None and self._digits is not None:
            first = a2b_hex(self._digits[: 2 * size])
        else:
            first = bytes(self.view()[:size])
        expected, offset = first * (CHUNK // size + 2), 0
        for each in self.chunks():
            if not expected.startswith(each, offset):
                return None
            offset = (offset + len(each)) % size
        return first

    def __reduce__(self) -> tuple[Any, ...]:
        data = self._bytes if isinstance(self._bytes, bytes) else b"".join(self.chunks())
        return Blob.of_bytes, (data, self._digest)

    def __deepcopy__(self, memo: object) -> Blob:
        return self

    def __repr__(self) -> str:
        return f"<Blob of {self.size} bytes>"


def _sampled(size: int) -> list[tuple[int, int]]:
    if size <= 3 * _SAMPLED:
        return [(0, size)]
    return [(start, start + _SAMPLED) for start in (0, size // 2, size - _SAMPLED)]


def _slices(view: memoryview, step: int) -> Iterator[memoryview]:
    return (view[start : start + step] for start in range(0, len(view), step))


class _Group:
    """The live blobs that have one sample. The first is hashed only once a second comes."""

    def __init__(self, first: Blob) -> None:
        self.unhashed: ref[Blob] | None = ref(first)


_LOCK: Final = RLock()
_GROUPS: Final[WeakValueDictionary[Sample, _Group]] = WeakValueDictionary()
_BY_DIGEST: Final[WeakValueDictionary[bytes, Blob]] = WeakValueDictionary()


def _intern(blob: Blob) -> Blob:
    with _LOCK:
        group = blob._group = _GROUPS.get(blob.sample)
        if group is None:
            blob._group = _GROUPS[blob.sample] = _Group(blob)
            return blob
        first = None if group.unhashed is None else group.unhashed()
        if first is not None:
            _BY_DIGEST[first.digest] = first
        group.unhashed = None
        found = _BY_DIGEST.setdefault(blob.digest, blob)
        if found.is_absent:
            found._is_upper = blob._is_upper
            found._bytes, found._digits = blob._bytes, blob._digits
        return found
