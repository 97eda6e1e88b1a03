"""What the parser learns from an operation: how to make the next one that is written like it.

Its text is cut at each name (`%x`, `^bb1`), around each region, after each line and before its
location. The pieces are the keys of a path of tries, which ends in a template. One is kept only if
the full parser read just those cuts as names and regions, so that a hit means what it would.

Custom syntax that asks for its operands' names, say to merge repeated ones, gets a template for
each pattern of equal names. That fits other names only once two full parses have agreed.

Symbols and aliases of debug information are cut out too: see `symbol_lines.py` and `slots.py`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ..attributes.base import Attribute, Type, bulk, word_end
from ..core import Operation, Region
from ..core.recent import operand_types
from ..core.signature import Signature
from ..declare.definition import OpDefinition
from ..traits import IS_ISOLATED, IS_SYMBOL, IS_SYMBOL_TABLE
from .implied import ImpliedBlock, implied_block
from .op_state import Label, Opening, Use
from .scanner import Scanner, has_at, name_end
from .scopes import Name, NameTable
from .slots import DEBUG_ALIAS, Slot, slot_in
from .symbol_lines import Renaming
from .syntax import has_stock_syntax
from .trie import Trie, with_key

if TYPE_CHECKING:
    from mypy_extensions import i64

LONGEST_LINE: Final = 4000
_MOST_TEMPLATES: Final = 100_000
_MOST_REGIONS: Final = 8
# Functions and globals may all differ. Learning one costs a credit, and a hit earns some.
_FIRST_CREDIT: Final = 300
_CREDIT_OF_HIT: Final = 3

# How a key ends: with the sigil of a name, a line, ` loc(`, or the line of a region's brace.
AT_NAME: Final = 1
AT_OPERAND: Final = 2  # whose name may go on with `#1`
AT_SYMBOL: Final = 3
AT_BREAK: Final = 4  # a line's end, after which the operation goes on
AT_LINE_END: Final = 5
AT_LOCATION: Final = 6
AT_REGION: Final = 7
AT_NEXT: Final = 8  # the first character of the next operation, on the same line


class Template:
    """How to make an operation from the names and regions in its text."""

    def __init__(
        self,
        signature: Signature,
        operands: tuple[int, ...],
        types: tuple[object, ...],
        successors: list[int],
    ) -> None:
        self.signature = signature
        self.operands = operands
        self.operand_types = types
        self.successors = successors
        # For each: its number in the text, what the syntax puts there, or nothing if it is empty.
        self.regions: list[int | ImpliedBlock | None] = []
        self.names_results = False
        # From the end of the result's name, or from the line's start, to the operation's name.
        self.name_offset: i64 = 0
        # Whether its syntax would take more from the next line, as `return` would an operand.
        self.is_open = False
        # If its syntax asked for names: the templates of this line by `_pattern`, and the names
        # that this one needs, with "" where two different ones have given the same operation.
        self.variants: dict[tuple[int, ...], Template] | None = None
        self.names: list[str] = []
        self.slot: Slot | None = None

    def with_signature(self, signature: Signature) -> Template:
        made = Template(signature, self.operands, self.operand_types, self.successors)
        made.regions, made.is_open = self.regions, self.is_open
        made.names_results, made.name_offset = self.names_results, self.name_offset
        return made

    def variant(self, holes: list[Name]) -> Template | None:
        names = [each.text for each in holes]
        found = None if self.variants is None else self.variants.get(_pattern(names, self))
        if found is not None:
            for index, name in enumerate(found.names):
                if name and name != names[index]:
                    return None
        return found

    def compare(self, new: Template) -> None:
        """Learn from a full parse of this line with perhaps another alias in its slot."""
        if self.slot is not None and new.slot is not None:
            if self.operand_types == new.operand_types:
                self.slot.confirm(self.signature, new.slot, new.signature)

    def add_variant(self, new: Template) -> None:
        if self.variants is None:
            self.variants = {}
        old = self.variants.setdefault(_pattern(new.names, self), new)
        if old.signature is new.signature and old.operand_types == new.operand_types:
            if old.operands == new.operands and old.successors == new.successors:
                old.names = [x if x == new.names[i] else "" for i, x in enumerate(old.names)]
        if self.names_results:
            old.names[0] = ""


def _pattern(names: list[str], template: Template) -> tuple[int, ...]:
    """For each name that a line uses, where it comes first."""
    first: dict[str, int] = {}
    start = 1 if template.names_results else 0
    return tuple([first.setdefault(names[i], i) for i in range(start, len(names))])


class SymbolTemplates:
    """The templates of a line that has symbols, in the `holes` with these numbers."""

    def __init__(self, holes: list[int]) -> None:
        self._holes = holes
        self._by_symbols: dict[str, Template] = {}
        self._first: Template | None = None
        self._renaming: Renaming | None = None

    def find(self, holes: list[Name], memo: ParseMemo) -> Template | None:
        symbols = [holes[each].text for each in self._holes]
        key = "".join(symbols)
        found, first, renaming = self._by_symbols.get(key), self._first, self._renaming
        if found is not None or first is None or renaming is None:
            return found
        signature = renaming.signature(symbols)
        if signature is None or signature.bulk:
            return None
        found = first.with_signature(signature)
        if signature.bits & (IS_ISOLATED | IS_SYMBOL):
            memo.credits[signature.name] = memo.credits.get(signature.name, 0) + _CREDIT_OF_HIT
        if not signature.bits & IS_SYMBOL and memo.templates < _MOST_TEMPLATES:
            self._by_symbols[key] = found  # a symbol is defined once, but used many times
            memo.templates += 1
        return found

    def add(self, template: Template, names: list[str], is_by_name: bool) -> None:
        symbols = [names[each] for each in self._holes]
        key, first, renaming = "".join(symbols), self._first, self._renaming
        self._by_symbols[key] = _merged(self._by_symbols.get(key), template, is_by_name)
        if is_by_name or template.slot is not None:
            return
        if first is not None and renaming is not None:
            renaming.confirm(symbols, template.signature)
        elif has_stock_syntax(template.signature.kind.definition):
            self._first, self._renaming = template, Renaming(template.signature, symbols)


class RegionTemplate:
    """How the text before a region's brace makes the parser begin that region."""

    def __init__(self, opening: Opening) -> None:
        self.dialect = opening.dialect
        self.is_isolated = False
        self.completed_as: OpDefinition | None = opening.completed_as
        self.types: list[Type | None] = [each.type for each in opening.arguments]
        # For each argument: its hole, and how much text other than names is between it and here.
        self.holes: list[int] = []
        self.distances: list[int] = []


class ParseMemo:
    """What one thread remembers of one source while the same aliases are defined."""

    def __init__(self) -> None:
        self.attributes: dict[str, Attribute] = {}
        self.roots: dict[str, Trie] = {}  # by default dialect, a leaf that all paths follow
        self.templates = 0
        self.credits: dict[str, int] = {}  # by the name of an operation
        self.names: NameTable | None = None  # while no parser has it

    def clear(self) -> None:
        self.attributes.clear()
        self.roots.clear()
        self.templates = 0

    def root(self, dialect: str) -> Trie:
        found = self.roots.get(dialect)
        if found is None:
            found = self.roots[dialect] = Trie(b"")
        return found


class _Cuts:
    """The keys and names in the text of one operation."""

    def __init__(self, scanner: Scanner, start: int, has_slots: bool) -> None:
        self._text = scanner._text
        self._limit = scanner._end
        self._start = start
        self._has_slots = has_slots
        self.keys: list[bytes] = []
        self.endings: list[int] = []
        self.regions: list[RegionTemplate] = []
        self.names: list[str] = []
        self.holes: dict[int, int] = {}  # by the position of the sigil
        self.read: list[int] = []  # the holes that are arguments of regions
        self.symbols: list[int] = []  # the holes that are symbols
        self.alias_hole = -1
        self.end = start

    def _add(self, start: int, end: int, ending: int) -> None:
        self.keys.append(self._text[start:end].encode("latin-1"))
        self.endings.append(ending)

    def cut_lines(self, start: int, least: int, following: int = -1) -> bool:
        """Take the text up to a location or a line's end from `least` on, and leave `end` there.

        `following` is where the next operation starts, if it shares the last line.
        """
        text = self._text
        stop: i64 = min(start + LONGEST_LINE, self._limit if following < 0 else following)
        at: i64 = start
        while at < stop:
            char: i64 = ord(text[at])
            if char > 94:
                at += 1
            elif char == 10 and at < least:
                at += 1
                self._add(start, at, AT_BREAK)
                start = at
            elif char == 10 or (char == 32 and _is_location(text, at)):
                self._add(
                    start, at + (1 if char == 10 else 5), AT_LINE_END if char == 10 else AT_LOCATION
                )
                self.end = at
                return True
            elif char == 37 or char == 94 or (char == 35 and self._is_slot(at)):  # % ^ #
                at = start = self._cut_name(start, at)
            elif char == 64:  # @
                self._add(start, at + 1, AT_SYMBOL)
                start = word_end(text, at + 1, self._limit)
                self.symbols.append(len(self.names))
                self.names.append(text[at:start])
                at = start
            elif char == 47 and has_at(text, at, "//"):  # in a comment, a ` loc(` is none
                return False
            else:
                at += 1
        if at != following:
            return False
        self._add(start, following + 1, AT_NEXT)
        self.end = least
        return True

    def _is_slot(self, at: int) -> bool:
        return self._has_slots and has_at(self._text, at, DEBUG_ALIAS)

    def _cut_name(self, start: int, sigil: int) -> int:
        text, first = self._text, sigil + 1
        is_operand = ord(text[sigil]) == 37 and sigil > self._start  # %
        if ord(text[sigil]) == 35:  # #
            first = sigil + len(DEBUG_ALIAS)
            self.alias_hole = len(self.names) if self.alias_hole < 0 else self.alias_hole
        self._add(start, first, AT_OPERAND if is_operand else AT_NAME)
        end = name_end(text, first, self._limit)
        if is_operand and has_at(text, end, "#"):
            end = name_end(text, end + 1, self._limit)
        self.holes[sigil] = len(self.names)
        self.names.append(text[first:end])
        return end

    def cut_to_region(self, start: int, opening: Opening) -> bool:
        """Take lines that end with the brace of `opening`, and hold its arguments."""
        if not has_at(self._text, opening.start, "{\n"):
            return False
        if not self.cut_lines(start, opening.start) or self.endings[-1] != AT_LINE_END:
            return False
        if self.end != opening.start + 1:
            return False
        self.endings[-1], template = AT_REGION, RegionTemplate(opening)
        self.regions.append(template)
        for argument in opening.arguments:
            position = argument._use.position
            hole = self.holes.get(position, -1)
            is_located = argument._location is not None or argument._alias is not None
            if hole < 0 or position < start or is_located or "#" in self.names[hole]:
                return False
            names = sum([len(each) for each in self.names[hole:]])
            template.holes.append(hole)
            template.distances.append(opening.start - position - names)
        self.read += template.holes
        return True

    def path_from(self, leaf: Trie) -> Trie:
        """Put the keys into the tries, and return the last one's leaf."""
        regions = iter(self.regions)
        for index, key in enumerate(self.keys):
            before = leaf
            before.rest, leaf = with_key(before.rest, key)
            leaf.ending = self.endings[index]
            if leaf.ending == AT_REGION:
                leaf.meaning = next(regions)
        return leaf


def _is_location(text: str, at: i64) -> bool:
    return at + 4 < len(text) and ord(text[at + 4]) == 40 and has_at(text, at, " loc(")  # (


class Lesson:
    """What the full parser has met in the text of one operation."""

    def __init__(self) -> None:
        self.start = self.name_start = 0
        self.uses: list[Use] = []
        self.labels: list[Label] = []
        self.openings: list[Opening] = []
        self.implied: dict[Region, str] = {}  # each with the kind of its locations
        self.is_plain = True  # unless its syntax has made a region in some other way

    def openings_of(self, op: Operation) -> list[Opening | None] | None:
        """That of each region, if they are a few, and each is in the text, implied or empty."""
        if not self.is_plain or len(op._regions) > _MOST_REGIONS:
            return None
        found: list[Opening | None] = []
        count = 0
        for region in op._regions:
            found.append(self._opening_of(region))
            if found[-1] is not None:
                count += 1
            elif region._first is not None and region not in self.implied:
                return None
        return found if count == len(self.openings) else None

    def _opening_of(self, region: Region) -> Opening | None:
        for opening in self.openings:
            if opening.region is region:
                return opening
        return None


def learn(scanner: Scanner, memo: ParseMemo, root: Trie, op: Operation, lesson: Lesson) -> None:
    """Remember how `op`, which ends before the scanner's token, was written."""
    text, plain, openings = scanner._text, scanner._source.plain, lesson.openings
    is_isolated = len(op._regions) > 0 and op._signature.bits & IS_ISOLATED != 0
    if is_isolated and not _is_plain_header(op, lesson, scanner._position):
        return
    if is_isolated or op._signature.bits & IS_SYMBOL:
        credit = memo.credits.get(op._signature.name, _FIRST_CREDIT)
        if credit <= 0:
            return
        memo.credits[op._signature.name] = credit - 1
    by_region = lesson.openings_of(op)
    if by_region is None or memo.templates > _MOST_TEMPLATES or (openings and lesson.labels):
        return
    if bulk(op._signature.properties) or bulk(op._signature.attributes):
        return  # a template would keep its weights alive
    cuts, start = _Cuts(scanner, lesson.start, plain is not None), lesson.start
    for opening in openings:
        if not cuts.cut_to_region(start, opening):
            return
        cuts.regions[-1].is_isolated, start = is_isolated, opening.end
    least = following = scanner.position()
    while ord(text[least - 1]) == 32 or ord(text[least - 1]) == 10:
        least -= 1
    shares_line = text.find("\n", least, following) < 0 and not has_at(text, following, "loc(")
    if shares_line:
        is_next = has_at(text, following, "%") or has_at(text, following, '"')
        if not is_next or scanner._probed >= least or following >= scanner._end:
            return
    if not cuts.cut_lines(start, least, following if shares_line else -1) or "" in cuts.names:
        return
    end = cuts.end
    if following < end or (following > end and not text[end:following].isspace()):
        return
    if text.find("\n", lesson.start, lesson.name_start) >= 0:
        return
    operands = [cuts.holes.get(use.position, -1) for use in lesson.uses]
    successors = [cuts.holes.get(label.position, -1) for label in lesson.labels]
    template = Template(op._signature, tuple(operands), operand_types(op), successors)
    names = cuts.names
    for index, region in enumerate(op._regions):
        written, implied = by_region[index], None
        if region in lesson.implied and (implied := implied_block(region, op.location)) is None:
            return
        if implied is not None:
            implied.locations = lesson.implied[region]
        template.regions.append(implied if written is None else openings.index(written))
    template.names_results = lesson.name_start > lesson.start
    template.name_offset = lesson.name_start - lesson.start
    template.is_open = scanner._probed >= end
    read = operands + successors + cuts.read + cuts.symbols
    if template.names_results:
        template.name_offset -= len(names[0]) + 1
        read.append(0)
    is_by_name = any(use._was_named for use in lesson.uses)
    if plain is not None and cuts.alias_hole >= 0:
        if is_by_name or openings:
            return
        alias = plain.named(DEBUG_ALIAS + names[cuts.alias_hole])
        is_generic = ord(text[lesson.name_start]) == 34  # "
        template.slot = slot_in(op._signature, cuts.alias_hole, alias, is_generic)
        read.append(-1 if template.slot is None else cuts.alias_hole)
    if is_by_name:
        # A name may be dropped as a repeat. `%a#0` is `%a` again, which no pattern shows.
        if -1 in read or {names[i] for i in read} != set(names) or openings:
            return
        if any("#0" in each for each in names):
            return
        template.names = names
    elif not _is_each_once(read, len(names)):
        return
    leaf = cuts.path_from(root)
    known = leaf.meaning
    if cuts.symbols:
        family = cast(SymbolTemplates, known or SymbolTemplates(cuts.symbols))
        leaf.meaning = family
        family.add(template, names, is_by_name)
    else:
        leaf.meaning = _merged(known if isinstance(known, Template) else None, template, is_by_name)
    memo.templates += 1


def _is_plain_header(op: Operation, lesson: Lesson, end: int) -> bool:
    """Whether an isolated operation has no values, and ends with its one region if it has that."""
    if op._signature.bits & IS_SYMBOL_TABLE or op._operands or op._results or op._successors:
        return False
    openings = lesson.openings
    return not lesson.implied and (not openings or (len(openings) == 1 and openings[0].end == end))


def _merged(known: Template | None, template: Template, is_by_name: bool) -> Template:
    """What to keep for a line, given a new template for it."""
    if known is None or not (is_by_name or template.slot is not None):
        known = template
    if is_by_name:
        known.add_variant(template)
    else:
        known.compare(template)
    return known


def _is_each_once(numbers: list[int], count: int) -> bool:
    """Whether these are the numbers below `count`, in any order."""
    seen = 0
    for number in numbers:
        seen |= 0 if number < 0 else 1 << number
    return len(numbers) == count and seen == (1 << count) - 1
