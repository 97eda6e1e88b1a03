"""A digest of each variable that some code can reach: fields, globals, closures, class attributes.

Only what the code names is followed, as a notebook's other globals may be gigabytes. A library
counts by the names that the user's code takes from it, and by the variables behind them.
"""

from __future__ import annotations

import builtins
import marshal
import os
import re
import sys
from _blake2 import blake2s
from abc import ABCMeta
from collections import deque
from collections.abc import Callable, Collection, Iterable
from enum import EnumType
from functools import _lru_cache_wrapper, cached_property, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any
from weakref import ProxyTypes

from ...ir import Attribute, Operation
from ..origins import SCRIPTS, is_foreign, is_ours
from ..pipeline.passes import Pass, initial_state_of
from ..pipeline.registry import PLUGIN_PREFIX, claims_scratch, user_registrations
from . import libraries
from .effects import UNAUDITED, unaudited_effect
from .modules import locate, package_of
from .names import Names, absolute, names_in
from .values import (
    MISSING,
    PLAIN,
    Memory,
    Opaque,
    Variable,
    annotations_of,
    contents_of,
    dataclass_fields,
    effect_of_using,
    is_in_run,
    is_lock,
    virtual_subclasses,
)

if TYPE_CHECKING:
    from .uses import Uses

# With these, code reaches variables whose names it does not spell out.
_ANY_GLOBAL = frozenset(["globals", "eval", "exec"])
_ANY_ATTRIBUTE = frozenset(["getattr", "setattr", "vars", "__dict__", "attrgetter"])
_ANY_MODULE = frozenset(["import_module", "__import__", "modules"])
_READS_ANNOTATIONS = frozenset(
    "__annotations__ __dataclass_fields__ fields get_annotations get_type_hints signature".split()
)
# The rest of these modules is the state of the process, which `process_state.py` covers.
_PROCESS_MODULES = {"sys": ("argv",), "os": UNAUDITED, "warnings": (), "builtins": ()}
# Python sets these for itself, and they may differ between processes that run the same code.
_MACHINERY = frozenset(
    """
    __builtins__ __cached__ __dict__ __loader__ __module__ __name__ __package__ __path__ __spec__
    __weakref__
    """.split()
)
_CLASS_INTERNALS = ("_abc_impl", "_options")
_ANNOTATERS = ("__annotate__", "__annotate_func__")  # from Python 3.14; they do not pickle
_CONSTANTS = ("Ellipsis", "NotImplemented")
_BYTES_PER_VALUE = 2000  # what can be hashed in the time that it takes to describe one value

Objects = dict[int, tuple[object, str]]


class Snapshot:
    """`packages` count as the user's even if they are installed, as they define the passes.

    With `skips_scratch`, passes that claim their state to be scratch are left out. With
    `known` objects, those count by their names alone, as do functions, classes and modules.
    """

    def __init__(
        self,
        roots: Iterable[object],
        packages: Collection[str],
        skips_scratch: bool,
        known: Objects | None = None,
    ) -> None:
        self.digests: dict[str, bytes] = {}
        """By what the log calls each variable."""
        self.variables: list[Variable] = []
        self.objects: Objects = {}
        """By id, all but plain values and tuples, each with a name that any process gives it."""
        self.own_objects: list[Any] = []
        """Those that are reached without following the code of libraries."""
        self.mutable: set[object] = set()
        """What might carry state between passes: ids of objects, and of holders with a key."""
        self.reached: set[object] = set()
        """The same of all objects and variables."""
        self.shared: dict[int, object] = {}
        """By id, the objects that are reached other than through the fields of a pass."""
        self.views: list[Collection[Any]] = []
        self.getters: list[Callable[[], object]] = []
        self.volatile: list[tuple[Callable[[], list[Any]], list[Any]]] = []
        """For each value that can change with no sign in the `views` and `getters`: what takes it
        apart, and what that gave."""
        self.namespaces: list[dict[str, Any]] = []
        """Those of modules in which a new variable would count."""
        self.is_elusive = False
        """Whether the code may make a change that shows in none of these four."""
        self.opaque = ""
        """In words, the first value whose state cannot be read."""
        self.unseen = ""
        """In words, the first code that may keep state where no snapshot can look."""
        self.effect = ""
        """In words, something that the code may do outside Python, and that no hook can stop."""
        self.order = ""
        """In words, something that the code reads, and that follows from this process's hashes."""
        self.size = 0
        """The work of taking it, as a number of bytes to hash."""
        self.scratch: list[object] = []
        """The passes that claim it."""
        self.memos: list[Any] = []
        self.functions: list[FunctionType] = []
        self.definitions: list[Any] = []
        """The user's functions and classes."""
        self.modules: dict[str, ModuleType] = {}
        """Those of the user that are reached as values."""
        self.packages: set[str] = set()
        """The top-level names of all else that the code uses, Python's own included."""
        self.borrowed: set[str] = set()
        """The full names of the functions and classes that it takes from those."""
        self.words: set[str] = set()
        """All the globals and attributes that the user's code names."""
        self.assigned: set[str] = set()
        self.globals: set[str] = set()
        self.strings: set[str] = set()
        self.codes: set[CodeType] = set()
        self.has_locks = self.holds_ir = self.holds_known = False
        if known is None:
            _Walker(self, packages, skips_scratch).run(tuple(roots))
        else:
            _ValueWalker(self, packages, known).run(tuple(roots))
        self.digest = blake2s(marshal.dumps(sorted(self.digests.items()), 2)).digest()

    @property
    def stays_here(self) -> bool:
        """Whether the code can have no cache and no other process, and so is not worth tracing."""
        return bool(self.opaque) and not self.has_locks

    @cached_property
    def uses(self) -> Uses:
        from .uses import Uses

        return Uses(self.functions, self.variables, self.own_objects)


def state_of(value: object, packages: Collection[str], within: Snapshot | None = None) -> Snapshot:
    """Of an object, without the code that it leads to, or what it shares with another snapshot."""
    return Snapshot([value], packages, False, {} if within is None else within.objects)


def difference(old: dict[str, bytes], new: dict[str, bytes]) -> str:
    """A variable whose digests differ, or else one that only one side has."""
    changed = [name for name in old if new.get(name, old[name]) != old[name]]
    return next(iter(changed + [name for name in old | new if (name in old) != (name in new)]), "")


class _Walker:
    """Describes one variable after another. Functions, classes and passes lead to more of them."""

    def __init__(self, snapshot: Snapshot, packages: Collection[str], skips_scratch: bool) -> None:
        self._made = snapshot
        self._packages = packages
        self._skips_scratch = skips_scratch
        self._pending: deque[tuple[str, object, bool]] = deque()
        self._seen = snapshot.objects
        self._sets: list[tuple[str, Collection[object]]] = []  # each with its variable
        self._names: dict[str, int] = {}
        self._followed: dict[tuple[int, str | int], bool] = {}  # whether each is a constant
        self._attributes: set[str] = set()
        self._owners: dict[object, bool] = {}
        self._passed: set[str] = set()
        self._aliases: dict[int, set[str]] = {}  # the names under which each module was found
        self._borrowed: list[Any] = []
        self._is_in_library = False

    def run(self, roots: tuple[object, ...]) -> None:
        made = self._made
        self._add("the pipeline", roots, True)
        has_registry = False
        while self._pending:
            self._describe_pending()
            if not has_registry and "run_pipeline" in made.words:
                has_registry = True
                self._add("the registered passes", self._nameable())
            for module in list(made.modules.values()):
                self._follow_members(module)
            for definition in made.definitions:
                if isinstance(definition, type):
                    self._follow_special(definition)
                if not _READS_ANNOTATIONS.isdisjoint(made.words):
                    self._follow_annotations(definition)
        made.own_objects = [each for each, _ in self._seen.values()]
        self._describe_orders()
        self._describe_libraries()
        made.namespaces += [vars(each) for each in made.modules.values()]
        made.is_elusive = _may_write_unseen(made)
        made.effect = made.effect or unaudited_effect(made.borrowed, made.words)
        followed = self._followed.items()
        made.reached = {*self._seen, *self._followed}
        made.mutable |= {
            x for x, is_constant in followed if not is_constant or x[1] in made.assigned
        }

    def _follow_members(self, module: ModuleType) -> None:
        """All of them count if the module is handed to code that may read any."""
        aliases = {module.__name__.rpartition(".")[2], *self._aliases.get(id(module), ())}
        takes_all = bool(_ANY_ATTRIBUTE & self._made.words or aliases & self._passed)
        for name in sorted(vars(module)):
            is_named = name in self._attributes or name == "__getattr__"
            if is_named or (takes_all and not _is_special(name)):
                self._follow_global(vars(module), name)

    def _follow_special(self, kind: type) -> None:
        """What Python keeps about a class counts only if the code asks for it."""
        for key in sorted(self._attributes & {*vars(kind), "__subclasses__"} - _MACHINERY):
            if _is_special(key) and (id(kind), key) not in self._followed:
                self._followed[id(kind), key] = True
                value = vars(kind)[key] if key in vars(kind) else type.__subclasses__(kind)
                self._add(f"`{kind.__qualname__}.{key}`", value)

    def _follow_annotations(self, definition: Any) -> None:
        """One that is a string may be evaluated, and so names globals."""
        if (id(definition), "annotations") not in self._followed:
            self._followed[id(definition), "annotations"] = True
            found = annotations_of(definition)
            self._add(f"the annotations of `{self._seen[id(definition)][1]}`", found)
            home = getattr(sys.modules.get(definition.__module__), "__dict__", {})
            space = getattr(definition, "__globals__", home)
            for word in re.findall(r"\w+", " ".join([x for _, x in found if isinstance(x, str)])):
                self._attributes.add(word)
                if word in space:
                    self._follow_global(space, word)

    def _describe_libraries(self) -> None:
        """Workers are not sent these values, as more of the library's state may go with them."""
        made, reached, self._is_in_library = self._made, libraries.Libraries(), True
        while found := reached.follow(self._borrowed, made.words):
            for name, get in sorted(found.items()):
                made.getters.append(get)
                # Where some of the state is unseen anyway, only plain settings are worth the look.
                if not reached.unseen or libraries.is_data(get()):
                    self._add(f"`{name}`", get())
            self._describe_pending()
        packages = made.packages | reached.packages
        made.unseen = made.unseen or reached.unseen
        if not made.unseen and libraries.calls_c(packages):
            made.unseen = "it calls C code"
        known = libraries.known_settings(packages)
        if known:
            made.volatile.append((lambda: [libraries.known_settings(packages)], [known]))
        for name, settings in known.items():
            self._add(f"the settings of `{name}`", settings)
        made.getters.append(libraries.count_context_variables)
        for variable in libraries.context_variables(made.packages):
            made.getters.append(partial(variable.get, None))
            self._add(f"context variable `{variable.name}`", variable.get())
        self._describe_pending()

    def _describe_orders(self) -> None:
        """Each process hashes strings in its own way, which counts only if the code can tell."""
        made = self._made
        assumes_all = self._skips_scratch and made.stays_here
        if self._sets and made.functions:
            for label, items in self._sets:
                if assumes_all or id(items) in made.uses.ordered_sets:
                    made.order = f"the order of a set in {label}"
                    self._add(made.order, tuple(items))
        has_sets = any(names_in(each.__code__).has_sets for each in made.functions)
        may_hash = has_sets or made.words & {"hash", "__hash__"}
        if may_hash and (assumes_all or made.uses.reads_hashes()):
            made.order = "`hash`, or the order of a set in the code"
            self._add(made.order, hash("any string"))
        self._describe_pending()

    def _describe_pending(self) -> None:
        while self._pending:
            self._describe(*self._pending.popleft())

    def _nameable(self) -> list[object]:
        """The user's passes and pipelines, which the text of a dynamic pipeline can name."""
        found = sorted(user_registrations(), key=lambda each: each.name)
        self._made.scratch += [each.source for each in found if each.scratch]
        return [each.source for each in found if not (each.scratch and self._skips_scratch)]

    def _is_users(self, module: object) -> bool:
        if module not in self._owners:
            package = package_of(module)
            is_library = (
                is_foreign(module) and package in sys.modules and locate(package).is_library
            )
            is_own = package in self._packages or package in SCRIPTS or not is_library
            self._owners[module] = is_foreign(module) and is_own
        return self._owners[module]

    def _unique(self, name: str) -> str:
        self._names[name] = number = self._names.get(name, 0) + 1
        return name if number == 1 else f"{name} ({number})"

    def _add(self, label: str, value: object, is_field: bool = False) -> None:
        self._pending.append((self._unique(label), value, is_field))

    def _describe(self, label: str, value: object, is_field: bool) -> None:
        made, hasher, pending, number = self._made, blake2s(), [value], 0
        while pending:
            item = pending.pop()
            kind, parts = type(item), list[Any]()
            if kind in PLAIN:
                token: Any = [item]
            elif id(item) in self._seen:
                token = self._seen[id(item)][1]
            elif kind in ProxyTypes:
                made.opaque, token = made.opaque or f"{label} holds a weak proxy", None
            elif (name := self._enter(item)) is not None:
                self._seen[id(item)], token = (item, name), name
            else:
                if kind is not tuple:  # whether equal tuples are one object is up to the compiler
                    number += 1
                    self._seen[id(item)] = (item, f"{label} #{number}")
                parts = self._parts(item, label)
                token = (kind.__name__, len(parts))
            if not is_field and kind not in PLAIN:
                made.shared[id(item)] = item
            if PLAIN.issuperset(map(type, parts)):
                token = (token, parts)
            else:
                pending += reversed(parts)
            data = marshal.dumps(token, 2)
            made.size += len(data) + _BYTES_PER_VALUE
            hasher.update(data)
        made.digests[label] = hasher.digest()

    def _parts(self, item: Any, label: str) -> list[Any]:
        made = self._made
        made.has_locks |= is_lock(item)
        made.effect = made.effect or effect_of_using(item)
        if isinstance(item, Memory):
            made.size += item.size
        elif isinstance(item, (set, frozenset)):
            self._sets.append((label, item))
        elif isinstance(item, Operation) and not item.is_erased:
            made.holds_ir |= is_in_run(item)
        elif isinstance(item, _lru_cache_wrapper):
            is_own = self._is_users(item.__module__)
            if is_own or not (self._is_in_library or is_ours(item.__module__)):
                made.memos.append(item)
        elif type(item) is BuiltinFunctionType and item.__self__ is sys.modules.get(os.name):
            made.borrowed.add(f"os.{item.__name__}")
        try:
            parts, views, is_volatile = contents_of(item, self._is_users)
        except (KeyError, RuntimeError):
            raise  # another thread is changing it, which a `Watch` expects
        except Exception as error:
            what = error if isinstance(error, Opaque) else f"a `{type(item).__name__}` object"
            made.opaque = made.opaque or f"{label} holds {what}"
            return []
        made.views += views
        if is_volatile:
            made.volatile.append((partial(_parts_of, item, self._is_users), parts))
        if views:
            made.mutable.add(id(item))
        return parts

    def _enter(self, item: Any) -> str | None:
        """The name of what is code, a module or a pass, whose variables are described later."""
        if isinstance(item, Pass):
            return self._enter_pass(item)
        if isinstance(item, ModuleType):
            name = vars(item).get("__name__", "")
            if self._is_users(name):
                self._made.modules[name] = item
            else:
                self._made.packages.add(package_of(name))
            return f"module {_title(vars(item))}"
        if item is os.environ:
            return "the environment"
        if callable(item) and libraries.is_compiled(item):
            name = getattr(item, "__name__", type(item).__name__)
            self._made.unseen = self._made.unseen or f"`{item.__module__}.{name}` is compiled code"
        if isinstance(item, FunctionType) and self._is_users(item.__globals__.get("__name__")):
            return self._enter_function(item)
        if isinstance(item, type) and self._is_users(item.__module__):
            return self._enter_class(item)
        path = getattr(item, "__qualname__", None) if callable(item) else None
        if not isinstance(path, str):
            return None
        module = getattr(item, "__module__", None)
        if not isinstance(module, str) or self._is_users(module):
            return self._enter_wrapper(item) if isinstance(item, FunctionType) else None
        self._made.packages.add(package_of(module))
        if libraries.is_followed(module):
            self._borrowed.append(item)
        found: object = sys.modules.get(module)
        for name in path.split("."):
            found = vars(found).get(name) if isinstance(found, (type, ModuleType)) else None
        is_bound = not isinstance(getattr(item, "__self__", sys), ModuleType | None)
        if isinstance(item, type) or (found is item and not is_bound and module != os.name):
            self._made.borrowed.add(f"{module}.{path}")
            return f"{module}.{path}"
        return self._enter_wrapper(item) if isinstance(item, FunctionType) else None

    def _enter_pass(self, instance: Pass) -> str:
        name, is_scratch = self._unique(f"pass '{instance.name}'"), claims_scratch(instance)
        self._made.scratch += [instance] * is_scratch
        if is_scratch and self._skips_scratch:
            return name
        self._add(f"the class of {name}", type(instance))
        if is_scratch or is_ours(type(instance).__module__):
            fields = initial_state_of(instance)  # each copy builds the rest for itself
        else:
            fields = {key: x for key, x in vars(instance).items() if key != "_initialized"}
            slots = [x for base in type(instance).__mro__ for x in vars(base).get("__slots__", ())]
            fields |= {key: getattr(instance, key, MISSING) for key in slots}
            self._made.getters += [partial(getattr, instance, key, MISSING) for key in slots]
            self._made.views += [vars(instance).keys(), vars(instance).values()]
            self._made.mutable.add(id(instance))
        for key in sorted(fields):
            self._add(f"`self.{key}` of {name}", fields[key], True)
        return name

    def _enter_class(self, kind: type) -> str:
        name = self._unique(kind.__qualname__)
        self._made.definitions.append(kind)
        self._made.views.append(vars(kind).values())
        self._add(f"the bases of `{name}`", (type(kind), *kind.__bases__))
        if registered := virtual_subclasses(kind):
            self._add(f"the classes registered with `{name}`", registered)
        if fields := dataclass_fields(kind):
            self._add(f"the fields of `{name}`", fields)
        for key, value in sorted(vars(kind).items()):
            is_internal = key in _CLASS_INTERNALS or (isinstance(kind, EnumType) and key[-1] == "_")
            is_code = isinstance(value, (FunctionType, staticmethod, classmethod, property))
            if (is_code and key not in _ANNOTATERS) or not (is_internal or _is_special(key)):
                self._follow(f"`{name}.{key}`", Variable(kind, key, value), kind)
        return name

    def _enter_function(self, function: FunctionType) -> str:
        made, code, space = self._made, function.__code__, function.__globals__
        name, names = self._unique(code.co_qualname), names_in(code)
        made.definitions.append(function)
        made.functions.append(function)
        made.words.update(names.globals, names.attributes)
        made.globals.update(names.globals)
        made.strings |= names.strings
        made.codes.update(names.codes)
        self._attributes |= names.attributes
        self._passed |= names.passed
        made.assigned |= names.assigned
        self._add(f"the code of `{name}`", names.digest)
        for key in ("__defaults__", "__kwdefaults__"):
            if getattr(function, key):
                variable = Variable(function, key, getattr(function, key))
                self._follow(f"a default argument of `{name}`", variable, function)
        made.views.append(vars(function).values())
        for key, value in vars(function).items():
            if key == "__wrapped__" or not _is_special(key):
                self._follow(f"`{name}.{key}`", Variable(function, key, value), function)
        held = self._follow_cells(function, name, lambda value: True)
        takes_all = not _ANY_GLOBAL.isdisjoint(names.globals)
        made.namespaces += [space] * takes_all
        for key in [
            *names.globals,
            *(x for x in sorted(space) if takes_all and not _is_special(x)),
        ]:
            held[key] = self._follow_global(space, key)
        self._follow_modules(names, space, held)
        return name

    def _enter_wrapper(self, function: FunctionType) -> str:
        """A function that a library has made, perhaps around one of the user's."""
        name = self._unique(f"{function.__qualname__} ({function.__code__.co_qualname})")
        module = function.__globals__.get("__name__")
        self._made.packages.add(package_of(module))
        extras = [vars(function).get(key) for key in ("__wrapped__", "registry")]
        self._add(f"what `{name}` wraps", (*extras, function.__defaults__))
        # Python's own wrappers hold nothing else but memos and locks.
        is_standard = not is_ours(module) and not is_foreign(module)
        self._follow_cells(
            function, name, lambda x: not is_standard or isinstance(x, (FunctionType, partial))
        )
        return name

    def _follow_cells(
        self, function: FunctionType, name: str, counts: Callable[[object], bool]
    ) -> dict[str, object]:
        values = {}
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for number, (key, cell) in enumerate(cells):
            values[key] = value = libraries.held_by(cell)
            if counts(value):
                self._made.getters.append(partial(libraries.held_by, cell))
                self._made.variables.append(Variable(function, number, value))
                self._followed[id(cell), key] = _is_constant(value)
                self._add(f"`{key}` in the closure of `{name}`", value)
        return values

    def _follow(self, label: str, variable: Variable, home: object) -> None:
        self._followed[id(home), variable.key] = _is_constant(variable.value)
        self._made.variables.append(variable)
        self._add(label, variable.value)

    def _follow_global(self, space: dict[str, Any], key: str) -> object:
        value = space.get(key, MISSING)
        if value is MISSING and _is_added_builtin(key):
            self._follow_global(vars(builtins), key)
        elif value is MISSING and key not in vars(builtins):
            self._made.getters.append(partial(vars(builtins).get, key))
        if (id(space), key) not in self._followed and key not in _MACHINERY:
            if isinstance(value, ModuleType):
                self._aliases.setdefault(id(value), set()).add(key)
            self._made.getters.append(partial(space.get, key, MISSING))
            module = sys.modules.get(space.get("__name__", ""))
            holder = module if getattr(module, "__dict__", None) is space else None
            self._follow(f"`{_title(space)}{key}`", Variable(holder, key, value), space)
        return value

    def _follow_modules(self, names: Names, space: dict[str, Any], held: dict[str, object]) -> None:
        """What one function imports, and takes from the libraries that it holds."""
        package = space.get("__package__") or ""
        imported = [absolute(name, level, package) for name, level in names.imports]
        imported += [package_of(name) for name in imported]
        if not _ANY_MODULE.isdisjoint([*names.globals, *names.attributes]):
            loaded = [x for x in sorted(sys.modules.copy()) if x in names.strings]
            imported += loaded or [x for x in sorted(sys.modules.copy()) if self._is_users(x)]
        self._made.packages.update([package_of(x) for x in imported if not self._is_users(x)])
        found = [*held.items(), *[("", sys.modules.get(x)) for x in imported]]
        modules = [(path, x) for path, x in found if type(x) is ModuleType]
        for path, module in modules:
            name, inner = module.__name__, vars(module)
            if self._is_users(name):
                self._made.modules[name] = module
            elif not is_ours(name):
                keys = _PROCESS_MODULES.get(name, inner)
                taken = names.taken_from(path)
                for key in sorted([x for x in taken or names.attributes if x in keys]):
                    if type(value := inner[key]) is not ModuleType:
                        self._follow_global(inner, key)
                    elif (entry := (f"{path}.{key}" if taken else "", value)) not in modules:
                        modules.append(entry)


class _ValueWalker(_Walker):
    """Describes objects, and does not follow their code, but for closures."""

    def __init__(self, snapshot: Snapshot, packages: Collection[str], known: Objects) -> None:
        super().__init__(snapshot, packages, False)
        self._known = known

    def _describe_libraries(self) -> None:
        """Do nothing, as only code leads to libraries."""

    def _enter(self, item: Any) -> str | None:
        if isinstance(item, FunctionType):
            self._follow_cells(item, item.__qualname__, lambda value: True)
        if isinstance(item, (FunctionType, type, ModuleType)):
            return item.__name__
        if id(item) in self._known and not isinstance(item, (Attribute, Operation)):
            self._made.holds_known = True
            return self._known[id(item)][1]
        return "the environment" if item is os.environ else None


def _may_write_unseen(made: Snapshot) -> bool:
    """Whether the code may change what Python itself keeps, such as an object's class."""
    assigned = made.assigned | made.strings if "setattr" in made.words else made.assigned
    if "default_factory" in assigned or any(map(_is_special, assigned)):
        return True
    has_abstract = any(isinstance(each, ABCMeta) for each in made.definitions)
    return "__subclasses__" in made.words or (has_abstract and "register" in made.words)


def _parts_of(value: object, is_users: Callable[[object], bool]) -> list[Any]:
    return contents_of(value, is_users).parts


def _title(space: dict[str, Any]) -> str:
    """What goes before the name of a global. It must not depend on where a plugin's file is."""
    name = str(space.get("__name__"))
    return "" if name in SCRIPTS or name.startswith(PLUGIN_PREFIX) else f"{name}."


def _is_added_builtin(name: str) -> bool:
    """Whether a program has put it among Python's own names, as `gettext.install` does."""
    value = vars(builtins).get(name, MISSING)
    is_own = getattr(value, "__module__", None) in ("builtins", "_io", "io", "_sitebuiltins")
    return not (value is MISSING or is_own or _is_special(name) or name in _CONSTANTS)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_constant(value: object) -> bool:
    if type(value) in ProxyTypes:
        return False
    if isinstance(value, (tuple, frozenset)):
        return all(map(_is_constant, value))
    is_code = callable(value) or hasattr(type(value), "__get__") or isinstance(value, ModuleType)
    return type(value) in PLAIN or value is MISSING or is_code or is_ours(type(value).__module__)
