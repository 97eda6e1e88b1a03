"""The functions that build a dialect's operations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from inspect import Signature
from typing import Any

from ..attributes.base import Attribute
from ..attributes.dense import ElementsAttr
from ..builder import entered_builders
from ..core import Block, Operation, Value, find_dialect, thread_memo
from ..core.context import Context
from ..core.named import python_name
from ..declare.definition import OpDefinition
from ..declare.dialect import Dialect, definition_in, newest_dialects, operation_names
from ..errors import IRError
from .arguments import bind
from .bodies import compute_body
from .constants import constant_shape
from .describing import describe
from .recipes import Planner, Recipe
from .signatures import signature_of, slots_of, terminator_of


class DialectOps:
    """The builders of one dialect. `scf.for` is `for_`, and `llvm.intr.abs` is `intr_abs`."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return OpBuilder(self._dialect, name)

    def __dir__(self) -> list[str]:
        dialect = find_dialect(Context(), self._dialect)
        return [] if dialect is None else list(function_names(dialect))

    def __repr__(self) -> str:
        return f"<builders of '{self._dialect}'>"


class OpBuilder:
    def __init__(self, dialect: str, function: str) -> None:
        self._dialect = dialect
        self.__name__ = function

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return _call(self._dialect, self.__name__, arguments, named)

    def __repr__(self) -> str:
        return f"<builder {self._dialect}.{self.__name__}>"

    def _declared(self) -> OpDefinition | None:
        """Its operation in the context being built in, or else in a new one."""
        context = entered_builders()[-1].context if entered_builders() else Context()
        dialect = find_dialect(context, self._dialect) or newest_dialects().get(self._dialect)
        name = None if dialect is None else function_names(dialect).get(self.__name__)
        return None if dialect is None or name is None else definition_in(dialect, name)

    # These two are what `help` and `inspect` show. Only they load the dialect before a call.
    @property
    def __signature__(self) -> Signature | None:
        definition = self._declared()
        return None if definition is None else signature_of(slots_of(definition))

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        definition = self._declared()
        if definition is None:
            return f"Builds nothing yet: no known dialect has `{self._dialect}.{self.__name__}`."
        return describe(definition, f"{self._dialect}.{self.__name__}")


def function_names(dialect: Dialect) -> dict[str, str]:
    """The operation that each function builds."""
    return {python_name(name.partition(".")[2]): name for name in operation_names(dialect)}


@cache
def _definition(dialect: Dialect, function: str) -> OpDefinition:
    names = function_names(dialect)
    found = definition_in(dialect, names[function]) if function in names else None
    if found is None:
        from difflib import get_close_matches

        advice = "".join(f"; did you mean '{x}'?" for x in get_close_matches(function, names, 1))
        raise AttributeError(f"'{dialect.name}' has no operation '{function}'{advice}")
    return found


def _call(
    dialect: str, function: str, arguments: Sequence[Any], named: dict[str, Any]
) -> Value | Operation:
    if not entered_builders():
        problem = "has no place to build: call it in a pattern, or `with Builder.before(op):`"
        raise IRError(f"`{dialect}.{function}` {problem}")
    context: Context = entered_builders()[-1].context
    declared = find_dialect(context, dialect)
    if declared is None:
        raise IRError(f"the context knows no dialect '{dialect}'")
    definition = _definition(declared, function)
    location = named.pop("location", None)
    compute = None
    if "body" in named and any(slot.role == "body" for slot in slots_of(definition)):
        compute = named.pop("body")
    parts: dict[Value | Block, int] = {}
    key = _outline([arguments, list(named.values())], parts)
    known: dict[object, Recipe] = thread_memo(context, "builders")
    recipe = known.get((definition, key, *named))
    if recipe is None:
        try:
            given = bind(definition, f"{dialect}.{function}", arguments, named)
            recipe = Planner(definition, context, given).plan(parts)
        except ValueError as error:
            raise IRError(f"cannot build '{definition.name}': {error}") from None
        if key is not None:
            known[definition, key, *named] = recipe
    op = recipe.build(list(parts), location)
    if compute is not None:
        compute_body(op, compute, terminator_of(definition))
    return op.result if recipe.is_complete and len(recipe.types) == 1 else op


def _outline(given: Any, parts: dict[Value | Block, int]) -> object:
    """All that matters of arguments, with values and blocks numbered in `parts`; or `None`."""
    if isinstance(given, Value):
        return parts.setdefault(given, len(parts)), given.type, constant_shape(given)
    if isinstance(given, Block):
        return parts.setdefault(given, len(parts)), ()
    if isinstance(given, (list, tuple)):
        items = [_outline(each, parts) for each in given]
        return None if None in items else ("list", *items)
    if isinstance(given, Attribute):
        return None if isinstance(given, ElementsAttr) else given  # remember no weights
    return repr(given) if given is None or type(given) in (bool, int, float, str) else None
