"""The `scf` dialect."""

from ...declare.dialect import Dialect
from . import branches, loops, parallel

DIALECT = Dialect("scf")
branches.declare(DIALECT)
loops.declare(DIALECT)
parallel.declare(DIALECT)
