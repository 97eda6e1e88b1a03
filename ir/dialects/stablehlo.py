"""The `stablehlo` dialect."""

from ..declare.dialect import Dialect

DIALECT = Dialect("stablehlo", open=True)
