"""Rewriting: patterns, folds, and the drivers that apply them."""

from .constants import ConstantPool, constant_value
from .drivers import RewriteOutcome, apply_patterns_greedily, apply_patterns_once
from .folding import fold
from .patterns import Constants, Folded, Pattern, Update, pattern
from .registry import PatternSet, register_canonicalization, register_fold, register_materializer
from .rewriter import Rewriter

__all__ = [
    "ConstantPool",
    "Constants",
    "Folded",
    "Pattern",
    "PatternSet",
    "RewriteOutcome",
    "Rewriter",
    "Update",
    "apply_patterns_greedily",
    "apply_patterns_once",
    "constant_value",
    "fold",
    "pattern",
    "register_canonicalization",
    "register_fold",
    "register_materializer",
]
