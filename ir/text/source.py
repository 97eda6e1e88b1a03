"""One input, and what its parsers share. This is where bytes become text."""

from __future__ import annotations

import os
from codecs import BOM_UTF8, getincrementaldecoder
from threading import Lock
from typing import TYPE_CHECKING, Final

from ..attributes.base import Attribute
from ..attributes.locations import FileLocation
from ..blobs import CHUNK, Blob
from ..regex import regex
from ..spelled import resources_with
from ..utf8 import decode, encode
from .cutouts import SHORTEST, Cutouts, Gaps, find_weights

if TYPE_CHECKING:
    from ..bytecode.sections import File
    from .aliases import Alias
    from .op_state import Opening
    from .plain import PlainAliases

Resources = dict[str, tuple[Blob, int]]
"""The data and the alignment of each `dense_resource`, by name."""

_COUNTING: Final = Lock()
_REFERENCE: Final = regex(r'dense_resource<(?:([A-Za-z_][A-Za-z0-9_$.]*)|"([ !#-\[\]-~]*)")>')


def as_bytes(text: str) -> str:
    """Give each UTF-8 byte a character of its own, so that offsets and columns count bytes."""
    return text if text.isascii() else encode(text).decode("latin-1")


def as_text(data: str) -> str:
    """Undo `as_bytes`."""
    return data if data.isascii() else decode(data.encode("latin-1"))


def start_of(data: bytes) -> int:
    """Where an input starts, after any byte order mark."""
    return len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0


def text_of(data: bytes) -> str:
    """A whole input as ordinary text, for what does not parse it."""
    return decode(memoryview(data)[start_of(data) :])


def first_line_not_utf8(data: bytes) -> int:
    """The number of that line; 0 if there is none."""
    decoder = getincrementaldecoder("utf-8")()
    for start in range(0, 0 if data.isascii() else len(data), CHUNK):
        end = min(start + CHUNK, len(data))
        try:
            decoder.decode(data[start:end], end == len(data))
        except UnicodeDecodeError as error:
            return data.count(b"\n", 0, end - len(error.object) + error.start) + 1
    return 0


def _decode(content: str | bytes) -> tuple[str, Cutouts | None]:
    """An input in the form of `as_bytes`: with no byte order mark, plain line ends, no weights."""
    if isinstance(content, str):
        if len(content) < SHORTEST and content.isascii():
            return _with_line_feeds(content), None
        content = encode(content)
    view, weights = memoryview(content), find_weights(content)
    cutouts = Cutouts() if weights else None
    pieces: list[str] = []
    taken, length = start_of(content), 0
    if cutouts is not None:
        for start, end, is_upper in weights:
            before = _with_line_feeds(str(view[taken:start], "latin-1"))
            placeholder = cutouts.add(view[start:end], is_upper, length + len(before))
            pieces += [before, placeholder]
            taken, length = end, length + len(before) + len(placeholder)
    pieces.append(_with_line_feeds(str(view[taken:], "latin-1")))
    return "".join(pieces), cutouts


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text


class Lines:
    """The lines of an input, for diagnostics to quote. Keeping them keeps no weights alive."""

    def __init__(self, text: str, first_line: int, gaps: Gaps | None) -> None:
        self._text = text
        self._first_line = first_line
        self._gaps = gaps
        # Where each line starts, as far as any was asked for, and the one asked for last.
        self._starts = [0]
        self._last = (-1, "")

    def line(self, number: int) -> str | None:
        index, starts, text = number - self._first_line, self._starts, self._text
        if index < 0:
            return None
        last = self._last
        if index == last[0]:
            return last[1]
        if len(starts) <= index:
            with _COUNTING:
                while len(starts) <= index:
                    end = text.find("\n", starts[-1])
                    if end < 0:
                        return None
                    starts.append(end + 1)
        start, end = starts[index], text.find("\n", starts[index])
        end = end if end >= 0 else len(text)
        if self._gaps is not None and self._gaps.missing(start, end):
            return as_text(self._gaps.quoted(text, start, end))
        line = as_text(text[start:end])
        self._last = (index, line)
        return line


class Source:
    """An input. `identity` tells its `distinct` attributes from all others.

    Its `text` has a placeholder for each large weight. Whatever keeps a part of it as text must
    take that through `restore`, and whatever computes a key from a part, through `keyed`.
    """

    def __init__(
        self, content: str | bytes, filename: str, first_line: int, implicit_module: bool
    ) -> None:
        text, cutouts = _decode(content)
        self.text = text
        self.cutouts = cutouts
        self.bytecode: File | None = None  # if the input is that; its `text` is then empty
        self.lines = Lines(text, first_line, None if cutouts is None else cutouts.gaps)
        self.filename = filename
        self.first_line = first_line
        self.implicit_module = implicit_module
        self.identity = os.urandom(8).hex()
        self.location = FileLocation.get(filename, 0, 0)
        # Of the aliases that are not plain: where each value starts, and those parsed so far.
        self.alias_starts: dict[str, int] = {}
        self.alias_values: dict[str, Attribute] = {}
        self.plain: PlainAliases | None = None
        self.resources: Resources | None = None  # until something has looked for them
        self.brought = resources_with(content)  # by the text of an attribute or operation
        self.needs_data = False  # whether it is an error to name a resource that has none
        # The rest of the `{-# ... #-}` block as section, provider, key and the value's text.
        self.metadata: dict[str, dict[str, dict[str, str]]] = {}
        # Those that a lazy parse skipped and nobody has checked since.
        self.unchecked_aliases: dict[str, None] = {}
        self.style: tuple[bool, str] | None = None  # see `InputStyle`
        self._blobs: list[Blob] | None = None
        self.is_valid = False  # whether an eager read has found no error

    def unread(self) -> Source:
        """The same input, before any parser has seen it."""
        source = Source("", self.filename, self.first_line, self.implicit_module)
        source.text, source.cutouts, source.lines = self.text, self.cutouts, self.lines
        source.brought, source.bytecode = self.brought, self.bytecode
        return source

    def set_text(self, text: str, cutouts: Cutouts | None) -> None:
        """Make an empty source a copy of one with this `text` and these `cutouts`."""
        self.text, self.cutouts = text, cutouts
        self.lines = Lines(text, self.first_line, None if cutouts is None else cutouts.gaps)

    def forget_aliases(self) -> None:
        self.alias_starts, self.alias_values, self.unchecked_aliases = {}, {}, {}
        self.plain = None

    def alias_count(self) -> int:
        return len(self.alias_starts) + (0 if self.plain is None else len(self.plain.all))

    def plain_alias(self, name: str) -> Alias | None:
        return None if self.plain is None else self.plain.named(name)

    def line(self, number: int) -> str | None:
        return self.lines.line(number)

    def restore(self, part: str) -> str:
        """A part of `text` as the input has it."""
        return part if self.cutouts is None else self.cutouts.restore(part)

    def keyed(self, part: str) -> str:
        """A part of `text`, with the digests of the weights that it holds or names."""
        keyed = part if self.cutouts is None else self.cutouts.digested(part)
        if not self.resources or "dense_resource" not in part:
            return keyed
        named = [self.resources.get(name) for name in self._resource_names(part)]
        return "\0".join([keyed, *[f"{x[0].digest.hex()} {x[1]}" if x else "" for x in named]])

    def _resource_names(self, part: str) -> list[str]:
        """All of them, if a reference has an escape or a comment in it."""
        names = [plain or quoted for plain, quoted in _REFERENCE.findall(part)]
        return names if len(names) == part.count("dense_resource") else list(self.resources or ())

    def blobs(self) -> list[Blob]:
        """Its weights, in an order that a copy of it shares. Call it only after the parse."""
        if self.bytecode is not None:
            return self.bytecode.blobs()
        if self._blobs is None:
            cut = [] if self.cutouts is None else self.cutouts.blobs
            named = [each[0] for each in (self.resources or {}).values()]
            self._blobs = list(dict.fromkeys(cut + named))
        return self._blobs


class Span:
    """An operation in an input, from its name up to its location, and how to parse it alone."""

    def __init__(
        self,
        source: Source,
        bounds: tuple[int, int],
        place: int,
        last_line: int,
        default_dialect: str,
        aliases: int,
    ) -> None:
        self.source = source
        self.start, self.end = bounds
        self.place = place
        self.last_line = last_line
        self.default_dialect = default_dialect
        self.aliases = aliases  # how many are defined before it
        # How each region begins, if it is in the text. With these, its header need not be parsed.
        self.openings: list[Opening | None] | None = None

    def text(self) -> str:
        return self.source.restore(self.source.text[self.start : self.end])

    def keyed_text(self) -> str:
        """What stands for `text` in a key: it is short, and covers the resources that it names."""
        return self.source.keyed(self.source.text[self.start : self.end])
