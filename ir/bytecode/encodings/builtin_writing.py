"""Writing builtin attributes and types. Each function returns `False` for one that goes as text."""

from __future__ import annotations

from ...attributes.affine import AffineMapAttr
from ...attributes.base import Attribute, Type
from ...attributes.builtin import (
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    entries_of,
)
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
    ShapedType,
    TensorType,
    TupleType,
    VectorType,
    bit_width,
)
from ..entries import EntryWriter
from ..varints import fixed_width, signed_varints, varint
from . import builtin_codes as codes
from .elements import write_elements


def write_attribute(out: EntryWriter, attribute: Attribute) -> bool:
    if isinstance(attribute, StringAttr):
        out.number(codes.STRING if attribute.type is NONE else codes.TYPED_STRING)
        out.string(attribute.value)
        if attribute.type is not NONE:
            out.type(attribute.type)
    elif isinstance(attribute, Location):
        _write_location(out, attribute)
    elif isinstance(attribute, DictAttr):
        entries = entries_of(attribute)
        out.raw(varint(codes.DICTIONARY) + varint(len(entries)))
        for name, value in entries.items():
            out.attribute(StringAttr.get(name))
            out.attribute(value)
    elif isinstance(attribute, IntegerAttr):
        out.number(codes.INTEGER)
        out.type(attribute.type)
        out.raw(fixed_width(attribute.value, bit_width(attribute.type)))
    elif isinstance(attribute, FloatAttr):
        out.number(codes.FLOAT)
        out.type(attribute.type)
        out.raw(fixed_width(attribute.bits, bit_width(attribute.type)))
    elif isinstance(attribute, ArrayAttr):
        out.number(codes.ARRAY)
        out.attributes(attribute.elements)
    elif isinstance(attribute, Type):
        out.number(codes.TYPE)
        out.type(attribute)
    elif isinstance(attribute, SymbolRefAttr):
        nested = [SymbolRefAttr.get(name) for name in attribute.path[1:]]
        out.number(codes.SYMBOL if nested else codes.FLAT_SYMBOL)
        out.attribute(StringAttr.get(attribute.root))
        if nested:
            out.attributes(nested)
    elif isinstance(attribute, UnitAttr):
        out.number(codes.UNIT)
    elif isinstance(attribute, DistinctAttr):
        out.number(codes.DISTINCT)
        out.attribute(attribute.referenced)
    else:
        return write_elements(out, attribute)
    return True


def _write_location(out: EntryWriter, location: Location) -> None:
    if isinstance(location, FileLocation):
        numbers = [location.line, location.column, location.end_line, location.end_column]
        is_range = numbers[:2] != numbers[2:]
        out.number(codes.RANGE if is_range else codes.POSITION)
        out.attribute(StringAttr.get(location.file))
        out.raw(b"".join([varint(each) for each in ([4, *numbers] if is_range else numbers[:2])]))
    elif isinstance(location, NameLocation):
        out.number(codes.NAME_LOCATION)
        out.attribute(StringAttr.get(location.name))
        out.attribute(location.child or UNKNOWN)
    elif isinstance(location, CallSiteLocation):
        out.number(codes.CALL_SITE)
        out.attribute(location.callee)
        out.attribute(location.caller)
    elif isinstance(location, FusedLocation):
        out.number(codes.FUSED if location.metadata is None else codes.FUSED_WITH_METADATA)
        out.attributes(location.locations)
        if location.metadata is not None:
            out.attribute(location.metadata)
    else:
        out.number(codes.UNKNOWN_LOCATION)


def write_type(out: EntryWriter, type: Type) -> bool:
    if isinstance(type, ShapedType):
        _write_shaped(out, type)
    elif isinstance(type, IntegerType):
        out.number(codes.INTEGER_TYPE)
        out.number(type.width << 2 | ("", "s", "u").index(type.signedness))
    elif isinstance(type, FloatType) and type.name in codes.WIDE_FLOATS:
        out.number(codes.WIDE_FLOATS[type.name])
    elif isinstance(type, FunctionType):
        out.number(codes.FUNCTION)
        out.types(type.inputs)
        out.types(type.results)
    elif isinstance(type, ComplexType):
        out.number(codes.COMPLEX)
        out.type(type.element_type)
    elif isinstance(type, TupleType):
        out.number(codes.TUPLE)
        out.types(type.types)
    elif type is INDEX or type is NONE:
        out.number(codes.INDEX if type is INDEX else codes.NONE)
    else:
        return False
    return True


def _write_shaped(out: EntryWriter, type: ShapedType) -> None:
    if isinstance(type, VectorType):
        is_scalable = any(type.scalable)
        out.number(codes.SCALABLE_VECTOR if is_scalable else codes.VECTOR)
        if is_scalable:
            out.raw(varint(len(type.scalable)) + bytes(type.scalable))
    elif isinstance(type, TensorType):
        plain = codes.TENSOR if type.has_rank else codes.UNRANKED_TENSOR
        _write_code(out, plain, codes.TENSOR_WITH_ENCODING, type.encoding)
    elif isinstance(type, MemRefType) and type.has_rank:
        _write_code(out, codes.MEMREF, codes.MEMREF_IN_SPACE, type.memory_space)
    elif isinstance(type, MemRefType):
        _write_code(out, codes.UNRANKED_MEMREF, codes.UNRANKED_MEMREF_IN_SPACE, type.memory_space)
    if type.has_rank:
        out.raw(signed_varints(type.shape))
    out.type(type.element_type)
    if isinstance(type, MemRefType) and type.has_rank:
        out.attribute(type.layout or AffineMapAttr.identity(len(type.shape)))


def _write_code(out: EntryWriter, without: int, with_it: int, extra: Attribute | None) -> None:
    out.number(without if extra is None else with_it)
    if extra is not None:
        out.attribute(extra)
