"""The `scf` dialect."""

from ...declare.dialect import Dialect
from . import branches, loops

DIALECT = Dialect("scf")
branches.declare(DIALECT)
loops.declare(DIALECT)
