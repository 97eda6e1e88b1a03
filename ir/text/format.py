"""Custom syntax from a format, in the language of MLIR's `assemblyFormat`.

The elements are `` `literal` ``, `$name`, `attr-dict`, `attr-dict-with-keyword`, `operands`,
`type(x)`, `functional-type(x, y)`, `custom<Name>($a, ...)` and `(... $anchor^ ...)?`, where `x`
is a `$name`, `operands` or `results`. Spaces are placed by MLIR's rules.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, NoReturn, TypeVar

from ..attributes.builtin import UNIT
from ..core import Operation, Region, Value
from ..declare.constraints import UNIT_ATTR, Constraint
from ..declare.definition import OpDefinition, is_variable, split_groups
from ..errors import ParseError
from .op_state import OpState

if TYPE_CHECKING:
    from .parser import Parser
    from .printer import Printer

T = TypeVar("T")

_TOKEN: Final = re.compile(r"`[^`]*`|\$\w+|custom<\w+>|[\w-]+|\)\?|\S")


class Element:
    """One part of a format. `kind` says which, and `names` what it is about."""

    def __init__(self, kind: str, names: list[str], text: str = "") -> None:
        self.kind = kind
        self.names = names
        self.text = text
        self.space = ""
        self.children: list[Element] = []
        self.anchor: Element | None = None


class Format:
    """A compiled format: `parse` and `print` serve as the operation's hooks."""

    def __init__(self, definition: OpDefinition, syntax: str) -> None:
        self._definition = definition
        self._tokens: list[str] = _TOKEN.findall(syntax)[::-1]
        self._elided: list[str] = []
        self._wants_space, self._after_punctuation = True, False
        self._elements: list[Element] = []
        while self._tokens:
            self._elements.append(self._element())
        self._check_complete()

    def _check_complete(self) -> None:
        """Refuse a format whose text would leave out a part of the operation."""
        definition, pending = self._definition, list(self._elements)
        placed: set[str] = set()
        while pending:
            element = pending.pop()
            pending.extend(element.children)
            if element.kind in ("operand", "region", "successor", "custom"):
                placed.update(element.names)
            elif element.kind == "attr-dict":
                placed.add(element.kind)
        if "operands" in placed and "operands" not in definition.operands:
            placed.update(definition.operands)
        for name in (
            "attr-dict",
            *definition.operands,
            *definition.regions,
            *definition.successors,
        ):
            if name not in placed:
                self._refuse(f"'{name}' is missing")

    def _refuse(self, problem: str) -> NoReturn:
        raise SyntaxError(f"in the syntax of '{self._definition.name}': {problem}")

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else self._refuse("it ends too early")

    def _arguments(self) -> list[str]:
        names: list[str] = []
        while self._take() != ")":
            token = self._take()
            if token not in ("operands", "results"):
                self._kind_of(token)
            names.append(token.removeprefix("$"))
        return names

    def _kind_of(self, token: str) -> str:
        definition, name = self._definition, token.removeprefix("$")
        if name in definition.attributes:
            self._elided.append(name)
            return "attribute"
        for kind, declared in (
            ("operand", definition.operands),
            ("result", definition.results),
            ("region", definition.regions),
            ("successor", definition.successors),
        ):
            if name in declared and token != name:
                return kind
        self._refuse(f"'{token}' is not declared")

    def _element(self) -> Element:
        token = self._take()
        if token[0] == "`":
            return self._literal(token[1:-1])
        if token == "(":
            return self._group()
        if token in ("attr-dict", "attr-dict-with-keyword"):
            self._after_punctuation = False
            return Element("attr-dict", [], token)
        if token in ("type", "functional-type"):
            element = Element(token, self._arguments())
        elif token.startswith("custom<"):
            element = Element("custom", self._arguments(), token[7:-1])
            if element.text not in self._definition.directives:
                self._refuse(f"`directives` has no '{element.text}'")
        elif token == "operands":
            element = Element("operand", [token])
        else:
            element = Element(self._kind_of(token), [token[1:]])
        element.space = " " if self._wants_space or not self._after_punctuation else ""
        self._wants_space, self._after_punctuation = True, False
        return element

    def _literal(self, text: str) -> Element:
        if text == "\\n":
            return Element("newline", [])
        if not text.strip():
            self._wants_space, self._after_punctuation = False, not text
            return Element("space", [], text)
        element = Element("literal", [], text)
        tight = ">)}]," if self._after_punctuation else "<>(){}[],"
        element.space = " " if self._wants_space and (len(text) > 1 or text not in tight) else ""
        self._wants_space = len(text) > 1 or text not in "<({["
        self._after_punctuation = not (text[0].isalpha() or text[0] == "_")
        return element

    def _group(self) -> Element:
        group = Element("group", [])
        while self._tokens[-1:] != [")?"]:
            saved = (self._wants_space, self._after_punctuation)
            element = self._element()
            if self._tokens[-1:] == ["^"]:
                self._take()
                if not element.names:
                    self._refuse("the anchor of a group must be a `$name` or its type")
                group.anchor = element
                if (
                    group.children
                    and self._definition.attributes.get(element.names[0]) is UNIT_ATTR
                ):
                    element.kind = "flag"  # the keyword before it says all
                    self._wants_space, self._after_punctuation = saved
            group.children.append(element)
        self._take()
        if group.anchor is None:
            self._refuse("an optional group needs an anchor, marked `^`")
        return group

    def parse(self, parser: Parser, state: OpState) -> None:
        for element in self._elements:
            self._parse(element, parser, state, False)

    def _parse(self, element: Element, parser: Parser, state: OpState, optional: bool) -> bool:
        """Read one element, and return whether it was there."""
        kind, definition = element.kind, self._definition
        name = element.names[0] if element.names else ""
        if kind == "literal":
            if optional:
                return parser.accept(element.text)
            parser.expect(element.text)
        elif kind == "operand":
            declared = definition.operands.get(name)
            if declared is None or declared.is_variadic:
                state.operands[name] = parser.operands()
            elif parser.at("%") if optional or declared.is_optional else True:
                state.operands[name] = [parser.operand()]
            return bool(state.operands.get(name))
        elif kind == "type":
            declared = definition.operands.get(name) or definition.results.get(name)
            if declared is not None and not is_variable(declared):
                state.types[name] = [parser.type()]
            else:
                first = parser.optional_type()
                state.types[name] = [] if first is None else [first]
                while first is not None and self._takes_many(name) and parser.accept(","):
                    state.types[name].append(parser.type())
            return bool(state.types[name])
        elif kind == "attribute":
            return _parse_attribute(name, definition.attributes[name], parser, state, optional)
        elif kind == "attr-dict":
            parser.attr_dict(state, keyword=element.text != kind)
        elif kind == "functional-type":
            type = parser.function_type()
            state.types[name], state.types[element.names[1]] = list(type.inputs), list(type.results)
        elif kind == "group":
            children = [each for each in element.children if each.kind != "space"]
            if self._parse(children[0], parser, state, True):
                for child in children[1:]:
                    self._parse(child, parser, state, False)
        elif kind == "flag":
            state.attributes[name] = UNIT
        elif kind == "successor":
            many = definition.successors[name].is_variadic
            if (many or optional) and not parser.at("^"):
                return False
            labels = parser.separated(parser.successor) if many else [parser.successor()]
            state.successors[name] = labels
        elif kind == "region":
            many = definition.regions[name].is_variadic
            if (many or optional) and not parser.at("{"):
                return False
            parser.region(state, name)
            while many and parser.accept(","):
                parser.region(state, name)
        elif kind == "custom":
            definition.directives[element.text].parse(parser, state, *element.names)
        return True

    def _takes_many(self, name: str) -> bool:
        declared = self._definition.operands.get(name) or self._definition.results.get(name)
        return declared is None or declared.is_variadic

    def print(self, printer: Printer, op: Operation) -> None:
        for element in self._elements:
            self._print(element, printer, op)

    def _values(self, op: Operation, name: str) -> Sequence[Value]:
        definition = self._definition
        if name in definition.operands:
            return op.operand_group(name)
        if name in definition.results:
            return _group(op._results, definition.results, name)
        return op._operands if name == "operands" else op._results

    def _is_present(self, element: Element, op: Operation) -> bool:
        definition, name = self._definition, element.names[0]
        if name in definition.attributes:
            value = op._signature.entries.get(name)
            return value is not None and value is not definition.attributes[name].default
        if name in definition.regions:
            return any(x._first is not None for x in _group(op._regions, definition.regions, name))
        if name in definition.successors:
            return bool(_group(op._successors, definition.successors, name))
        return bool(self._values(op, name))

    def _print(self, element: Element, printer: Printer, op: Operation) -> None:
        kind, definition = element.kind, self._definition
        name = element.names[0] if element.names else ""
        printer.write(element.space if kind != "flag" else "")
        if kind in ("literal", "space"):
            printer.write(element.text)
        elif kind == "newline":
            printer.newline()
        elif kind == "operand":
            printer.write(printer.values(self._values(op, name)))
        elif kind == "type":
            printer.write(printer.types(self._values(op, name)))
        elif kind == "functional-type":
            results = self._values(op, element.names[1])
            printer.write(printer.function_type(self._values(op, name), results))
        elif kind == "attribute":
            declared = definition.attributes[name]
            value = op._signature.entries.get(name) or declared.default
            if value is not None and declared.spell is not None:
                printer.write(declared.spell(printer, value))
            elif value is not None:
                printer.write(printer.attribute(value, typed=declared.implied is None))
        elif kind == "attr-dict":
            printer.write(printer.attr_dict(op, self._elided, keyword=element.text != kind))
        elif kind == "group":
            if element.anchor is not None and self._is_present(element.anchor, op):
                for child in element.children:
                    self._print(child, printer, op)
        elif kind == "successor":
            blocks = _group(op._successors, definition.successors, name)
            printer.write(", ".join([printer.successor(block) for block in blocks]))
        elif kind == "region":
            for index, region in enumerate(_group(op._regions, definition.regions, name)):
                printer.write(", " if index else "")
                printer.region(region, terminator=not definition.terminator or _says_more(region))
        elif kind == "custom":
            definition.directives[element.text].print(printer, op, *element.names)


def _group(items: Sequence[T], declared: dict[str, Constraint], name: str) -> Sequence[T]:
    positions = split_groups(declared, len(items))[name]
    return items[positions.start : positions.stop]


def _says_more(region: Region) -> bool:
    """Whether a region's terminator differs from the one that parsing would add."""
    last = None if region._first is None else region._first._last
    return last is None or bool(last._operands or last._results or last._signature.entries)


def _parse_attribute(
    name: str, declared: Constraint, parser: Parser, state: OpState, optional: bool
) -> bool:
    start = parser.position()
    if optional and not _starts_attribute(declared, parser):
        return False
    value = parser.attribute(declared.implied) if declared.parse is None else declared.parse(parser)
    if not declared.accepts(value):
        parser.fail(f"invalid kind of attribute specified: expected {declared.summary}", start)
    state.attributes[name] = value
    return True


def _starts_attribute(declared: Constraint, parser: Parser) -> bool:
    """Try the attribute that opens an optional group, and go back."""
    start, depth = parser.position(), parser._depth
    parser._probe()
    try:
        value = declared.parse(parser) if declared.parse else parser.attribute(declared.implied)
        return declared.accepts(value)
    except ParseError:
        return False
    finally:
        parser._position, parser._depth = start, depth
