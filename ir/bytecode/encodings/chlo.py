"""Reading the attributes of the `chlo` dialect."""

from __future__ import annotations

from ...attributes.base import Attribute, Type
from ..entries import EntryReader
from .stablehlo import read_keyword


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    mnemonic = {0: "comparison_direction", 1: "comparison_type"}.get(code)
    return None if mnemonic is None else read_keyword(entry, "chlo", mnemonic)


def read_type(entry: EntryReader, code: int) -> Type | None:
    return None
