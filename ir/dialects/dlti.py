"""The `dlti` dialect: data layout attributes, which are kept as they are written."""

from ..declare.dialect import Dialect

DIALECT = Dialect("dlti", open=True)
