"""Weights in printed text: the names of resources, and the places where digits go."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final, cast

from ..attributes.base import quote_if_needed
from ..blobs import Blob
from ..regex import regex
from ..utf8 import decode, encode
from .aliases import DIGITS, RESOURCE
from .source import Resources

Piece = str | Blob | Iterator[bytes | memoryview]
"""A part of an output. A blob stands for its hex digits, and an iterator gives bytecode."""

_MARKER: Final = regex(rf"\0{RESOURCE}(\w*:[0-9]+:[0-9a-f]*)\0")
_LABEL: Final = regex(rf"(?<=\0[{RESOURCE}{DIGITS}])[0-9a-f]{{16}}(?=\0|:[0-9]+:)")


def resource_marker(name: str, blob: Blob | None, alignment: int) -> str:
    encoded = encode(name).hex()
    return f"\0{RESOURCE}{'' if blob is None else blob.label}:{alignment}:{encoded}\0"


def with_digests(text: str, blobs: dict[str, Blob]) -> str:
    """Text with markers, such that equal weights read the same whichever process printed them."""
    return _LABEL.sub(lambda x: blobs[x[0]].digest.hex() if x[0] in blobs else x[0], text)


class ResourceNames:
    """Gives each resource of one text a name of its own, and its old one where that is possible."""

    def __init__(self, blobs: dict[str, Blob]) -> None:
        self._blobs = blobs
        self._names: dict[tuple[str, Blob, int], str] = {}
        self._wanted: set[str] = set()
        self._taken: set[str] = set()
        self._suffixes: dict[str, int] = {}
        self.used: Resources = {}

    def reserve(self, text: str) -> None:
        """Note the references in a part of the text. One without data has nothing but its name."""
        for key in _MARKER.findall(text):
            self.want(*self._parse(key)[:2])

    def want(self, name: str, blob: Blob | None) -> None:
        """Note one reference, before any is given its name."""
        (self._taken if blob is None else self._wanted).add(name)

    def _parse(self, key: str) -> tuple[str, Blob | None, int]:
        label, alignment, encoded = key.split(":")
        name = decode(bytes.fromhex(encoded))
        return name, self._blobs[label] if label else None, int(alignment)

    def spell(self, key: str) -> str:
        """The name for what follows the first character of a marker."""
        return quote_if_needed(self.name(*self._parse(key)))

    def name(self, stem: str, blob: Blob | None, alignment: int) -> str:
        if blob is None:
            return stem
        name = self._names.get((stem, blob, alignment))
        if name is None:
            name = stem
            while name in self._taken or (name != stem and name in self._wanted):
                suffix = self._suffixes[stem] = self._suffixes.get(stem, 0) + 1
                name = f"{stem}_{suffix}"
            self._taken.add(name)
            self._names[stem, blob, alignment], self.used[name] = name, (blob, alignment)
        return name


def with_blobs(texts: list[str], blobs: dict[str, Blob]) -> list[Piece]:
    """Split filled text at the only markers that it still has, those for digits."""
    pieces: list[Piece] = []
    for text in texts:
        for index, part in enumerate(text.split("\0") if blobs else [text]):
            pieces.append(blobs[part[1:]] if index & 1 else part)
    return pieces


def as_strings(pieces: Iterable[Piece]) -> Iterator[str]:
    """An output as text, with the digits of each weight in many short strings."""
    for piece in pieces:
        if isinstance(piece, str):
            yield piece
        else:
            for chunk in piece.hex_chunks() if isinstance(piece, Blob) else piece:
                yield decode(chunk)


def as_chunks(pieces: Iterable[Piece]) -> Iterator[bytes | memoryview]:
    """An output as the bytes of a file, with no more than a little of a weight at a time."""
    for piece in pieces:
        if isinstance(piece, str):
            yield encode(piece)
        else:
            yield from piece.hex_chunks() if isinstance(piece, Blob) else piece


def metadata_block(
    resources: Resources, others: dict[str, dict[str, dict[str, str]]], longest: int
) -> list[Piece]:
    """The `{-# ... #-}` block, without the values whose text is longer than `longest`."""
    own: dict[str, list[Piece]] = {}
    for name, (blob, alignment) in resources.items():
        own[name] = [f'"0x{alignment.to_bytes(4, "little").hex().upper()}', blob, '"']
    sections = {"dialect_resources": {"builtin": own}}
    for section, providers in others.items():
        for provider, texts in providers.items():
            values: dict[str, list[Piece]] = {key: [text] for key, text in texts.items()}
            sections.setdefault(section, {}).setdefault(provider, values)
    if not any(any(each.values()) for each in sections.values()):
        return []
    blocks: list[list[Piece]] = []
    for section, groups in sections.items():
        inner: list[list[Piece]] = []
        for provider, entries in groups.items():
            rows: list[list[Piece]] = []
            for key, value in entries.items():
                if longest < 0 or _length(value) <= longest:
                    rows.append([f"      {quote_if_needed(key)}: ", *value])
            if rows:
                inner.append(_listed(f"    {provider}: {{\n", rows, "\n    }"))
        if inner:
            blocks.append(_listed(f"  {section}: {{\n", inner, "\n  }"))
    return _listed("\n{-#\n", blocks, "\n#-}\n")


def _length(pieces: list[Piece]) -> int:
    return sum([2 * x.size if isinstance(x, Blob) else len(cast(str, x)) for x in pieces])


def _listed(opening: str, items: list[list[Piece]], closing: str) -> list[Piece]:
    pieces: list[Piece] = [opening]
    for index, item in enumerate(items):
        if index:
            pieces.append(",\n")
        pieces += item
    pieces.append(closing)
    return pieces
