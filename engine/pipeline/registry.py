"""Passes and pipelines by name, and the plugins that register them."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Container
from copy import copy
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ...ir import Interface, Trait
from ...ir.core.context import forget_dialects
from ..errors import NeedsCoordinator, PipelineError
from ..origins import OURS, import_again, rule_registry
from .options import Option
from .passes import FunctionPass, Pass, resolve_annotation

if TYPE_CHECKING:
    from .container import OpPassManager

F = TypeVar("F", bound=Callable[..., Any])

PerChild = bool | Callable[[Any], bool]

_STOCK = f"{OURS}.passes"
_ENTRY_POINTS = "nestpass.plugins"
PLUGIN_PREFIX = "nestpass_plugin_"  # of a file that cannot be imported under its own name
_MODULE_FACTS = ("__file__", "__package__", "__loader__", "__path__")
NAME = re.compile(r"[\w.$-]+")


class Registration:
    """A pass or pipeline that text can name. `add` puts it in a manager, given option values."""

    def __init__(
        self,
        name: str,
        source: Any,
        options: dict[str, Option],
        add: Callable[[OpPassManager, dict[str, Any]], object],
        per_child: PerChild = False,
        scratch: bool = False,
    ) -> None:
        self.per_child = per_child
        self.scratch = scratch
        self.name = name
        self.source = source
        self.options = options
        self.add = add
        self.summary = (source.__doc__ or "").strip().partition("\n")[0]


_REGISTERED: dict[str, Registration] = {}
_PLUGINS: dict[str, tuple[str, bytes | None]] = {}  # the module of each, and what its file held
_EXPECTED: dict[str, str] = {}  # in a worker: the module of each pass that the coordinator has


def _registrations() -> list[Registration]:
    """A copy, as another thread may import a pass at any time."""
    return list(_REGISTERED.copy().values())


def _register(registration: Registration) -> None:
    name, source = registration.name, registration.source
    if not NAME.fullmatch(name):
        raise PipelineError(f"{name!r} cannot name a pass: use letters, digits and dashes")
    taken = _REGISTERED.get(name)
    # The same definition may run again, as in a notebook.
    if taken is not None and taken.source.__module__ != source.__module__:
        raise PipelineError(f"'{name}' is registered already, by {taken.source.__module__}")
    if not source.__module__.startswith(_STOCK + ".") and _stock_module(name):
        raise PipelineError(f"'{name}' is the name of a stock pass")
    _REGISTERED[name] = registration


@overload
def register_pass(target: F, /) -> F: ...
@overload
def register_pass(
    *,
    name: str = "",
    anchor: str | Trait | type[Interface] | None = None,
    per_child: PerChild = False,
    scratch: bool = False,
) -> Callable[[F], F]: ...
def register_pass(
    target: Any = None,
    /,
    *,
    name: str = "",
    anchor: Any = None,
    per_child: PerChild = False,
    scratch: bool = False,
) -> Any:
    """Let pipeline text name a `Pass` subclass, or a function `(op, state)`.

    A function takes its own name, with dashes; `name` and `anchor` are for functions.

    `per_child` claims that running the pass on a module equals running it on each isolated child,
    and then on what is left, so that it can run in parallel without being nested. If that
    depends on its options, give a function that takes the pass.

    `scratch` claims that nothing which the pass leaves on `self` or in a global matters to another
    anchor or to the caller, so that it can run in parallel although it changes those.
    """
    if target is None:
        return partial(
            register_pass, name=name, anchor=anchor, per_child=per_child, scratch=scratch
        )
    if not isinstance(target, type):
        name = FunctionPass(target, name).name
        _register(
            Registration(
                name,
                target,
                {},
                lambda to, _: to.add(FunctionPass(target, name, anchor)),
                per_child,
                scratch,
            )
        )
    elif issubclass(target, Pass) and not name and anchor is None:
        _register(
            Registration(
                target.name,
                target,
                target._options,
                lambda to, x: to.add(target(**x)),
                per_child,
                scratch,
            )
        )
    else:
        raise TypeError("register a subclass of `Pass`, which sets its own `name` and `anchor`")
    return target


def register_pipeline(name: str) -> Callable[[F], F]:
    """Let pipeline text name a function that fills an `OpPassManager`.

    Its annotated keyword-only parameters are the pipeline's options.
    """

    def register(build: F) -> F:
        options = {}
        for field, default in (build.__kwdefaults__ or {}).items():
            annotation = build.__annotations__.get(field, type(default))
            resolved = resolve_annotation(annotation, build.__module__, {})
            options[field] = Option(field, resolved, default)

        def add(manager: OpPassManager, values: dict[str, Any]) -> None:
            build(manager, **{field: each.default for field, each in options.items()} | values)

        _register(Registration(name, build, options, add))
        return build

    return register


def _stock_module(name: str) -> str:
    from importlib.util import find_spec

    module = f"{_STOCK}.{name.replace('-', '_')}"
    return module if re.fullmatch("[a-z][a-z0-9-]*", name) and find_spec(module) else ""


def find(name: str) -> Registration | None:
    """Look a name up, importing a stock pass or the installed plugins if it takes that."""
    if name not in _REGISTERED:
        module = _stock_module(name)
        if module:
            import_module(module)
        elif name in _EXPECTED:
            import_again(_EXPECTED[name])
            if name not in _REGISTERED:
                raise NeedsCoordinator(f"a worker has no pass '{name}', from {_EXPECTED[name]}")
        else:
            _load_installed_plugins()
    return _REGISTERED.get(name)


def expect_passes(modules: dict[str, str]) -> None:
    _EXPECTED.update(modules)


def everything() -> list[Registration]:
    from pkgutil import iter_modules

    for module in iter_modules(import_module(_STOCK).__path__):
        import_module(f"{_STOCK}.{module.name}")
    _load_installed_plugins()
    return sorted(_registrations(), key=lambda each: each.name)


def describe_passes() -> str:
    """A table of every pass and pipeline that text can name, with their options."""
    rows = []
    for each in everything():
        rows.append(f"  {'--' + each.name:<38} - {each.summary}")
        for option in sorted(each.options.values(), key=lambda option: option.name):
            default = option.write(option.default).partition("=")[2]
            help = f"{option.help} (default: {default})".strip() if default else option.help
            rows.append(f"    {option.name + '=' + option.type_text:<36} - {help}".rstrip(" -"))
    return "Passes:\n" + "\n".join(rows)


def _load_installed_plugins() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group=_ENTRY_POINTS):
        load_plugin(entry.module)


def load_plugin(plugin: str | os.PathLike[str]) -> None:
    """Import a Python file, or a module by name, for the passes and dialects that it registers.

    If its file has been edited since it was loaded, the new code takes the place of the old.
    """
    plugin = os.fspath(plugin)
    is_file = plugin.endswith(".py") or os.sep in plugin or os.path.isfile(plugin)
    plugin = os.path.abspath(plugin) if is_file else plugin
    if is_file and plugin not in _PLUGINS and not os.path.isfile(plugin):
        raise PipelineError(f"cannot load plugin '{plugin}': no such file")
    try:
        if plugin in _PLUGINS:
            name, content = _PLUGINS[plugin]
            if _content_of(name) in (content, None):
                return
            _PLUGINS[plugin] = (name, None)  # if this fails, no version of the file is loaded
            _run_again(name)
        else:
            name = _import_file(plugin) if is_file else import_module(plugin).__name__
    except Exception as error:
        import traceback

        frames = traceback.extract_tb(error.__traceback__)
        where = "".join(f" ({x.filename}:{x.lineno})" for x in frames if x.filename == plugin)
        problem = f"{type(error).__name__}: {error}{where}"
        raise PipelineError(f"cannot load plugin '{plugin}': {problem}") from error
    _PLUGINS[plugin] = (name, _content_of(name))


def _content_of(module: str) -> bytes | None:
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    if path.endswith((".pyc", ".so", ".pyd")) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _run_again(name: str) -> None:
    """Run a plugin again from its source, as Python's bytecode cache can miss a very recent
    edit."""
    old = sys.modules[name]
    code = compile(_content_of(name) or b"", str(old.__file__), "exec", dont_inherit=True)
    forget_modules({name})
    new = sys.modules[name] = ModuleType(name)
    vars(new).update({key: x for key, x in vars(old).items() if key in _MODULE_FACTS})
    new.__spec__ = copy(old.__spec__)
    exec(code, vars(new))


def _import_file(path: str) -> str:
    from importlib.machinery import SourceFileLoader
    from importlib.util import find_spec, module_from_spec, spec_from_file_location
    from zlib import crc32

    # The plugin may import its neighbours, and they may import it under its own name.
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    name = os.path.splitext(os.path.basename(path))[0]
    spec = find_spec(name) if name.isidentifier() and name != "__main__" else None
    if spec is not None and spec.origin == path:
        return import_module(name).__name__
    name = f"{PLUGIN_PREFIX}{crc32(os.fsencode(path)):08x}"
    loader: Any = SourceFileLoader(name, path)  # the stubs of 3.15 ask for a method that it dropped
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name


def loaded_plugins() -> list[str]:
    return list(_PLUGINS)


def plugin_versions() -> dict[str, bytes | None]:
    """By module, the source of each plugin as it was last loaded, if that is known."""
    return dict(_PLUGINS.copy().values())


def forget_modules(names: Container[str]) -> None:
    """Undo all that the import of these modules has registered."""
    for each in _registrations():
        if each.source.__module__ in names:
            del _REGISTERED[each.name]
    forget_dialects(names)
    if (rules := rule_registry()) is not None:
        rules.forget_rules(names)


def user_registrations() -> list[Registration]:
    """What a worker that was started earlier might not know."""
    return [x for x in _registrations() if not x.source.__module__.startswith(_STOCK + ".")]


def _own_registration(instance: Pass) -> Registration | None:
    """A subclass of a registered pass does not inherit its claims."""
    found = _REGISTERED.get(instance.name)
    source = instance._function if isinstance(instance, FunctionPass) else type(instance)
    return found if found is not None and found.source is source else None


def claims_per_child(instance: Pass) -> bool:
    found = _own_registration(instance)
    if found is None:
        return False
    return bool(found.per_child(instance)) if callable(found.per_child) else found.per_child


def claims_scratch(instance: Pass) -> bool:
    found = _own_registration(instance)
    return found is not None and found.scratch


def registration_of(function: object) -> Registration | None:
    return next((each for each in _registrations() if each.source is function), None)
