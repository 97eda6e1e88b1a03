"""Passes, pipelines, analyses, rewriting, and the executors that run them in parallel."""

from importlib import import_module
from typing import TYPE_CHECKING

from .analyses.manager import AnalysisManager
from .batch.files import FileError, Translation
from .errors import ClusterError, PassFailure, PipelineError
from .manager import PassManager
from .pipeline.container import OpPassManager
from .pipeline.options import option
from .pipeline.passes import OpInfo, Pass
from .pipeline.registry import describe_passes, load_plugin, register_pass, register_pipeline
from .run.state import PassState

if TYPE_CHECKING:
    from .analyses.call_graph import CallGraph
    from .analyses.dataflow import (
        DenseBackwardAnalysis,
        DenseForwardAnalysis,
        SparseBackwardAnalysis,
        SparseForwardAnalysis,
    )
    from .analyses.liveness import Liveness
    from .conversion import (
        Conversion,
        ConversionPattern,
        ConversionRewriter,
        ConversionTarget,
        Declined,
        Operands,
        TypeConverter,
        conversion_pattern,
        reconcile_casts,
        rename,
        structural_patterns,
    )
    from .native.tool import NativeTool
    from .rewriting import (
        ConstantPool,
        Constants,
        Folded,
        Pattern,
        PatternSet,
        RewriteOutcome,
        Rewriter,
        Update,
        apply_patterns_greedily,
        apply_patterns_once,
        constant_value,
        fold,
        pattern,
        register_canonicalization,
        register_fold,
        register_materializer,
    )

__all__ = [
    "AnalysisManager",
    "CallGraph",
    "ClusterError",
    "ConstantPool",
    "Constants",
    "Conversion",
    "ConversionPattern",
    "ConversionRewriter",
    "ConversionTarget",
    "Declined",
    "DenseBackwardAnalysis",
    "DenseForwardAnalysis",
    "FileError",
    "Folded",
    "Liveness",
    "NativeTool",
    "OpInfo",
    "OpPassManager",
    "Operands",
    "Pass",
    "PassFailure",
    "PassManager",
    "PassState",
    "Pattern",
    "PatternSet",
    "PipelineError",
    "RewriteOutcome",
    "Rewriter",
    "SparseBackwardAnalysis",
    "SparseForwardAnalysis",
    "Translation",
    "TypeConverter",
    "Update",
    "apply_patterns_greedily",
    "apply_patterns_once",
    "constant_value",
    "conversion_pattern",
    "describe_passes",
    "fold",
    "load_plugin",
    "option",
    "pattern",
    "reconcile_casts",
    "register_canonicalization",
    "register_fold",
    "register_materializer",
    "register_pass",
    "register_pipeline",
    "rename",
    "structural_patterns",
]

if not TYPE_CHECKING:
    _CONVERSION = """
        Declined Operands TypeConverter conversion_pattern reconcile_casts rename
        structural_patterns
    """.split()

    def __getattr__(name: str) -> object:
        """Rewriting and the analyses are imported on first use, as many runs need none."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = {"CallGraph": ".analyses.call_graph", "Liveness": ".analyses.liveness"}
        homes["NativeTool"] = ".native.tool"
        home = ".analyses.dataflow" if name.endswith("Analysis") else ".rewriting"
        if name.startswith("Conversion") or name in _CONVERSION:
            home = ".conversion"
        return getattr(import_module(homes.get(name, home), __name__), name)
