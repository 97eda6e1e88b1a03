"""Reading a whole input, perhaps skipping its bodies, and reading a skipped body later."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..attributes.base import Attribute, Type, require
from ..attributes.builtin import EMPTY
from ..core import (
    STALE,
    Block,
    Operation,
    Region,
    add_regions,
    destroy,
    link_block,
    op_kind,
    open_regions,
    ops_in,
    set_source,
    take_blocks,
    thread_memo,
    unlink_op,
)
from ..core.context import Context
from ..diagnostics import Diagnostic
from ..limits import HEADROOM
from ..verify.misfits import keep_misfits
from ..verify.verifier import Verifier
from .op_state import Opening
from .parser import Parser
from .plain_reader import PlainReader
from .scanner import END, parse_error
from .skim import Skimmer, alias_end
from .source import Source, Span
from .templates import Lesson, ParseMemo

T = TypeVar("T")


def read_input(
    context: Context, source: Source, on_skip: Callable[[Operation, Span], None] | None
) -> Operation:
    """Parse and verify. With `on_skip`, it is given each isolated operation instead of a body."""
    lazy = on_skip is not None
    memo = ParseMemo()
    parser = Parser(context, source, memo)
    if source.text.startswith("ML\xc3\xafR"):
        parser.fail("this is MLIR bytecode that was decoded as text; pass its bytes", 0)
    if source.text.startswith(("\xff\xfe", "\xfe\xff")):
        parser.fail("this is UTF-16 text; save it as UTF-8", 0)
    if lazy:
        parser._skimmer, parser._on_skip = Skimmer(source.text), on_skip
    plain = PlainReader(source, context) if lazy else None
    top = Block()
    last: Operation | None = None
    resources = source.brought.copy()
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
            from .metadata import read_metadata

            read_metadata(parser, resources, source.metadata)
        else:
            parser._some_operations(top, memo.root(parser._default_dialect))
    if source.resources is not None and source.resources != resources:
        # The look ahead took a comment, or the text of an attribute, for the block.
        source.forget_aliases()
        source.resources = resources
        return read_input(context, source, on_skip)
    source.resources = resources
    parser._finish()
    for name in parser._resolved_aliases:
        del source.unchecked_aliases[name]
    if not parser._has_skipped:
        check_aliases(context, source)
    return root_of_input(context, source, top)


def root_of_input(context: Context, source: Source, top: Block) -> Operation:
    """Verify the operations at the top of an input, and return the one that is or holds them."""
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
    keep_misfits(root)
    verifier = Verifier(context)
    if not verifier.verify(root):
        raise parse_error(context, source, verifier.diagnostics)
    if not source.implicit_module and ops != [root]:
        if len(ops) != 1:
            problem = f"source must contain a single top-level operation, found: {len(ops)}"
            raise parse_error(context, source, [Diagnostic("error", problem, source.location)])
        root = ops[0]
        open_regions(root)
        unlink_op(root)
    set_source(root, source)
    return root


def read_alone(context: Context, source: Source, take: Callable[[Parser], T], start: int = 0) -> T:
    """What `take` makes of a source that holds nothing else."""
    parser = Parser(context, source, ParseMemo())
    parser._position = start
    with HEADROOM:
        try:
            found = take(parser)
        except ValueError as error:
            parser.fail(str(error), 0)
        if parser._peek() != END:
            parser.fail("unexpected trailing characters")
    return found


def read_type(context: Context, text: str) -> Type:
    require(text, str, "the text to parse")
    known: dict[str, Type] = thread_memo(context, "types")
    found = known.get(text)
    if found is None:
        found = read_alone(context, Source(text, "<type>", 1, True), lambda x: x.type())
        if "dense_resource" not in text:  # whose data is no part of the text
            known[text] = found
    return found


def read_attribute(context: Context, text: str) -> Attribute:
    require(text, str, "the text to parse")
    source = Source(text, "<attribute>", 1, True)
    source.needs_data = True  # or an edited copy of a weight's text would lose it unnoticed
    return read_alone(context, source, lambda x: x.attribute())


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


def read_span(op: Operation, span: Span, depth: int) -> tuple[list[Region], list[str]]:
    """Parse the regions of a skipped `op` inside `depth` others. Also list aliases first met."""
    parser = _body_parser(op.context, span.source, span.aliases)
    parser._position = parser._counted = span.start
    parser._end = span.end
    parser._line = span.place >> 32
    parser._line_start = span.start - (span.place & 0xFFFFFFFF) + 1
    parser._default_dialect = span.default_dialect
    parser._depth = max(depth - 1, 0)  # the outermost module may be implicit
    regions: list[Region] = []
    if span.openings is None:
        parsed = parser._operation(Lesson())
        if parser._peek() != END:
            parser.fail("expected the end of the operation")
        regions = [Region(None) for _ in parsed._regions]
        for index, region in enumerate(regions):
            take_blocks(region, parsed._regions[index])
        destroy(parsed, STALE)
    for known in span.openings or ():
        if known is None:
            regions.append(Region(None))
            continue
        opening = Opening(known.start, known.arguments, known.dialect, known.completed_as)
        parser._read_region(opening)
        if opening.end != known.end:
            parser.fail("expected the end of the region")
        regions.append(parser._complete(opening, span.place))
    parser._finish()
    return regions, parser._resolved_aliases


def check_aliases(context: Context, source: Source) -> None:
    """Parse the aliases that no body has used."""
    parser = Parser(context, source, ParseMemo())
    for name in list(source.unchecked_aliases):
        parser._alias(name, len(source.text))
    source.unchecked_aliases.clear()
