"""Reading the types of the `quant` dialect."""

from __future__ import annotations

from typing import Any, Final

from ...attributes.base import Attribute, Type
from ...attributes.dense import DenseElementsAttr
from ...attributes.dialect import declaration_of
from ..entries import EntryReader, expect

_ANY: Final = 1
_ANY_EXPRESSED: Final = 2
_CALIBRATED: Final = 3
_UNIFORM: Final = 4
_PER_AXIS: Final = 5
_PER_BLOCK: Final = 6
_MAX_REPEATS: Final = 1 << 22


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    return None


def read_type(entry: EntryReader, code: int) -> Type | None:
    if not _ANY <= code <= _PER_BLOCK:
        return None
    if code == _CALIBRATED:
        values = {"expressedType": entry.type(), "min": entry.double(), "max": entry.double()}
        return expect(declaration_of("!quant.calibrated").get(**values), Type)
    name = "!quant.any" if code <= _ANY_EXPRESSED else "!quant.uniform"
    return expect(declaration_of(name).get(**_parameters(entry, code)), Type)


def _parameters(entry: EntryReader, code: int) -> dict[str, Any]:
    cursor = entry.cursor
    values: dict[str, Any] = {"isSigned": cursor.number() & 1 == 1, "storageType": entry.type()}
    if code != _ANY:
        values["expressedType"] = entry.type()
    if code == _UNIFORM:
        values |= {"scales": [entry.double()], "zeroPoints": [cursor.signed()]}
    elif code == _PER_AXIS:
        values["blockSizes"] = [(cursor.number(), 0)]
    values |= {"storageTypeMin": cursor.signed(), "storageTypeMax": cursor.signed()}
    if code == _PER_AXIS:
        scales = [entry.double() for _ in range(cursor.count())]
        values |= {"scales": scales, "zeroPoints": cursor.signed_numbers()}
        values["scaleShape"] = [len(scales)]
    elif code == _PER_BLOCK:
        dimensions, sizes = cursor.signed_numbers(), cursor.signed_numbers()
        values["blockSizes"] = list(zip(dimensions, sizes, strict=True))
        for name in ("scales", "zeroPoints"):
            table = expect(entry.attribute(), DenseElementsAttr)
            values[name], values["scaleShape"] = _numbers(table), table.shaped_type.shape
    return values


def _numbers(table: DenseElementsAttr) -> list[Any]:
    """A type lists every number, also where the file has one for all."""
    count = table.shaped_type.element_count
    if table.is_splat and count > _MAX_REPEATS:
        raise ValueError(f"one scale may stand for at most {_MAX_REPEATS} blocks, not {count}")
    return [each.value for each in table.elements] * (count if table.is_splat else 1)
