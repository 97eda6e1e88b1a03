"""The `{-# ... #-}` block of a file, from text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from ..attributes.base import quote
from ..blobs import Blob
from ..core.context import Context
from ..errors import ParseError
from ..regex import regex
from .cutouts import ALIGNMENT_DIGITS
from .scanner import Scanner
from .source import Resources, Source

_SECTIONS: Final = ("dialect_resources", "external_resources")
_HEX: Final = regex(r"0x[0-9a-fA-F]*")
_DATA_START: Final = len("0x") + ALIGNMENT_DIGITS


def read_metadata(
    scanner: Scanner, resources: Resources, others: dict[str, dict[str, dict[str, str]]]
) -> None:
    """Take what follows `{-#`: the data of each `dense_resource`, and all other entries."""
    for section in _keys(scanner, "#-}"):
        if section not in _SECTIONS:
            problem = f"unknown key '{section}' in file metadata dictionary"
            scanner.fail(problem, max(scanner._position - len(section), 0))
        for provider in _nested_keys(scanner):
            for key in _nested_keys(scanner):
                scanner.expect(":")
                if (section, provider) == ("dialect_resources", "builtin"):
                    resources[key] = _resource(scanner, key)
                else:
                    entries = others.setdefault(section, {}).setdefault(provider, {})
                    entries[key] = _value(scanner, key)


def look_ahead(context: Context, source: Source) -> Resources:
    """The resources that the input seems to have. Their data comes after their uses.

    Only a parse can tell a block from a comment that looks like one, so the parser checks this.
    """
    scanner, resources = Scanner(context, source), source.brought.copy()
    while (start := source.text.find("{-#", scanner._position)) >= 0:
        scanner._position, scanner._is_trying = start + len("{-#"), True
        try:
            read_metadata(scanner, resources, {})
        except ParseError:
            scanner._position = max(scanner._position, start + 1)
    return resources


def _keys(scanner: Scanner, closing: str) -> Iterator[str]:
    """Take `key ..., key ...` and `closing`, leaving what follows each key to the caller."""
    more = not scanner.at(closing)
    while more:
        if scanner.at('"'):
            yield scanner.string()
        else:
            yield scanner._word() or scanner.fail("expected identifier key for 'resource' entry")
        more = scanner.accept(",")
    scanner.expect(closing)


def _nested_keys(scanner: Scanner) -> Iterator[str]:
    scanner.expect(":")
    scanner.expect("{")
    return _keys(scanner, "}")


def _resource(scanner: Scanner, key: str) -> tuple[Blob, int]:
    start = scanner.position()
    if not scanner.at('"'):
        scanner.fail(f"expected hex string blob for key '{key}'")
    blob = scanner._cut_string(_DATA_START)
    text = scanner.string() if blob is None else scanner._text[start + 1 : start + 1 + _DATA_START]
    alignment = _alignment(scanner, key, text, start)
    return blob or Blob.of_bytes(bytes.fromhex(text[_DATA_START:])), alignment


def _value(scanner: Scanner, key: str) -> str:
    """Take a bool, string or blob, and return it as it prints."""
    start = scanner.position()
    if not scanner.at('"'):
        word = scanner.optional_keyword(("true", "false"))
        return word or scanner.fail(f"expected string value for key '{key}'")
    text = scanner.string()
    if not text.startswith("0x"):
        return quote(text)
    _alignment(scanner, key, text, start)
    return f'"0x{text[2:].upper()}"'


def _alignment(scanner: Scanner, key: str, text: str, start: int) -> int:
    """Check the text of a blob, and return the alignment that it starts with."""
    expected = f"expected hex string blob for key '{key}'"
    if len(text) % 2 or not _HEX.fullmatch(text):
        scanner.fail(expected, start)
    expected += " to encode alignment in first 4 bytes"
    if len(text) < _DATA_START:
        scanner.fail(expected, start)
    alignment = int.from_bytes(bytes.fromhex(text[2:_DATA_START]), "little")
    if alignment & (alignment - 1):
        scanner.fail(f"{expected}, but got non-power-of-2 value: {alignment}", start)
    return alignment
