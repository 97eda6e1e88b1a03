"""Which of the objects that a snapshot has seen the code may change, or read in a set's order.

It follows the `traces` into the values of the variables, and runs none of the user's code for that.
"""

from __future__ import annotations

import os
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from types import (
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from ..origins import is_ours
from ..pipeline.passes import Pass
from ..pipeline.registry import claims_scratch
from .flows import ANY_VARIABLE, IN_PLACE, NAMESPACE, RECEIVER, RESULT, SET_OF_CONSTANTS, SHARED
from .names import names_in
from .parts import Field, Place, Step
from .traces import OF_THE_WHOLE, Function, Places, traces_of
from .values import PLAIN, Variable

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_CONTAINERS: tuple[Any, ...] = (list, tuple, deque, set, frozenset)
_MOST_WRAPPERS = 8
_DEEPEST_STORE = 2  # a `ChainMap` has a list of dictionaries


class Uses:
    """`objects` are all that the `functions` reach, and `variables` what they reach them by."""

    def __init__(
        self, functions: list[FunctionType], variables: list[Variable], objects: list[Any]
    ) -> None:
        self._functions = {x.__code__: Function(x.__code__) for x in functions}
        self._found: dict[tuple[Places, bool], list[Any]] = {}
        self._results: dict[tuple[Any, Places], list[Place]] = {}  # those in a memo's answers
        self._values: defaultdict[object, list[Any]] = defaultdict(list)
        self._values.update(environ=[os.environ], getenv=[os.environ])
        for variable in variables:
            self._add_variable(*variable)
        by_type = defaultdict(list)
        for each in objects:
            by_type[type(each)].append(each)
            self._add_fields(each)
        named = self._words()
        kinds = [each for each in objects if issubclass(type(each), type)]
        for code in [x for kind in kinds for x in self._add_methods(kind, by_type, named)]:
            self._functions.pop(code, None)
        self.words = self._words()
        """The globals and attributes in the code that tasks may run."""
        homes = {each.__module__ for each in functions}
        names = {x[0] if isinstance(x, tuple) else x for x in self._values}
        holders = [x for x in names if isinstance(x, str) and self._is_from(x, homes)]
        self._traces = traces_of(tuple(self._functions.values()), frozenset(holders))

    def _is_from(self, name: str, modules: set[str]) -> bool:
        return all(_home_of(each) in modules for each in self.values_of([name]))

    def _words(self) -> set[str]:
        names = [names_in(code) for code in self._functions]
        return set().union(*[x.globals for x in names], *[x.attributes for x in names])

    def values_of(self, names: Iterable[str]) -> list[Any]:
        """Those of all the variables and attributes that have one of these names."""
        keys = [key for name in sorted(names) for key in (name, (name, SHARED))]
        return [value for key in keys for value in self._values.get(key, ())]

    def _add_variable(self, holder: Any, key: str | int, value: Any) -> None:
        if isinstance(key, int):
            key = holder.__code__.co_freevars[key]
        elif key in ("__defaults__", "__kwdefaults__"):
            code = holder.__code__
            names = code.co_varnames[: code.co_argcount][::-1]
            by_name = value if type(value) is dict else dict(zip(names, value[::-1], strict=False))
            for name, default in by_name.items():
                self._values[hash(code), name].append(default)
        self._values[(key, SHARED) if isinstance(holder, type) else key].append(value)
        self._add_title(key, value)

    def _add_title(self, name: str, value: object, **facts: bool) -> None:
        if function := self._functions.get(_code_of(value)):
            self._functions[function.code] = function._replace(
                titles=function.titles | {name},
                **facts,  # type: ignore[arg-type]
            )

    def _add_fields(self, each: Any) -> None:
        kind = type(each)
        if kind is partial:
            for place, value in [*enumerate(each.args), *each.keywords.items()]:
                self._values[hash(_code_of(each.func)), place].append(value)
        elif kind is MethodType:
            self._values[hash(_code_of(each)), RECEIVER].append(each.__self__)
        else:
            for name, value in _fields_of(each).items():
                self._values[name].append(value)
                self._add_title(name, value)

    def _add_methods(
        self, kind: type, by_type: dict[type, list[Any]], named: set[str]
    ) -> list[CodeType]:
        """Give each the objects that Python or a library may call it on. Return the idle ones."""
        members = {key: x for key, x in vars(kind).items() if _code_of(x) in self._functions}
        own = [x for each in by_type if members and kind in each.__mro__ for x in by_type[each]]
        bases = [x for x in kind.__mro__[1:-1] if is_ours(x.__module__) or self._is_foreign(x)]
        is_dynamic, idle = not named.isdisjoint(["getattr", "methodcaller"]), []
        for key, member in members.items():
            code, is_property = _code_of(member), type(member) in (property, cached_property)
            is_method = type(member) is not staticmethod and code.co_argcount > 0
            title = kind.__name__ if key in _CONSTRUCTORS else key
            self._add_title(title, member, is_method=is_method, is_property=is_property)
            if key == "initialize" and Pass in bases and not any(map(claims_scratch, own)):
                idle.append(code)  # what it does shows in the snapshot
            elif key in _CONSTRUCTORS:
                continue
            elif is_dynamic or key.startswith("__") or any(key in vars(x) for x in bases):
                self._values[hash(code), RECEIVER] += [*own, kind]
            elif key not in named and bases:
                self._values[hash(code), RECEIVER] += [*own, kind]
            elif key not in named and (hash(code), RECEIVER) not in self._values:
                idle += [code] * (self._functions[code].titles == {key} and not code.co_freevars)
        return idle

    def _is_foreign(self, base: type) -> bool:
        """Whether it has methods that are not the user's, and that may call any other."""
        return any(callable(x) and _code_of(x) not in self._functions for x in vars(base).values())

    def _objects_at(self, places: Places, has_views: bool = False) -> list[Any]:
        """Each is looked into once, as many places lead to the same large objects."""
        if (places, has_views) in self._found:
            return self._found[places, has_views]
        found: dict[bool, list[Any]] = {False: [], True: []}
        for name, path, is_deep in places:
            values = self._all_values if name == ANY_VARIABLE else self._values.get(name)
            found[is_deep] += _along(values, path, False, has_views) if values else []
        objects = found[False] + _along(found[True], (), True, False)
        return self._found.setdefault((places, has_views), objects)

    @cached_property
    def _all_values(self) -> list[Any]:
        names = {key[0] if isinstance(key, tuple) else key for key in self._values}
        return _along(self.values_of([x for x in names if isinstance(x, str)]), (), False, False)

    @cached_property
    def ordered_sets(self) -> set[int]:
        """The ids of the sets whose order the code may depend on."""
        return {id(each) for each in self._objects_at(self._traces.ordered) if _has_order(each)}

    def reads_hashes(self) -> bool:
        """Whether it calls `hash`, or may depend on the order of a set that it spells out."""
        names = [names_in(x) for x in self._functions if x.co_name not in OF_THE_WHOLE]
        is_called = any("hash" in each.globals or "__hash__" in each.attributes for each in names)
        return is_called or any(x[:2] == (SET_OF_CONSTANTS, ()) for x in self._traces.ordered)

    @cached_property
    def changed_objects(self) -> set[int]:
        """The ids of the containers and other objects that the code may change."""
        return {
            id(each)
            for method, places in self._traces.changed.items()
            for each in self._objects_at(places, method != IN_PLACE)
            if _can_change(each, method)
        }

    @cached_property
    def assigned(self) -> set[str]:
        """The variables, and the attributes of what they hold, that the code may set."""
        traces = self._traces
        found = {name for name, places in traces.holders.items() if self._objects_at(places)}
        if any(x[:2] == (NAMESPACE, ()) for places in traces.changed.values() for x in places):
            found.add(ANY_VARIABLE)
        return found | traces.assigned

    def may_assign(self, name: str) -> bool:
        return name in self.assigned or ANY_VARIABLE in self.assigned

    def reads_order_in(self, memo: Any, answers: list[Any]) -> bool:
        """Whether the code may depend on the order of a set in what a memo has returned."""
        return any(map(_has_order, self._in_answers(memo, answers, self._traces.ordered)))

    def changes(self, memo: Any, answers: list[Any]) -> bool:
        """Whether the code may change what a memo has returned."""
        return bool(self._in_answers(memo, answers, self._all_holders)) or any(
            _can_change(each, method)
            for method, places in self._traces.changed.items()
            for each in self._in_answers(memo, answers, places)
        )

    @cached_property
    def _all_holders(self) -> Places:
        return frozenset().union(*set(self._traces.holders.values()))

    def _in_answers(self, memo: Any, answers: list[Any], places: Places) -> list[Any]:
        if (own := self._results.get((memo, places))) is None:
            name = (hash(_code_of(memo)), RESULT)
            own = self._results[memo, places] = [each for each in places if each[0] == name]
        return [x for _, path, is_deep in own for x in _along(answers, path, is_deep, False)]


def _along(values: list[Any], path: Iterable[object], is_deep: bool, has_views: bool) -> list[Any]:
    """The objects at the end of a path. If it `has_views`, a part of an array is that array."""
    for step in path:
        values = [x for each in values for x in _items_of(each, step, has_views)]
        values = list({id(each): each for each in values if type(each) not in PLAIN}.values())
    found = {id(each): each for each in values if type(each) not in PLAIN}
    pending = list(found.values()) if is_deep else []
    while pending:
        each = pending.pop()
        inner = [*_items_of(each, Step.EACH, False), *_items_of(each, Step.ANY, False)]
        if any("__repr__" in vars(x) for x in type(each).__mro__[:-1]):  # its text may show them
            inner += _fields_of(each).values()
        new = {id(x): x for x in inner if type(x) not in PLAIN and id(x) not in found}
        found |= new
        pending += new.values()
    return list(found.values())


def _items_of(value: Any, step: object, has_views: bool) -> Iterable[Any]:
    kind = type(value)
    if isinstance(step, Field):
        return [x for name, x in _fields_of(value).items() if name == step.name]
    if issubclass(kind, (dict, MappingProxyType)):
        base: Any = MappingProxyType if kind is MappingProxyType else dict
        if not isinstance(step, Step) and kind is dict and step in value:
            return [value[step]]
        return list(base.keys(value) if step is Step.EACH else base.values(value))
    for base in [each for each in _CONTAINERS if issubclass(kind, each)]:
        items = list(base.__iter__(value))
        return items[step:][:1] if type(step) is int and base in (list, tuple) else items
    if hasattr(kind, "__array_interface__"):
        return [value] * has_views
    if hasattr(kind, "__getitem__") or hasattr(kind, "__iter__"):  # it keeps its items somewhere
        items = list(_fields_of(value).values())
        for _ in range(_DEEPEST_STORE):
            inner = [x for x in items if issubclass(type(x), (dict, *_CONTAINERS))]
            items = [*items, *[x for each in inner for x in _items_of(each, Step.ANY, False)]]
        return items
    return []


def _fields_of(value: Any) -> dict[str, Any]:
    """The attributes of an object, but for plain values. Code and modules have none."""
    kind, fields = type(value), {}
    if kind.__module__ == "builtins" or issubclass(kind, (type, ModuleType)):
        return {}
    with suppress(AttributeError):
        fields.update(object.__getattribute__(value, "__dict__"))
    for base in [each for each in kind.__mro__ if "__slots__" in vars(each)]:
        for key, member in vars(base).items():
            if isinstance(member, MemberDescriptorType) or type(member).__name__ == "_tuplegetter":
                with suppress(AttributeError):
                    fields[key] = member.__get__(value)
    return {key: each for key, each in fields.items() if type(each) not in PLAIN}


def _code_of(value: Any) -> Any:
    """The code that runs when it is called, or read as a property. Wrappers are left out."""
    for _ in range(_MOST_WRAPPERS):
        kind = type(value)
        if kind is property:
            value = value.fget
        elif kind in (cached_property, partial):
            value = value.func
        elif kind in (staticmethod, classmethod, MethodType):
            value = value.__func__
        elif kind is FunctionType:
            value = vars(value).get("__wrapped__", value)
        elif callable(value):
            value = _fields_of(value).get("__wrapped__")
        else:
            return None
    return value.__code__ if type(value) is FunctionType else None


def _home_of(value: Any) -> object:
    if issubclass(type(value), ModuleType):
        return vars(value).get("__name__")
    return (value if issubclass(type(value), type) else type(value)).__module__


def _has_order(value: Any) -> bool:
    return any(issubclass(type(value), x) and x.__len__(value) > 1 for x in _CONTAINERS[-2:])


def _can_change(value: object, method: str) -> bool:
    methods = ("__iadd__", "__ior__") if method == IN_PLACE else (method,)
    return any(hasattr(type(value), each) for each in methods)
