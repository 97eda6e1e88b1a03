"""The `llvm` dialect."""

from ..declare.dialect import Dialect

DIALECT = Dialect("llvm", open=True)
