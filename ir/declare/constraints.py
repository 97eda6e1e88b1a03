"""What an operand, result or attribute may be, and how many of it there are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute, Type, TypedAttr, quote, quote_if_needed
from ..attributes.builtin import (
    UNIT,
    ArrayAttr,
    DictAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import (
    I1,
    I32,
    I64,
    INDEX,
    NONE,
    FloatType,
    IntegerType,
    TensorType,
    VectorType,
)

if TYPE_CHECKING:
    from ..text.parser import Parser
    from ..text.printer import Printer


class Constraint:
    """A test of a type or attribute, and the words for it in an error message.

    `implied` is the only type that passes, or the type of every attribute that does; custom
    syntax then leaves it out. `parse` and `spell` give an attribute a syntax of its own. With
    `convert`, builders make the attribute from a Python value; it may raise `ValueError`.
    """

    def __init__(
        self,
        summary: str,
        accepts: Callable[[Any], bool],
        *,
        implied: Type | None = None,
        parse: Callable[[Parser], Attribute] | None = None,
        spell: Callable[[Printer, Any], str] | None = None,
        convert: Callable[[Any], Attribute] | None = None,
    ) -> None:
        self.summary = summary
        self.accepts = accepts
        self.implied = implied
        self.parse = parse
        self.spell = spell
        self.convert = convert
        self.is_variadic = False
        self.is_optional = False
        self.default: Attribute | None = None
        self.stores_default = False
        self.is_property = False  # one that `attr-dict` never prints
        # How bytecode holds such a property: a "number", a "flag" or an "optional number".
        self.storage = ""
        self.segments = ""  # of a variadic of variadics: the attribute with the sizes of its groups


def variadic(constraint: Constraint, segments: str = "") -> Constraint:
    """Any number of operands, results, regions or successors.

    Operands may form any number of groups: `segments` names the `array<i32>` of their sizes.
    """
    changed = copy(constraint)
    changed.is_variadic, changed.segments = True, segments
    return changed


def optional(constraint: Constraint, default: Attribute | None = None) -> Constraint:
    """An operand, result or attribute that may be absent. Custom syntax omits a `default`."""
    changed = copy(constraint)
    changed.is_optional, changed.default = True, default
    return changed


def defaulted(constraint: Constraint, default: Attribute) -> Constraint:
    """An attribute that is always there: it becomes `default` where none is given."""
    changed = optional(constraint, default)
    changed.stores_default = True
    return changed


def instance_of(summary: str, kind: type | tuple[type, ...]) -> Constraint:
    """Any type or attribute of this Python class."""
    return Constraint(summary, lambda each: isinstance(each, kind))


def exactly(summary: str, type: Type) -> Constraint:
    """One type, which custom syntax may leave out."""
    return Constraint(summary, lambda each: each is type, implied=type)


def like(summary: str, accepts: Callable[[Type], bool]) -> Constraint:
    """A scalar that `accepts` takes, or a vector or tensor of them."""

    def test(type: Type) -> bool:
        return accepts(type.element_type if isinstance(type, (VectorType, TensorType)) else type)

    return Constraint(summary, test)


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


def integer_attr(
    summary: str, type: Type, accepts: Callable[[int], bool] = lambda value: True
) -> Constraint:
    """An integer attribute of one type, with a value that `accepts` takes."""

    def test(each: Attribute) -> bool:
        return isinstance(each, IntegerAttr) and each.type is type and accepts(each.value)

    return Constraint(summary, test, implied=type)


def dense_array_attr(element_type: IntegerType | FloatType) -> Constraint:
    """An `array<i64: 1, 2>`, written `[1, 2]` in custom syntax."""

    def parse(parser: Parser) -> Attribute:
        def item() -> int:
            if isinstance(element_type, FloatType):
                start, found = parser.position(), parser.attribute(element_type)
                if not isinstance(found, FloatAttr) or found.type is not element_type:
                    parser.fail("expected floating point literal", start)
                return found.bits
            word = parser.optional_keyword(("true", "false")) if element_type is I1 else ""
            return int(word == "true") if word else parser.integer()

        if parser.at("#"):
            return parser.attribute()
        return DenseArrayAttr.get(parser.enclosed("[", item, "]"), element_type)

    def spell(printer: Printer, each: DenseArrayAttr) -> str:
        return f"[{str(each)[:-1].partition(': ')[2]}]"

    return Constraint(
        f"{element_type} dense array attribute",
        lambda each: isinstance(each, DenseArrayAttr) and each.element_type is element_type,
        parse=parse,
        spell=spell,
    )


class Keywords:
    """Keywords and their numbers: the part of an `Enum` that needs no parameters to be loaded."""

    def __init__(
        self,
        name: str,
        cases: Mapping[str, int],
        *,
        bits: bool = False,
        separator: str = "|",
        primary_groups: bool = False,
    ) -> None:
        self.name = name
        self.cases = dict(cases)
        self._bits = bits
        self._separator = separator
        self._primary_groups = primary_groups
        self._words = {number: word for word, number in reversed(self.cases.items())}
        self._unions: dict[int, str] = {}
        self._all = 0
        for number in self._words:
            self._all |= number

    def holds(self, number: int) -> bool:
        return not number & ~self._all if self._bits else number in self._words

    def spell(self, number: int) -> str:
        """The keyword, or keywords, for a number."""
        if not self._bits or not number:
            return self._words.get(number, "")
        if number not in self._unions:
            self._unions[number] = self._spell_union(number)
        return self._unions[number]

    def _spell_union(self, number: int) -> str:
        words = []
        cases = [(word, bits) for word, bits in self.cases.items() if bits]
        if self._primary_groups:
            for word, bits in reversed(cases):
                if bits.bit_count() > 1 and number & bits == bits:
                    words.append(word)
                    number &= ~bits
        words += [word for word, bits in cases if number & bits == bits]
        return self._separator.join(words)

    def value(self, text: str) -> int:
        """The number for what `spell` gives. Raises `ValueError` for an unknown keyword."""
        if text in self.cases or not self._bits:
            return self._union([text])
        words = text.split(self._separator.strip()) if text else []
        return self._union([each.strip() for each in words])

    def _union(self, words: Sequence[str]) -> int:
        number = 0
        for word in words:
            if word not in self.cases:
                raise ValueError(f"expected {self.name} to be one of: {', '.join(self.cases)}")
            number |= self.cases[word]
        return number

    def _read_one(self, parser: Parser) -> int:
        start = parser.position()
        word = parser.string() if parser.at('"') else parser.keyword()
        try:
            return self.value(word)
        except ValueError as error:
            parser.fail(str(error), start)

    def _unsigned(self, number: int, type: IntegerType) -> int:
        return number if number in self._words else number & ((1 << type.width) - 1)

    def _stored_as(self, type: IntegerType, summary: str) -> Constraint:
        return integer_attr(
            summary or self.name, type, lambda number: self.holds(self._unsigned(number, type))
        )

    def integer_attr(self, type: IntegerType = I64, summary: str = "") -> Constraint:
        """An integer attribute that custom syntax writes as a keyword, or else as a string."""

        def spell(printer: object, each: IntegerAttr) -> str:
            number = self._unsigned(each.value, type)
            is_single = not self._bits or number.bit_count() == 1
            return (quote_if_needed if is_single else quote)(self.spell(number))

        constraint = self._stored_as(type, summary)
        constraint.parse = lambda parser: IntegerAttr.get(self._read_one(parser), type)
        constraint.spell = spell
        return constraint


def enum_attr(cases: Sequence[str], type: IntegerType = I64, summary: str = "") -> Constraint:
    """An integer attribute that custom syntax writes as the keyword at that position."""
    numbers = ", ".join(map(str, range(len(cases))))
    summary = summary or f"allowed {type.width}-bit signless integer cases: {numbers}"
    keywords = Keywords("the keyword", {word: number for number, word in enumerate(cases)})
    return keywords.integer_attr(type, summary)


def _parse_symbol_name(parser: Parser) -> Attribute:
    return StringAttr.get(parser.symbol_name())


def _is_string(each: Attribute) -> bool:
    return isinstance(each, StringAttr)


def _is_dictionary_array(each: Attribute) -> bool:
    return isinstance(each, ArrayAttr) and all(isinstance(x, DictAttr) for x in each.elements)


ANY = Constraint("any type", lambda each: True)
ANY_REGION = Constraint("any region", lambda region: True)
ONE_BLOCK = Constraint("region with 1 blocks", lambda region: len(region.blocks) == 1)
SUCCESSOR = Constraint("any successor", lambda block: True)
BOOL = exactly("1-bit signless integer", I1)
INDEX_TYPE = exactly("index", INDEX)
BOOL_LIKE = like("bool-like", lambda type: type is I1)
INTEGER_LIKE = like("signless-integer-like", lambda type: type is INDEX or is_signless(type))
FLOAT_LIKE = like("floating-point-like", lambda type: isinstance(type, FloatType))

UNIT_ATTR = optional(Constraint("unit attribute", lambda each: each is UNIT))
BOOL_ATTR = integer_attr("bool attribute", I1)
I32_ATTR = integer_attr("32-bit signless integer attribute", I32)
I64_ATTR = integer_attr("64-bit signless integer attribute", I64)
TYPED_ATTR = instance_of("TypedAttr instance", TypedAttr)
STRING_ATTR = Constraint("string attribute", _is_string, implied=NONE)
DICTIONARY_ARRAY_ATTR = Constraint("Array of dictionary attributes", _is_dictionary_array)
SYMBOL_NAME_ATTR = Constraint(
    "string attribute",
    _is_string,
    parse=_parse_symbol_name,
    spell=lambda printer, each: printer.attribute(SymbolRefAttr.get(each.value)),
)
FLAT_SYMBOL_ATTR = Constraint(
    "flat symbol reference attribute",
    lambda each: isinstance(each, SymbolRefAttr) and len(each.path) == 1,
)

__all__ = [
    "ANY",
    "ANY_REGION",
    "BOOL",
    "BOOL_ATTR",
    "BOOL_LIKE",
    "FLAT_SYMBOL_ATTR",
    "FLOAT_LIKE",
    "I32_ATTR",
    "I64_ATTR",
    "INDEX_TYPE",
    "INTEGER_LIKE",
    "ONE_BLOCK",
    "STRING_ATTR",
    "SUCCESSOR",
    "SYMBOL_NAME_ATTR",
    "TYPED_ATTR",
    "UNIT_ATTR",
    "Constraint",
    "defaulted",
    "dense_array_attr",
    "enum_attr",
    "exactly",
    "instance_of",
    "integer_attr",
    "like",
    "optional",
    "variadic",
]
