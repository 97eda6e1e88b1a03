"""The present state of the user's code, for a worker that was not forked with it.

One pickle has the subject, what a script or notebook defines, and the variables of importable
modules, so that objects which are one here are one there.
"""

from __future__ import annotations

import io
import marshal
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import EnumType
from functools import _lru_cache_wrapper, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..origins import SCRIPTS
from .memos import function_of, title_of
from .snapshot import Snapshot
from .values import MISSING, Variable, invents_attributes

Reducers = dict[type, Callable[[Any], Any]]


def pack(value: object, snapshot: Snapshot, reducers: Reducers) -> bytes:
    """A variable that cannot be pickled is left as the worker's own import makes it."""
    variables = [tuple(each) for each in snapshot.variables if _may_differ(each, snapshot)]
    classes = [each for each in snapshot.definitions if isinstance(each, type)]
    # cloudpickle keeps only the last part of a class's qualified name.
    variables += [(x, "__qualname__", x.__qualname__) for x in classes if "." in x.__qualname__]
    try:
        return _dumps(value, variables, snapshot, reducers)
    except Exception:
        variables = [each for each in variables if _can_pickle(each, snapshot, reducers)]
    return _dumps(value, variables, snapshot, reducers)


def _can_pickle(variable: object, snapshot: Snapshot, reducers: Reducers) -> bool:
    try:
        return bool(_dumps(variable, [], snapshot, reducers))
    except Exception:
        return False


def _may_differ(variable: Variable, snapshot: Snapshot) -> bool:
    """Whether it is data. The code of a module comes from its import, and a script's by value."""
    holder, _, value = variable
    module = getattr(holder, "__module__", None) or getattr(holder, "__name__", SCRIPTS[0])
    if module in SCRIPTS or value is MISSING or isinstance(holder, EnumType):
        return False
    if isinstance(variable.key, int) and isinstance(value, (FunctionType, type)):
        # What a decorator has wrapped comes from the import too.
        return holder.__code__.co_freevars[variable.key] in snapshot.assigned
    if isinstance(value, (FunctionType, type)):
        name = value.__qualname__.rpartition(".")[2]
        return value.__module__ != module or name != variable.key
    return not hasattr(type(value), "__get__")


class _Globals:
    """Stands for the globals of a module that the worker imports."""

    def __init__(self, module: object) -> None:
        self._module = module

    def __reduce__(self) -> tuple[Any, ...]:
        return vars, (self._module,)


class _Definitions:
    """Pickled last, as a dictionary of the script's definitions that were met before."""

    def __init__(self) -> None:
        self.found: dict[str, object] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.found.copy(),)


def _dumps(value: object, variables: list[Any], snapshot: Snapshot, reducers: Reducers) -> bytes:
    import cloudpickle

    script, definitions = vars(sys.modules["__main__"]), _Definitions()

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            if type(each) in reducers:
                return reducers[type(each)](each)
            if isinstance(each, CodeType):  # cloudpickle would drop the name of its file
                return marshal.loads, (marshal.dumps(each),)
            if isinstance(each, (type, FunctionType)) and each.__module__ == "__main__":
                name = each.__qualname__.partition(".")[0]
                if name in script:
                    definitions.found[name] = script[name]
            elif isinstance(each, _lru_cache_wrapper):
                if each.__module__ == "__main__" or _found_by_name(each) is not each:
                    return _memoized, (function_of(each), each.cache_parameters())
            elif invents_attributes(each) and not isinstance(each, (type, ModuleType)):
                return (*[*each.__reduce_ex__(4), None, None, None][:5], _set_fields)
            reduced = super().reducer_override(each)
            if isinstance(each, type) and "__slots__" in vars(each) and isinstance(reduced, tuple):
                for members in [x for x in reduced[1] if isinstance(x, dict)]:
                    members["__slots__"] = vars(each)["__slots__"]  # or it is made without them
            return reduced

    pickler = Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    for function in snapshot.functions:  # a lambda goes by value, but must share its globals
        module = sys.modules.get(function.__globals__.get("__name__", ""))
        if module and vars(module) is function.__globals__ and module.__name__ not in SCRIPTS:
            pickler.globals_ref[id(function.__globals__)] = _Globals(module)
    pickler.dump((value, variables, definitions))
    return buffer.getvalue()


def _set_fields(value: object, state: Any) -> None:
    fields, slots = state if isinstance(state, tuple) else (state, {})
    for name, each in ((fields or {}) | slots).items():
        object.__setattr__(value, name, each)


def _found_by_name(function: Any) -> object:
    found: object = sys.modules.get(function.__module__)
    for name in title_of(function).split("."):
        found = getattr(found, name, None)
    return found


def _memoized(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def unpack(data: bytes, loads: Callable[[bytes], Any]) -> tuple[Any, dict[str, Any]]:
    """Set the variables. Return the value, and the script's definitions by their names."""
    value, variables, definitions = loads(data)
    for holder, key, present in variables:
        if isinstance(key, int):
            holder.__closure__[key].cell_contents = present
        else:
            setattr(holder, key, present)
    return value, definitions


@contextmanager
def lent_to_main(definitions: dict[str, Any]) -> Iterator[None]:
    """Meanwhile they have their names in this process's `__main__`, and so can cross by name."""
    script = vars(sys.modules["__main__"])
    own = {name: script[name] for name in definitions if name in script}
    script.update(definitions)
    try:
        yield
    finally:
        for name in definitions:
            script.pop(name, None)
        script.update(own)
