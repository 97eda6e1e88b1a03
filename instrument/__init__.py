"""Watching and steering passes: hooks, actions, dumps, timing, statistics and reproducers."""

from .actions import Action, PassExecution
from .hooks import Instrumentation, PassRun, PipelineRun

__all__ = ["Action", "Instrumentation", "PassExecution", "PassRun", "PipelineRun"]
