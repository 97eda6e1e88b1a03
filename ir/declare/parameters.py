"""What a parameter of a dialect's type or attribute may be, and how it is written."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

from ..attributes.affine import AffineMapAttr
from ..attributes.base import Attribute, Type, alias_stem, quote, quote_if_needed
from ..attributes.builtin import FloatAttr
from ..attributes.dialect import DialectAttr, is_declared_as
from ..attributes.types import F64, NONE, FloatType
from .constraints import Constraint, Keywords

if TYPE_CHECKING:
    from ..text.parser import Parser
    from ..text.printer import Printer


class Parameter:
    """One kind of value: `accepts` tests it, `parse` reads it and `spell` returns its text.

    `convert` maps an accepted value to its one form, or raises `ValueError`.
    """

    def __init__(
        self,
        summary: str,
        accepts: Callable[[Any], bool],
        parse: Callable[[Parser], Any],
        spell: Callable[[Printer, Any], str],
        *,
        convert: Callable[[Any], Any] = lambda value: value,
    ) -> None:
        self.summary = summary
        self.accepts = accepts
        self.parse = parse
        self.spell = spell
        self.convert = convert
        self.is_optional = False
        self.is_self_type = False
        self.default: Any = None
        self.default_text: str | None = None
        self.keywords: Keywords | None = None  # of an enum, whose numbers bytecode holds

    def optional(self, default: Any = None, *, text: str | None = None) -> Parameter:
        """The same, but one that may be left out. Its default may be given as `text` instead."""
        changed = copy(self)
        changed.is_optional, changed.default_text = True, text
        changed.default = self.default if default is None else self.convert(default)
        return changed


def integer(width: int = 64, signed: bool = True) -> Parameter:
    """An `int` that fits `width` bits. As in C++, one of the other signedness wraps around."""
    limit = 1 << width

    def convert(value: int) -> int:
        if not -limit // 2 <= value < limit:
            raise ValueError("integer value too large")
        value %= limit
        return value - limit if signed and value >= limit // 2 else value

    return Parameter(
        "an integer",
        lambda value: isinstance(value, int),
        lambda parser: convert(parser.integer()),
        lambda printer, value: str(value),
        convert=convert,
    )


def floating(type: FloatType = F64) -> Parameter:
    """A `float`, rounded to `type`."""

    def parse(parser: Parser) -> float:
        start, found = parser.position(), parser.attribute(type)
        if not isinstance(found, FloatAttr):
            parser.fail("expected floating point literal", start)
        return found.value

    return Parameter(
        "a float",
        lambda value: isinstance(value, (int, float)),
        parse,
        lambda printer, value: printer.attribute(FloatAttr.get(value, type), typed=False),
        convert=lambda value: FloatAttr.get(float(value), type).value,
    )


def _parse_bool(parser: Parser) -> bool:
    word = parser.optional_keyword(("true", "false"))
    return word == "true" if word else parser.integer("'true' or 'false'") != 0


def array_of(item: Parameter | Constraint) -> Parameter:
    """A tuple, written with commas and without brackets."""
    kind = of(item)

    def parse(parser: Parser) -> tuple[Any, ...]:
        if any(map(parser.at, ">])}")):
            return ()
        items = [kind.parse(parser)]
        while parser.attempt(lambda: _comma_in_array(parser)):
            items.append(kind.parse(parser))
        return tuple(items)

    made = Parameter(
        f"a sequence, each {kind.summary}",
        lambda items: isinstance(items, (list, tuple)) and all(map(kind.accepts, items)),
        parse,
        lambda printer, items: ", ".join([kind.spell(printer, each) for each in items]),
        convert=lambda items: tuple(map(kind.convert, items)),
    )
    made.default = ()
    return made


def _comma_in_array(parser: Parser) -> bool | None:
    """Take a comma, unless `name =` follows, as it does after an array in a `struct`."""

    def key() -> bool | None:
        return (parser.optional_keyword() != "" and parser.accept("=")) or None

    return (parser.accept(",") and not parser.attempt(key)) or None


def of(constraint: Parameter | Constraint) -> Parameter:
    """A type or attribute that meets a constraint, in the constraint's syntax if it has one."""
    if isinstance(constraint, Parameter):
        return constraint

    def accepts(value: object) -> bool:
        return isinstance(value, Attribute) and constraint.accepts(value)

    def parse(parser: Parser) -> Attribute:
        start = parser.position()
        found = parser.attribute() if constraint.parse is None else constraint.parse(parser)
        if not constraint.accepts(found):
            parser.fail(f"expected {constraint.summary}, but got '{found}'", start)
        return found

    made = Parameter(constraint.summary, accepts, parse, constraint.spell or _spell_attribute)
    return made.optional(constraint.default) if constraint.is_optional else made


def _spell_attribute(printer: Printer, value: Attribute) -> str:
    return printer.attribute(value)


def _instance(summary: str, kind: type, parse: Callable[[Parser], Any]) -> Parameter:
    return Parameter(summary, lambda value: isinstance(value, kind), parse, _spell_attribute)


INTEGER = integer()
FLOAT = floating()
BOOL = Parameter(
    "a bool",
    lambda value: isinstance(value, bool),
    _parse_bool,
    lambda printer, value: "true" if value else "false",
)
STRING = Parameter(
    "a string",
    lambda value: isinstance(value, str),
    lambda parser: parser.string(),
    lambda printer, value: quote(value),
)
KEYWORD = Parameter(
    "a string",
    STRING.accepts,
    lambda parser: parser.string() if parser.at('"') else parser.keyword(),
    lambda printer, value: quote_if_needed(value),
)
TYPE = _instance("a type", Type, lambda parser: parser.type())
ATTRIBUTE = _instance("an attribute", Attribute, lambda parser: parser.attribute())
AFFINE_MAP = Parameter(
    "an affine map",
    lambda value: isinstance(value, AffineMapAttr),
    lambda parser: parser.affine_map(),
    lambda printer, value: str(value)[len("affine_map<") : -1],
)
SELF_TYPE = copy(TYPE)
"""The type of a typed attribute, written after it as `: type`."""
SELF_TYPE.is_self_type = True


def stripped(constraint: Constraint, name: str) -> Constraint:
    """The constraint, with a syntax that leaves out `name`: `<1>` for `!llvm.ptr<1>`."""
    dialect, _, mnemonic = name[1:].partition(".")
    bracketed = f"{name[0]}{dialect}<{mnemonic}"

    def spell(printer: Printer, each: Attribute) -> str:
        text = printer.attribute(each)
        if not is_declared_as(name, each):
            return text
        if isinstance(each, DialectAttr):
            text = printer.attribute(each, typed=False)
        if text.startswith(bracketed):
            return text[len(bracketed) : -1]
        return text.removeprefix(name) or text

    def parse(parser: Parser) -> Attribute:
        # In local scope, one that has an alias is printed in full. A `:` after it is not its own.
        found = parser.attempt(partial(_with_alias, parser)) if parser.at(name + "<") else None
        return found or parser.stripped(name)

    changed = copy(constraint)
    changed.parse = parse if name[0] == "#" else lambda parser: parser.stripped(name)
    changed.spell = spell
    return changed


def _with_alias(parser: Parser) -> Attribute | None:
    found = parser.attribute(NONE)
    return found if alias_stem(found) else None


def declared(name: str, summary: str = "") -> Constraint:
    """The type or attribute so named, such as `!llvm.ptr`. Custom syntax leaves the name out."""
    return stripped(Constraint(summary or name, partial(is_declared_as, name)), name)


def property_of(constraint: Constraint) -> Constraint:
    """The constraint, for a property that `attr-dict` never prints."""
    changed = copy(constraint)
    changed.is_property = True
    return changed


__all__ = [
    "AFFINE_MAP",
    "ATTRIBUTE",
    "BOOL",
    "FLOAT",
    "INTEGER",
    "KEYWORD",
    "SELF_TYPE",
    "STRING",
    "TYPE",
    "Parameter",
    "array_of",
    "declared",
    "integer",
]
