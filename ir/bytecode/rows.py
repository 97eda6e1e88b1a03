"""Bytecode with holes for whatever is numbered across a file.

The indices of attributes, types, strings and names depend on the whole module, which no worker
sees. So a worker encodes into *parts*, and the linker makes bytes of those. A part is one of:

    bytes       itself
    str         the index of this string
    int         what the row with this number stands for
    tuple       the index of a position: the row that begins its entry, and the bytes that end it
    Fragment    the regions of an isolated operation
    Attribute   the handle of this resource
    Blob        its bytes, which end the entry of a large constant
"""

from __future__ import annotations

from typing import Final

# What a row stands for. Each of the first six is the index of an entry with the row's parts.
ATTRIBUTE: Final = 0
ATTRIBUTE_TEXT: Final = 1
TYPE: Final = 2
TYPE_TEXT: Final = 3
PROPERTIES: Final = 4
NAME: Final = 5  # the parts are the name without its dialect, and whether it is declared
RUN: Final = 6  # its parts, one after the other
FLAGGED: Final = 7  # the index that its first part stands for, with its second as one more low bit

Row = tuple[int, str, tuple[object, ...], tuple[str, ...]]
"""The kind, the dialect, the parts, and the identities of the `distinct` attributes it defines."""


class Fragment:
    """The regions of one operation, as `parts` that name the rows of one `encoder`.

    An encoder hands each row over once: these `rows` are its new ones, from number `first` on.
    So the linker needs all the fragments of an encoder, and finds those `inner` to this one too.
    """

    def __init__(
        self,
        parts: list[object],
        inner: list[Fragment],
        encoder: bytes,
        first: int,
        rows: list[Row],
    ) -> None:
        self.parts = parts
        self.inner = inner
        self.encoder = encoder
        self.first = first
        self.rows = rows


class Unwritable(Exception):
    """Bytecode cannot hold something. The message says what."""
