"""Reading builtin attributes and types."""

from __future__ import annotations

from typing import Final, cast

from ...attributes.affine import AffineMapAttr
from ...attributes.base import Attribute, Type, unique
from ...attributes.builtin import (
    UNIT,
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    dictionary_of,
)
from ...attributes.dialect import DialectAttr
from ...attributes.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
)
from ...attributes.types import (
    INDEX,
    NONE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    StridedLayoutAttr,
    TensorType,
    TupleType,
    VectorType,
    bit_width,
)
from ..entries import EntryReader, expect
from . import builtin_codes as codes
from .affine import read_map, read_set
from .elements import read_elements

_LINE_MASK: Final = 0xFFFFFFFF


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    cursor = entry.cursor
    if code == codes.STRING:
        return StringAttr.get(entry.string())
    if code == codes.DICTIONARY:
        return _dictionary(entry)
    if code == codes.INTEGER:
        type = entry.type()
        return IntegerAttr.get(cursor.fixed_width(bit_width(type)), type)
    if code == codes.ARRAY:
        return ArrayAttr.get(entry.attributes())
    if code == codes.TYPED_STRING:
        return StringAttr.get(entry.string(), entry.type())
    if code == codes.FLAT_SYMBOL:
        return SymbolRefAttr.get(_text(entry))
    if code == codes.SYMBOL:
        root = _text(entry)
        return SymbolRefAttr.get(root, *[expect(x, SymbolRefAttr).root for x in entry.attributes()])
    if code == codes.TYPE:
        return entry.type()
    if code == codes.UNIT:
        return UNIT
    if code == codes.FLOAT:
        format = expect(entry.type(), FloatType)
        return FloatAttr.from_bits(cursor.fixed_width(format.width), format)
    if code == codes.DISTINCT:
        identity = f"{entry.tables.identity}:{entry.index}"
        return cast(Attribute, unique((DistinctAttr, identity, entry.attribute())))
    if code == codes.AFFINE_MAP:
        return read_map(cursor)
    if code == codes.INTEGER_SET:
        return read_set(cursor)
    if code == codes.STRIDED:
        return StridedLayoutAttr.get(cursor.signed(), cursor.signed_numbers())
    return _location(entry, code) or read_elements(entry, code)


def _text(entry: EntryReader) -> str:
    return expect(entry.attribute(), StringAttr).value


def _dictionary(entry: EntryReader) -> DictAttr:
    entries: dict[str, Attribute] = {}
    for _ in range(entry.cursor.count()):
        name = _text(entry)
        if not name or name in entries:
            raise ValueError("a dictionary has an empty or repeated key")
        entries[name] = entry.attribute()
    return dictionary_of(entries)


def _location(entry: EntryReader, code: int) -> Location | None:
    cursor = entry.cursor
    if code == codes.POSITION:
        file = _text(entry)
        return FileLocation.get(file, cursor.number() & _LINE_MASK, cursor.number() & _LINE_MASK)
    if code == codes.NAME_LOCATION:
        return NameLocation.get(_text(entry), expect(entry.attribute(), Location))
    if code == codes.CALL_SITE:
        callee = expect(entry.attribute(), Location)
        return CallSiteLocation.get(callee, expect(entry.attribute(), Location))
    if code == codes.FUSED or code == codes.FUSED_WITH_METADATA:
        parts = [expect(each, Location) for each in entry.attributes()]
        return FusedLocation.get(parts, None if code == codes.FUSED else entry.attribute())
    if code == codes.RANGE:
        return _range(_text(entry), [each & _LINE_MASK for each in cursor.numbers()])
    return UNKNOWN if code == codes.UNKNOWN_LOCATION else None


def _range(file: str, numbers: list[int]) -> Location:
    if len(numbers) > 4:
        raise ValueError(f"a range has at most 4 numbers, not {len(numbers)}")
    line, column = [*numbers, 0, 0][:2]
    end_line = numbers[2] if len(numbers) == 4 else line
    return FileLocation.get(file, line, column, end_line, numbers[-1] if numbers[2:] else column)


def read_type(entry: EntryReader, code: int) -> Type | None:
    cursor = entry.cursor
    if code == codes.INTEGER_TYPE:
        number = cursor.number()
        return IntegerType.get(number >> 2, ("", "s", "u", "?")[number & 3])
    if code in codes.FLOAT_TYPES:
        return FloatType.get(codes.FLOAT_TYPES[code])
    if code == codes.FUNCTION:
        return FunctionType.get(entry.types(), entry.types())
    if code == codes.TENSOR or code == codes.TENSOR_WITH_ENCODING:
        encoding = None if code == codes.TENSOR else entry.attribute()
        return TensorType.get(cursor.signed_numbers(), entry.type(), encoding)
    if code == codes.MEMREF or code == codes.MEMREF_IN_SPACE:
        space = None if code == codes.MEMREF else entry.attribute()
        return MemRefType.get(cursor.signed_numbers(), entry.type(), _layout(entry), space)
    if code == codes.VECTOR or code == codes.SCALABLE_VECTOR:
        scalable = [] if code == codes.VECTOR else [cursor.flag() for _ in range(cursor.count())]
        return VectorType.get(cursor.signed_numbers(), entry.type(), scalable)
    if code == codes.UNRANKED_MEMREF or code == codes.UNRANKED_MEMREF_IN_SPACE:
        space = None if code == codes.UNRANKED_MEMREF else entry.attribute()
        return MemRefType.get(None, entry.type(), None, space)
    if code == codes.UNRANKED_TENSOR:
        return TensorType.get(None, entry.type())
    if code == codes.COMPLEX:
        return ComplexType.get(entry.type())
    if code == codes.TUPLE:
        return TupleType.get(entry.types())
    if code == codes.INDEX:
        return INDEX
    return NONE if code == codes.NONE else None


def _layout(entry: EntryReader) -> Attribute:
    found = entry.attribute()
    if not isinstance(found, (AffineMapAttr, StridedLayoutAttr, DialectAttr)):
        raise ValueError(f"a {type(found).__name__} is not the layout of a memref")
    return found
