"""The parts that an operation's format compiles to. Each reads and prints its own text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from ..attributes.base import Attribute, Type
from ..attributes.builtin import UNIT, DictAttr, entries_of
from ..attributes.dense import DenseArrayAttr
from ..core import Block, Operation, Region, Value
from ..declare.constraints import Constraint
from ..declare.definition import RESULT_SEGMENTS, Directive, OpDefinition, is_variable, split_groups
from .op_state import ALL_OPERANDS, OpState

if TYPE_CHECKING:
    from .parser import Parser
    from .printer import Printer

T = TypeVar("T")


class Element:
    """One part of a format, with the space that is printed before it."""

    def __init__(self) -> None:
        self.space = ""

    def parse(self, parser: Parser, state: OpState) -> None:
        """Read what must come next."""

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        """Read what opens an optional group, and return whether it was there."""
        self.parse(parser, state)
        return True

    def print(self, printer: Printer, op: Operation) -> None:
        """Write what follows the space."""

    def is_present(self, op: Operation) -> bool:
        """Whether `op` has something to say here."""
        return False


class Blank(Element):
    """A space or nothing, which only printing sees."""


class Newline(Blank):
    def print(self, printer: Printer, op: Operation) -> None:
        printer.newline()


class Token(Element):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def parse(self, parser: Parser, state: OpState) -> None:
        parser.expect(self.text)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        return parser.accept(self.text)


class Named(Element):
    """What is declared as `name`. Without `declared`, all that the operation has of its kind."""

    def __init__(self, name: str, definition: OpDefinition, declared: Constraint | None) -> None:
        super().__init__()
        self.name = name
        self.definition = definition
        self.declared = declared
        self.is_many = declared is None or declared.is_variadic
        self.is_required = declared is not None and not is_variable(declared)
        self.is_nested = declared is not None and declared.segments != ""
        self.is_qualified = False
        self.fixed_index = -1  # of an operand that no group of variable length comes before
        for index, (key, each) in enumerate(definition.operands.items()):
            if is_variable(each):
                break
            if key == name:
                self.fixed_index = index


class Operands(Named):
    def parse(self, parser: Parser, state: OpState) -> None:
        if self.is_required:
            state.operands[self.name] = [parser.operand()]
        else:
            self.parse_optional(parser, state)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        if self.is_nested:
            groups = parser.separated(lambda: parser.operands("(", ")")) if parser.at("(") else []
            state.set_groups(self.name, groups)
            return bool(groups)
        if self.is_many:
            state.operands[self.name] = parser.operands()
        elif parser.at("%"):
            state.operands[self.name] = [parser.operand()]
        return bool(state.operands.get(self.name))

    def values(self, op: Operation) -> Sequence[Value]:
        index = self.fixed_index
        if index >= 0:
            return op._operands[index : index + 1]
        if self.name in self.definition.operands:
            return op.operand_group(self.name)
        if self.name in self.definition.results:
            return result_group(op, self.name)
        return op._operands if self.name == ALL_OPERANDS else op._results

    def spell(self, printer: Printer, values: Sequence[Value]) -> str:
        return printer.values(values)

    def print(self, printer: Printer, op: Operation) -> None:
        if self.is_nested:
            groups = operand_groups(op, self.name)
            printer.write(", ".join([f"({self.spell(printer, each)})" for each in groups]))
        else:
            printer.write(self.spell(printer, self.values(op)))

    def is_present(self, op: Operation) -> bool:
        return bool(operand_groups(op, self.name)) if self.is_nested else bool(self.values(op))


class Types(Operands):
    """The types of operands or results. A single one may have a short syntax of its own."""

    def _short(self) -> Constraint | None:
        return self.declared if self.is_required and not self.is_qualified else None

    def parse(self, parser: Parser, state: OpState) -> None:
        short = self._short()
        if not self.is_required:
            self.parse_optional(parser, state)
        elif short is None or short.parse is None:
            state.types[self.name] = [parser.type()]
        else:
            start, found = parser.position(), short.parse(parser)
            if not isinstance(found, Type):
                parser.fail("expected a type", start)
            state.types[self.name] = [found]

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        types: list[Type] = []
        state.types[self.name] = types
        if self.is_nested:
            if not parser.at("("):
                return False
            for group in parser.separated(lambda: parser.enclosed("(", parser.type, ")")):
                types.extend(group)
            return True
        first = parser.optional_type()
        if first is None:
            return False
        types.append(first)
        while self.is_many and parser.accept(","):
            types.append(parser.type())
        return True

    def spell(self, printer: Printer, values: Sequence[Value]) -> str:
        short = self._short()
        if short is not None and short.spell is not None and len(values) == 1:
            return short.spell(printer, values[0]._type)
        return printer.types(values)


class FunctionalType(Element):
    def __init__(self, inputs: Types, results: Types) -> None:
        super().__init__()
        self.inputs = inputs
        self.results = results

    def parse(self, parser: Parser, state: OpState) -> None:
        type = parser.function_type()
        state.types[self.inputs.name] = list(type.inputs)
        state.types[self.results.name] = list(type.results)

    def print(self, printer: Printer, op: Operation) -> None:
        printer.write(printer.function_type(self.inputs.values(op), self.results.values(op)))

    def is_present(self, op: Operation) -> bool:
        return self.inputs.is_present(op) or self.results.is_present(op)


class AttributeValue(Element):
    def __init__(self, name: str, declared: Constraint) -> None:
        super().__init__()
        self.name = name
        self.declared = declared
        self.is_qualified = False
        self.may_be_absent = False

    def _read(self, parser: Parser) -> Attribute:
        declared, start = self.declared, parser.position()
        if declared.parse is None or self.is_qualified:
            value = parser.attribute(declared.implied)
        else:
            value = declared.parse(parser)
        if not declared.accepts(value):
            parser.fail(f"invalid kind of attribute specified: expected {declared.summary}", start)
        return value

    def parse(self, parser: Parser, state: OpState) -> None:
        if self.may_be_absent:
            self.parse_optional(parser, state)
        else:
            state.attributes[self.name] = self._read(parser)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        value = parser.attempt(lambda: self._read(parser))
        if value is not None:
            state.attributes[self.name] = value
        return value is not None

    def print(self, printer: Printer, op: Operation) -> None:
        declared = self.declared
        value = op._signature.entries.get(self.name) or declared.default
        if value is not None and declared.spell is not None and not self.is_qualified:
            printer.write(declared.spell(printer, value))
        elif value is not None:
            printer.write(printer.attribute(value, typed=declared.implied is None))

    def is_present(self, op: Operation) -> bool:
        value = op._signature.entries.get(self.name)
        return value is not None and value is not self.declared.default


class Flag(AttributeValue):
    """A unit attribute for which the keyword before it says all."""

    def parse(self, parser: Parser, state: OpState) -> None:
        state.attributes[self.name] = UNIT

    def print(self, printer: Printer, op: Operation) -> None:
        pass


class Successors(Named):
    def parse(self, parser: Parser, state: OpState) -> None:
        if self.is_many:
            self.parse_optional(parser, state)
        else:
            state.successors[self.name] = [parser.successor()]

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        if not parser.at("^"):
            return False
        labels = parser.separated(parser.successor) if self.is_many else [parser.successor()]
        state.successors[self.name] = labels
        return True

    def _blocks(self, op: Operation) -> Sequence[Block]:
        return _group(op._successors, self.definition.successors, self.name)

    def print(self, printer: Printer, op: Operation) -> None:
        printer.write(", ".join([printer.successor(block) for block in self._blocks(op)]))

    def is_present(self, op: Operation) -> bool:
        return bool(self._blocks(op))


class Regions(Named):
    def parse(self, parser: Parser, state: OpState) -> None:
        if self.is_many:
            self.parse_optional(parser, state)
        else:
            parser.region(state, self.name)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        if not parser.at("{"):
            return False
        parser.region(state, self.name)
        while self.is_many and parser.accept(","):
            parser.region(state, self.name)
        return True

    def _regions(self, op: Operation) -> Sequence[Region]:
        return _group(op._regions, self.definition.regions, self.name)

    def print(self, printer: Printer, op: Operation) -> None:
        for index, region in enumerate(self._regions(op)):
            printer.write(", " if index else "")
            printer.region(region, terminator=False)

    def is_present(self, op: Operation) -> bool:
        return any(self.is_many or each._first is not None for each in self._regions(op))


class Dictionary(Element):
    """`attr-dict`: the attributes that the rest of the format does not place."""

    def __init__(self, definition: OpDefinition, placed: set[str], keyword: bool) -> None:
        super().__init__()
        self.definition = definition
        self.placed = placed
        self.keyword = keyword
        self.has_declared = True  # unless a `prop-dict` has them

    def parse(self, parser: Parser, state: OpState) -> None:
        parser.attr_dict(state, keyword=self.keyword)

    def holds(self, declared: Constraint | None) -> bool:
        return declared is None or (self.has_declared and not declared.is_property)

    def entries(self, op: Operation) -> dict[str, Attribute]:
        found: dict[str, Attribute] = {}
        for name, value in op._signature.entries.items():
            declared = self.definition.attributes.get(name)
            if name not in self.placed and self.holds(declared):
                if declared is None or value is not declared.default:
                    found[name] = value
        return found

    def print(self, printer: Printer, op: Operation) -> None:
        entries = self.entries(op)
        if entries:
            printer.write((" attributes " if self.keyword else " ") + printer._dictionary(entries))

    def is_present(self, op: Operation) -> bool:
        return bool(self.entries(op))


class Properties(Dictionary):
    """`prop-dict`: the declared attributes that the rest of the format does not place."""

    def parse(self, parser: Parser, state: OpState) -> None:
        if not parser.accept("<"):
            return
        start, found = parser.position(), parser.attribute()
        if not isinstance(found, DictAttr):
            parser.fail("expected DictionaryAttr to set properties", start)
        for name, value in entries_of(found).items():
            if name in self.placed or name not in self.definition.attributes:
                parser.fail(f"unknown key '\"{name}\"' when parsing properties dictionary", start)
            state.attributes[name] = value
        parser.expect(">")

    def holds(self, declared: Constraint | None) -> bool:
        return declared is not None

    def print(self, printer: Printer, op: Operation) -> None:
        entries = self.entries(op)
        printer.write(f" <{printer._dictionary(entries)}>" if entries else " ")


class Custom(Element):
    def __init__(self, directive: Directive, names: list[str], parts: list[Element]) -> None:
        super().__init__()
        self.directive = directive
        self.names = names
        self.parts = parts

    def parse(self, parser: Parser, state: OpState) -> None:
        self.directive.parse(parser, state, *self.names)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        return self.directive.parse(parser, state, *self.names) is not False

    def print(self, printer: Printer, op: Operation) -> None:
        self.directive.print(printer, op, *self.names)

    def is_present(self, op: Operation) -> bool:
        return any(each.is_present(op) for each in self.parts)


class Run(Element):
    """Elements in a row: a whole format, a branch of a group, or a clause."""

    def __init__(self, elements: list[Element]) -> None:
        super().__init__()
        self.elements = elements
        self._parsed = [each for each in elements if not isinstance(each, Blank)]

    def parse(self, parser: Parser, state: OpState) -> None:
        for each in self._parsed:
            each.parse(parser, state)

    def parse_optional(self, parser: Parser, state: OpState) -> bool:
        parsed = self._parsed
        if not parsed[0].parse_optional(parser, state):
            return False
        for index in range(1, len(parsed)):
            parsed[index].parse(parser, state)
        return True

    def print(self, printer: Printer, op: Operation) -> None:
        for each in self.elements:
            if each.space:
                printer.write(each.space)
            each.print(printer, op)

    def is_present(self, op: Operation) -> bool:
        return any(each.is_present(op) for each in self.elements)


class Group(Element):
    """`(first)?` or `(first):(second)?`. The branch with the anchor prints if that is present."""

    def __init__(self, first: Run, second: Run, anchor: Element) -> None:
        super().__init__()
        self.first = first
        self.second = second
        self.anchor = anchor
        self._is_inverted = anchor in second.elements

    def parse(self, parser: Parser, state: OpState) -> None:
        if not self.first.parse_optional(parser, state):
            self.second.parse(parser, state)

    def print(self, printer: Printer, op: Operation) -> None:
        is_first = self.anchor.is_present(op) != self._is_inverted
        (self.first if is_first else self.second).print(printer, op)

    def is_present(self, op: Operation) -> bool:
        return self.anchor.is_present(op)


class Clauses(Element):
    """`oilist`: clauses that start with a keyword, each at most once and in any order."""

    def __init__(self, clauses: dict[str, Run]) -> None:
        super().__init__()
        self.clauses = clauses

    def parse(self, parser: Parser, state: OpState) -> None:
        seen: list[str] = []
        while True:
            for word in self.clauses:
                if parser.at(word):
                    break
            else:
                return
            if word in seen:
                parser.fail(
                    f"`{word}` clause can appear at most once in the expansion of the "
                    "oilist directive"
                )
            seen.append(word)
            self.clauses[word].parse(parser, state)

    def print(self, printer: Printer, op: Operation) -> None:
        for clause in self.clauses.values():
            if clause.is_present(op):
                clause.print(printer, op)


def operand_groups(op: Operation, name: str) -> list[Sequence[Value]]:
    """The operands that are declared as `name`, a variadic of variadics, group by group."""
    definition, values = op._signature.kind.definition, op.operand_group(name)
    assert definition is not None
    groups: list[Sequence[Value]] = []
    start = 0
    for size in _sizes(op, definition.operands[name].segments) or ():
        groups.append(values[start : start + size])
        start += size
    return groups


def result_group(op: Operation, name: str) -> Sequence[Value]:
    """The results that are declared as `name`."""
    definition = op._signature.kind.definition
    assert definition is not None
    if len(definition.results) == 1:
        return op._results
    sizes = _sizes(op, RESULT_SEGMENTS) if definition.has_result_segments else None
    positions = split_groups(definition.results, len(op._results), sizes)[name]
    return op._results[positions.start : positions.stop]


def _sizes(op: Operation, name: str) -> Sequence[int] | None:
    found = op._signature.entries.get(name)
    return found.values if isinstance(found, DenseArrayAttr) else None


def _group(items: Sequence[T], declared: dict[str, Constraint], name: str) -> Sequence[T]:
    if name not in declared:
        return items
    positions = split_groups(declared, len(items))[name]
    return items[positions.start : positions.stop]
