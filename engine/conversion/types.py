"""How types change in a conversion, and how values cross between the old and the new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ...ir.attributes.base import Type
from ...ir.attributes.types import FunctionType
from ...ir.builder import Builder
from ...ir.core import Operation, Value

Rule: TypeAlias = Callable[[Any], Type | Sequence[Type] | None]
ToSource: TypeAlias = Callable[[Builder, tuple[Value, ...], Type], Value | None]
ToTarget: TypeAlias = Callable[[Builder, Value, tuple[Type, ...]], Value | Sequence[Value] | None]


class Declined(Exception):
    """A type has no conversion, or a pattern does not apply. The message says why."""


class TypeConverter:
    """Maps each type to one type, several or none. A type that no rule takes stays as it is.

    A function type that no rule takes gets converted inputs and results.
    """

    def __init__(self) -> None:
        self._rules: list[tuple[type[Type], Rule]] = []
        self._to_source: list[ToSource] = []
        self._to_target: list[ToTarget] = []
        self._known: dict[Type, tuple[Type, ...]] = {}

    def rule(self, kind: type[Type] = Type) -> Callable[[Rule], Rule]:
        """Add a function of a type of class `kind`. The latest is asked first, once for each type.

        It gives a type or a list, or `None` to pass the question on. It may raise `Declined`.
        """
        given: object = kind  # without its parentheses, `@types.rule` passes the function
        if not isinstance(given, type) or not issubclass(given, Type):
            raise TypeError("`rule` takes a class of types, as in `@types.rule(TensorType)`")

        def add(function: Rule) -> Rule:
            self._rules.insert(0, (kind, function))
            self._known.clear()
            return function

        return add

    def source_materialization(self, function: ToSource) -> ToSource:
        """Add a function `(builder, values, type)` that turns converted values back into one.

        It is for users that were not converted. It gives that value, or `None` to pass.
        """
        self._to_source.insert(0, function)
        return function

    def target_materialization(self, function: ToTarget) -> ToTarget:
        """Add a function `(builder, value, types)` that converts a value whose definer was not.

        It gives a value for each type, or `None` to pass.
        """
        self._to_target.insert(0, function)
        return function

    def expand(self, type: Type) -> tuple[Type, ...]:
        """The types that stand for `type`."""
        found = self._known.get(type)
        if found is None:
            found = self._known[type] = self._ask(type)
        return found

    def convert(self, type: Type) -> Type:
        """The one type that stands for `type`. It raises `Declined` if there is not just one."""
        types = self.expand(type)
        if len(types) != 1:
            raise Declined(f"'{type}' becomes {len(types)} types, not one")
        return types[0]

    def expand_all(self, items: Iterable[Type | Value]) -> list[Type]:
        """The types that stand for these types, or for those of these values, in one list."""
        types: list[Type] = []
        for each in items:
            types.extend(self.expand(each.type if isinstance(each, Value) else each))
        return types

    def is_legal(self, subject: Type | Operation) -> bool:
        """Whether a type stays as it is, or all of an operation's do.

        Those are the types of its operands, results and block arguments, and its `function_type`.
        """
        if isinstance(subject, Type):
            try:
                types = self.expand(subject)
            except Declined:
                return False
            return len(types) == 1 and types[0] is subject
        return self._keeps(subject, 0)

    def __reduce__(self) -> tuple[Any, ...]:
        return TypeConverter, (), self.__getstate__()

    def __getstate__(self) -> tuple[Any, ...]:
        """Without what it has learned, which is no part of what it is."""
        return self._rules, self._to_source, self._to_target

    def __setstate__(self, state: Any) -> None:
        self._rules, self._to_source, self._to_target = state[0], state[1], state[2]

    def _keeps(self, op: Operation, first_operand: int) -> bool:
        types = [each._type for each in op.operands[first_operand:] + op._results]
        header = op.get_attribute("function_type")
        if isinstance(header, FunctionType):
            types += header.inputs + header.results
        for region in op.regions:
            for block in region.blocks:
                types += [each._type for each in block._arguments]
        return all(self.is_legal(each) for each in types)

    def _ask(self, type: Type) -> tuple[Type, ...]:
        for kind, rule in self._rules:
            answer: object = rule(type) if isinstance(type, kind) else None
            if answer is None:
                continue
            types: tuple[Any, ...] = (answer,)
            if isinstance(answer, (list, tuple)):
                types = tuple(answer)
            if not all(isinstance(each, Type) for each in types):
                raise TypeError(f"a rule for '{type}' gave {answer!r}, not a type or a list")
            return types
        if isinstance(type, FunctionType):
            return (FunctionType.get(self.expand_all(type.inputs), self.expand_all(type.results)),)
        return (type,)
