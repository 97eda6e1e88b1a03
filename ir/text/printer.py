"""Operations, blocks and regions, to text with markers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from ..attributes.base import Attribute, Type, TypedAttr, alias_depth, quote, spell_with
from ..attributes.builtin import EMPTY, DictAttr, entries_of, spell_entries
from ..attributes.locations import UNKNOWN, located
from ..attributes.types import spell_results
from ..core import (
    STALE,
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    blocks_in,
    destroy,
)
from ..core.recent import Recent, has_operand_types, operand_types
from ..core.signature import RAW_PROPERTIES, OpKind, Signature
from ..core.stored import Printed, printed_text
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, Hooks
from ..interfaces import PartialSyntax
from ..traits import IS_TERMINATOR
from .aliases import BARE_ALIAS, PLAIN, alias_keys
from .annotations import AnnotatedNumbering
from .habits import Habits
from .numbering import NameMemo, Numbering
from .options import PrintOptions
from .plain import PlainAliases
from .source import Source
from .speller import MarkingSpeller
from .syntax import hooks_of

_UNKNOWN_VALUE: Final = "<<UNKNOWN SSA VALUE>>"
_SIZES: Final = (SEGMENTS, RESULT_SEGMENTS)
_BUILTIN_ALIASES: Final = ("#map", "#set", "#loc", "#distinct", "!tuple")
# While a template is made, markers stand for operand `n`, successor `~n`, and the indentation.
_HOLE: Final = "h"
_INDENTATION: Final = 1 << 40


class Template:
    """The text after the name of every region-less operation of one signature and operand types."""

    def __init__(self, op: Operation, text: str, visits: list[str], pinned: list[str]) -> None:
        self.types = operand_types(op)
        self.successors = len(op._successors)
        holes: list[int] = []
        parts = text.split("\0")
        pieces: list[str] = []
        start = 0
        for index in range(1, len(parts), 2):
            if parts[index].startswith(_HOLE):
                holes.append(int(parts[index][1:]))
                pieces.append("\0".join(parts[start:index]))
                start = index + 1
        pieces.append("\0".join(parts[start:]))
        self.holes = tuple(holes)
        self.first = pieces[0]
        self.pieces = tuple(pieces[1:])
        self.visits = visits
        self.pinned = pinned

    def fits(self, op: Operation) -> bool:
        return len(op._successors) == self.successors and has_operand_types(op, self.types)


class PrintMemo:
    """What one thread remembers while it prints with one set of options.

    With `relative`, value numbers are markers, for the join to shift. The join must be given
    the same `plain` aliases. Options that are left open follow the habits of `source`.
    """

    def __init__(
        self,
        options: PrintOptions,
        relative: bool = False,
        plain: PlainAliases | None = None,
        source: Source | None = None,
    ) -> None:
        self.options = options
        pretty = options.debug_info and options.pretty_debug_info
        self.speller = MarkingSpeller(options.hex_above, options.elide_above, pretty, plain)
        self.speller.habits = Habits(options, source)
        self.names = NameMemo(relative, self.speller.habits)
        # By default dialect and signature: the template used last, and then all of them.
        self.recent: dict[str, Recent[Template]] = {}
        self.templates: dict[tuple[object, ...], Template] = {}
        self.seen: set[Signature] = set()


class Printer:
    """Writes operations. Its public methods are what custom syntax is written with.

    `write`, `newline` and `region` add to the output; the others return text to write.
    """

    def __init__(self, memo: PrintMemo) -> None:
        options = memo.options
        self._memo = memo
        self._speller = memo.speller
        self._generic_only = options.generic
        self._debug_info = options.debug_info
        self._skip_regions = options.skip_regions
        self._commenter: AnnotatedNumbering | None = None
        if options.value_users or options.name_locations:
            annotated = AnnotatedNumbering(memo.names, options)
            self._commenter = annotated if options.value_users else None
            self._numbering: Numbering = annotated
        else:
            self._numbering = Numbering(memo.names, options)
        self._names = self._numbering.values
        self._labels: dict[Block, str] = {}
        self._indent = ""
        self._default_dialect = "builtin"
        self._out: list[str] = []
        # Bodies that workers printed, by their place in the output.
        self._printed: dict[int, tuple[Operation, Printed]] = {}
        # Alias keys in the order that MLIR meets them, and those that must be defined first.
        self._visits: list[str] = []
        self._pinned: list[str] = []

    def write(self, text: str) -> None:
        self._out.append(text)

    def newline(self) -> None:
        self._out.append("\n" + self._indent)

    def indent(self, levels: int) -> None:
        """Move where later lines start: to the right, or back with a negative number."""
        width = len(self._indent) + 2 * levels
        self._indent = self._indent.ljust(width)[:width]

    def operation(self, op: Operation) -> None:
        """Write an operation of a region in place: without its results and its location."""
        self._name_and_rest(op)

    def value(self, value: Value) -> str:
        return self._names.get(value) or _UNKNOWN_VALUE

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join([self.value(each) for each in values])

    def shadow(self, argument: BlockArgument, value: Value) -> None:
        """From here on, give the argument of an isolated region the name of a value outside."""
        self._names.put(argument, self.value(value))

    def successor(self, block: Block) -> str:
        number = self._numbering.blocks.get(block)
        if number is None:
            return self._labels.get(block, "^INVALIDBLOCK")
        return self._memo.names.label(number)

    def _visit(self, text: str) -> str:
        if "\0" in text:
            keys = alias_keys(text)
            self._visits.extend(keys)
            self._pinned.extend(keys)
        return text

    def attribute(self, attribute: Attribute, *, typed: bool = True) -> str:
        """Spell an attribute or a type. Without `typed`, an attribute's `: type` is left out."""
        text = self._speller.spell(attribute)
        if not typed and isinstance(attribute, TypedAttr):
            text = text.removesuffix(" : " + self._speller.spell(attribute.type))
        return self._visit(text)

    def type(self, type: Type) -> str:
        return self._visit(self._speller.spell(type))

    def types(self, items: Iterable[Type | Value]) -> str:
        """Spell types, or the types of values, with commas between them."""
        return ", ".join([self.type(each) for each in _types(items)])

    def result_types(self, items: Iterable[Type | Value]) -> str:
        """Spell what follows an arrow: one type, or a list in parentheses."""
        return self._visit(spell_results(_types(items), self._speller))

    def function_type(self, inputs: Iterable[Type | Value], results: Iterable[Type | Value]) -> str:
        return f"({self.types(inputs)}) -> {self.result_types(results)}"

    def attr_dict(self, op: Operation, elide: Sequence[str] = (), *, keyword: bool = False) -> str:
        """Spell ` {...}` or ` attributes {...}`: all but `elide`, defaults and segment sizes."""
        definition = op._signature.kind.definition
        entries: dict[str, Attribute] = {}
        for name, value in op._signature.entries.items():
            declared = None if definition is None else definition.attributes.get(name)
            is_implied = declared is not None and (
                name in _SIZES or declared.is_property or declared.default is value
            )
            if name not in elide and not is_implied:
                entries[name] = value
        if not entries:
            return ""
        return (" attributes " if keyword else " ") + self._dictionary(entries)

    def _dictionary(self, entries: dict[str, Attribute]) -> str:
        return self._visit(spell_entries(entries, self._speller))

    def argument(self, argument: BlockArgument, attributes: DictAttr = EMPTY) -> str:
        """Spell `%name: type {attributes} loc(...)`."""
        text = f"{self.value(argument)}: {self.type(argument._type)}"
        if attributes is not EMPTY:
            text += " " + self._dictionary(entries_of(attributes))
        if self._debug_info:
            location = located(argument._location, argument._place)
            self._visit(self._speller.spell(location))
            text += " " + spell_with(location, self._speller)
        return text

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminator: bool = True,
        empty_block: bool = False,
    ) -> None:
        """Write `{...}`, with the entry block's arguments, terminator, and label if empty."""
        out = self._out
        if self._skip_regions:
            out.append("{...}")
            return
        out.append("{\n")
        outer = self._default_dialect
        self._default_dialect = default_dialect_in(region._op)
        for block in blocks_in(region):
            is_entry = block._previous is None
            if not is_entry or (block._arguments and entry_arguments):
                self._label(block)
            elif empty_block and block._first is None:
                self._label(block)
            self._block(block, terminator or not is_entry)
        self._default_dialect = outer
        out.append(self._indent + "}")

    def _label(self, block: Block) -> None:
        out = self._out
        out.append(self._indent)
        out.append(self.successor(block))
        if block._arguments:
            out.append(f"({', '.join([self.argument(each) for each in block._arguments])})")
        numbers = [self._numbering.blocks.get(each, 0) for each in block.predecessors]
        if len(numbers) > 1:
            numbers.sort()
            out.append(f":  // {len(numbers)} preds: ")
            out.append(", ".join([self._memo.names.label(number) for number in numbers]))
        elif numbers:
            out.append(":  // pred: ")
            out.append(self._memo.names.label(numbers[0]))
        else:
            out.append(":" if block._previous is None else ":  // no predecessors")
        out.append("\n")

    def _block(self, block: Block, terminator: bool) -> None:
        outer = self._indent
        indent = self._indent = outer + "  "
        out, recent, commenter = self._out, self._recent(), self._commenter
        if commenter is not None:
            out.extend([f"{indent}{row}\n" for row in commenter.argument_comments(block)])
        op = block._first
        while op is not None:
            if op._next is None and not terminator and op._signature.bits & IS_TERMINATOR:
                break
            out.append(indent)
            self._operation(op, recent)
            out.append("\n" if commenter is None else commenter.comment(op) + "\n")
            op = op._next
        self._indent = outer

    def _recent(self) -> Recent[Template]:
        found = self._memo.recent.get(self._default_dialect)
        if found is None:
            found = self._memo.recent[self._default_dialect] = Recent()
        return found

    def _operation(self, op: Operation, recent: Recent[Template]) -> None:
        out, results = self._out, op._results
        if results:
            out.append(self.value(results[0]) if len(results) == 1 else self._numbering.groups[op])
            out.append(" = ")
        printed = printed_text(op)
        if printed is not None:
            self._printed[len(out)] = (op, printed)
            out.append(printed.text)
            self._visits.extend(printed.visits)
            self._pinned.extend(printed.pinned)
            return
        location = self._location(op) if self._debug_info else ""
        template = None if op._regions else recent.get(op._signature)
        if template is None and (op._regions or self._is_new_and_plain(op._signature)):
            self._name_and_rest(op)
        else:
            if template is None or not template.fits(op):
                template = self._template(op)
                recent.put(op._signature, template)
            out.append(template.first)
            operands, holes, pieces = op._operands, template.holes, template.pieces
            for index in range(len(holes)):
                hole = holes[index]
                if hole == _INDENTATION:
                    out.append(self._indent)
                elif hole >= 0:
                    out.append(self.value(operands[hole]))
                else:
                    out.append(self.successor(op._successors[~hole]))
                out.append(pieces[index])
            if template.pinned:
                self._visits.extend(template.visits)
                self._pinned.extend(template.pinned)
        if location:
            out.append(location)

    def _is_new_and_plain(self, signature: Signature) -> bool:
        """Many signatures occur just once, and a template would not repay its making.

        Syntax with code in it always gets one, so that it sees the same wherever it first prints.
        """
        if signature in self._memo.seen:
            return False
        definition = signature.kind.definition
        if definition is not None and self._hooks(signature.kind) is not None:
            if definition.syntax is None or definition.directives:
                return False
        self._memo.seen.add(signature)
        return True

    def _location(self, op: Operation) -> str:
        if op._location is self._speller.plain:
            key = PLAIN + str(~op._place)
            self._visits.append(key)
            return f" loc(\0{BARE_ALIAS}{key}\0)"
        location = located(op._location, op._place)
        marker = self._speller.spell_location(location)
        self._visits.append(marker[2:-1])
        if self._speller.pretty_locations:
            return " " + spell_with(location, self._speller)
        return f" loc({marker})"

    def _template(self, op: Operation) -> Template:
        types = tuple([value._type for value in op._operands])
        key = (self._default_dialect, op._signature, types, len(op._successors))
        found = self._memo.templates.get(key)
        if found is None:
            values = tuple([Value(each, None, 0) for each in types])
            stand_in = Operation(op._signature, values, UNKNOWN, 0)
            stand_in._successors = tuple([Block() for _ in op._successors])
            printer = Printer(self._memo)
            printer._default_dialect = self._default_dialect
            printer._indent = _hole(_INDENTATION)
            for index, value in enumerate(values):
                value._op = stand_in
                printer._names.put(value, _hole(index))
            for index, block in enumerate(stand_in._successors):
                printer._labels[block] = _hole(~index)
            printer._name_and_rest(stand_in)
            found = Template(op, "".join(printer._out), printer._visits, printer._pinned)
            self._memo.templates[key] = found
            for value in values:
                value._op = None
            destroy(stand_in, STALE)
        return found

    def _hooks(self, kind: OpKind) -> Hooks | None:
        if self._memo.names.habits.is_generic(kind.dialect):
            return None
        return None if self._generic_only or kind.definition is None else hooks_of(kind.definition)

    def _name_and_rest(self, op: Operation) -> None:
        kind = op._signature.kind
        hooks = None if op._signature.has_namesakes() else self._hooks(kind)
        syntax = None if hooks is None else op.interface(PartialSyntax)
        if hooks is None or (syntax is not None and not syntax.covers(op)):
            self._generic(op)
            return
        name = kind.name
        if kind.dialect == self._default_dialect and name.count(".") == 1:
            name = name.partition(".")[2]
        self._out.append(name)
        hooks[1](self, op)

    def _generic(self, op: Operation) -> None:
        out, signature, speller = self._out, op._signature, self._speller
        out.append(f"{quote(signature.name)}({self.values(op._operands)})")
        if op._successors:
            out.append(f"[{', '.join([self.successor(each) for each in op._successors])}]")
        properties = ""
        if signature.properties is not EMPTY:
            properties = speller.spell(
                signature.properties.lookup(RAW_PROPERTIES) or signature.properties
            )
            out.append(f" <{properties}>")
        for index, region in enumerate(op._regions):
            out.append(", " if index else " (")
            self.region(region, empty_block=True)
        if op._regions:
            out.append(")")
        # MLIR looks for aliases in this order, and not at all in the properties of an unknown
        # operation. We look there only for metadata, which is too large to print in place.
        type = self.function_type(op._operands, op._results)
        if signature.kind.definition is not None:
            for value in signature.entries.values():
                if alias_depth(value):
                    self.attribute(value)
        elif "\0" in properties:
            keys = alias_keys(properties)
            self._visits.extend([x for x in keys if speller.stem(x) not in _BUILTIN_ALIASES])
            self._pinned.extend(keys)  # one that is named for another use must still come first
        if signature.attributes is not EMPTY:
            out.append(" " + self._visit(spell_with(signature.attributes, speller)))
        out.append(" : " + type)


def _hole(number: int) -> str:
    return f"\0{_HOLE}{number}\0"


def default_dialect_in(op: Operation | None) -> str:
    if op is None:
        return "builtin"
    definition = op._signature.kind.definition
    return "" if definition is None else definition.default_dialect


def _types(items: Iterable[Type | Value]) -> tuple[Type, ...]:
    return tuple([each._type if isinstance(each, Value) else each for each in items])
