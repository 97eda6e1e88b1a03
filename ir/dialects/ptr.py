"""The `ptr` dialect: what its table leaves to code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from ..attributes.builtin import ArrayAttr, IntegerAttr
from ..attributes.dialect import declaration_of
from ..attributes.types import ShapedType
from ..declare import parameters
from ..declare.constraints import Constraint, defaulted
from ..declare.extension import DialectExtension
from .memref.kinds import is_power_of_two

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type

CODE = DialectExtension("ptr")


def _metadata_of(type: Type) -> Type:
    return cast("Type", declaration_of("!ptr.ptr_metadata").get(type=type))


def _is_alignment(given: Attribute) -> bool:
    """An optional number, which generic form writes as `[]` or `[8]`."""
    if not isinstance(given, ArrayAttr) or len(given.elements) > 1:
        return False
    return all(isinstance(x, IntegerAttr) and is_power_of_two(x.value) for x in given.elements)


def _sum_type(types: Mapping[str, Sequence[Type]], _: Mapping[str, Attribute]) -> list[Type]:
    """One pointer and many offsets make many pointers."""
    base, offset = types["base"][0], types["offset"][0]
    if isinstance(offset, ShapedType) and not isinstance(base, ShapedType):
        return [offset.with_element_type(base)]
    return [base]


_ALIGNMENT = Constraint(
    "at most one power of 2",
    _is_alignment,
    parse=lambda parser: ArrayAttr.get([IntegerAttr.get(parser.integer())]),
    spell=lambda printer, each: str(each.elements[0].value),
)
_ALIGNMENT.storage = "optional number"

CODE.op(
    "load store gather scatter masked_load masked_store",
    attributes={"alignment": parameters.property_of(defaulted(_ALIGNMENT, ArrayAttr.get([])))},
)
CODE.predicate("PtrMetadataType.get", _metadata_of)
CODE.attribute("spec", parameters={"index": parameters.integer(32, False).optional()})
CODE.op("ptr_add", infer_results=_sum_type)
