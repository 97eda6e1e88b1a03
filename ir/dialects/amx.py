"""The `amx` dialect: what its table leaves to code."""

from ..declare.extension import DialectExtension
from .shared import parse_shaped, print_shaped

CODE = DialectExtension("amx")

CODE.type("tile", parse=parse_shaped, print=print_shaped)
CODE.predicate("getRank", lambda tile: len(getattr(tile, "shape", ())))
