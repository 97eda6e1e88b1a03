"""The `linalg` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import generic, layouts, named, short

CODE = DialectExtension("linalg")

for _part in (generic, layouts, named, short):
    _part.extend(CODE)
