"""How a snapshot takes apart each kind of value that is not a function, class or module."""

from __future__ import annotations

import copyreg
import gc
import io
import re
import struct
import sys
import threading
from abc import ABCMeta
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar
from enum import Enum
from functools import _lru_cache_wrapper, cached_property, partial
from itertools import count
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any, NamedTuple, cast
from weakref import ReferenceType

from ...ir import (
    Attribute,
    Block,
    Context,
    Dialect,
    IRError,
    Operation,
    PrintOptions,
    Region,
    Value,
)
from ...ir.blobs import Blob
from ...ir.core import children_of, guard_of, parent_of, root_of
from ...ir.core.guards import is_frozen
from ...ir.core.signature import OpKind, Signature
from ...ir.declare.dialect import declarations_of
from ..origins import OURS, is_ours
from ..pipeline.container import OpPassManager
from .memos import function_of
from .modules import package_of

PLAIN = frozenset([type(None), bool, int, float, complex, str, bytes, type(Ellipsis)])
MISSING = object()
"""The value of a variable that is not set."""

_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_EVERYTHING = PrintOptions(generic=True, debug_info=True)
# Fields of our own objects, such as a `PatternSet`, that only remember what the others imply.
_MEMO_FIELDS = frozenset(
    "_all _compiled _context _found _generation _index _known _latest _recent _unions".split()
)
# Our own objects that a pass may hold but cannot change, and those that belong to one run.
_FIXED_MODULES = (f"{OURS}.cli", f"{OURS}.engine.native", f"{OURS}.instrument.output")
_RUN_MODULES = (f"{OURS}.engine.runner", f"{OURS}.engine.analyses.manager")


class Opaque(Exception):
    """A value whose state cannot be read. The message says what it is."""


class Variable(NamedTuple):
    """An attribute of a module, class or function, or with a number a function's closure cell."""

    holder: Any
    key: str | int
    value: Any


class Contents(NamedTuple):
    """The `parts` of a value, and how a change to it would show."""

    parts: list[Any]
    views: tuple[Collection[Any], ...] = ()
    """Live collections that keep their very items for as long as the value is unchanged."""
    is_volatile: bool = False
    """Whether only taking it apart again would show a change."""


def is_plain(value: Any) -> bool:
    """Whether it is a number, a string or the like, or a tuple of those."""
    return type(value) in PLAIN or (type(value) is tuple and all(map(is_plain, value)))


def is_fixed(value: Any) -> bool:
    """Whether nothing can edit it, at any depth."""
    kind = type(value)
    if kind in PLAIN or issubclass(kind, Attribute):
        return True
    if kind is tuple:
        return all(map(is_fixed, value))
    if "__dataclass_params__" not in vars(kind) or not kind.__dataclass_params__.frozen:
        return False
    fields = _own(value, "__dict__")
    return fields is not MISSING and PLAIN.issuperset(map(type, fields.values()))


def invents_attributes(value: object) -> bool:
    """Whether it has a `__getattr__`, which Python calls on a copy before that has any fields.

    Most then recurse without end, and with the room that we give recursion, that kills the process.
    """
    hook = getattr(type(value), "__getattr__", None)
    return isinstance(hook, FunctionType) and not hasattr(type(value), "__setstate__")


def is_lock(value: object) -> bool:
    """Whether it is made for sharing between threads or processes."""
    return isinstance(value, _LOCKS) or package_of(type(value).__module__) == "multiprocessing"


def is_in_run(op: Operation) -> bool:
    return guard_of(root_of(op)) is not None


def contents_of(value: Any, is_users: Callable[[object], bool]) -> Contents:
    """Raises `Opaque`. `is_users` tells whether a module's code is the user's."""
    kind = type(value)
    if value is MISSING or kind is object or isinstance(value, _LOCKS) or _is_stream(value):
        return Contents([])
    if isinstance(value, Enum):
        own = vars(value)
        extras = [(key, x) for key, x in sorted(own.items()) if key[0] + key[-1] != "__"]
        return Contents([kind, value.name, value.value, *extras], (own.values(),))
    if is_ours(kind.__module__) and not isinstance(value, tuple):
        return _our_contents(value)
    found = _builtin_contents(value)
    if found is not None and kind.__module__ == "builtins":
        return found
    if found is None:
        strangers = [x for x in kind.__mro__ if not is_users(x.__module__) and _has_state(x)]
        if strangers:
            return _library_contents(value, is_users(kind.__module__))
        found = Contents([])
    if kind is cached_property:
        return found
    fields = _fields(value)
    volatile = found.is_volatile or fields.is_volatile
    return Contents([kind, *found.parts, *fields.parts], found.views + fields.views, volatile)


def _has_state(base: type) -> bool:
    return base.__module__ not in ("abc", "typing", "collections.abc") and not (
        base is object or is_ours(base.__module__)
    )


def effect_of_using(value: object) -> str:
    """In words, what a pass may do outside Python through this object, unseen by any audit hook."""
    if package_of(type(value).__module__) == "loguru":
        return "logs through loguru"
    if _is_stream(value) and not is_ours(type(value).__module__):
        return "holds `sys.stdout` or `sys.stderr` itself, so that what it prints is not captured"
    return ""


def _is_stream(value: object) -> bool:
    """What passes print is no state."""
    if isinstance(value, io.TextIOWrapper) and not value.closed:
        with suppress(AttributeError):
            return value.name in ("<stdout>", "<stderr>")
    return value is sys.stdout or value is sys.stderr


def _builtin_contents(value: Any) -> Contents | None:
    if isinstance(value, (dict, MappingProxyType)):
        factory = [value.default_factory] if isinstance(value, defaultdict) else []
        return Contents([*value.keys(), *value.values(), *factory], (value.keys(), value.values()))
    if isinstance(value, (list, deque)):
        return Contents(list(value), (value,))
    if isinstance(value, tuple):
        return Contents(list(value))
    if isinstance(value, (set, frozenset)):
        return Contents(sorted(value, key=outline), (value,) if isinstance(value, set) else ())
    if isinstance(value, MethodType):
        return Contents([value.__func__, value.__self__])
    if isinstance(value, (BuiltinFunctionType, MethodWrapperType)):
        owner = value.__self__
        return Contents(
            [value.__name__, owner.__name__ if isinstance(owner, ModuleType) else owner]
        )
    if isinstance(value, (MemberDescriptorType, GetSetDescriptorType)):
        return Contents([value.__name__])
    if isinstance(value, partial):
        return Contents([value.func, value.args, value.keywords])
    if isinstance(value, (staticmethod, classmethod)):
        return Contents([value.__func__])
    if isinstance(value, property):
        return Contents([value.fget, value.fset, value.fdel])
    if isinstance(value, cached_property):
        return Contents([value.func])
    if isinstance(value, re.Pattern):
        return Contents([value.pattern, value.flags])
    if isinstance(value, struct.Struct):
        return Contents([value.format])
    if isinstance(value, ReferenceType):
        return Contents([value()])
    if isinstance(value, threading.local):
        return _fields(value)
    if isinstance(value, ContextVar):
        return Contents([value.name, value.get(MISSING)], (), True)
    if isinstance(value, count):
        return Contents([repr(value)], (), True)
    return None


def outline(item: object) -> str:
    """Puts the items of a set in an order that does not depend on addresses or the hash seed."""
    if type(item) in PLAIN:
        return ascii(item)
    if isinstance(item, (tuple, frozenset)):
        parts = [outline(each) for each in item]
        return str(parts if isinstance(item, tuple) else sorted(parts))
    if isinstance(item, (Attribute, Enum)):
        return str(item)
    if isinstance(item, Operation) and not item.is_erased:
        return str(item.symbol_name)
    plain = [x for x in getattr(item, "__dict__", {}).values() if type(x) in PLAIN]
    return ascii((getattr(item, "__qualname__", type(item).__qualname__), plain))


def _fields(value: object) -> Contents:
    """An object's attributes, also those that its own way of pickling would leave out."""
    fields = _own(value, "__dict__")
    slots = [
        slot
        for base in type(value).__mro__
        if "__slots__" in vars(base)
        for slot in vars(base).values()
        if isinstance(slot, MemberDescriptorType)
    ]
    parts = [_own(value, slot.__name__) for slot in slots]
    if not isinstance(fields, dict):
        return Contents(parts, (), bool(slots))
    names = sorted(fields, key=str)
    parts += [*names, *[fields[name] for name in names]]
    return Contents(parts, (fields.keys(), fields.values()), bool(slots))


def _own(value: object, name: str) -> Any:
    """An attribute, without asking the user's `__getattr__`."""
    try:
        return type(value).__getattribute__(value, name)
    except AttributeError:
        return MISSING


def dataclass_fields(kind: type) -> list[object]:
    """A type counts by its text, which is what a library that reads it will mostly go by."""
    return [
        (key, re.sub(" at 0x\\w+", "", str(x.type)), x.init, x.repr, x.compare, dict(x.metadata))
        for key, x in vars(kind).get("__dataclass_fields__", {}).items()
    ]


def virtual_subclasses(kind: type) -> list[str]:
    """The names of the classes that were given to an abstract class's `register`."""
    if not isinstance(kind, ABCMeta):
        return []
    kind._dump_registry(report := io.StringIO())
    registry = report.getvalue().partition("_abc_registry:")[2].partition("\n")[0]
    return sorted(re.findall(r"\((\w+)\)>", registry))


def annotations_of(definition: Any) -> list[tuple[str, object]]:
    from inspect import get_annotations

    try:
        return list(get_annotations(definition).items())
    except NameError:  # from Python 3.14 they are evaluated now, and the user's code fails too
        return []


def _our_contents(value: Any) -> Contents:
    kind = type(value)
    if isinstance(value, Attribute):
        return Contents(_reduced(value))
    if isinstance(value, Blob):
        return Contents([value.digest])
    if isinstance(value, OpPassManager):
        return Contents([value.anchor, *value], (cast(Any, value),))
    if isinstance(value, Dialect):
        return Contents([value.name, value.is_open, declarations_of(value)])
    if isinstance(value, Operation):
        return _op_contents(value)
    if isinstance(value, (Value, Block, Region)) or kind.__module__.startswith(_RUN_MODULES):
        raise Opaque(f"a {kind.__name__}")
    if isinstance(value, (Context, OpKind, Signature)) or kind.__module__.startswith(
        _FIXED_MODULES
    ):
        return Contents([])
    names = getattr(kind, "__mypyc_attrs__", None) or getattr(value, "__dict__", None)
    if names is None:  # a compiled closure
        return Contents([each for each in gc.get_referents(value) if each is not kind])
    chosen = sorted(set(names) - _MEMO_FIELDS - {"__dict__"})
    parts = [getattr(value, name, MISSING) for name in chosen]
    return (
        Contents(parts, (names.values(),)) if isinstance(names, dict) else Contents(parts, (), True)
    )


def _op_contents(op: Operation) -> Contents:
    """Workers have the headers around the anchors as the same objects, but no other handles."""
    if op.is_erased:
        raise Opaque("an erased operation")
    if not is_in_run(op):
        try:
            return Contents([op.to_text(_EVERYTHING)], (), True)
        except IRError:
            raise Opaque("an operation that was compiled straight to output") from None
    parent = parent_of(op)
    if parent is not None and not is_frozen(parent):
        raise Opaque("an operation inside a body")
    return Contents(_path_to(op))


def _path_to(op: Operation) -> list[Any]:
    """What tells it from the others of its module: a symbol's name, or else a position."""
    parent = parent_of(op)
    if parent is None:
        return []
    name = op.symbol_name
    return [*_path_to(parent), children_of(parent).index(op) if name is None else name]


def _library_contents(value: Any, is_subclassed: bool) -> Contents:
    """A library's own way of pickling knows best which of an object's fields are its state."""
    kind = type(value)
    if package_of(kind.__module__) == "loguru":
        return Contents([])
    if "logging" in sys.modules and isinstance(value, sys.modules["logging"].Logger):
        return Contents([kind, value.name, value.level], (), True)
    if "ctypes" in sys.modules and isinstance(value, sys.modules["ctypes"].CDLL):
        return Contents([kind, vars(value)["_name"]])
    if isinstance(value, _lru_cache_wrapper):
        return Contents([kind, function_of(value)])
    if callable(value) and hasattr(value, "__wrapped__") and not is_subclassed:
        return Contents([kind, value.__wrapped__])
    parts = _memory(value) or _reduced(value)
    return Contents([kind, *parts, *(_fields(value).parts if is_subclassed else ())], (), True)


class Memory(NamedTuple):
    """Stands for the bytes of an array."""

    digest: bytes
    size: int


def _memory(value: Any) -> list[Any]:
    """An array's layout and bytes, which are not copied unless they are scattered."""
    with suppress(Exception):  # each kind of array has its own way of refusing a view
        is_array = isinstance(value, (bytearray, array)) or hasattr(value, "__array_interface__")
        if not (is_array or hasattr(value, "__dlpack__")):
            return []  # other buffers, such as a mapped file, have more state than their bytes
        view = memoryview(value if is_array else value.__array__())
        if "O" not in view.format and not getattr(value, "__dict__", None):
            from hashlib import sha256  # slow to load, but the fastest on large data

            data = view if view.c_contiguous else view.tobytes()
            element = str(getattr(value, "dtype", view.format))  # a format lacks a time's unit
            return [element, view.shape, Memory(sha256(data).digest(), view.nbytes)]
    return []


def _reduced(value: Any) -> list[Any]:
    kind = type(value)
    try:
        reducer = copyreg.dispatch_table.get(kind)
        reduced = value.__reduce_ex__(4) if reducer is None else reducer(value)
    except Exception:
        raise Opaque(f"a `{kind.__qualname__}` object") from None
    if isinstance(reduced, str):
        return [reduced]
    return [list(each) if isinstance(each, Iterator) else each for each in reduced]
