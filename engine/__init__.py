"""Passes, pipelines, analyses, rewriting, and the executors that run them in parallel."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .analyses.call_graph import CallGraph
    from .analyses.dataflow import (
        DenseBackwardAnalysis,
        DenseForwardAnalysis,
        SparseBackwardAnalysis,
        SparseForwardAnalysis,
    )
    from .analyses.liveness import Liveness
    from .analyses.manager import AnalysisManager
    from .batch.files import FileError, Translation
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
    from .errors import ClusterError, PassFailure, PipelineError
    from .manager import PassManager
    from .native.tool import NativeTool
    from .pipeline.container import OpPassManager
    from .pipeline.options import option
    from .pipeline.passes import OpInfo, Pass
    from .pipeline.registry import describe_passes, load_plugin, register_pass, register_pipeline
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
    from .runner.reports import PassReport
    from .runner.state import PassState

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
    "PassReport",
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
    # Each is imported on first use. The names that are not here come from `rewriting`.
    _HOMES = {
        ".analyses.manager": "AnalysisManager",
        ".batch.files": "FileError Translation",
        ".errors": "ClusterError PassFailure PipelineError",
        ".manager": "PassManager",
        ".pipeline.container": "OpPassManager",
        ".pipeline.options": "option",
        ".pipeline.passes": "OpInfo Pass",
        ".pipeline.registry": "describe_passes load_plugin register_pass register_pipeline",
        ".runner.reports": "PassReport",
        ".runner.state": "PassState",
        ".analyses.call_graph": "CallGraph",
        ".analyses.dataflow": """
            DenseBackwardAnalysis DenseForwardAnalysis SparseBackwardAnalysis
            SparseForwardAnalysis
        """,
        ".analyses.liveness": "Liveness",
        ".conversion": """
            Conversion ConversionPattern ConversionRewriter ConversionTarget
            Declined Operands TypeConverter conversion_pattern reconcile_casts
            rename structural_patterns
        """,
        ".native.tool": "NativeTool",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = next((x for x, names in _HOMES.items() if name in names.split()), ".rewriting")
        found = globals()[name] = getattr(import_module(home, __name__), name)
        return found

    def __dir__() -> list[str]:
        return __all__
