"""The `gpu` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import collectives, functions, launches, matrices, runtime

CODE = DialectExtension("gpu")

for _part in (runtime, functions, launches, collectives, matrices):
    _part.extend(CODE)
