"""The parser's fast path: operations whose text, names and regions aside, it has seen before.

Anything unusual is a miss, and the full parser reports all errors. `templates.py` has what is
matched here.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ..attributes.locations import Location
from ..core import Block, Operation, Region, Value, append_op, set_successors
from ..core.signature import Signature
from .implied import ImpliedBlock
from .op_state import Argument, Opening, Use
from .raw import raw_copy, raw_word_end
from .scanner import is_letter, name_end
from .scopes import Name, Names, symbol_hole
from .slots import DEBUG_ALIAS
from .templates import (
    AT_BREAK,
    AT_LINE_END,
    AT_NEXT,
    AT_OPERAND,
    AT_REGION,
    AT_SYMBOL,
    LONGEST_LINE,
    RegionTemplate,
    SymbolTemplates,
    Template,
)
from .trie import Trie, find

if TYPE_CHECKING:
    from mypy_extensions import i64

    from .parser import Parser

_WINDOW: Final = 8 * LONGEST_LINE
_SHORT_WINDOW: Final = LONGEST_LINE + 1000  # between skipped bodies


class LineReader:
    """Matches text against the tries, for the parser that each call is given."""

    def __init__(self, names: Names) -> None:
        self._names = names
        # A `raw_copy` of the text ahead, where it starts, and from where a line may not fit in it.
        self._data = b""
        self._base: i64 = 0
        self._stale: i64 = -1
        self._holes: list[Name] = []  # only so many of these are of the present operation:
        self._count: i64 = 0
        self._at: i64 = 0  # where the last key has ended
        self._is_one_line = True

    def _load(self, parser: Parser, start: i64) -> None:
        size = _WINDOW if parser._skimmer is None else _SHORT_WINDOW
        end: i64 = min(start + size, parser._end)
        self._data = raw_copy(parser._text, start, end)
        self._base, self._stale = start, end if end == parser._end else end - LONGEST_LINE

    def _match(self, parser: Parser, leaf: Trie, start: i64) -> Trie | None:
        """Follow the keys after `leaf` to an end or a region, noting names. Return the last."""
        if start > self._stale or start < self._base:
            self._load(parser, start)
        data, table, holes = self._data, self._names.table, self._holes
        at = start - self._base
        while True:
            trie = leaf.rest
            found = None if trie is None else find(trie, data, at)
            if found is None:
                return None
            leaf = found
            at += len(leaf.key)
            if leaf.ending == AT_BREAK:
                self._is_one_line = False
                continue
            if leaf.ending > AT_BREAK:
                self._at = at + self._base
                return leaf
            name: Name | None
            if leaf.ending == AT_SYMBOL:
                sigil, at = self._base + at - 1, raw_word_end(data, at)
                name = symbol_hole(parser._text[sigil : self._base + at])
            else:
                name = table.at(data, at, leaf.ending == AT_OPERAND)
                if name is None:
                    return None
                at += name.size
            if self._count < len(holes):
                holes[self._count] = name
            else:
                holes.append(name)
            self._count += 1

    def read(self, parser: Parser, root: Trie, block: Block) -> Operation | None:
        """Read known operations into `block`, from the parser's token on.

        Stops at a miss, or returns an operation whose location comes next.
        """
        if root.rest is None:
            return None
        start: i64 = parser._position
        parser._place(start)
        while True:
            place: i64 = (parser._line << 32) + start - parser._line_start + 1
            self._count, self._is_one_line = 0, True
            leaf = self._match(parser, root, start)
            openings: list[Opening] | None = None
            if leaf is not None and leaf.ending == AT_REGION:
                openings = []
                leaf = self._match_regions(parser, leaf, openings)
                parser._position = start
            template = None if leaf is None else self._template(parser, leaf)
            if leaf is None or template is None:
                return _miss(parser, openings)
            if openings is not None or not self._is_one_line:
                parser._place(self._at - 1)
            following, alias = self._at, 0
            if leaf.ending == AT_NEXT:
                op = self._make(parser, template, place, start, openings)
                if op is None:
                    return _miss(parser, openings)
                append_op(block, op)
                start = parser._position = following - 1
                parser._place(start)
                continue
            cut = following - (1 if leaf.ending == AT_LINE_END else len(" loc("))
            if leaf.ending != AT_LINE_END:
                alias = self._plain_place(parser)
                if alias:
                    following = self._at
                    cut = following - 1
            char: i64 = -1
            if alias != 0 or leaf.ending == AT_LINE_END:
                data, base = self._data, self._base
                while data[following - base] == 32:
                    following += 1
                char = data[following - base]
                if alias == 0 and char != 125 and (char != 37 or template.is_open):  # } %
                    if template.is_open or not _starts_anew(parser, cut):
                        return _miss(parser, openings)
            op = self._make(parser, template, place, start, openings)
            if op is None:
                return _miss(parser, openings)
            if alias:
                op._location, op._place = cast(Location, parser._source.plain), alias
            append_op(block, op)
            if char != 37 and char != 34 and not is_letter(char):
                parser._position = cut
                return op if char < 0 else None
            parser._line += 1
            parser._line_start = cut + 1
            start = parser._position = parser._counted = following

    def _match_regions(self, parser: Parser, first: Trie, openings: list[Opening]) -> Trie | None:
        """Parse the region that the key `first` ends in, and follow the keys and regions after."""
        leaf: Trie | None = first
        while leaf is not None and leaf.ending == AT_REGION:
            template, holes = cast(RegionTemplate, leaf.meaning), self._holes[: self._count]
            brace = self._at - len("{\n")
            arguments: list[Argument] = []
            for index, hole in enumerate(template.holes):
                if "#" in holes[hole].text:
                    return None
                position = brace - template.distances[index]
                for later in range(hole, len(holes)):
                    position -= holes[later].size
                arguments.append(Argument(Use(holes[hole].text, position)))
                arguments[-1].type = template.types[index]
            opening = Opening(brace, arguments, template.dialect, template.completed_as)
            if not (template.is_isolated and parser._skim_body(opening)):
                parser._read_region(opening)
            openings.append(opening)
            self._holes, self._count, self._at = holes, len(holes), opening.end
            leaf = None if opening.region._first is None else self._match(parser, leaf, opening.end)
        return leaf

    def _template(self, parser: Parser, leaf: Trie) -> Template | None:
        meaning = leaf.meaning
        template: Template | None
        if isinstance(meaning, Template):
            template = meaning
        else:
            template = cast(SymbolTemplates, meaning).find(self._holes, parser._known)
        if template is None or template.variants is None:
            return template
        return template.variant(self._holes[: self._count])

    def _plain_place(self, parser: Parser) -> int:
        """The place of the plain alias after `loc(`, if the line ends with it. Then take those."""
        plain, data = parser._source.plain, self._data
        first = end = self._at - self._base
        while data[end] > 41 or data[end] == 35:  # up to the ), from the #
            end += 1
        if plain is None or data[end] != 41 or data[end + 1] != 10:
            return 0
        place = plain.place(data, first, end)
        if place:
            self._at = end + self._base + len(")\n")
        return place

    def _operand(self, template: Template, index: i64) -> Value | None:
        value = self._holes[template.operands[index]].value
        return value if value is not None and value._type is template.operand_types[index] else None

    def _operands(self, template: Template) -> tuple[Value, ...] | None:
        """`None` unless all are defined, and of the types that the line says."""
        count: i64 = len(template.operands)
        if count == 0:
            return ()
        first = self._operand(template, 0)
        if first is None:
            return None
        if count == 1:  # most have one or two, which need no list
            return (first,)
        second = self._operand(template, 1)
        if second is None:
            return None
        if count == 2:
            return (first, second)
        found = [first, second]
        for index in range(2, count):
            value = self._operand(template, index)
            if value is None:
                return None
            found.append(value)
        return tuple(found)

    def _make(
        self,
        parser: Parser,
        template: Template,
        place: i64,
        start: i64,
        openings: list[Opening] | None,
    ) -> Operation | None:
        """`place` and `start` are those of its first character."""
        names, holes = self._names, self._holes
        operands = self._operands(template)
        if operands is None:
            return None
        signature: Signature | None = template.signature
        slot = template.slot
        if slot is not None and (plain := parser._source.plain) is not None:
            alias = DEBUG_ALIAS + holes[slot.hole].text
            signature = slot.filled(template.signature, plain, alias, start)
        if signature is None:
            return None
        place += template.name_offset
        if template.names_results:
            place += holes[0].size + 1
        op = Operation(signature, operands, parser._source.location, place)
        if template.successors:
            scope = names.scope
            blocks: list[Block] = []
            for hole in template.successors:
                label = holes[hole].text
                at = 0 if label in scope.blocks else _label_position(parser, label, start)
                blocks.append(scope.block(label, at))
            set_successors(op, tuple(blocks))
        if template.regions:
            op._regions = tuple([_region(parser, x, op, openings or []) for x in template.regions])
            if openings and openings[0].is_skimmed:
                only = openings[0]
                by_region = [None if each is None else only for each in template.regions]
                parser._skip(op, (start, only.end), parser._line, by_region)
        if template.names_results:
            names.define_group(parser, holes[0], start, op._results)
        return op


def _region(
    parser: Parser, source: int | ImpliedBlock | None, op: Operation, openings: list[Opening]
) -> Region:
    if isinstance(source, int):
        region = parser._complete(openings[source], op._place)
    elif source is None:
        region = Region(None)
    else:
        region = source.region(op._location, op._place)
        parser._relocate_later(region, source.locations)
    region._op = op
    return region


def _miss(parser: Parser, openings: list[Opening] | None) -> Operation | None:
    """The full parser takes over, and must not read again the regions that are read."""
    for opening in openings or ():
        if not opening.is_skimmed:
            parser._read_ahead[opening.start] = opening
    return None


def _starts_anew(parser: Parser, cut: int) -> bool:
    """Whether the first token after `cut` cannot be more of the operation before it."""
    position, parser._position = parser._position, cut
    char, start = parser._peek(), parser._position
    parser._position = position
    if is_letter(char):
        return char != 108 or parser._text[start : start + 3] != "loc"
    return char == 37 or char == 34 or char == 94 or char == 125  # % " ^ }


def _label_position(parser: Parser, name: str, start: int) -> int:
    text, limit = parser._text, parser._end
    while True:
        start = text.find("^" + name, start) + 1
        if name_end(text, start, limit) == start + len(name):
            return start - 1
