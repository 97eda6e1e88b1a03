"""The `memref` dialect."""

from ...declare.dialect import Dialect
from . import access, allocation, dma, reshapes, views

DIALECT = Dialect("memref")
access.declare(DIALECT)
allocation.declare(DIALECT)
dma.declare(DIALECT)
reshapes.declare(DIALECT)
views.declare(DIALECT)
