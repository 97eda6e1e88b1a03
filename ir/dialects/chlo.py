"""The `chlo` dialect."""

from ..declare.dialect import Dialect

DIALECT = Dialect("chlo", open=True)
