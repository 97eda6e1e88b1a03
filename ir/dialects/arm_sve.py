"""The `arm_sve` dialect: the types that follow from those of a predicate."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.types import VectorType
from ..declare.definition import DerivedType
from ..declare.extension import DialectExtension

if TYPE_CHECKING:
    from ..attributes.base import Type

CODE = DialectExtension("arm_sve")

_WIDENED: Final = "expected corresponding svbool type widened to [16]xi1"


def _widened(mask: Type) -> Type | None:
    if not isinstance(mask, VectorType) or not mask.shape:
        return None
    return VectorType.get((*mask.shape[:-1], 16), mask.element_type, mask.scalable)


CODE.op("convert_from_svbool", types=[DerivedType("source", "result", _widened, _WIDENED)])
CODE.op("convert_to_svbool", types=[DerivedType("result", "source", _widened, _WIDENED)])
