"""The `affine` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import access, indices, loops

CODE = DialectExtension("affine")

for _part in (access, indices, loops):
    _part.extend(CODE)
