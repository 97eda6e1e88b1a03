"""Reading a whole input, eagerly or lazily, and reading a skipped body later.

The lazy path never words an error itself. When it meets one, `input_error` reads the input again
eagerly, so both paths report the same.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..attributes.builtin import EMPTY
from ..context import Context
from ..core import STALE, Block, Operation
from ..diagnostics import Diagnostic
from ..errors import ParseError
from ..flat.body import TextBody
from ..limits import HEADROOM
from ..verify.verifier import Verifier
from .lines import ParseMemo
from .parser import Parser
from .scanner import END, parse_error
from .skim import Skimmer, alias_end
from .source import Source

_SECTIONS = ("dialect_resources", "external_resources")


def read(context: Context, source: Source, lazy: bool) -> Operation:
    with HEADROOM:
        try:
            return _read(context, source, lazy)
        except ParseError as error:
            if not lazy:
                raise
            raise input_error(context, source, error) from None


def input_error(context: Context, source: Source, seen: ParseError) -> ParseError:
    """What an eager read says of an input in which the lazy path has `seen` an error."""
    fresh = Source("", source.filename, source.first_line, source.implicit_module)
    fresh.text = source.text
    try:
        with HEADROOM:
            _read(context, fresh, False)._destroy(STALE)
    except ParseError as error:
        return error
    return seen


def _read(context: Context, source: Source, lazy: bool) -> Operation:
    parser = Parser(context, source, ParseMemo())
    if source.text.startswith("ML\xefR") or source.text.startswith("ML\xc3\xafR"):
        parser.fail("this is MLIR bytecode; convert it to text with `mlir-opt`", 0)
    if lazy:
        parser._skimmer = Skimmer(source.text)
    top = Block()
    while True:
        char = parser._peek()
        if char == END:
            break
        if char == 35 or char == 33:  # # !
            _define_alias(parser, lazy)
        elif parser.accept("{-#"):
            _read_metadata(parser)
        else:
            parser._locate(parser._named_operation(top)[0])
    parser._finish()
    for name in parser._resolved_aliases:
        del source.unchecked_aliases[name]
    ops = top._op_list()
    if len(ops) == 1 and ops[0].name == "builtin.module" and not ops[0]._operands:
        root = ops[0]
        root._unlink()
    else:
        root = Operation(
            context._kind("builtin.module").signature(EMPTY, EMPTY, ()), (), source.location, 0
        )
        root._add_regions(1)
        root._regions[0]._link(top, None)
    _verify(Verifier(context), root)
    if not source.implicit_module and ops != [root]:
        if len(ops) != 1:
            problem = f"source must contain a single top-level operation, found: {len(ops)}"
            raise parse_error(context, [Diagnostic("error", problem, source.location)])
        root = ops[0]
        root._load()
        root._unlink()
    root._source = source
    return root


def _verify(verifier: Verifier, op: Operation) -> None:
    if not verifier.verify(op):
        raise parse_error(op.context, verifier.diagnostics)


def _define_alias(parser: Parser, lazy: bool) -> None:
    source, start = parser._source, parser._position
    kind = "attribute" if source.text[start] == "#" else "type"
    parser._name(kind)
    name = source.text[start : parser._position]
    if name in source.alias_starts:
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


def _read_metadata(parser: Parser) -> None:
    source = parser._source
    while not parser.accept("#-}"):
        start, section = parser.position(), parser.keyword()
        if section not in _SECTIONS:
            parser.fail(f"unknown key '{section}' in file metadata dictionary", start)
        for provider in _keys(parser):
            entries = source.metadata.setdefault(section, {}).setdefault(provider, {})
            for key in _keys(parser):
                parser.expect(":")
                start = parser.position()
                if not parser.optional_keyword(("true", "false")):
                    parser.string()
                entries[key] = source.text[start : parser._position]
                if (section, provider) == ("dialect_resources", "builtin"):
                    parser.context._resources[source.identity, key] = entries[key]
        if not parser.at("#-}"):
            parser.expect(",")


def _keys(parser: Parser) -> Iterator[str]:
    """Take `: { key ..., key ... }`, leaving what follows each key to the caller."""
    parser.expect(":")
    parser.expect("{")
    while not parser.accept("}"):
        yield parser.string() if parser.at('"') else parser.keyword()
        if not parser.at("}"):
            parser.expect(",")


def _body_parser(context: Context, source: Source, aliases: int) -> Parser:
    memos = context._memo("parse")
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
    parsed = parser._operation()
    if parser._peek() != END:
        parser.fail("expected the end of the operation")
    parser._finish()
    op._flat = None
    for index, region in enumerate(parsed._regions):
        op._regions[index]._take(region)
    parsed._destroy(STALE)
    if not verifier.verify(op):
        for region in op._regions:
            region._clear(STALE)
        op._flat = body
        raise parse_error(op.context, verifier.diagnostics)
    return parser._resolved_aliases


def check_aliases(context: Context, source: Source) -> None:
    """Parse the aliases that no body has used."""
    parser = Parser(context, source, ParseMemo())
    for name in source.unchecked_aliases:
        parser._alias(name, len(source.text))
    source.unchecked_aliases.clear()
