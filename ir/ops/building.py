"""The functions that build a dialect's operations."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..attributes.base import Attribute
from ..builder import entered_builders
from ..core import Block, Operation, Value, find_dialect, thread_memo
from ..core.context import Context
from ..core.named import python_name
from ..declare.definition import OpDefinition
from ..declare.dialect import Dialect, definition_in, operation_names
from ..errors import IRError
from .recipes import Planner, Recipe
from .signatures import signature_of


class DialectOps:
    """The builders of one dialect. `scf.for` is `for_`, and `llvm.intr.abs` is `intr_abs`."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(_call, self._dialect, name)

    def __dir__(self) -> list[str]:
        dialect = find_dialect(Context(), self._dialect)
        return [] if dialect is None else list(function_names(dialect))

    def __repr__(self) -> str:
        return f"<builders of '{self._dialect}'>"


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
    if found.is_light:
        raise IRError(f"'{found.name}' is not declared with its parts: use `Builder.create`")
    return found


def _call(dialect: str, function: str, /, *arguments: Any, **named: Any) -> Value | Operation:
    if not entered_builders():
        problem = "has no place to build: call it in a pattern, or `with Builder.before(op):`"
        raise IRError(f"`{dialect}.{function}` {problem}")
    context: Context = entered_builders()[-1].context
    declared = find_dialect(context, dialect)
    if declared is None:
        raise IRError(f"the context knows no dialect '{dialect}'")
    definition = _definition(declared, function)
    location = named.pop("location", None)
    parts: dict[Value | Block, int] = {}
    key = _outline([arguments, list(named.values())], parts)
    known: dict[object, Recipe] = thread_memo(context, "builders")
    recipe = known.get((definition, key, *named))
    if recipe is None:
        signature = signature_of(definition)
        try:
            given = signature.bind(*arguments, **named).arguments
        except TypeError as error:
            raise TypeError(f"{dialect}.{function}{signature}: {error}") from None
        try:
            recipe = Planner(definition, context, given).plan(parts)
        except ValueError as error:
            raise IRError(f"cannot build '{definition.name}': {error}") from None
        if key is not None:
            known[definition, key, *named] = recipe
    op = recipe.build(list(parts), location)
    return op.result if recipe.gives_value else op


def _outline(given: Any, parts: dict[Value | Block, int]) -> object:
    """All that matters of arguments, with values and blocks numbered in `parts`; or `None`."""
    if isinstance(given, (Value, Block)):
        return parts.setdefault(given, len(parts)), given.type if isinstance(given, Value) else ()
    if isinstance(given, (list, tuple)):
        items = [_outline(each, parts) for each in given]
        return None if None in items else ("list", *items)
    if isinstance(given, Attribute):
        return given
    return repr(given) if given is None or type(given) in (bool, int, float, str) else None
