"""One table's part of a dialect, and the constraints that its declarations share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ..attributes.base import Attribute, Type
from ..attributes.builtin import ArrayAttr
from ..attributes.dialect import is_declared_as
from ..attributes.types import IntegerType
from ..declare import parameters
from ..declare.constraints import (
    ANY,
    ANY_REGION,
    FLAT_SYMBOL_ATTR,
    STRING_ATTR,
    SYMBOL_NAME_ATTR,
    Constraint,
    defaulted,
    dense_array_attr,
    optional,
    variadic,
)
from ..declare.definition import Directive
from ..declare.enums import Enum
from . import code
from .files import Entry
from .terms import Evaluator, scalar_named

if TYPE_CHECKING:
    from ..text.parser import Parser


class Layer:
    """A dialect's entry in one table. `constant` reads the MLIR text of a type or attribute."""

    def __init__(self, dialect: str, entry: Entry, constant: Callable[[str], Attribute]) -> None:
        self.dialect = dialect
        self.entry = entry
        self.constant = constant
        self.evaluator = Evaluator(self.predicate, constant)
        self._constraints: dict[str, Constraint] = {}

    def section(self, name: str) -> dict[str, Entry]:
        return cast(dict[str, Entry], self.entry.get(name, {}))

    def predicate(self, name: str) -> Callable[..., Any] | None:
        found: Callable[..., Any] | None = self._find("predicate", name)
        return found

    def parameter(self, name: str) -> parameters.Parameter | None:
        found: parameters.Parameter | None = self._find("parameter", name)
        return found

    def _find(self, sort: str, name: str) -> Any:
        return code.find(self.dialect, self.entry.get("uses", ()), sort, name)

    def directives(self, tokens: Sequence[str]) -> tuple[dict[str, Directive], list[str]]:
        """The directives of a syntax that have code, and the names of those that have none."""
        names = [each[7:-1] for each in tokens if each.startswith("custom<")]
        found = {name: self._find("directive", name) for name in names}
        missing = [name for name in found if found[name] is None]
        return {name: each for name, each in found.items() if each is not None}, missing

    def enum(self, name: str) -> Enum:
        entry = self.section("enums")[name]
        return Enum(
            name.replace(".", "::"),
            dict(entry["cases"]),
            bits="separator" in entry,
            separator=entry.get("separator", "|"),
            primary_groups=entry.get("groups", False),
            quoted=entry.get("quoted", False),
        )

    def part(self, key: str, options: Entry) -> Constraint:
        """The constraint of an operand, attribute or the like, with its count and default."""
        found = self._constraints.get(key) or self._constraints.setdefault(key, self._build(key))
        count = options.get("count")
        if "default" in options:
            found = (optional if count else defaulted)(found, self.constant(options["default"]))
        elif count:
            found = variadic(found) if count == "variadic" else optional(found)
            found.segments = options.get("segments", "")
        return parameters.property_of(found) if options.get("property") else found

    def unchecked(self, key: str) -> list[str]:
        """The names of the code that a constraint lacks."""
        if self.predicate(key) is not None or self._find("constraint", key) is not None:
            return []
        return self.evaluator.missing(self.section("constraints")[key].get("test", True))

    def lacks_syntax(self, key: str) -> bool:
        syntax = self.section("constraints")[key].get("syntax", [])
        return bool(syntax) and syntax[0] not in _SYNTAXES

    def _build(self, key: str) -> Constraint:
        entry = self.section("constraints")[key]
        summary, test = entry.get("summary", ""), entry.get("test", True)
        if key == "AnyRegion":
            return ANY_REGION
        if (given := self._find("constraint", key)) is not None:
            return cast(Constraint, given)
        implied = cast(Type, self.constant(entry["implied"])) if "implied" in entry else None
        made = Constraint(summary, self.predicate(key) or self._test(test), implied=implied)
        made.storage = "flag" if key == "UnitProp" else ""
        form, *arguments = entry.get("syntax") or [""]
        if form == "enum":
            return self.enum(arguments[0]).integer_attr(cast(IntegerType, implied), summary)
        if form == "enum-property":
            made = self.enum(arguments[0]).property(cast(IntegerType, implied), summary)
            return _named(made, arguments[1]) if arguments[1] else made
        if form == "stripped":
            return parameters.stripped(made, arguments[0])
        if form in ("dense-array", "symbol-name"):
            model = SYMBOL_NAME_ATTR
            if arguments:
                model = dense_array_attr(cast(IntegerType, scalar_named(arguments[0])))
            made.parse, made.spell = model.parse, model.spell
        return made

    def _test(self, term: Any) -> Callable[[Any], bool]:
        match term:
            case ["is", ["self"], str(kind)] if kind[:1] in ("!", "#"):
                return partial(is_declared_as, kind)
            case True:
                return ANY.accepts
            case ["all", ["is", ["self"], "type"], ["is", ["value", ["self"]], "type"]]:
                return lambda subject: isinstance(subject, Type)
            case ["is", ["self"], "string"]:  # names seldom repeat, so verdicts would not help
                return STRING_ATTR.accepts
            case ["is", ["self"], "flat-symbol"]:
                return FLAT_SYMBOL_ATTR.accepts
            case [
                "all",
                ["is", ["self"], "array"],
                ["each", ["self"], ["is", ["self"], str(kind)]],
            ]:
                if kind[:1] in ("!", "#"):
                    return partial(_is_array_of, kind)
        return _Verdicts(self.evaluator, term).__getitem__


def _is_array_of(name: str, subject: object) -> bool:
    return isinstance(subject, ArrayAttr) and all(is_declared_as(name, x) for x in subject.elements)


class _Verdicts(dict[Any, bool]):
    """What a test says of each type or attribute. One that it has seen costs a look-up."""

    def __init__(self, evaluator: Evaluator, term: Any) -> None:
        self._evaluator = evaluator
        self._term = term

    def __missing__(self, subject: Any) -> bool:
        found = self._evaluator.holds(self._term, subject, {})
        if isinstance(subject, Attribute):
            self[subject] = found
        return found


_SYNTAXES = ("enum", "enum-property", "stripped", "dense-array", "symbol-name")


def _named(constraint: Constraint, keyword: str) -> Constraint:
    """The same, written `keyword<...>`."""
    inner_parse, inner_spell = constraint.parse, constraint.spell
    assert inner_parse is not None and inner_spell is not None

    def parse(parser: Parser) -> Attribute:
        parser.expect(keyword)
        parser.expect("<")
        found = inner_parse(parser)
        parser.expect(">")
        return found

    changed = copy(constraint)
    changed.parse = parse
    changed.spell = lambda printer, each: f"{keyword}<{inner_spell(printer, each)}>"
    return changed
