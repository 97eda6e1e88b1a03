"""Watching and steering passes: hooks, actions, dumps, timing, statistics and reproducers."""

from importlib import import_module
from typing import TYPE_CHECKING

from .actions import Action, PassExecution
from .hooks import Instrumentation, PassRun, PipelineRun

if TYPE_CHECKING:
    from .action_log import ActionLogger
    from .action_profile import ActionProfiler
    from .counters import DebugCounter
    from .diffs import diff_ir
    from .dumps import IRPrinter
    from .invariants import InvariantChecker
    from .reproducers.format import ReproducerSettings, take_reproducer_settings
    from .reproducers.recorder import Reproducer
    from .statistics import Statistics
    from .timing import Timing

__all__ = [
    "Action",
    "ActionLogger",
    "ActionProfiler",
    "DebugCounter",
    "IRPrinter",
    "Instrumentation",
    "InvariantChecker",
    "PassExecution",
    "PassRun",
    "PipelineRun",
    "Reproducer",
    "ReproducerSettings",
    "Statistics",
    "Timing",
    "diff_ir",
    "take_reproducer_settings",
]

# Imported on first use, as most runs need none of them.
_HOMES = {
    "ActionLogger": ".action_log",
    "ActionProfiler": ".action_profile",
    "DebugCounter": ".counters",
    "IRPrinter": ".dumps",
    "InvariantChecker": ".invariants",
    "Reproducer": ".reproducers.recorder",
    "ReproducerSettings": ".reproducers.format",
    "Statistics": ".statistics",
    "Timing": ".timing",
    "diff_ir": ".diffs",
    "take_reproducer_settings": ".reproducers.format",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
