"""The one answer to "which of the user's code does this run depend on?"."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple

from ...ir import Context
from ...ir.core import settings_of
from ..origins import OURS, SCRIPTS, is_foreign, owners, rule_registry, this_process
from ..pipeline import registry
from .modules import file_of


class UserCode:
    """What a run in a context needs besides nestpass, given the `definitions` that it names."""

    def __init__(self, context: Context, definitions: Iterable[Any]) -> None:
        rules = rule_registry()
        self.dialects = settings_of(context)[2]
        self.definitions = _owners([*definitions, *(rules.all_rules() if rules else ())])
        """The functions and classes that it needs: its own, and all folds and patterns."""

    def modules(self) -> set[str]:
        """Those of its definitions and dialects."""
        names = {name for each in self.dialects for name in each.modules}
        return {x for x in names | {each.__module__ for each in self.definitions} if is_foreign(x)}

    @staticmethod
    def plugins() -> set[str]:
        """A plugin that the run does not name may still have changed what it does."""
        plugins = registry.loaded_plugins()
        loaded = sys.modules.copy().items() if plugins else ()
        return {name for name, module in loaded if name in plugins or file_of(module) in plugins}

    @staticmethod
    def nameable() -> list[Any]:
        """The registered passes and pipelines, which a dynamic pipeline may ask for by name."""
        return _owners([each.source for each in registry.user_registrations()])

    def imports(self) -> tuple[str, ...]:
        """All the modules above that a worker can import, in the order that we did."""
        names = self.modules() | self.plugins() | {each.__module__ for each in self.nameable()}
        return tuple(x for x in sys.modules.copy() if x in names and _is_importable(x))

    def registrations(self) -> Registrations:
        passes = {each.name: each.source.__module__ for each in registry.user_registrations()}
        rules = rule_registry()
        return Registrations(this_process(), passes, rules.user_rules() if rules else {})


def _owners(items: list[Any]) -> list[Any]:
    return [each for item in items for each in owners(item)]


def _is_importable(module: str) -> bool:
    return is_foreign(module) and module not in SCRIPTS


def registered_state() -> list[object]:
    """Equal only while a worker that was started earlier has all that is registered here."""
    rules = rule_registry()
    own = [x for x in rules.all_rules() if rules.users_part(x)] if rules else []
    return [*registry.user_registrations(), *own, registry.plugin_versions()]


class Registrations(NamedTuple):
    """For a worker: the module of each pass by its name, and the rules by operation or dialect."""

    origin: tuple[bytes, int]
    passes: dict[str, str]
    rules: dict[str, list[tuple[str, str]]]

    @property
    def are_own(self) -> bool:
        """Whether the worker is a thread of the coordinator's own process."""
        return self.origin == this_process()

    def expect(self) -> None:
        """Have this worker import each when it is first needed, or give its tasks back."""
        registry.expect_passes(self.passes)
        if self.rules or rule_registry():
            import_module(f"{OURS}.engine.rewriting.registry").expect_rules(self.rules)
