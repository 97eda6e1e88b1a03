"""A declared type or attribute: from text to its parameters, and from those to its one text.

That text is its identity, so it is interned, packed and pickled like one that nobody declared.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..attributes.base import Type, bulk
from ..attributes.dialect import DialectAttr, DialectType, Parts, from_parts, set_parameters
from ..attributes.types import NONE
from ..declare.parameters import ATTRIBUTE, Parameter
from .format_tree import FormatReader, Node, Spacing
from .parts import PartsWriter, read_parts

if TYPE_CHECKING:
    from ..declare.parametric import Parametric, Values
    from .parser import Parser
    from .printer import Printer

_MOST_KNOWN = 4096  # texts that a declaration remembers, and whose attributes it keeps alive


class ParameterText:
    """Reads and builds the types or attributes of one declaration."""

    def __init__(self, declaration: Parametric) -> None:
        self._declaration = declaration
        self._kinds = declaration.kinds()
        self._defaults = {name: _default(x) for name, x in self._kinds.items() if x.is_optional}
        self._self_type = next((x for x, kind in self._kinds.items() if kind.is_self_type), "")
        self._parse, self._print = declaration.parse, declaration.print
        self._format = _Run([])
        if self._parse is None:
            written = {name: x for name, x in self._kinds.items() if name != self._self_type}
            self._format = _Compiler(declaration, written, self._defaults).compile()

    def read(self, parser: Parser) -> Values:
        """Take the text after the mnemonic."""
        values = self._defaults.copy()
        if self._parse is None:
            self._format.parse(parser, values, False)
        else:
            values.update(self._parse(parser))
        return values

    def values_of(self, parts: Parts, type: Type) -> Values:
        """The parameters that a text stands for. Raises `ParseError`."""
        values = read_parts(parts, len(self._declaration.mnemonic), self.read)
        if self._self_type:
            values[self._self_type] = type
        return self._in_order(values)

    def checked(self, given: Values) -> Values:
        """Complete the values that a program gives, and bring each to its one form."""
        name, values = self._declaration.name, self._defaults.copy()
        for key, value in given.items():
            kind = self._kinds.get(key)
            if kind is None:
                raise TypeError(f"'{name}' has no parameter '{key}'")
            if value is not None or not kind.is_optional:
                if not kind.accepts(value):
                    raise TypeError(f"'{key}' of '{name}' must be {kind.summary}, not {value!r}")
                values[key] = kind.convert(value)
        return values

    def build(self, values: Values) -> DialectAttr | DialectType:
        """Verify and intern. Raises `ValueError`."""
        declaration = self._declaration
        type = values.setdefault(self._self_type, NONE)
        values = self._in_order(values)
        if declaration.verify is not None:
            declaration.verify(values)
        writer = PartsWriter(declaration.mnemonic)
        (self._print or self._format.print)(writer.printer, values)
        made = from_parts(declaration.sigil, declaration.dialect, writer.parts(), type)
        set_parameters(made, values)
        text = made.parts[0]
        if len(made.parts) == 1 and type is NONE and isinstance(text, str) and text.isascii():
            if "!" not in text and "#" not in text and not bulk(made):
                if len(declaration.known) > _MOST_KNOWN:
                    declaration.known.clear()
                declaration.known[text] = made
        return made

    def _in_order(self, values: Values) -> Values:
        for key in self._kinds:
            if key not in values:
                raise ValueError(f"'{self._declaration.name}' needs the parameter '{key}'")
        return {name: values[name] for name in self._kinds}


def _default(kind: Parameter) -> Any:
    text = kind.default_text
    return kind.default if text is None else read_parts((text,), 0, kind.parse)


class _Piece:
    """One part of a format. `names` are the parameters that it places."""

    def __init__(self, names: list[str], defaults: Values) -> None:
        self.names = names
        self.defaults = defaults
        self.space = ""

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        """Read it, and return whether it was there. Only if `optional` may it be absent."""
        raise NotImplementedError

    def spell(self, printer: Printer, values: Values) -> None:
        raise NotImplementedError

    def print(self, printer: Printer, values: Values) -> None:
        if self.is_present(values):
            printer.write(self.space)
            self.spell(printer, values)

    def is_present(self, values: Values) -> bool:
        defaults = self.defaults
        return any(name not in defaults or values[name] != defaults[name] for name in self.names)

    def is_optional(self) -> bool:
        return all(name in self.defaults for name in self.names)


class _Literal(_Piece):
    def __init__(self, token: str, printed: str) -> None:
        super().__init__([], {})
        self.token = token
        self.space = printed

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        if self.token and optional:
            return parser.accept(self.token)
        if self.token:
            parser.expect(self.token)
        return True

    def print(self, printer: Printer, values: Values) -> None:
        printer.write(self.space)


class _Variable(_Piece):
    def __init__(self, name: str, kind: Parameter, defaults: Values) -> None:
        super().__init__([name], defaults)
        self.kind = kind

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        read = self.kind.parse
        value = parser.attempt(lambda: read(parser)) if optional else read(parser)
        if optional and (value is None or value == ()):
            return False
        values[self.names[0]] = value
        return True

    def spell(self, printer: Printer, values: Values) -> None:
        printer.write(self.kind.spell(printer, values[self.names[0]]))


class _Custom(_Piece):
    def __init__(
        self, code: tuple[Callable[..., Any], ...], node: Node, defaults: Values, names: list[str]
    ) -> None:
        super().__init__(names, defaults)
        self.read, self.write = code
        self.arguments = [(each.children or [each])[0].text for each in node.children]

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        return self.read(parser, values, *self.arguments) is not False

    def spell(self, printer: Printer, values: Values) -> None:
        self.write(printer, values, *self.arguments)

    def print(self, printer: Printer, values: Values) -> None:
        printer.write(self.space)
        self.spell(printer, values)


class _Params(_Piece):
    """`params`: values with commas between them."""

    def __init__(self, items: list[_Piece], defaults: Values) -> None:
        super().__init__([name for each in items for name in each.names], defaults)
        self.items = items

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        for index, item in enumerate(self.items):
            may_end = all(each.is_optional() for each in self.items[index:])
            if index and not parser.accept(","):
                if may_end:
                    break
                parser.expect(",")
            if not item.parse(parser, values, not index and (optional or may_end)):
                return False
        return True

    def label(self, item: _Piece) -> str:
        return ""

    def spell(self, printer: Printer, values: Values) -> None:
        for index, item in enumerate([x for x in self.items if x.is_present(values)]):
            printer.write((", " if index else "") + self.label(item))
            item.spell(printer, values)


class _Struct(_Params):
    """`struct(...)`: `name = value` pairs, in any order."""

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        left = {each.names[0]: each for each in self.items}
        start, name = parser.position(), parser.optional_keyword()
        if not name and (optional or self.is_optional()):
            return False
        while True:
            if not name:
                parser.fail("expected a parameter name in struct")
            if name not in left:
                parser.fail(f"duplicate or unknown struct parameter name: {name}", start)
            parser.expect("=")
            left.pop(name).parse(parser, values, False)
            if not left or not parser.accept(","):
                break
            start, name = parser.position(), parser.optional_keyword()
        for name, item in left.items():
            if not item.is_optional():
                parser.fail(f"struct is missing required parameter: {name}")
        return True

    def label(self, item: _Piece) -> str:
        return f"{item.names[0]} = "


class _Run(_Piece):
    def __init__(self, pieces: list[_Piece]) -> None:
        super().__init__([], {})
        self.pieces = pieces
        self.parsed = [x for x in pieces if not isinstance(x, _Literal) or x.token]

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        for index, piece in enumerate(self.parsed):
            if optional and not index:
                if not piece.parse(parser, values, True):
                    return False
            else:
                piece.parse(parser, values, isinstance(piece, _Variable) and piece.is_optional())
        return True

    def print(self, printer: Printer, values: Values) -> None:
        for piece in self.pieces:
            piece.print(printer, values)


class _Group(_Piece):
    def __init__(self, first: _Run, second: _Run, anchor: _Piece) -> None:
        super().__init__([], {})
        self.first, self.second, self.anchor = first, second, anchor

    def parse(self, parser: Parser, values: Values, optional: bool) -> bool:
        return self.first.parse(parser, values, True) or self.second.parse(parser, values, False)

    def print(self, printer: Printer, values: Values) -> None:
        is_first = self.anchor.is_present(values) == (self.anchor in self.first.pieces)
        (self.first if is_first else self.second).print(printer, values)


class _Compiler:
    def __init__(
        self, declaration: Parametric, kinds: dict[str, Parameter], defaults: Values
    ) -> None:
        self._directives = declaration.directives
        self._reader = FormatReader(declaration.name, declaration.syntax or "")
        self._spacing = Spacing()
        self._kinds = kinds
        self._defaults = defaults
        self._placed: set[str] = set()

    def compile(self) -> _Run:
        whole = _Run([self._piece(each) for each in self._reader.nodes()])
        for name in self._kinds:
            if name not in self._placed:
                self._reader.refuse(f"'{name}' is missing")
        return whole

    def _piece(self, node: Node) -> _Piece:
        if node.kind == "literal":
            if node.text and node.is_blank():
                self._spacing.wants_space = False
                return _Literal("", node.text.replace("\\n", "\n"))
            return _Literal(node.text.strip(), self._spacing.literal(node.text))
        if node.kind == "group":
            # Unlike in an operation's format, the first branch has no say in the spaces after it.
            before = self._spacing.wants_space, self._spacing.after_punctuation
            runs = [_Run([self._piece(x) for x in node.children[0].children])]
            self._spacing.wants_space, self._spacing.after_punctuation = before
            runs += [_Run([self._piece(x) for x in each.children]) for each in node.children[1:]]
            nodes = [each for branch in node.children for each in branch.children]
            pieces = [each for run in runs for each in run.pieces]
            anchor = next(pieces[index] for index, x in enumerate(nodes) if x.is_anchor)
            return _Group(runs[0], runs[1] if len(runs) > 1 else _Run([]), anchor)
        piece = self._value(node)
        piece.space = self._spacing.before_value()
        return piece

    def _value(self, node: Node) -> _Piece:
        if node.kind == "params":
            return _Params([self._variable(name) for name in self._kinds], self._defaults)
        if node.kind == "struct":
            items = [self._value(each) for each in node.children]
            if len(items) == 1 and isinstance(items[0], _Params):
                items = items[0].items
            return _Struct(items, self._defaults)
        if node.kind == "qualified" and len(node.children) == 1:
            piece = self._value(node.children[0])
            if isinstance(piece, _Variable):
                piece.kind = _qualified(piece.kind)
            return piece
        if node.kind == "custom":
            directive = self._directives.get(node.text)
            if directive is None:
                self._reader.refuse(f"`directives` has no '{node.text}'")
            bound = [each for each in node.children if each.kind not in ("ref", "string")]
            names = [name for each in bound for name in self._value(each).names]
            return _Custom((directive.parse, directive.print), node, self._defaults, names)
        if node.kind != "variable":
            self._reader.refuse(f"'{node.text}' has no meaning for a type or attribute")
        return self._variable(node.text)

    def _variable(self, name: str) -> _Piece:
        if name not in self._kinds:
            self._reader.refuse(f"'${name}' is not declared")
        self._placed.add(name)
        return _Variable(name, self._kinds[name], self._defaults)


def _qualified(kind: Parameter) -> Parameter:
    """The same values, with any type or attribute among them printed in full."""

    def spell(printer: Printer, value: Any) -> str:
        items = value if isinstance(value, tuple) else (value,)
        if not all(map(ATTRIBUTE.accepts, items)):
            return kind.spell(printer, value)
        return ", ".join([printer.attribute(each) for each in items])

    return Parameter(kind.summary, kind.accepts, kind.parse, spell)
