"""Passes, pipelines, analyses, rewriting, and the executors that run them in parallel."""

from .analyses.manager import AnalysisManager
from .errors import PassFailure, PipelineError
from .manager import PassManager
from .options import option
from .passes import OpInfo, Pass
from .pipeline import OpPassManager
from .registry import describe_passes, load_plugin, register_pass, register_pipeline
from .state import PassState

__all__ = [
    "AnalysisManager",
    "OpInfo",
    "OpPassManager",
    "Pass",
    "PassFailure",
    "PassManager",
    "PassState",
    "PipelineError",
    "describe_passes",
    "load_plugin",
    "option",
    "register_pass",
    "register_pipeline",
]
