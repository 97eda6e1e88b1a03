"""The `memref` dialect."""

from ...declare.dialect import Dialect
from . import access, allocation

DIALECT = Dialect("memref")
access.declare(DIALECT)
allocation.declare(DIALECT)
