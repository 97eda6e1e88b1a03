"""The `omp` dialect's constructs for the host. Those for devices have only their generic form."""

from ...declare.extension import DialectExtension
from . import clauses, regions

CODE = DialectExtension("omp")

for _part in (clauses, regions):
    _part.extend(CODE)
