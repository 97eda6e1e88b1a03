"""The parameters of torch-mlir's tensor types. The dialect stays unknown, and is kept as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from ..attributes.base import Type
from ..attributes.dialect import Parts
from ..attributes.types import DYNAMIC
from ..declare.parametric import Parametric, Values
from ..errors import ParseError
from ..text.parts import read_parts

if TYPE_CHECKING:
    from ..text.parser import Parser


def _read(parser: Parser) -> Values:
    """Take nothing, or `<[2,?],f32>`, which may have `*` for the sizes and `unk` for the type."""
    values: dict[str, Any] = {"shape": None, "element_type": None}
    if parser.accept("<"):
        if not parser.accept("*"):
            sizes = parser.enclosed(
                "[", lambda: -1 if parser.accept("?") else parser.integer(), "]"
            )
            values["shape"] = tuple([DYNAMIC if each == -1 else each for each in sizes])
        parser.expect(",")
        if not parser.accept("unk"):
            values["element_type"] = parser.type()
        if parser.accept(","):
            parser.attribute()  # the encoding of a sparse tensor
        parser.expect(">")
    return values


class _TensorType(Parametric):
    def values_of(self, parts: Parts, type: Type) -> Values:
        try:
            return read_parts(parts, len(self.mnemonic), _read)
        except ParseError:
            return {}


TENSOR_TYPES: Final[dict[str, Parametric]] = {
    f"!{name}": _TensorType(f"!torch.{name}") for name in ("tensor", "vtensor")
}
