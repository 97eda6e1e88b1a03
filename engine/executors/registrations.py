"""What the user has registered in the coordinator, which a worker may never have imported."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from .. import registry

_RULES = __name__.rsplit(".", 2)[0] + ".rewriting.registry"
_TOKEN = os.urandom(8)


class Registrations(NamedTuple):
    """The module of each pass by its name, and the user's rules by operation or dialect."""

    origin: tuple[bytes, int]
    passes: dict[str, str]
    rules: dict[str, list[tuple[str, str]]]

    @staticmethod
    def here() -> Registrations:
        passes = {each.name: each.source.__module__ for each in registry.user_registrations()}
        rules = sys.modules[_RULES].user_rules() if _RULES in sys.modules else {}
        return Registrations((_TOKEN, os.getpid()), passes, rules)

    def expect(self) -> None:
        """Have this worker import each when it is first needed, or give its tasks back."""
        if self.origin == (_TOKEN, os.getpid()):  # a cluster in the client's own process
            return
        registry.expect_passes(self.passes)
        if self.rules or _RULES in sys.modules:
            from ..rewriting.registry import expect_rules

            expect_rules(self.rules)
