"""Enums: keywords that stand for numbers, alone or as bits."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING

from ..attributes.base import Attribute, quote, quote_if_needed
from ..attributes.builtin import IntegerAttr
from ..attributes.types import I64, IntegerType
from .constraints import Constraint, integer_attr
from .parameters import Parameter

if TYPE_CHECKING:
    from ..text.parser import Parser


class Enum:
    """Keywords and their numbers. With `bits`, a value is any union of the cases.

    Args:
        separator: what stands between the cases of a union, with its spaces.
        primary_groups: whether a case of several bits is printed in place of those bits.
        quoted: whether a property prints a union in quotes.
    """

    def __init__(
        self,
        name: str,
        cases: Mapping[str, int],
        *,
        bits: bool = False,
        separator: str = "|",
        primary_groups: bool = False,
        quoted: bool = False,
    ) -> None:
        self.name = name
        self.cases = dict(cases)
        self._bits = bits
        self._separator = separator
        self._primary_groups = primary_groups
        self._quoted = quoted
        self._words = {number: word for word, number in reversed(self.cases.items())}
        self._unions: dict[int, str] = {}
        self._all = 0
        for number in self._words:
            self._all |= number
        self.parameter = Parameter(
            name,
            lambda text: isinstance(text, str),
            lambda parser: self.spell(self._read_union(parser)),
            lambda printer, text: self._written(text),
            convert=lambda text: self.spell(self.value(text)),
        )
        """The enum as a parameter of a type or attribute. Its value is the keywords, as text."""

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
        if text in self.cases:
            return self.cases[text]
        words = [each.strip() for each in text.split(self._separator.strip())]
        if not self._bits or (text and not all(each in self.cases for each in words)):
            raise ValueError(f"expected {self.name} to be one of: {', '.join(self.cases)}")
        number = 0
        for word in words:
            number |= self.cases.get(word, 0)
        return number

    def _read_one(self, parser: Parser) -> int:
        start = parser.position()
        word = parser.string() if parser.at('"') else parser.keyword()
        try:
            return self.value(word)
        except ValueError as error:
            parser.fail(str(error), start)

    def _read_union(self, parser: Parser) -> int:
        number = self._read_one(parser)
        while self._bits and parser.at(self._separator.strip()):
            more = parser.attempt(lambda: self._read_more(parser))
            if more is None:
                break
            number |= more
        return number

    def _read_more(self, parser: Parser) -> int:
        parser.expect(self._separator.strip())
        return self._read_one(parser)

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

    def property(self, type: IntegerType = I64, summary: str = "") -> Constraint:
        """A property that is an integer in generic form, and keywords in custom syntax."""

        def parse(parser: Parser) -> Attribute:
            return IntegerAttr.get(self._read_union(parser), type)

        def spell(printer: object, each: IntegerAttr) -> str:
            text = self.spell(self._unsigned(each.value, type))
            return self._quoted_union(text) if self._quoted else self._written(text)

        constraint = self._stored_as(type, summary)
        constraint.parse, constraint.spell, constraint.is_property = parse, spell, True
        return constraint

    def quoted_parameter(self) -> Parameter:
        """As `parameter`, but it prints a union in quotes."""
        changed = copy(self.parameter)
        changed.spell = lambda printer, text: self._quoted_union(text)
        return changed

    def _quoted_union(self, text: str) -> str:
        return quote_if_needed(text) if text in self.cases else quote(text)

    def _written(self, text: str) -> str:
        return text if self._bits and text else quote_if_needed(text)
