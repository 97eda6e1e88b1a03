"""The `transform` dialect and its extensions: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import handles, sequences, structured

CODE = DialectExtension("transform")

for _part in (handles, sequences, structured):
    _part.extend(CODE)
