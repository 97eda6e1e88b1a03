"""The declaration of one kind of type or attribute."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..attributes.dialect import Parts, snake_case
from ..attributes.types import NONE
from ..errors import ParseError

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type
    from ..text.parameter_format import ParameterText
    from ..text.parser import Parser
    from ..text.printer import Printer
    from .constraints import Constraint
    from .definition import Directive
    from .parameters import Parameter

Values = dict[str, Any]


class Parametric:
    """One kind of type or attribute. `Dialect.type` and `Dialect.attribute` make it.

    Args:
        normalize: for one without `parameters`, which is kept as text: maps the text after the
            dot to its one spelling, or raises `ValueError`.
        parameters: each by name, with its kind or with a constraint on a type or attribute.
        syntax: the text after the mnemonic, in the language of MLIR's `assemblyFormat`.
        directives: the `custom<Name>(...)` parts of `syntax`, by name.
        parse, print: the text after the mnemonic as code, where a format cannot say it. `parse`
            returns the parameters by name, and `print` gets them.
        verify: gets the parameters by name, and raises `ValueError` if they do not fit together.
        alias: the stem of the alias that it prints through.
    """

    def __init__(
        self,
        name: str,
        normalize: Callable[[str], str] = str,
        *,
        parameters: Mapping[str, Parameter | Constraint] | None = None,
        syntax: str | None = None,
        directives: Mapping[str, Directive] | None = None,
        parse: Callable[[Parser], Values] | None = None,
        print: Callable[[Printer, Values], None] | None = None,
        verify: Callable[[Values], None] | None = None,
        alias: str = "",
    ) -> None:
        self.name = name
        self.sigil = name[0]
        self.dialect, _, self.mnemonic = name[1:].partition(".")
        self.normalize = normalize
        self.is_opaque = parameters is None and syntax is None and parse is None
        # Whether its dialect's parser may take a `<...>` that its declaration does not show.
        self.may_take_more = False
        self.parameters = dict(parameters or {})
        self.syntax = syntax
        self.directives = dict(directives or {})
        self.parse = parse
        self.print = print
        self.verify = verify
        self.alias = alias
        # By their one text: those made so far whose text means the same in any input and context.
        self.known: dict[str, Attribute] = {}
        self._compiled: ParameterText | None = None
        if (parse is None) != (print is None) or (syntax is not None and parse is not None):
            raise ValueError(f"'{name}' needs either `syntax`, or both `parse` and `print`")

    def _text(self) -> ParameterText:
        """What reads and builds it, compiled on first use. That lies above declarations."""
        if self._compiled is None:
            module = import_module("..text.parameter_format", __package__)
            self._compiled = module.ParameterText(self)
        return self._compiled

    def kinds(self) -> dict[str, Parameter]:
        """Its parameters, with each constraint made a kind."""
        from .parameters import of  # most inputs need none

        return {name: of(each) for name, each in self.parameters.items()}

    def get(self, **given: Any) -> Any:
        """The type or attribute with these parameters; `elementType` may be `element_type`."""
        if self.is_opaque:
            raise TypeError(f"'{self.name}' declares no parameters: make it from its text")
        if not given.keys() <= self.parameters.keys():
            names = {snake_case(name): name for name in self.parameters}
            given = {names.get(name, name): given[name] for name in given}
        text = self._text()
        return text.build(text.checked(given))

    def read(self, parser: Parser) -> Attribute:
        """Take the text that follows the mnemonic."""
        return self._text().build(self._text().read(parser))

    def values_of(self, parts: Parts, type: Type) -> Values:
        """The parameters that a text stands for; none if it does not parse."""
        try:
            return {} if self.is_opaque else self._text().values_of(parts, type)
        except (ParseError, ValueError):
            return {}

    def canonical(self, parts: Parts) -> Parts:
        """The one spelling of a text; the text itself if it is not valid."""
        if self.is_opaque:
            return parts
        try:
            return self._text().build(self._text().values_of(parts, NONE)).parts
        except (ParseError, ValueError):
            return parts

    def __repr__(self) -> str:
        return f"<declaration of {self.name}>"
