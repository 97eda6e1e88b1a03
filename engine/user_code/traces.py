"""From each place where some code changes a value or reads it in order, back to the variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from types import CodeType
from typing import NamedTuple

from .flows import ANY_ARGUMENT, ANY_FUNCTION, RECEIVER, RESULT, SHARED, Call, Flows, flows_in
from .parts import Field, Part, Place, Step, through

OF_THE_WHOLE = ("__hash__", "__repr__")
"""An object's hash does not depend on the order of its sets. Its text counts where it escapes."""

_MOST_PATHS = 16  # into one name; after that, keys are not told apart
_MOST_STEPS = 30_000  # a tenth of a second; in large code, paths multiply much faster than lines
_REST_ARGUMENTS = ((4, Step.EACH), (8, Step.ANY))  # the flags of `*args` and `**kwargs`

Places = frozenset[Place]


class Function(NamedTuple):
    """One that tasks may run."""

    code: CodeType
    titles: frozenset[str] = frozenset()
    """The names that it goes by, besides its own."""
    is_method: bool = False
    is_property: bool = False


class Traces:
    """`holders` are the names of the user's modules, classes and objects."""

    def __init__(self, functions: Collection[Function], holders: frozenset[str]) -> None:
        self._holders = {None, "self", "cls", *holders}
        self._sources: defaultdict[object, set[Part]] = defaultdict(set)
        self._functions = [(x, flows_in(x.code)) for each in functions for x in _within(each)]
        self._callees = {title for pair in self._functions for title in _titles_of(*pair)}
        for _, flows in self._functions:
            self._add_flows(flows)
        places = defaultdict(list)
        for name in [x for x in self._sources if isinstance(x, tuple)]:
            if name[1] not in (RESULT, RECEIVER, SHARED):
                places[name[0]].append(name)
        for function, flows in self._functions:
            self._add_parameters(function, flows, places)
        for function in functions:  # what its closure holds is known by name, as a global is
            for cell in function.code.co_freevars:
                self._unite(cell, (hash(function.code), cell))

    def _unite(self, one: object, other: object) -> None:
        self._sources[one].add(Part(other))
        self._sources[other].add(Part(one))

    def _add_flows(self, flows: Flows) -> None:
        for name, parts in flows.sources.items():
            self._sources[name] |= parts
        for callee, is_unnamed, _, arguments in flows.calls:
            if is_unnamed and callee not in self._callees:
                self._sources[ANY_FUNCTION, ANY_ARGUMENT] |= arguments
                self._sources[callee, RESULT].add(Part((ANY_FUNCTION, RESULT)))

    def _add_parameters(
        self, function: Function, flows: Flows, places: dict[object, list[tuple[object, ...]]]
    ) -> None:
        """And its result, and the variables that it shares with the functions inside it."""
        code, own, titles = function.code, flows.function, _titles_of(function, flows)
        way_out = SHARED if function.is_property else RESULT
        for title in [*titles - {own}, ANY_FUNCTION]:
            self._sources[title, way_out].add(Part((own, RESULT)))
        count = code.co_argcount + code.co_kwonlyargcount
        for number, name in enumerate(code.co_varnames[:count], -function.is_method):
            ways = [RECEIVER] if number < 0 else [name, number, ANY_ARGUMENT]
            given = [(title, way) for title in titles for way in ways]
            given += [(ANY_FUNCTION, ANY_ARGUMENT)] * (number >= 0)
            self._sources[own, name].update(map(Part, given))
        for flag, wrap in _REST_ARGUMENTS:
            if code.co_flags & flag:
                rest = [Part(x, (), (wrap,)) for title in titles - {own} for x in places[title]]
                self._sources[own, code.co_varnames[count]].update(rest)
                count += 1
        for inner in _inside(code):
            for name in inner.co_freevars:
                self._unite((own, name), (hash(inner), name))

    def _sources_of(self, name: object) -> list[Part]:
        return [*self._sources.get(name, ()), *[Part((name, SHARED))] * isinstance(name, str)]

    def _trace(self, groups: dict[str, list[Place | None]], is_order: bool) -> dict[str, Places]:
        """For each group, its places and all from which a value may have come to them."""
        traced, steps = {}, 0
        for key, starts in groups.items():
            found: defaultdict[object, set[Place]] = defaultdict(set)
            while starts:
                new: defaultdict[object, set[Place]] = defaultdict(set)
                for place in filter(None, starts):
                    new[place[0]].add(place)
                starts = []
                for name, places in new.items():
                    known, sources = found[name], self._sources_of(name)
                    if len(known | places) > _MOST_PATHS:
                        places = {_widened(each, len(known)) for each in places - known}
                    steps += len(places - known) * len(sources)
                    if steps > _MOST_STEPS:
                        return dict.fromkeys(groups, self._trace_names(groups.values()))
                    for _, path, is_deep in places - known:
                        starts += [through(each, path, is_deep, is_order) for each in sources]
                    known |= places
            traced[key] = frozenset().union(*found.values())
        return traced

    def _trace_names(self, groups: Iterable[list[Place | None]]) -> Places:
        """Places that cover those of `_trace`. It takes one step for each source, as it has no
        paths: all that a variable holds counts as one."""
        pending = [_last_name(*x[:2]) for starts in groups for x in starts if x is not None]
        found: set[object] = set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [_last_name(x.name, x.path) for x in self._sources_of(name)]
        return frozenset([(name, (), True) for name in found])

    @cached_property
    def ordered(self) -> Places:
        """What may be read in its own order."""
        shallow: set[Part] = set()
        deep: set[Part] = set()
        called = {title for _, flows in self._functions for title in flows.called}
        for function, flows in self._functions:
            if function.code.co_name not in OF_THE_WHOLE:
                shallow |= flows.ordered
                deep.update(flows.escaping, *[x.arguments for x in flows.calls if self._leaves(x)])
                if not function.is_property and called.isdisjoint(_titles_of(function, flows)):
                    deep.add(Part((flows.function, RESULT)))  # Python or the engine takes it
        starts = [through(x, (), parts is deep, True) for parts in (shallow, deep) for x in parts]
        return self._trace({"": starts}, True)[""]

    def _leaves(self, call: Call) -> bool:
        """Whether the callee may be a library's, even if a function of the user's has its name."""
        return call.callee not in self._callees or call.holder not in self._holders

    @cached_property
    def changed(self) -> dict[str, Places]:
        """What may be changed, by the method that does it."""
        return self._trace_each([pair for _, flows in self._functions for pair in flows.changes])

    @cached_property
    def holders(self) -> dict[str, Places]:
        """What may have an attribute set, by the name of that."""
        stores = [pair for _, flows in self._functions for pair in flows.stores]
        return self._trace_each([(holder, name) for holder, name in stores if holder is not None])

    @cached_property
    def assigned(self) -> set[str]:
        """The globals and the variables of closures that may be set."""
        return {name for _, flows in self._functions for x, name in flows.stores if x is None}

    def _trace_each(self, pairs: list[tuple[Part, str]]) -> dict[str, Places]:
        starts = defaultdict(list)
        for part, key in pairs:
            starts[key].append(through(part, (), False, False))
        return self._trace(starts, False)


def _widened(place: Place, count: int) -> Place:
    """A place that covers this one and many others, as recursive code has no end of paths."""
    name, path, is_deep = place
    if count > 3 * _MOST_PATHS:
        return name, tuple([x for x in path[:1] if type(x) is Field]), True
    return name, tuple([x if isinstance(x, (Step, Field)) else Step.ANY for x in path]), is_deep


def _last_name(name: object, path: tuple[object, ...]) -> object:
    """The last variable or attribute on a way to a value."""
    return next((each.name for each in reversed(path) if type(each) is Field), name)


def _titles_of(function: Function, flows: Flows) -> set[object]:
    return {flows.function, function.code.co_name, *function.titles}


def _inside(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]


def _within(function: Function) -> list[Function]:
    """It, and the functions that it defines."""
    inner = [Function(x, is_method=x.co_varnames[:1] == ("self",)) for x in _inside(function.code)]
    return [function, *[x for each in inner for x in _within(each)]]


@lru_cache(16)
def traces_of(functions: tuple[Function, ...], holders: frozenset[str]) -> Traces:
    return Traces(functions, holders)
