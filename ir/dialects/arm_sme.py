"""The `arm_sme` dialect: the types that follow from those of a tile or its slices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.types import VectorType
from ..declare.definition import DerivedType
from ..declare.extension import DialectExtension

if TYPE_CHECKING:
    from ..attributes.base import Type

CODE = DialectExtension("arm_sme")


def _with_element(type: Type, shape: object, element: Type) -> Type | None:
    return type.with_element_type(element) if isinstance(type, VectorType) else None


def _tile_of(row: Type) -> Type | None:
    if not isinstance(row, VectorType):
        return None
    return VectorType.get(row.shape * 2, row.element_type, row.scalable * 2)


def _row_of(tile: Type, element: Type | None = None) -> Type | None:
    if not isinstance(tile, VectorType):
        return None
    return VectorType.get(tile.shape[1:], element or tile.element_type, tile.scalable[1:])


CODE.predicate("cloneWith", _with_element)
CODE.predicate("allDimsScalable", lambda type: all(getattr(type, "scalable", ())))
CODE.predicate("resulttype is derived from `lhs` and `rhs`", _tile_of)
CODE.predicate("acctype is derived from `lhs` and `rhs`", _tile_of)
CODE.predicate("type of 'vector' matches type of 'tile' slice", _row_of)
CODE.op(
    "extract_tile_slice",
    types=[DerivedType("result", "tile", _row_of, "type of 'result' matches type of 'tile' slice")],
)
