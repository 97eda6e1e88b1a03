"""Writing an operation: in one go, or body by body in workers and then linked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..blobs import Blob
from ..core import Operation, describe, source_of, stands_alone
from ..diagnostics import Diagnostic
from ..errors import BytecodeWriteError, IRError
from ..limits import HEADROOM
from ..text.writing import check_printable
from . import format
from .encoder import Encoder
from .linker import Linker
from .rows import Fragment, Unwritable
from .writer import Writer


def check_version(version: int | None) -> int:
    if version is None:
        return format.NEWEST
    if not isinstance(version, int) or not 0 <= version <= format.NEWEST:
        raise ValueError(
            f"unsupported version requested {version}, must be in range [0, {format.NEWEST}]"
        )
    return version


def to_bytecode(op: Operation, version: int | None = None, is_for_tool: bool = False) -> bytes:
    """See `write_file`."""
    check_printable(op)
    return b"".join(as_buffers(write_file(op, check_version(version), is_for_tool)))


def write_file(
    op: Operation, version: int, is_for_tool: bool = False, siblings: Sequence[Fragment] = ()
) -> list[bytes | Blob]:
    """A file that holds `op`, in pieces for `as_buffers`. Raises `BytecodeWriteError`.

    Args:
        is_for_tool: whether the reader will know the operations that we do not declare. Their
            properties then go among their attributes, from where it sorts them out.
        siblings: the other bodies that tasks have encoded, if `op` is only one of those.
    """
    check_version(version)
    if not stands_alone(op):
        raise IRError(f"{describe(op)} cannot be a file: it has operands, results or successors")
    writer, source = Writer(Encoder(version, is_for_tool)), source_of(op)
    with HEADROOM:
        try:
            whole = writer.whole(op)
            writer.at = op
            metadata = {} if source is None else source.metadata
            return Linker(version, [whole, *siblings]).file(whole, metadata)
        except Unwritable as error:
            problem = f"cannot write bytecode: {error}; write text instead"
            diagnostic = Diagnostic("error", problem, (writer.at or op).location)
            text = op.context.format_diagnostic(diagnostic).rstrip("\n")
            raise BytecodeWriteError(text, [diagnostic]) from None


def write_apart(op: Operation, encoder: Encoder) -> Fragment | None:
    """The regions of an isolated operation; `None` if they cannot be written."""
    try:
        return Writer(encoder).regions(op)
    except Unwritable:
        return None


def as_buffers(pieces: Iterable[bytes | Blob]) -> Iterator[bytes | memoryview]:
    """Weights come as views of their input, or are decoded a little at a time."""
    for piece in pieces:
        if isinstance(piece, bytes):
            yield piece
        else:
            yield from piece.chunks()
