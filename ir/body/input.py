"""Bodies that are still input text: skipping them in a lazy parse, and reading them later.

The lazy path never words an error itself. When it meets one, `input_error` reads the input again
eagerly, so both paths report the same.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core import STALE, Operation, children_of, depth_of, destroy, source_of, take_blocks
from ..core.context import Context, remember_source, trim_caches
from ..core.signature import Signature
from ..core.stored import StoredBody, Summary, replace_body, stored_body
from ..errors import ParseError
from ..limits import HEADROOM
from ..symbols import SymbolTable, nearest_table
from ..text.reading import check_aliases, read_input, read_span
from ..text.scanner import parse_error
from ..text.source import Source, Span
from ..utf8 import decode, encode
from ..verify.misfits import keep_misfits
from ..verify.symbols import Users, check_stand_ins
from ..verify.verifier import Verifier
from .section import MAGIC, bytecode_source, read_bytecode, read_section


class Skipped:
    """The bodies that one lazy parse has skipped."""

    def __init__(self) -> None:
        self.count = 0
        # How many were touched outside a task, and the symbol tables that they were checked in.
        self.opened = 0
        self.tables: dict[Operation, SymbolTable] = {}

    def add(self, op: Operation, span: Span) -> None:
        self.count += 1
        body = TextBody(span, None, self)
        body.header = op._signature if span.source.bytecode is None else None
        replace_body(op, body)


class TextBody(StoredBody):
    """An operation as it stands in the input. A worker's copy has no `peers`."""

    def __init__(self, span: Span, summary: Summary | None, peers: Skipped | None) -> None:
        super().__init__(span.end - span.start, summary)
        self.span = span
        self.peers = peers
        self.is_vouched_for = False
        self.header: Signature | None = None  # what the text says of it, if that is known

    def is_trusted(self) -> bool:
        return True

    def is_unread(self) -> bool:
        """Whether a run must still check it before it gives any output."""
        return self.summary is None and not self.is_vouched_for

    def read(self, op: Operation, verifier: Verifier, depth: int) -> list[str]:
        """Parse it into `op`, and verify it if nobody has. Return the aliases first parsed here."""
        if self.span.source.bytecode is None:
            regions, aliases = read_span(op, self.span, depth)
        else:
            regions, aliases = read_section(op, self.span, depth), []
        replace_body(op, None)
        for index, region in enumerate(regions):
            take_blocks(op._regions[index], region)
        keep_misfits(op)
        if self.summary is None and not verifier.verify(op, None, depth):
            replace_body(op, self)
            raise parse_error(op.context, self.span.source, verifier.diagnostics)
        return aliases

    def load(self, op: Operation) -> None:
        """Read it because something has touched it, or raise the input's errors."""
        context, source, peers = op.context, self.span.source, self.peers
        verifier = Verifier(context)
        with HEADROOM:
            try:
                self.read(op, verifier, depth_of(op))
            except ParseError as seen:
                raise input_error(context, source, seen) from None
            if peers is None or not self.is_unread():
                return
            # A doubt may come from an edit made since, so the input itself decides.
            resolves = _symbols_resolve(op, peers, verifier.summary())
            if not resolves or (peers.opened + 1 == peers.count and not _aliases_parse(op, source)):
                error = eager_error(context, source)
                if error is not None:
                    replace_body(op, self)
                    raise error
            peers.opened += 1

    def is_copied_by(self, other: StoredBody | None) -> bool:
        if not isinstance(other, TextBody):
            return False
        return other.span.source is self.span.source and other.span.start == self.span.start

    def __reduce__(self) -> tuple[Any, ...]:
        span = self.span
        where = (span.source, span.start, span.end, span.place, span.last_line)
        return _text_body, (where, span.default_dialect, span.aliases, self.summary)


def _text_body(where: Any, dialect: str, aliases: int, summary: Summary | None) -> TextBody:
    source, start, end, place, last_line = where
    return TextBody(Span(source, (start, end), place, last_line, dialect, aliases), summary, None)


def _symbols_resolve(op: Operation, peers: Skipped, summary: Summary) -> bool:
    holder = nearest_table(op)
    if holder is None or not summary.users:
        return True
    if holder not in peers.tables:
        peers.tables[holder] = SymbolTable(holder)
    return check_stand_ins(op.context, summary.users, peers.tables[holder]) is None


def _aliases_parse(op: Operation, source: Source) -> bool:
    """The last body to be opened answers for the aliases that none has used."""
    try:
        check_aliases(op.context, source)
    except ParseError:
        return False
    return True


def parse(
    context: Context,
    text: str | bytes,
    filename: str,
    first_line: int,
    implicit_module: bool,
    lazy: bool,
) -> Operation:
    if isinstance(text, str) and text.startswith(decode(MAGIC)):
        text = encode(text)
    if isinstance(text, bytes) and text.startswith(MAGIC):
        source = bytecode_source(context, text, filename, implicit_module)
    else:
        source = Source(text, filename, first_line, implicit_module)
        remember_source(context, source)
    trim_caches(context, len(source.text))
    with HEADROOM:
        if lazy:
            try:
                return _read(context, source, Skipped().add)
            except ParseError:
                source = source.unread()
        return _read(context, source, None)


def _read(
    context: Context, source: Source, on_skip: Callable[[Operation, Span], None] | None
) -> Operation:
    return (read_input if source.bytecode is None else read_bytecode)(context, source, on_skip)


def input_error(context: Context, source: Source, seen: ParseError) -> ParseError:
    """What an eager read says of an input in which the lazy path has `seen` an error."""
    return eager_error(context, source) or seen


def eager_error(context: Context, source: Source) -> ParseError | None:
    try:
        if not source.is_valid:
            with HEADROOM:
                destroy(_read(context, source.unread(), None), STALE)
    except ParseError as error:
        return error
    source.is_valid = True
    return None


def vouch_for(root: Operation) -> None:
    """Let what a lazy parse of `root` skipped count as checked, as a tool has verified it."""
    source, pending = source_of(root), [root]
    if source is not None:
        source.unchecked_aliases.clear()
    while pending:
        op = pending.pop()
        stored = stored_body(op)
        if stored is None:
            pending.extend([each for each in children_of(op) if each._regions])
        elif isinstance(stored, TextBody):
            stored.is_vouched_for = True


def resolve_in_input(context: Context, source: Source, users: Users) -> bool:
    """Whether these users in the outermost table find their symbols in the input's headers."""
    with HEADROOM:
        root = _read(context, source.unread(), Skipped().add)
        try:
            is_table = nearest_table(root) is root
            return is_table and check_stand_ins(context, users, SymbolTable(root)) is None
        finally:
            destroy(root, STALE)
