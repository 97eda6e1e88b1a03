"""Bodies in bytecode: a section of the input that nobody has read, and a fragment of the output.

A skipped section is a `Span` of an input that has `bytecode`, so it is checked, sent and keyed as
skipped text is. Most runs see no bytecode, so each function here imports what it needs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from ..core import Operation, Region
from ..core.context import Context
from ..core.stored import Printed
from ..errors import IRError
from ..text.options import PrintOptions
from ..text.resources import Piece
from ..text.source import Source, Span
from ..text.writing import write_pieces

if TYPE_CHECKING:
    from ..bytecode.encoder import Encoder

MAGIC: Final = b"ML\xefR"

# The cache counts lines from where a span starts. In bytecode, no position moves with its body.
_FIRST_LINE: Final = 1 << 32


class Section(Span):
    """The regions of a skipped operation, by their bounds within the IR section."""

    def __init__(self, context: Context, source: Source, start: int, end: int) -> None:
        super().__init__(source, (start, end), _FIRST_LINE, 1, "", 0)
        self._context = context
        self._digest = ""

    def text(self) -> str:
        raise IRError("a body that was read from bytecode has no input text")

    def keyed_text(self) -> str:
        from ..bytecode.input import digest_of

        self._digest = self._digest or digest_of(self._context, self).hex()
        return self._digest


def bytecode_source(context: Context, data: bytes, filename: str, implicit_module: bool) -> Source:
    """Raises `ParseError` if the file's sections are not sound."""
    from ..bytecode.input import open_source

    return open_source(context, data, filename, implicit_module)


def read_bytecode(
    context: Context, source: Source, on_skip: Callable[[Operation, Span], None] | None
) -> Operation:
    """As `read_input` does for text."""
    from ..bytecode.input import read_file

    def skip(op: Operation, start: int, end: int) -> None:
        assert on_skip is not None
        on_skip(op, Section(context, source, start, end))

    return read_file(context, source, None if on_skip is None else skip)


def read_section(op: Operation, span: Span, depth: int) -> list[Region]:
    from ..bytecode.input import read_regions

    return read_regions(op, span, depth)


class BodyEncoder:
    """Encodes bodies on one thread. The linker must have all of them."""

    def __init__(self, version: int) -> None:
        from ..bytecode.encoder import Encoder

        self._encoder: Encoder = Encoder(version, False)

    def encode(self, op: Operation) -> Printed | None:
        """`None` if bytecode cannot hold it, which whoever writes the whole file then reports."""
        from ..bytecode.output import write_apart

        final = Printed("", (0, 0), [], [], {})
        final.fragment = write_apart(op, self._encoder)
        return None if final.fragment is None else final


def output_pieces(op: Operation, options: PrintOptions) -> list[Piece]:
    """The output in the form that the options ask for. Raises `BytecodeWriteError`."""
    if options.bytecode_version is None:
        return write_pieces(op, options)
    from ..bytecode.output import as_buffers, write_file

    return [as_buffers(write_file(op, options.bytecode_version))]


def through_bytecode(op: Operation, version: int, siblings: list[Printed]) -> Operation:
    """An unverified copy of `op`, which may be among the `siblings` that tasks have encoded."""
    from ..bytecode.input import read_unverified
    from ..bytecode.output import as_buffers, write_file

    fragments = [each.fragment for each in siblings if each.fragment is not None]
    return read_unverified(
        op.context, b"".join(as_buffers(write_file(op, version, False, fragments)))
    )
