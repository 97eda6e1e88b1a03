"""The folds and patterns of `arith`."""

from ....engine import register_materializer
from ..numbers import materialize
from . import casts, comparisons, floats, integer_folds, integer_patterns

__all__ = ["casts", "comparisons", "floats", "integer_folds", "integer_patterns"]

register_materializer("arith")(materialize)
