"""Enums: keywords that stand for numbers, alone or as bits."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING

from ..attributes.base import Attribute, quote, quote_if_needed
from ..attributes.builtin import IntegerAttr
from ..attributes.types import I64, IntegerType
from .constraints import Constraint, Keywords
from .parameters import Parameter

if TYPE_CHECKING:
    from ..text.parser import Parser


class Enum(Keywords):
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
        super().__init__(name, cases, bits=bits, separator=separator, primary_groups=primary_groups)
        self._quoted = quoted
        self.parameter = Parameter(
            name,
            lambda text: isinstance(text, str),
            lambda parser: self.spell(self._read_union(parser)),
            lambda printer, text: self._written(text),
            convert=lambda text: self.spell(self.value(text)),
        )
        """The enum as a parameter of a type or attribute. Its value is the keywords, as text."""
        self.parameter.keywords = self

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

    def property(self, type: IntegerType = I64, summary: str = "") -> Constraint:
        """A property that is an integer in generic form, and keywords in custom syntax."""

        def parse(parser: Parser) -> Attribute:
            return IntegerAttr.get(self._read_union(parser), type)

        def spell(printer: object, each: IntegerAttr) -> str:
            text = self.spell(self._unsigned(each.value, type))
            return self._quoted_union(text) if self._quoted else self._written(text)

        constraint = self._stored_as(type, summary)
        constraint.parse, constraint.spell, constraint.is_property = parse, spell, True
        constraint.storage = "number"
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
