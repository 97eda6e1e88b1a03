"""Reading a whole file, perhaps skipping the sections of functions, and reading one of those."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core import Operation, Region, ops_in, unlink_op
from ..core.context import Context
from ..diagnostics import Diagnostic, shorten
from ..errors import ParseError, UnknownEncodingError
from ..limits import HEADROOM
from ..text.reading import root_of_input
from ..text.source import Source, Span
from . import format
from .reader import Reader
from .sections import File
from .tables import Tables
from .varints import Cursor, Malformed, Unknown

_HLO = ("stablehlo.", "chlo.", "sdy.")
_ADVICE = "a tool that knows it can read the file: use --native=TOOL, or convert it to text"


@contextmanager
def _reporting(context: Context, source: Source) -> Iterator[None]:
    kind: type[ParseError]
    try:
        yield
        return
    except Malformed as error:
        kind, problem = ParseError, f"invalid bytecode at byte {error.offset}: {error.message}"
    except Unknown as error:
        kind, problem = UnknownEncodingError, f"{error}; {_ADVICE}"
    diagnostic = Diagnostic("error", shorten(problem), source.location)
    raise kind(context.format_diagnostic(diagnostic).rstrip("\n"), [diagnostic]) from None


def open_source(context: Context, data: bytes, filename: str, implicit_module: bool) -> Source:
    source = Source("", filename, 1, implicit_module)
    with _reporting(context, source):
        source.bytecode = File(data)
    return source


def _style_of(file: File) -> tuple[bool, str]:
    """See `InputStyle`. A producer that did not know StableHLO could not read its custom syntax."""
    hlo = [known for name, known in file.operation_names if name.startswith(_HLO)]
    is_generic = bool(hlo) and not any(hlo) and file.version >= format.NATIVE_PROPERTIES
    return is_generic, "packed" if not hlo and file.is_of_our_version else "list"


def _tables(context: Context, source: Source) -> Tables:
    file = source.bytecode
    assert file is not None
    tables = file.tables
    if tables is None or tables.context is not context or tables.identity != source.identity:
        tables = file.tables = Tables(context, source.identity, file)
    return tables


def read_file(
    context: Context, source: Source, on_skip: Callable[[Operation, int, int], None] | None
) -> Operation:
    """Read and verify. `on_skip` gets the bounds of a section, counted within the IR section."""
    tables = _tables(context, source)
    source.metadata, source.style = tables.file.resources.metadata, _style_of(tables.file)
    with _reporting(context, source):
        top = Reader(tables, tables.file.section(format.OPERATIONS), 0, on_skip).top_block()
    return root_of_input(context, source, top)


def read_unverified(context: Context, data: bytes) -> Operation:
    """The operation in a file that we have just written."""
    tables = _tables(context, open_source(context, data, "<bytecode>", False))
    with HEADROOM:
        top = Reader(tables, tables.file.section(format.OPERATIONS), 0, None).top_block()
    (op,) = ops_in(top)
    unlink_op(op)
    return op


def _section(tables: Tables, span: Span) -> Cursor:
    first = tables.file.section(format.OPERATIONS).position
    return Cursor(tables.file.data, first + span.start, first + span.end)


def digest_of(context: Context, span: Span) -> bytes:
    """Of all that a skipped section holds or names."""
    from .digests import section_digest  # only a cache asks

    tables = _tables(context, span.source)
    return section_digest(tables, _section(tables, span), span.source.filename)


def read_regions(op: Operation, span: Span, depth: int) -> list[Region]:
    """Those of a skipped `op`, which is inside `depth` others."""
    tables = _tables(op.context, span.source)
    regions = [Region(None) for _ in op._regions]
    with _reporting(op.context, span.source):
        Reader(tables, _section(tables, span), depth, None).regions(tuple(regions))
    return regions
