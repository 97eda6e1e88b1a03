"""Where code comes from: nestpass, Python or the user; this process or another."""

from __future__ import annotations

import os
import sys
from functools import partial
from importlib import import_module
from typing import Any

from .errors import NeedsCoordinator

OURS = __name__.partition(".")[0]
SCRIPTS = ("__main__", "__mp_main__")

_TOKEN = os.urandom(8)


def this_process() -> tuple[bytes, int]:
    """What no other process has, on any machine."""
    return _TOKEN, os.getpid()


def is_ours(module: object) -> bool:
    return not isinstance(module, str) or module.partition(".")[0] == OURS


def is_foreign(module: object) -> bool:
    """Whether this names a module that is neither ours nor Python's."""
    return not is_ours(module) and str(module).partition(".")[0] not in sys.stdlib_module_names


def owners(item: Any) -> list[Any]:
    """The functions and classes whose code a callable runs."""
    if not isinstance(item, partial):
        return [item if hasattr(item, "__qualname__") else type(item)]
    given = [x for x in (*item.args, *item.keywords.values()) if callable(x)]
    foreign = [x for each in given for x in owners(each) if is_foreign(x.__module__)]
    return owners(item.func) + foreign


def import_again(module: str) -> None:
    """Import in a worker what the coordinator has imported."""
    try:
        import_module(module)
    except Exception as error:
        raise NeedsCoordinator(f"a worker cannot import {module} ({error!r})") from None


def rule_registry() -> Any:
    """The registry of folds and patterns, or `None` while nothing has had to import it."""
    return sys.modules.get(f"{__package__}.rewriting.registry")
