"""How the user's own modules reach workers on other machines, as source text."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from typing import TYPE_CHECKING, Any, NamedTuple

from ..origins import SCRIPTS, this_process
from ..pipeline.registry import forget_modules, plugin_versions
from ..user_code.modules import locate, needed_by, walk

if TYPE_CHECKING:
    from .session import Session


class Code(NamedTuple):
    """The modules to import, and the path, package flag and source of each one not installed."""

    origin: tuple[bytes, int]
    imports: tuple[str, ...]
    modules: dict[str, tuple[str, bool, bytes]]


class Shipper:
    """Packs the user's modules, and again only when a run needs others."""

    def __init__(self) -> None:
        self._modules: list[object] | None = None
        self._code = _gather(())

    def pack(self, session: Session) -> bytes:
        """The arguments of `HOST.holding`."""
        imports = session.code.imports()
        modules: list[object] = [sys.modules[name] for name in imports]
        if modules != self._modules:
            self._modules, self._code = modules, _gather(imports)
        return pickle.dumps((self._code, (this_process(), session.expectation.digest)))


def _gather(imports: tuple[str, ...]) -> Code:
    """Collect these modules and all that they import, but for the installed ones."""
    modules: dict[str, tuple[str, bool, bytes]] = {}
    loaded = plugin_versions()  # their files may have been edited since

    def add(name: str) -> list[str]:
        path, folders = place = locate(name)
        if name in SCRIPTS or place.is_installed:
            return []
        if path is None and folders:
            modules[name] = (os.path.join(folders[0], "__init__.py"), True, b"")
        elif path is not None and path.endswith(".py"):
            with suppress(OSError, SyntaxError, ValueError), open(path, "rb") as file:
                modules[name] = (path, bool(folders), loaded.get(name) or file.read())
                return needed_by(name, place, modules[name][2])
        return []

    walk(imports, add)
    return Code(this_process(), imports, dict(sorted(modules.items())))


class _Importer(SourceLoader):
    """Serves a client's modules under the client's paths, so that tracebacks are the same."""

    def __init__(self, code: Code) -> None:
        self.code = code

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.code.modules:
            return None
        loader: Any = self  # the stubs of 3.15 ask for a method that loaders dropped
        return spec_from_loader(name, loader, is_package=self.code.modules[name][1])

    def get_filename(self, name: str) -> str:
        return self.code.modules[name][0]

    def get_data(self, path: str) -> bytes:
        for each, _, source in self.code.modules.values():
            if each == path:
                return source
        raise FileNotFoundError(path)


class _Host:
    """A worker process holds one client's code at a time, as its registries are shared."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._users = 0
        self._importer: _Importer | None = None
        self._state: object = None
        self.generation = 0

    @contextmanager
    def holding(self, code: Code, state: object) -> Iterator[None]:
        """Threads share the variables too, so only those with one `state` run side by side."""

        def is_held() -> bool:
            return self._importer is not None and self._importer.code[1:] == code[1:]

        is_own = code.origin == this_process()
        with self._changed:
            self._changed.wait_for(
                lambda: not self._users or (is_held() and self._state == state) or is_own
            )
            self._state = state
            if not is_held() and not is_own:
                self._unload()
                self._load(code)
            self._users += 1
        try:
            yield
        finally:
            with self._changed:
                self._users -= 1
                self._changed.notify_all()

    def _load(self, code: Code) -> None:
        # A worker that was forked has each plugin as it was then.
        own = plugin_versions()
        _drop({name for name, sent in code.modules.items() if own.get(name) not in (None, sent[2])})
        self._importer = _Importer(code)
        sys.meta_path.insert(0, self._importer)
        try:
            for name in code.imports:
                import_module(name)
        except BaseException:
            self._unload()
            raise

    def _unload(self) -> None:
        """Forget the modules that were sent, and all that they registered."""
        import linecache

        importer, self._importer = self._importer, None
        if importer is None:
            return
        self.generation += 1
        sys.meta_path.remove(importer)
        linecache.clearcache()
        gone = {name for name, x in sys.modules.copy().items() if _loader(x) is importer}
        gone |= {name for name in importer.code.modules if name not in sys.modules}
        _drop(gone)


def _drop(modules: set[str]) -> None:
    for name in modules:
        sys.modules.pop(name, None)
    forget_modules(modules)


def _loader(module: object) -> object:
    return getattr(getattr(module, "__dict__", {}).get("__spec__"), "loader", None)


HOST = _Host()
