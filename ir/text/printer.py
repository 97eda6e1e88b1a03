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
    owner_of,
)
from ..core.recent import Recent
from ..core.signature import RAW_PROPERTIES, OpKind, Signature
from ..core.stored import Printed, printed_text
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, Hooks
from ..traits import IS_ISOLATED, IS_SYMBOL
from .aliases import BARE_ALIAS, PLAIN, alias_keys
from .annotations import AnnotatedNumbering
from .format_fit import Fit, fit_of
from .format_read_back import (
    BEFORE_BRACE,
    BEFORE_CUSTOM,
    BEFORE_GENERIC,
    BEFORE_LABEL,
    BEFORE_RESULT,
    Sample,
)
from .numbering import Numbering
from .options import PrintOptions
from .print_memo import INDENTATION, PrintMemo, Template, hole_marker
from .syntax import has_stock_syntax, hooks_of

_UNKNOWN_VALUE: Final = "<<UNKNOWN SSA VALUE>>"
_SIZES: Final = (SEGMENTS, RESULT_SEGMENTS)
_ALWAYS: Final = object()
_BUILTIN_ALIASES: Final = ("#map", "#set", "#loc", "#distinct", "!tuple")
_PLACEHOLDER: Final = '"builtin.unrealized_conversion_cast"() : () -> ()\n'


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
        # Of the operation in hand: how many of its regions are written, and how its syntax fits.
        self._regions_written = 0
        self._fit: Fit | None = None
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
        signature, memo = op._signature, self._memo
        if not signature.entries:
            return ""
        key = (signature.kind, tuple(elide))
        omitted = memo.omitted.get(key)
        if omitted is None:
            omitted = memo.omitted[key] = _omitted(signature.kind, elide)
        entries: dict[str, Attribute] = {}
        for name, value in signature.entries.items():
            when = omitted.get(name)
            if when is not value and when is not _ALWAYS:
                entries[name] = value
        if not entries:
            return ""
        return (" attributes " if keyword else " ") + self._dictionary(entries)

    def _dictionary(self, entries: dict[str, Attribute]) -> str:
        key = (tuple(entries), tuple(entries.values()))
        text = self._memo.dictionaries.get(key)
        if text is None:
            text = self._memo.dictionaries[key] = spell_entries(entries, self._speller)
        return self._visit(text)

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
        """Write `{...}`, with the entry block's arguments, terminator, and label if empty.

        A terminator is left out only if it is just the one that the parser would add.
        """
        written = self._regions_written
        self._region(
            region, _declared_default(region._op), entry_arguments, terminator, empty_block
        )
        self._regions_written = written + (region._first is not None)

    def _region(
        self,
        region: Region,
        dialect: str,
        entry_arguments: bool,
        terminator: bool,
        empty_block: bool,
    ) -> None:
        out = self._out
        if self._skip_regions:
            out.append("{...}")
            return
        out.append("{\n")
        outer = self._default_dialect
        self._default_dialect = dialect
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
            if op._next is None and not terminator and _is_implied(op, block):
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
            if template.doubt is not None and template.doubt.concerns(op):
                self._name_and_rest(op)
            else:
                self._fill(template, op)
        if location:
            out.append(location)

    def _fill(self, template: Template, op: Operation) -> None:
        out = self._out
        out.append(template.first)
        operands, holes, pieces = op._operands, template.holes, template.pieces
        for index in range(len(holes)):
            hole = holes[index]
            if hole == INDENTATION:
                out.append(self._indent)
            elif hole >= 0:
                out.append(self.value(operands[hole]))
            else:
                out.append(self.successor(op._successors[~hole]))
            out.append(pieces[index])
        if template.pinned:
            self._visits.extend(template.visits)
            self._pinned.extend(template.pinned)

    def _is_new_and_plain(self, signature: Signature) -> bool:
        """Many signatures occur just once, and a template would not repay its making.

        Syntax with code in it gets one, so that it sees the same wherever it first prints.
        """
        if signature in self._memo.seen or len(signature.symbol_refs) == 1:
            return False
        definition = signature.kind.definition
        if signature.bits & IS_SYMBOL and self._is_stock(signature.kind):
            return True  # its name is its own
        if definition is not None and self._hooks(signature.kind) is not None:
            if definition.syntax is None or definition.directives:
                return False
        self._memo.seen.add(signature)
        return True

    def _is_stock(self, kind: OpKind) -> bool:
        found = self._memo.are_stock.get(kind)
        if found is None:
            found = self._memo.are_stock[kind] = has_stock_syntax(kind.definition)
        return found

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
            has_one_symbol = len(op._signature.symbol_refs) == 1
            found = self._renamed(op, types) if has_one_symbol else self._new_template(op, types)
            self._memo.templates[key] = found
        return found

    def _renamed(self, op: Operation, types: tuple[Type, ...]) -> Template:
        """Calls that differ only in their callee print alike, so only the first is worked out."""
        signature = op._signature
        symbol, count = signature.symbol_refs[0], 0
        rest: list[object] = [self._default_dialect, signature.kind, signature.types, types]
        rest += [len(op._successors), len(symbol.path)]
        for dictionary in (signature.properties, signature.attributes):
            entries = entries_of(dictionary)
            rest.append(tuple(entries))
            for value in entries.values():
                count += value is symbol
                rest.append(None if value is symbol else value)
        key, spelled = tuple(rest), self._speller.spell(symbol)
        known = self._memo.by_rest.get(key) if count == 1 else None
        if known is None:
            made = self._new_template(op, types)
            if count == 1 and made.text.count("@") == len(symbol.path) and spelled in made.text:
                if self._is_stock(signature.kind):
                    self._memo.by_rest[key] = (made, spelled)
            return made
        first, old = known
        made = Template(op, first.text.replace(old, spelled), first.visits, first.pinned)
        made.doubt = first.doubt
        return made

    def _new_template(self, op: Operation, types: tuple[Type, ...]) -> Template:
        values = tuple([Value(each, None, 0) for each in types])
        stand_in = Operation(op._signature, values, UNKNOWN, 0)
        stand_in._successors = tuple([Block() for _ in op._successors])
        printer = Printer(self._memo)
        printer._default_dialect = self._default_dialect
        printer._indent = hole_marker(INDENTATION)
        for index, value in enumerate(values):
            value._op = stand_in
            printer._names.put(value, hole_marker(index))
        for index, block in enumerate(stand_in._successors):
            printer._labels[block] = hole_marker(~index)
        printer._name_and_rest(stand_in)
        made = Template(op, "".join(printer._out), printer._visits, printer._pinned)
        fit = printer._fit
        if fit is not None and (fit.reads_names or fit.misread_before):
            made.doubt = fit
        for value in values:
            value._op = None
        destroy(stand_in, STALE)
        return made

    def _hooks(self, kind: OpKind) -> Hooks | None:
        if self._memo.names.style.is_generic(kind.dialect):
            return None
        return None if self._generic_only or kind.definition is None else hooks_of(kind.definition)

    def _name_and_rest(self, op: Operation) -> None:
        """Write custom syntax if that reads back as `op`, and otherwise generic form."""
        hooks = self._hooks(op._signature.kind)
        fit = None if hooks is None else fit_of(op, hooks, _sample_of)
        self._fit = fit
        if hooks is None or fit is None or (fit.misread_before and self._runs_on(op, fit)):
            self._generic(op)
            return
        if not op._regions:
            self._custom(op, hooks)
            return
        start, visits, pinned = len(self._out), len(self._visits), len(self._pinned)
        outer, self._regions_written = self._regions_written, 0
        self._custom(op, hooks)
        if self._regions_written < _filled_regions(op) and not fit.implies_body(op, hooks):
            del self._out[start:], self._visits[visits:], self._pinned[pinned:]
            self._printed = {at: each for at, each in self._printed.items() if at < start}
            self._generic(op)
        self._regions_written = outer

    def _runs_on(self, op: Operation, fit: Fit) -> bool:
        """Whether its syntax would take the start of the next line."""
        following, block = op._next, op._block
        if op._signature.bits & IS_ISOLATED:  # a worker that prints it may not have its neighbours
            return True
        if following is None:
            line = BEFORE_BRACE if block is None or block._next is None else BEFORE_LABEL
        elif following._results:
            line = BEFORE_RESULT
        else:
            hooks = self._hooks(following._signature.kind)
            next_fit = None if hooks is None else fit_of(following, hooks, _sample_of)
            if next_fit is not None and next_fit.misread_before:  # so it may take either form
                return BEFORE_GENERIC in fit.misread_before or BEFORE_CUSTOM in fit.misread_before
            line = BEFORE_GENERIC if next_fit is None else BEFORE_CUSTOM
        return line in fit.misread_before

    def _custom(self, op: Operation, hooks: Hooks) -> None:
        kind = op._signature.kind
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
            self._region(region, "", True, True, True)  # generic form has no default dialect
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


def _omitted(kind: OpKind, elide: Sequence[str]) -> dict[str, object]:
    """For each attribute that `attr_dict` may leave out: the value with which, or `_ALWAYS`."""
    found: dict[str, object] = {}
    if kind.definition is not None:
        for name, declared in kind.definition.attributes.items():
            found[name] = _ALWAYS if name in _SIZES or declared.is_property else declared.default
    for name in elide:
        found[name] = _ALWAYS
    return found


class _SamplePrinter(Printer):
    """Writes one operation for `Sample`, and of a region only what its holder's syntax decides."""

    def __init__(self, op: Operation, hooks: Hooks) -> None:
        self.sample = Sample(op)
        memo = PrintMemo(PrintOptions())
        memo.speller = self.sample.speller
        super().__init__(memo)
        self._default_dialect = ""
        self._custom(op, hooks)
        self.sample.text = "".join(self._out)

    def value(self, value: Value) -> str:
        return self._names.get(value) or "%" + self.sample.name(value)

    def successor(self, block: Block) -> str:
        return "^" + self.sample.name(block)

    def _region(
        self,
        region: Region,
        dialect: str,
        entry_arguments: bool,
        terminator: bool,
        empty_block: bool,
    ) -> None:
        entry, holder = region._first, region._op
        if holder is not self.sample.op:  # in an operation that is written in place
            super()._region(region, dialect, entry_arguments, terminator, empty_block)
            return
        self.sample.shown.append(region)
        self.write("{\n")
        if entry is not None:
            first = entry._first
            if (entry._arguments and entry_arguments) or (empty_block and first is None):
                self._label(entry)
            if first is not None and (terminator or not _is_implied(first, entry)):
                self.write(_PLACEHOLDER)
        self.write("}")


def _sample_of(op: Operation, hooks: Hooks) -> Sample:
    return _SamplePrinter(op, hooks).sample


def _filled_regions(op: Operation) -> int:
    count = 0
    for region in op._regions:
        count += region._first is not None
    return count


def _is_implied(op: Operation, block: Block) -> bool:
    """Whether `op` is the very terminator that the parser adds to a block that lacks one."""
    signature, holder = op._signature, owner_of(block)
    definition = None if holder is None else holder._signature.kind.definition
    if definition is None or signature.kind.key != definition.terminator:
        return False
    if op._operands or op._results or signature.entries or op._successors:
        return False
    for region in op._regions:
        if region._first is None or region._first._first is not None or region._first._arguments:
            return False
    return True


def default_dialect_in(op: Operation | None) -> str:
    """The dialect whose prefix is left out inside `op`. In generic form it has none."""
    definition = None if op is None else op._signature.kind.definition
    if op is not None and definition is not None and definition.default_dialect:
        hooks = hooks_of(definition)
        if hooks is None or fit_of(op, hooks, _sample_of) is None:
            return ""
    return _declared_default(op)


def _declared_default(op: Operation | None) -> str:
    if op is None:
        return "builtin"
    definition = op._signature.kind.definition
    return "" if definition is None else definition.default_dialect


def _types(items: Iterable[Type | Value]) -> tuple[Type, ...]:
    return tuple([each._type if isinstance(each, Value) else each for each in items])
