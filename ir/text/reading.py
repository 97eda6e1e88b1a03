"""Reading a whole input, eagerly or lazily, and reading a skipped body later.

The lazy path never words an error itself. When it meets one, `input_error` reads the input again
eagerly, so both paths report the same.
"""

from __future__ import annotations

from ..attributes.builtin import EMPTY
from ..body.forms import Summary, TextBody
from ..body.packing import replace_body
from ..core import (
    STALE,
    Block,
    Operation,
    add_regions,
    depth_of,
    destroy,
    link_block,
    op_kind,
    open_regions,
    ops_in,
    set_source,
    set_stored_body,
    take_blocks,
    thread_memo,
    unlink_op,
)
from ..core.context import Context
from ..diagnostics import Diagnostic
from ..errors import ParseError
from ..limits import HEADROOM
from ..symbols import SymbolTable, nearest_table
from ..verify.symbols import check_stand_ins
from ..verify.verifier import Verifier
from .lines import ParseMemo
from .metadata import read_metadata
from .parser import Parser
from .plain_reader import PlainReader
from .scanner import END, parse_error
from .skim import Skimmer, alias_end
from .source import Source


def read(context: Context, source: Source, lazy: bool) -> Operation:
    with HEADROOM:
        if lazy:
            try:
                return _read(context, source, True)
            except ParseError:
                source = source.unread()
        return _read(context, source, False)


def input_error(context: Context, source: Source, seen: ParseError) -> ParseError:
    """What an eager read says of an input in which the lazy path has `seen` an error."""
    return _eager_error(context, source) or seen


def _eager_error(context: Context, source: Source) -> ParseError | None:
    try:
        if not source.is_valid:
            destroy(read(context, source.unread(), False), STALE)
    except ParseError as error:
        return error
    source.is_valid = True
    return None


def _read(context: Context, source: Source, lazy: bool) -> Operation:
    memo = ParseMemo()
    parser = Parser(context, source, memo)
    if source.text.startswith("ML\xefR") or source.text.startswith("ML\xc3\xafR"):
        parser.fail("this is MLIR bytecode; convert it to text with `mlir-opt`", 0)
    if lazy:
        parser._skimmer = Skimmer(source.text)
    plain = PlainReader(source, context) if lazy else None
    top = Block()
    last: Operation | None = None
    while True:
        char = parser._peek()
        if char == END:
            break
        if char == 35 or char == 33:  # # !
            if top._last is not last:  # the same text may mean something else from here on
                last = top._last
                memo.clear()
            start = parser._position
            if plain is not None:
                parser._position = plain.read_lines(start)
            if parser._position == start:
                _define_alias(parser, lazy)
        elif parser.accept("{-#"):
            read_metadata(parser)
        else:
            parser._locate(parser._named_operation(top)[0])
    parser._finish()
    for name in parser._resolved_aliases:
        del source.unchecked_aliases[name]
    if not source.unchecked_bodies:
        check_aliases(context, source)
    ops = ops_in(top)
    if len(ops) == 1 and ops[0].name == "builtin.module" and not ops[0]._operands:
        root = ops[0]
        unlink_op(root)
    else:
        root = Operation(
            op_kind(context, "builtin.module").signature(EMPTY, EMPTY, ()), (), source.location, 0
        )
        add_regions(root, 1)
        link_block(root._regions[0], top, None)
    _verify(Verifier(context), root)
    if not source.implicit_module and ops != [root]:
        if len(ops) != 1:
            problem = f"source must contain a single top-level operation, found: {len(ops)}"
            raise parse_error(context, [Diagnostic("error", problem, source.location)])
        root = ops[0]
        open_regions(root)
        unlink_op(root)
    set_source(root, source)
    return root


def _verify(verifier: Verifier, op: Operation) -> None:
    if not verifier.verify(op):
        raise parse_error(op.context, verifier.diagnostics)


def _define_alias(parser: Parser, lazy: bool) -> None:
    source, start = parser._source, parser._position
    kind = "attribute" if source.text[start] == "#" else "type"
    name = parser._name_with_sigil(kind)
    if name in source.alias_starts or source.plain_alias(name) is not None:
        parser.fail(f"redefinition of {kind} alias id '{name[1:]}'", start)
    if "." in name:
        parser.fail(f"{kind} names with a '.' are reserved for dialect-defined names", start)
    parser.expect("=", f"in {kind} alias definition")
    source.alias_starts[name] = parser.position()
    end = alias_end(source.text, parser._position) if lazy and kind == "attribute" else -1
    if end < 0:
        parser._alias_value(name)
    else:
        source.unchecked_aliases[name] = None
        parser._position = end


def _body_parser(context: Context, source: Source, aliases: int) -> Parser:
    memos = thread_memo(context, "parse")
    key = (source.identity, aliases)
    if key not in memos:
        memos.clear()
        memos[key] = ParseMemo()
    return Parser(context, source, memos[key])


def read_body(op: Operation, body: TextBody, verifier: Verifier) -> list[str]:
    """Parse a skipped body into `op` and verify it; return the aliases that this first parsed."""
    parser = _body_parser(op.context, body.source, body.aliases)
    parser._position = parser._counted = body.start
    parser._end = body.end
    parser._line = body.place >> 32
    parser._line_start = body.start - (body.place & 0xFFFFFFFF) + 1
    parser._default_dialect = body.default_dialect
    parser._depth = max(depth_of(op) - 1, 0)  # the outermost module may be implicit
    parsed = parser._operation()
    if parser._peek() != END:
        parser.fail("expected the end of the operation")
    parser._finish()
    set_stored_body(op, None)
    for index, region in enumerate(parsed._regions):
        take_blocks(op._regions[index], region)
    destroy(parsed, STALE)
    if not verifier.verify(op):
        replace_body(op, body)
        raise parse_error(op.context, verifier.diagnostics)
    return parser._resolved_aliases


def open_body(op: Operation, body: TextBody) -> None:
    """Read a skipped body that something has touched, or raise the input's errors."""
    context, source, verifier = op.context, body.source, Verifier(op.context)
    with HEADROOM:
        try:
            read_body(op, body, verifier)
        except ParseError as seen:
            raise input_error(context, source, seen) from None
        if body.summary is not None or body.start not in source.unchecked_bodies:
            return
        # A doubt may come from an edit made since, so the input itself decides.
        if not _symbols_resolve(op, source, verifier.summary()) or not _rest_parses(op, source):
            error = _eager_error(context, source)
            if error is not None:
                replace_body(op, body)
                raise error
        source.opened += 1


def _symbols_resolve(op: Operation, source: Source, summary: Summary) -> bool:
    holder = nearest_table(op)
    if holder is None or not summary.users:
        return True
    if holder not in source.tables:
        source.tables[holder] = SymbolTable(holder)
    return check_stand_ins(op.context, summary.users, source.tables[holder]) is None


def _rest_parses(op: Operation, source: Source) -> bool:
    """The last body to be opened answers for the aliases that none has used."""
    try:
        if source.opened + 1 == len(source.unchecked_bodies):
            check_aliases(op.context, source)
    except ParseError:
        return False
    return True


def check_aliases(context: Context, source: Source) -> None:
    """Parse the aliases that no body has used."""
    parser = Parser(context, source, ParseMemo())
    for name in list(source.unchecked_aliases):
        parser._alias(name, len(source.text))
    source.unchecked_aliases.clear()
