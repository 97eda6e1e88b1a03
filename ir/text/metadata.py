"""The `{-# ... #-}` block of a file, from text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from ..attributes.base import quote
from ..core import resources_of
from ..regex import regex
from .scanner import Scanner

_SECTIONS: Final = ("dialect_resources", "external_resources")
_HEX: Final = regex(r"0x[0-9a-fA-F]*")


def read_metadata(scanner: Scanner) -> None:
    """Take what follows `{-#` into the source's `metadata`."""
    source = scanner._source
    for section in _keys(scanner, "#-}"):
        if section not in _SECTIONS:
            problem = f"unknown key '{section}' in file metadata dictionary"
            scanner.fail(problem, max(scanner._position - len(section), 0))
        for provider in _nested_keys(scanner):
            entries = source.metadata.setdefault(section, {}).setdefault(provider, {})
            is_builtin = (section, provider) == ("dialect_resources", "builtin")
            for key in _nested_keys(scanner):
                scanner.expect(":")
                entries[key] = _value(scanner, key, is_builtin)
                if is_builtin:
                    resources_of(scanner.context)[source.identity, key] = entries[key]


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


def _value(scanner: Scanner, key: str, is_blob: bool) -> str:
    """Take a bool, string or blob, and return it as it prints."""
    start, expected = scanner.position(), f"expected hex string blob for key '{key}'"
    if not scanner.at('"'):
        word = "" if is_blob else scanner.optional_keyword(("true", "false"))
        return word or scanner.fail(
            expected if is_blob else f"expected string value for key '{key}'"
        )
    text = scanner.string()
    if not is_blob and not text.startswith("0x"):
        return quote(text)
    if len(text) % 2 or not _HEX.fullmatch(text):
        scanner.fail(expected, start)
    expected += " to encode alignment in first 4 bytes"
    if len(text) < 10:
        scanner.fail(expected, start)
    alignment = int.from_bytes(bytes.fromhex(text[2:10]), "little")
    if alignment & (alignment - 1):
        scanner.fail(f"{expected}, but got non-power-of-2 value: {alignment}", start)
    return f'"0x{text[2:].upper()}"'
