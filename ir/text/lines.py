"""The parser's fast path: operations whose line, names aside, it has seen before.

A line is cut into names (`%x`, `^bb1`) and the text between them, and that text is looked up in
a trie. The full parser adds an entry only when it read the same cuts as names, so a hit means
what a full parse would. Anything unusual is a miss, and the full parser reports all errors.

Custom syntax that asks for its operands' names, say to merge repeated ones, gets an entry for each
pattern of equal names. That entry fits other names only once two full parses have agreed.

An alias of debug information is cut out like a name: see `slots.py`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from ..attributes.base import Attribute, Type
from ..attributes.locations import Location
from ..core import Block, Operation, Value, append_op, set_successors
from ..core.signature import Signature
from .op_state import Label, Use
from .scanner import Scanner, is_letter, name_end
from .scopes import Names
from .slots import DEBUG_ALIAS, Slot, slot_in

if TYPE_CHECKING:
    from mypy_extensions import i64

_LONGEST_LINE: Final = 4000
_MOST_TEMPLATES: Final = 100_000


class Template:
    """How to make the operation of one line from the names in it."""

    def __init__(self, op: Operation, operands: list[int], successors: list[int]) -> None:
        self.signature: Signature = op._signature
        self.operands = operands
        self.operand_types: list[Type] = [value._type for value in op._operands]
        self.successors = successors
        self.names_results = False
        # From the end of the result's name, or from the line's start, to the operation's name.
        self.name_offset = 0
        # Whether its syntax would take more from the next line, as `return` would an operand.
        self.is_open = False
        # If its syntax asked for names: the templates of this line by `_pattern`, and the names
        # that this one needs, with "" where two different ones have given the same operation.
        self.variants: dict[tuple[int, ...], Template] | None = None
        self.names: list[str] = []
        self.slot: Slot | None = None

    def variant(self, holes: list[str]) -> Template | None:
        found = None if self.variants is None else self.variants.get(_pattern(holes, self))
        if found is not None:
            for index, name in enumerate(found.names):
                if name and name != holes[index]:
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


def _is_each_once(numbers: list[int], count: int) -> bool:
    """Whether these are the numbers below `count`, in any order."""
    seen = 0
    for number in numbers:
        seen |= 0 if number < 0 else 1 << number
    return len(numbers) == count and seen == (1 << count) - 1


def _spaces_end(text: str, start: int, end: int) -> int:
    position: i64 = start
    stop: i64 = end
    while position < stop and ord(text[position]) == 32:
        position += 1
    return position


class Node:
    """A point in the trie: the text so far, up to and including a sigil."""

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self.templates: dict[str, Template] = {}


class ParseMemo:
    """What one thread remembers of one source while the same aliases are defined."""

    def __init__(self) -> None:
        self.attributes: dict[str, Attribute] = {}
        self.roots: dict[str, Node] = {}
        self.templates = 0

    def clear(self) -> None:
        self.attributes.clear()
        self.roots.clear()
        self.templates = 0


class LineReader:
    """Matches lines against the trie, and learns new ones."""

    def __init__(self, scanner: Scanner, names: Names, memo: ParseMemo) -> None:
        self._scanner = scanner
        self._names = names
        self._memo = memo
        self._text = scanner._text
        self._holes: list[str] = []
        # Where the next of each is. A search runs again only once that place is passed.
        self._newline = self._percent = self._caret = self._location = -1
        self._plain = scanner._source.plain
        self._debug_alias = len(self._text) if self._plain is None else -1

    def root(self, dialect: str) -> Node:
        found = self._memo.roots.get(dialect)
        if found is None:
            found = self._memo.roots[dialect] = Node()
        return found

    def _find(self, needle: str, start: int) -> int:
        found = self._text.find(needle, start, self._scanner._end)
        return self._scanner._end if found < 0 else found

    def cut(self, start: int) -> int:
        """Where the operation at `start` would end: at its location, or with its line."""
        if self._newline < start:
            self._newline = self._find("\n", start)
        if self._location < start:
            self._location = self._find(" loc(", start)
        return self._location if self._location < self._newline else self._newline

    def _sigil(self, start: int) -> int:
        if self._percent < start:
            # Most names start a line or follow ", ", and a look costs less than a search.
            text, is_near = self._text, start + 2 < self._newline
            if is_near and ord(text[start]) == 37:
                self._percent = start
            elif is_near and ord(text[start + 2]) == 37 and ord(text[start + 1]) == 32:
                self._percent = start + 2
            else:
                self._percent = self._find("%", start)
        if self._caret < start:
            self._caret = self._find("^", start)
        if self._debug_alias < start:
            self._debug_alias = self._find(DEBUG_ALIAS, start)
        return min(min(self._percent, self._caret), self._debug_alias)

    def _hole_end(self, sigil: int, start: int, cut: int) -> int:
        text = self._text
        end = name_end(text, sigil + 1, cut)
        if end < cut and ord(text[end]) == 35 and sigil > start and sigil == self._percent:  # #
            return name_end(text, end + 1, cut)
        return end

    def read(self, root: Node, block: Block) -> Operation | None:
        """Read known lines into `block`, from the scanner's token on.

        Stops at a miss, or returns an operation whose location comes next.
        """
        scanner, text = self._scanner, self._text
        start, limit = scanner._position, scanner._end
        scanner._place(start)
        while True:
            cut = self.cut(start)
            if cut - start > _LONGEST_LINE:
                return None
            holes = self._holes
            holes.clear()
            node = root
            position = first_end = start
            sigil = self._sigil(start)
            while sigil < cut:
                child = node.children.get(text[position : sigil + 1])
                end = self._hole_end(sigil, start, cut)
                if child is None or end == sigil + 1:
                    return None
                holes.append(text[sigil + 1 : end])
                if sigil == start:
                    first_end = end
                node, position = child, end
                sigil = self._sigil(end)
            template = node.templates.get(text[position:cut])
            if template is not None and template.variants is not None:
                template = template.variant(holes)
            if template is None:
                return None
            place = 0 if cut == self._newline else self._plain_place(cut)
            following, char = cut, 0
            if place:
                cut = self._newline
            if cut == self._newline:
                following = _spaces_end(text, cut + 1, limit)
                char = ord(text[following]) if following < limit else 125
                if not place and char != 125 and (char != 37 or template.is_open):  # } %
                    if template.is_open or not self._starts_anew(cut):
                        return None
            column = first_end + template.name_offset - scanner._line_start + 1
            op = self._make(template, (scanner._line << 32) + column, start)
            if op is None:
                return None
            if place:
                op._location, op._place = cast(Location, scanner._source.plain), place
            append_op(block, op)
            if char != 37 and char != 34 and not is_letter(char):
                scanner._position = cut
                return None if char else op
            scanner._line += 1
            scanner._line_start = cut + 1
            start = scanner._position = scanner._counted = following

    def _plain_place(self, cut: int) -> int:
        """The place of the plain alias in the ` loc(...)` at `cut`, if that ends the line."""
        plain, last = self._scanner._source.plain, self._newline - 1
        if plain is None or ord(self._text[last]) != 41:  # )
            return 0
        return plain.place(self._text, cut + 5, last)

    def _starts_anew(self, cut: int) -> bool:
        """Whether the first token after `cut` cannot be more of the operation before it."""
        scanner = self._scanner
        position, scanner._position = scanner._position, cut
        char, start = scanner._peek(), scanner._position
        scanner._position = position
        if is_letter(char):
            return char != 108 or self._text[start : start + 3] != "loc"
        return char == 37 or char == 34 or char == 94 or char == 125  # % " ^ }

    def _operand(self, template: Template, index: int) -> Value | None:
        value = self._names.values.get(self._holes[template.operands[index]])
        return value if value is not None and value._type is template.operand_types[index] else None

    def _operands(self, template: Template) -> tuple[Value, ...] | None:
        """`None` unless all are defined, and of the types that the line says."""
        count = len(template.operands)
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

    def _make(self, template: Template, place: int, start: int) -> Operation | None:
        names, holes = self._names, self._holes
        values, found = names.values, self._operands(template)
        if found is None:
            return None
        signature: Signature | None = template.signature
        slot, plain = template.slot, self._plain
        if slot is not None and plain is not None:
            signature = slot.filled(template.signature, plain, holes[slot.hole], start)
        if signature is None:
            return None
        is_plain = len(template.signature.types) == 1 and not names.forward
        op = Operation(signature, found, self._scanner._source.location, place)
        if template.successors:
            scope = names.scope
            blocks: list[Block] = []
            for hole in template.successors:
                label = holes[hole]
                at = 0 if label in scope.blocks else self._label_position(label, start)
                blocks.append(scope.block(label, at))
            set_successors(op, tuple(blocks))
        if template.names_results:
            name = holes[0]
            if is_plain and name not in values:
                values[name] = op._results[0]
                names.scope.values.append(name)
            else:
                names.define_group(name, start, op._results)
        return op

    def _label_position(self, name: str, start: int) -> int:
        text, limit = self._text, self._scanner._end
        while True:
            start = text.find("^" + name, start) + 1
            if name_end(text, start, limit) == start + len(name):
                return start - 1

    def learn(
        self,
        root: Node,
        op: Operation,
        span: tuple[int, int, int],
        uses: list[Use],
        labels: list[Label],
    ) -> None:
        """Remember the line of `op`, whose start, name and next token are at `span`."""
        scanner, text = self._scanner, self._text
        start, name_start, following = span
        cut = self.cut(start)
        if cut - start > _LONGEST_LINE or self._memo.templates > _MOST_TEMPLATES:
            return
        if following < cut or (following > cut and not text[cut:following].isspace()):
            return
        if text.find("//", start, cut) >= 0:  # in a comment, a ` loc(` after this text is none
            return
        # Go back over the line, but search again only for a sigil that is in it.
        if text.find("%", start, cut) >= 0:
            self._percent = -1
        if text.find("^", start, cut) >= 0:
            self._caret = -1
        alias_at = -1 if self._plain is None else text.find(DEBUG_ALIAS, start, cut)
        if alias_at >= 0:
            self._debug_alias = -1
        keys: list[str] = []
        names: list[str] = []
        holes: dict[int, int] = {}
        position = first_end = start
        sigil = self._sigil(start)
        while sigil < cut:
            keys.append(text[position : sigil + 1])
            holes[sigil] = len(holes)
            position = self._hole_end(sigil, start, cut)
            names.append(text[sigil + 1 : position])
            if sigil == start:
                first_end = position
            sigil = self._sigil(position)
        operands = [holes.get(use.position, -1) for use in uses]
        successors = [holes.get(label.position, -1) for label in labels]
        read = operands + successors + ([0] if name_start > start else [])
        is_by_name = any(use._was_named for use in uses)
        slot: Slot | None = None
        if self._plain is not None and alias_at in holes and not is_by_name:
            hole = holes[alias_at]
            alias = self._plain.named("#" + names[hole])
            slot = slot_in(op._signature, hole, alias, ord(text[name_start]) == 34)  # "
            read.append(-1 if slot is None else hole)
        if is_by_name:
            # A name may be dropped as a repeat. `%a#0` is `%a` again, which no pattern shows.
            if -1 in read or {names[i] for i in read} != set(names) or "#0" in text[start:cut]:
                return
            if alias_at >= 0:
                return
        elif not _is_each_once(read, len(holes)):
            return
        template = Template(op, operands, successors)
        template.names_results = name_start > start
        template.name_offset = name_start - first_end
        template.is_open = scanner._probed >= cut
        template.slot = slot
        node = root
        for key in keys:
            child = node.children.get(key)
            if child is None:
                child = node.children[key] = Node()
            node = child
        if is_by_name:
            template.names = names
            node.templates.setdefault(text[position:cut], template).add_variant(template)
        elif slot is not None:
            node.templates.setdefault(text[position:cut], template).compare(template)
        else:
            node.templates[text[position:cut]] = template
        self._memo.templates += 1
