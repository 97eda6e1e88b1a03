"""Reading and writing the builtin attributes that hold many numbers."""

from __future__ import annotations

from typing import Final, cast

from ...attributes.base import Attribute, Type, unique
from ...attributes.dense import (
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceAttr,
    DenseStringsAttr,
    ElementsAttr,
    SparseElementsAttr,
    dense_elements_of,
    is_bit,
    pack_scalars,
    resource_of,
    scalar_size,
    stored_elements,
)
from ...attributes.types import I64, ShapedType
from ..entries import EntryReader, EntryWriter, expect
from ..varints import Cursor, varint
from . import builtin_codes as codes

_FROM_DIGITS: Final = bytes.maketrans(b"01", b"\0\1")
_TO_DIGITS: Final = b"0" + b"1" * 255


def read_elements(entry: EntryReader, code: int) -> Attribute | None:
    cursor = entry.cursor
    if code == codes.DENSE_ARRAY:
        return _read_array(cursor, entry.type())
    if code not in (codes.DENSE, codes.DENSE_RESOURCE, codes.DENSE_STRINGS, codes.SPARSE):
        return None
    type = expect(entry.type(), ShapedType)
    if code == codes.DENSE_RESOURCE:
        name, blob, alignment = entry.tables.file.resources.dense(cursor)
        return resource_of(name, blob, alignment, type)
    count = type.element_count
    if code == codes.SPARSE:
        return _read_sparse(entry, type)
    if code == codes.DENSE_STRINGS:
        stored = 1 if cursor.number() else cursor.check_count(count)
        return DenseStringsAttr.get([entry.string() for _ in range(stored)], type)
    size = cursor.number()
    blob = entry.tables.file.constants.get(entry.index)
    start = cursor.skip(size)
    if blob is not None and not is_bit(type.element_type):
        return dense_elements_of(blob, type)
    data = cursor.data[start : start + size] if blob is None else blob.data
    return DenseElementsAttr.from_bytes(
        _unpack_bits(data, count) if is_bit(type.element_type) else data, type
    )


def _read_array(cursor: Cursor, type: Type) -> Attribute:
    count, size = cursor.number(), scalar_size(type)
    data = cursor.take(cursor.number())
    if len(data) != count * size:
        raise ValueError(f"an array of {count} x {type} cannot take {len(data)} bytes")
    values = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
    return DenseArrayAttr.get(values, type)


def _read_sparse(entry: EntryReader, type: ShapedType) -> Attribute:
    indices = expect(entry.attribute(), DenseElementsAttr)
    values = expect(entry.attribute(), ElementsAttr)
    rank, given = len(type.shape), values.shaped_type
    shapes = [(*given.shape, rank), *([given.shape] if rank == 1 else [])]
    fits = len(given.shape) == 1 and indices.shaped_type.shape in shapes
    is_dense = isinstance(values, (DenseElementsAttr, DenseStringsAttr))
    if not fits or not is_dense or indices.shaped_type.element_type is not I64:
        raise ValueError(f"the indices and values of a sparse constant do not fit {type}")
    return cast(Attribute, unique((SparseElementsAttr, indices, values, type)))


def _unpack_bits(data: bytes, count: int) -> bytes:
    """Eight elements share a byte, and a splat fills one byte."""
    if data == b"\x00" or data == b"\xff":
        return bytes([data[0] & 1])
    if len(data) != (count + 7) // 8:
        raise ValueError(f"{count} bits cannot take {len(data)} bytes")
    digits = format(int.from_bytes(data, "little"), f"0{count}b")
    return digits[::-1][:count].encode().translate(_FROM_DIGITS)


def _pack_bits(data: bytes) -> bytes:
    if len(data) == 1:
        return b"\xff" if data[0] else b"\x00"
    return int(b"0" + data[::-1].translate(_TO_DIGITS), 2).to_bytes((len(data) + 7) // 8, "little")


def write_elements(out: EntryWriter, attribute: Attribute) -> bool:
    if isinstance(attribute, DenseArrayAttr):
        data = pack_scalars(attribute.values, attribute.element_type)
        out.number(codes.DENSE_ARRAY)
        out.type(attribute.element_type)
        out.raw(varint(len(attribute.values)) + varint(len(data)) + data)
    elif isinstance(attribute, DenseElementsAttr):
        has_bits = is_bit(attribute.shaped_type.element_type)
        stored = _pack_bits(attribute.data) if has_bits else stored_elements(attribute)
        out.number(codes.DENSE)
        out.type(attribute.type)
        out.number(len(stored) if isinstance(stored, bytes) else stored.size)
        out.parts.append(stored)
    elif isinstance(attribute, DenseResourceAttr):
        out.number(codes.DENSE_RESOURCE)
        out.type(attribute.type)
        out.parts.append(attribute)
    elif isinstance(attribute, DenseStringsAttr):
        out.number(codes.DENSE_STRINGS)
        out.type(attribute.type)
        out.number(1 if attribute.is_splat else 0)
        for each in attribute.values:
            out.string(each)
    elif isinstance(attribute, SparseElementsAttr):
        out.number(codes.SPARSE)
        out.type(attribute.type)
        out.attribute(attribute.indices)
        out.attribute(attribute.values)
    else:
        return False
    return True
