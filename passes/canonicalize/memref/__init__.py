"""The folds and patterns of `memref`."""

from ....engine import register_materializer
from ..numbers import materialize
from . import buffers, casts, views

__all__ = ["buffers", "casts", "views"]

register_materializer("memref")(materialize)
