"""What an operand, result or attribute may be, and how many of it there are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.builtin import (
    UNIT,
    ArrayAttr,
    DictAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    spell_integer,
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
    syntax then leaves it out. `parse` and `spell` give an attribute a syntax of its own.
    """

    def __init__(
        self,
        summary: str,
        accepts: Callable[[Any], bool],
        *,
        implied: Type | None = None,
        parse: Callable[[Parser], Attribute] | None = None,
        spell: Callable[[Printer, Any], str] | None = None,
    ) -> None:
        self.summary = summary
        self.accepts = accepts
        self.implied = implied
        self.parse = parse
        self.spell = spell
        self.is_variadic = False
        self.is_optional = False
        self.default: Attribute | None = None
        self.stores_default = False
        self.is_property = False  # one that `attr-dict` never prints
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


def dense_array_attr(element_type: IntegerType) -> Constraint:
    """An `array<i64: 1, 2>`, written `[1, 2]` in custom syntax."""

    def parse(parser: Parser) -> Attribute:
        def item() -> int:
            word = parser.optional_keyword(("true", "false")) if element_type is I1 else ""
            return int(word == "true") if word else parser.integer()

        if parser.at("#"):
            return parser.attribute()
        return DenseArrayAttr.get(parser.enclosed("[", item, "]"), element_type)

    def spell(printer: Printer, each: DenseArrayAttr) -> str:
        return f"[{', '.join([spell_integer(value, element_type) for value in each.values])}]"

    return Constraint(
        f"i{element_type.width} dense array attribute",
        lambda each: isinstance(each, DenseArrayAttr) and each.element_type is element_type,
        parse=parse,
        spell=spell,
    )


def enum_attr(cases: Sequence[str], type: IntegerType = I64, summary: str = "") -> Constraint:
    """An integer attribute that custom syntax writes as the keyword at that position."""

    def parse(parser: Parser) -> Attribute:
        start = parser.position()
        word = parser.string() if parser.at('"') else parser.keyword()
        if word not in cases:
            parser.fail(f"expected one of [{', '.join(cases)}], not '{word}'", start)
        return IntegerAttr.get(cases.index(word), type)

    numbers = ", ".join(map(str, range(len(cases))))
    summary = summary or f"allowed {type.width}-bit signless integer cases: {numbers}"
    constraint = integer_attr(summary, type, lambda value: 0 <= value < len(cases))
    constraint.parse, constraint.spell = parse, lambda printer, each: cases[each.value]
    return constraint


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
