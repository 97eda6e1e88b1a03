"""The `mhlo` dialect. JAX uses only its names; its attributes are kept as text."""

from ..declare.dialect import Dialect

DIALECT = Dialect("mhlo", open=True)
