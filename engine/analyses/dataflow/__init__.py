"""Data-flow analysis: the solvers, for which a user writes a lattice and a transfer function."""

from .backward import SparseBackwardAnalysis
from .dense import DenseBackwardAnalysis, DenseForwardAnalysis
from .forward import SparseForwardAnalysis

__all__ = [
    "DenseBackwardAnalysis",
    "DenseForwardAnalysis",
    "SparseBackwardAnalysis",
    "SparseForwardAnalysis",
]
