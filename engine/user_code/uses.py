"""Which of the objects that a snapshot has seen the code may change, or read in a set's order.

From each place where the code does either, this follows the `flows` back to variables, and then
into their values.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..origins import is_ours
from .flows import (
    ANY_ARGUMENT,
    ANY_FUNCTION,
    ANY_VARIABLE,
    IN_PLACE,
    NAMESPACE,
    RESULT,
    SET_OF_CONSTANTS,
    flows_in,
)
from .names import names_in
from .parts import Part, Place, Step, along, fields_of, through
from .values import PLAIN, Variable

_SETTING_UP = ("__init__", "__new__", "__post_init__", "initialize")
# An object's hash does not depend on the order of its sets. Its text counts where it escapes.
_OF_THE_WHOLE = ("__hash__", "__repr__")
_MOST_WRAPPERS = 8


class Uses:
    """`objects` are all that the `functions` reach, and `variables` what they reach them by."""

    def __init__(
        self, functions: list[FunctionType], variables: list[Variable], objects: list[Any]
    ) -> None:
        self._codes = list({x: None for each in functions for x in names_in(each.__code__).codes})
        self._sources: defaultdict[object, set[Part]] = defaultdict(set)
        self._values: defaultdict[object, list[Any]] = defaultdict(list)
        self._titles: dict[CodeType, set[object]] = {x: {x, x.co_name} for x in self._codes}
        self._idle: set[CodeType] = set()  # the methods that nothing calls
        self._values.update(environ=[os.environ], getenv=[os.environ])
        for variable in variables:
            self._add_variable(*variable)
        for each in objects:
            self._add_fields(each)
        for kind in [each for each in objects if isinstance(each, type)]:
            self._add_methods(kind, objects)
        self._callees = {title for titles in self._titles.values() for title in titles}
        for code in self._codes:
            self._add_code(code)

    def values_of(self, names: Iterable[str]) -> list[Any]:
        """Those of all the variables and attributes that have one of these names."""
        return [value for name in sorted(names) for value in self._values.get(name, ())]

    def _add_variable(self, holder: Any, key: str | int, value: Any) -> None:
        if isinstance(key, int):
            key = holder.__code__.co_freevars[key]
        elif key in ("__defaults__", "__kwdefaults__"):
            code = holder.__code__
            names = code.co_varnames[: code.co_argcount][::-1]
            by_name = value if type(value) is dict else dict(zip(names, value[::-1], strict=False))
            for name, default in by_name.items():
                self._values[flows_in(code).variable(name)].append(default)
        self._add_value(key, value)

    def _add_value(self, name: str, value: object) -> None:
        self._values[name].append(value)
        if (code := _code_of(value)) in self._titles:
            self._titles[code].add(name)
            if isinstance(value, (property, cached_property)):
                self._sources[name].add(Part((code, RESULT)))

    def _add_fields(self, each: Any) -> None:
        if isinstance(each, partial):
            for place, value in [*enumerate(each.args), *each.keywords.items()]:
                self._values[_code_of(each.func), place].append(value)
        elif type(each).__module__ != "builtins" and not isinstance(each, (type, ModuleType)):
            for name, value in fields_of(each).items():
                if type(value) not in PLAIN:
                    self._add_value(name, value)

    def _add_methods(self, kind: type, objects: list[Any]) -> None:
        members = {key: code for key, x in vars(kind).items() if (code := _code_of(x))}
        members = {key: code for key, code in members.items() if code in self._titles}
        own = [x for x in objects if issubclass(type(x), kind)] if members else []
        # A base that is not the user's may call any method.
        is_plain = all(
            _code_of(x) in self._titles or not callable(x)
            for base in kind.__mro__[1:-1]
            for x in vars(base).values()
        ) and not any(is_ours(base.__module__) for base in kind.__mro__)
        for key, code in members.items():
            if key in _SETTING_UP:
                self._titles[code].add(kind.__name__)
            elif code.co_argcount and not isinstance(vars(kind)[key], staticmethod):
                receivers = [kind] if isinstance(vars(kind)[key], classmethod) else own
                self._values[flows_in(code).variable(code.co_varnames[0])] += receivers
            if is_plain and key not in self._words and not key.startswith("__"):
                self._idle.update(names_in(code).codes)

    @cached_property
    def _words(self) -> set[str]:
        words = {word for code in self._codes for word in code.co_names}
        if not words.isdisjoint(["getattr", "methodcaller"]):
            return {code.co_name for code in self._codes}
        return words

    def _add_code(self, code: CodeType) -> None:
        flows, titles = flows_in(code), self._titles[code]
        for name, parts in flows.sources.items():
            self._sources[name] |= parts
        for callee, is_unnamed, arguments in flows.calls:
            if is_unnamed and callee not in self._callees:
                self._sources[ANY_FUNCTION, ANY_ARGUMENT] |= arguments
                self._sources[callee, RESULT].add(Part((ANY_FUNCTION, RESULT)))
        for title in [*titles - {code}, ANY_FUNCTION]:
            self._sources[title, RESULT].add(Part((code, RESULT)))
        count = code.co_argcount + code.co_kwonlyargcount
        is_method = code.co_varnames[:1] in (("self",), ("cls",))
        for number, name in enumerate(code.co_varnames[:count]):
            places = [name, ANY_ARGUMENT, number - is_method]
            given = [(title, place) for title in titles for place in places]
            self._sources[flows.variable(name)].update(
                map(Part, [*given, (ANY_FUNCTION, ANY_ARGUMENT)])
            )
        for flag, wrap in ((4, Step.EACH), (8, Step.ANY)):  # `*args` and `**kwargs`
            if code.co_flags & flag:
                rest = [x for x in list(self._arguments) if x[0] in titles]
                variable = flows.variable(code.co_varnames[count])
                self._sources[variable].update([Part(x, (), (wrap,)) for x in rest])
                count += 1

    @cached_property
    def _arguments(self) -> list[Any]:
        names = {name for code in self._codes for name in flows_in(code).sources}
        return [x for x in names if isinstance(x, tuple) and x[1] != RESULT]

    def _trace(self, places: Iterable[Place], is_order: bool = False) -> set[Place]:
        """These places, and all from which a value may have come to them."""
        found = set(places)
        pending = list(found)
        while pending:
            name, path, is_deep = pending.pop()
            for source in self._sources.get(name, ()):
                place = through(source, path, is_deep, is_order)
                if place is not None and place not in found:
                    found.add(place)
                    pending.append(place)
        return found

    def _objects_at(self, places: Iterable[Place], has_views: bool = False) -> Iterator[Any]:
        for name, path, is_deep in places:
            if name == ANY_VARIABLE:
                values = [x for key, xs in self._values.items() if type(key) is str for x in xs]
            else:
                values = self._values.get(name, [])
            yield from along(values, path, is_deep, has_views)

    @cached_property
    def _ordered(self) -> set[Place]:
        shallow: set[Part] = set()
        deep: set[Part] = set()
        for code in [each for each in self._codes if each.co_name not in _OF_THE_WHOLE]:
            flows = flows_in(code)
            shallow |= flows.ordered
            deep.update(flows.escaping, *[x for by, _, x in flows.calls if by not in self._callees])
            if code.co_name.startswith("__"):  # Python takes its result
                deep.add(Part((code, RESULT)))
        places = [through(x, (), parts is deep, True) for parts in (shallow, deep) for x in parts]
        return self._trace(filter(None, places), True)

    def ordered_sets(self) -> set[int]:
        """The ids of the sets whose order the code may depend on."""
        return {id(each) for each in self._objects_at(self._ordered) if _has_order(each)}

    def reads_hashes(self) -> bool:
        """Whether it calls `hash`, or may depend on the order of a set that it spells out."""
        callers = [x for x in self._codes if "hash" in names_in(x).globals]
        is_called = any(each.co_name not in _OF_THE_WHOLE for each in callers)
        return is_called or any(x[:2] == (SET_OF_CONSTANTS, ()) for x in self._ordered)

    @cached_property
    def _changed(self) -> dict[str, set[Place]]:
        """By the method that does it."""
        places: defaultdict[str, set[Place]] = defaultdict(set)
        for code in self._codes:
            flows = flows_in(code)
            made = {name for _, name in flows.stores} if code.co_name in _SETTING_UP else ()
            for part, method in () if code in self._idle else flows.changes:
                if not part.wraps and part.name not in made:
                    places[method].add((part.name, part.path, False))
        return {method: self._trace(each) for method, each in places.items()}

    @cached_property
    def changed_objects(self) -> set[int]:
        """The ids of the containers and other objects that the code may change."""
        return {
            id(each)
            for method, places in self._changed.items()
            for each in self._objects_at(places, method != IN_PLACE)
            if _can_change(each, method)
        }

    @cached_property
    def assigned(self) -> set[str]:
        """The variables, and the attributes of what they hold, that the code may set."""
        names = {x[0] for places in self._changed.values() for x in places if not x[1]}
        found = {ANY_VARIABLE} if NAMESPACE in names else set()
        for code in [each for each in self._codes if each not in self._idle]:
            for holder, name in flows_in(code).stores:
                if holder is None:
                    found.update([name] if code.co_name != "initialize" else [])
                elif not holder.wraps and name not in found:
                    holders = self._objects_at(self._trace([(holder.name, holder.path, False)]))
                    found.update([name] if any(type(x) not in PLAIN for x in holders) else [])
        return found

    def may_assign(self, name: str) -> bool:
        return name in self.assigned or (ANY_VARIABLE in self.assigned and name in self._values)

    def _in_answer(self, memo: Any, answer: object, places: Collection[Place]) -> list[Any]:
        name = (_code_of(memo), RESULT)
        found = [along([answer], path, is_deep, False) for x, path, is_deep in places if x == name]
        return [each for objects in found for each in objects]

    def reads_order_in(self, memo: Any, answer: object) -> bool:
        """Whether the code may depend on the order of a set in what a memo has returned."""
        return any(map(_has_order, self._in_answer(memo, answer, self._ordered)))

    def changes(self, memo: Any, answer: object) -> bool:
        """Whether the code may change what a memo has returned."""
        return any(
            _can_change(each, method)
            for method, places in self._changed.items()
            for each in self._in_answer(memo, answer, places)
        )


def _code_of(value: Any) -> Any:
    """The code that runs when it is called, or read as a property. Wrappers are left out."""
    for _ in range(_MOST_WRAPPERS):
        if isinstance(value, property):
            value = value.fget
        elif isinstance(value, (cached_property, partial)):
            value = value.func
        elif isinstance(value, (staticmethod, classmethod)):
            value = value.__func__
        elif callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            value = value.__wrapped__
    return value.__code__ if isinstance(value, FunctionType) else None


def _has_order(value: object) -> bool:
    return isinstance(value, (set, frozenset)) and len(value) > 1


def _can_change(value: object, method: str) -> bool:
    methods = ("__iadd__", "__ior__") if method == IN_PLACE else (method,)
    return any(hasattr(type(value), each) for each in methods)
