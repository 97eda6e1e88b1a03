"""The `vector` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import lanes, masks, memory, products

CODE = DialectExtension("vector")

for _part in (lanes, masks, memory, products):
    _part.extend(CODE)
