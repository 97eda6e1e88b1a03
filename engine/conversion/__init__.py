"""Dialect conversion: rewriting operations, and the types of their values, until they are legal."""

from .casts import reconcile_casts
from .driver import Conversion
from .operands import Operands
from .patterns import ConversionPattern, conversion_pattern, rename
from .rewriter import ConversionRewriter
from .structure import structural_patterns
from .target import ConversionTarget
from .types import Declined, TypeConverter

__all__ = [
    "Conversion",
    "ConversionPattern",
    "ConversionRewriter",
    "ConversionTarget",
    "Declined",
    "Operands",
    "TypeConverter",
    "conversion_pattern",
    "reconcile_casts",
    "rename",
    "structural_patterns",
]
