"""The `tosa` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import elements, flow, keywords, shapes

CODE = DialectExtension("tosa")

for _part in (keywords, flow, elements, shapes):
    _part.extend(CODE)
