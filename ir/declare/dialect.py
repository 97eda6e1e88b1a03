"""A dialect: a namespace of declared operations, attributes and types."""

from __future__ import annotations

import sys
from collections.abc import Callable, Container, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, cast

from ..attributes.base import Attribute
from ..attributes.dialect import DialectAttr
from ..interfaces import Interface
from ..traits import Trait
from .constraints import ANY, Constraint, Keywords, defaulted
from .definition import OpDefinition, unconstrained_parts
from .parametric import Parametric

if TYPE_CHECKING:
    from ..text.parser import Parser

P = ParamSpec("P")


def _declaring(
    make: Callable[Concatenate[str, P], OpDefinition],
) -> Callable[Concatenate[Dialect, str, P], None]:
    def op(self: Dialect, names: str, /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Declare an operation, or several alike with spaces between their names.

        See `OpDefinition` for the arguments.
        """
        for name in names.split():
            self._add(make(f"{self.name}.{name}", *args, **kwargs))
        self._arguments.append((names, args, kwargs))

    return op


def _declaring_parametric(
    sigil: str, make: Callable[Concatenate[str, P], Parametric]
) -> Callable[Concatenate[Dialect, str, P], Parametric]:
    def declare(self: Dialect, mnemonic: str, *args: P.args, **kwargs: P.kwargs) -> Parametric:
        """Declare `!dialect.mnemonic`, a `DialectType`, or `#dialect.mnemonic`, a `DialectAttr`.

        See `Parametric` for the arguments. The result's `get` builds one from its parameters.
        """
        made = make(f"{sigil}{self.name}.{mnemonic}", *args, **kwargs)
        self._parametrics[sigil + mnemonic] = made
        self._arguments.append((sigil + mnemonic, args, kwargs))
        return made

    return cast("Callable[Concatenate[Dialect, str, P], Parametric]", declare)


class Dialect:
    """A dialect under declaration. An `open` one accepts operations that it does not declare."""

    def __init__(self, name: str, *, open: bool = False) -> None:
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a dialect")
        self.name = name
        self.is_open = open
        self._operations: dict[str, OpDefinition] = {}
        self._parametrics: dict[str, Parametric] = {}
        self._arguments: list[object] = []  # of every declaration, for the digest
        self._module: str = sys._getframe(1).f_globals.get("__name__", "")
        self._serial = len(_DECLARED.setdefault((self._module, name), []))
        _DECLARED[self._module, name].append(self)
        _NEWEST[name] = self

    op = _declaring(OpDefinition)

    def light(
        self,
        names: str,
        *,
        traits: Sequence[Trait | Interface] = (),
        effects: int | Callable[[Mapping[str, Attribute]], int] | None = None,
        defaults: Mapping[str, Attribute] | None = None,
    ) -> None:
        """Declare only the traits, effects and property defaults of operations in generic form."""
        attributes = {name: defaulted(ANY, value) for name, value in (defaults or {}).items()}
        self.op(
            names, **unconstrained_parts(), attributes=attributes, traits=traits, effects=effects
        )

    @property
    def digest(self) -> str:
        """Changes with the declarations, whether they come from code, a table or other data."""
        from .digests import digest_of

        return digest_of((self.name, self.is_open, self._declared()))

    @property
    def modules(self) -> tuple[str, ...]:
        """The names of the modules whose code it needs, beside ours."""
        return (self._module,)

    def missing(self) -> list[str]:
        """A line for each piece of C++ that has no Python version, with what follows from that."""
        return []

    def _declared(self) -> object:
        return self._arguments

    def _definition(self, name: str) -> OpDefinition | None:
        return self._operations.get(name)

    def _operation_names(self) -> list[str]:
        return list(self._operations)

    def _add(self, definition: OpDefinition) -> None:
        if self._operations.setdefault(definition.name, definition) is not definition:
            raise ValueError(f"'{definition.name}' is declared twice")

    attribute = _declaring_parametric("#", Parametric)
    type = _declaring_parametric("!", Parametric)

    def _parametric(self, key: str) -> Parametric | None:
        return self._parametrics.get(key)

    def flags(
        self,
        mnemonic: str,
        cases: Sequence[str],
        *,
        summary: str,
        all_cases: str = "",
        separator: str = ", ",
    ) -> Constraint:
        """Declare `#dialect.mnemonic<a, b>`, a set of keywords, and return its constraint.

        The empty set is `none`, and the full one `all_cases` if that is given. Custom syntax
        writes only the `<a, b>`.
        """
        bits = {"none": 0} | {word: 1 << index for index, word in enumerate(cases)}
        every = (1 << len(cases)) - 1
        bits |= {all_cases: every} if all_cases else {}
        keywords = Keywords(f"{self.name}.{mnemonic}", bits, bits=True, separator=separator)

        def normalize(body: str) -> str:
            number = keywords._union([x.strip() for x in body[len(mnemonic) + 1 : -1].split(",")])
            is_all = all_cases and number == every
            return f"{mnemonic}<{all_cases if is_all else keywords.spell(number)}>"

        def parse(parser: Parser) -> Attribute:
            if not parser.at("<"):
                return parser.attribute()
            start = parser.position()
            words = ",".join(parser.enclosed("<", parser.keyword, ">"))
            try:
                return DialectAttr.get(self.name, normalize(f"{mnemonic}<{words}>"))
            except ValueError as error:
                parser.fail(str(error), start)

        def accepts(each: Attribute) -> bool:
            return isinstance(each, DialectAttr) and (each.dialect, each.mnemonic) == key

        key = (self.name, mnemonic)
        self.attribute(mnemonic, normalize)
        return Constraint(
            summary,
            accepts,
            parse=parse,
            spell=lambda printer, each: each.parts[0][len(mnemonic) :],
        )

    def __repr__(self) -> str:
        return f"<Dialect {self.name}: {len(self._operation_names())} operations>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_dialect, (self._module, self.name, self._serial)


# Dialects hold functions, so they reach a worker by name: it finds its own copy here.
_DECLARED: dict[tuple[str, str], list[Dialect]] = {}

# Types and attributes belong to no context, so they look for their declarations here.
_NEWEST: dict[str, Dialect] = {}


def _find_dialect(module: str, name: str, serial: int) -> Dialect:
    import_module(module)
    return _DECLARED[module, name][serial]


def declarations_of(dialect: Dialect) -> object:
    """All the data and functions that it was declared with."""
    return dialect._declared()


def definition_in(dialect: Dialect, name: str) -> OpDefinition | None:
    """The declaration of the operation with this full name."""
    return dialect._definition(name)


def operation_names(dialect: Dialect) -> list[str]:
    return dialect._operation_names()


def declared_as(name: str) -> list[Dialect]:
    """Every dialect of this name that has been made, registered or not."""
    return [each for key, made in list(_DECLARED.items()) if key[1] == name for each in made]


def parametric_in(dialect: Dialect, key: str) -> Parametric | None:
    """The declaration of `#mnemonic` or `!mnemonic`."""
    return dialect._parametric(key)


def newest_dialects() -> dict[str, Dialect]:
    """The last dialect made under each name."""
    return _NEWEST


def origin_of(dialect: Dialect) -> tuple[str, int]:
    """The module that made a dialect, and how many of that name it had made before."""
    return dialect._module, dialect._serial


def forget_declared(modules: Container[str]) -> None:
    for key in [key for key in list(_DECLARED) if key[0] in modules]:
        del _DECLARED[key]
    for name in [name for name, each in list(_NEWEST.items()) if each._module in modules]:
        del _NEWEST[name]
