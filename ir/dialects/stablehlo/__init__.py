"""The `stablehlo` dialect, in the syntax of jaxlib 0.10."""

from . import arithmetic, control, products, shaping  # noqa: F401  (they declare the operations)
from .attributes import DIALECT

__all__ = ["DIALECT"]
