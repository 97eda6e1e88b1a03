"""Attributes that hold many numbers: dense, sparse and resource elements, and dense arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from math import frexp, isinf, isnan
from struct import pack, unpack
from typing import Any, Final, cast

from ..blobs import Blob
from .base import Attribute, Speller, Type, TypedAttr, quote, require, unique
from .builtin import FloatAttr, IntegerAttr, spell_integer, wrap_integer
from .types import I1, I64, ComplexType, FloatType, IntegerType, ShapedType, TensorType, bit_width

_ELIDED: Final = "dense_resource<__elided__>"
_SMALLEST_BLOB: Final = 2048  # bytes of dense elements
_BATCH: Final = 4096  # how many numbers are objects at a time
_WIDEST_ALIGNMENT: Final = 16
_CODES: Final = {1: "B", 2: "H", 4: "I", 8: "Q"}  # those of `struct`, by size


def scalar_type(element_type: Type) -> Type:
    """The type of each stored number: a complex element is two of them."""
    return element_type.element_type if isinstance(element_type, ComplexType) else element_type


def scalar_size(type: Type) -> int:
    return max((bit_width(type) + 7) // 8, 1)


def element_size(element_type: Type) -> int:
    return scalar_size(scalar_type(element_type)) * (1 + isinstance(element_type, ComplexType))


def pack_scalars(scalars: Iterable[int], type: Type) -> bytes:
    """Store integers, or the bits of floats, little-endian and in whole bytes."""
    size, mask = scalar_size(type), (1 << bit_width(type)) - 1
    batches: list[bytes] = []
    pending = iter(scalars)
    while batch := [each & mask for each in islice(pending, _BATCH)]:
        if size in _CODES:
            batches.append(pack(f"<{len(batch)}{_CODES[size]}", *batch))
        else:
            batches.append(b"".join([each.to_bytes(size, "little") for each in batch]))
    return b"".join(batches)


def _unpack_scalars(data: bytes, type: Type) -> list[int]:
    size = scalar_size(type)
    if size in _CODES and bit_width(type) == 8 * size:
        code = _CODES[size]
        is_signed = not isinstance(type, FloatType) and wrap_integer(-1, type) < 0
        return list(unpack(f"<{len(data) // size}{code.lower() if is_signed else code}", data))
    raw = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
    return raw if isinstance(type, FloatType) else [wrap_integer(each, type) for each in raw]


def _each_scalar(data: bytes, type: Type) -> Iterator[int]:
    step = _BATCH * scalar_size(type)
    for start in range(0, len(data), step):
        yield from _unpack_scalars(data[start : start + step], type)


def _spell_scalars(scalars: Iterable[int], type: Type) -> list[str]:
    if isinstance(type, FloatType):
        return [type.format.spell(bits) for bits in scalars]
    type = I1 if is_bit(type) else type
    return [spell_integer(value, type) for value in scalars]


def _scalar(given: Any, scalar: Type, type: ShapedType) -> int:
    """What is stored for one number of a constant of this `type`."""
    if isinstance(given, (IntegerAttr, FloatAttr)):
        if given.type is scalar:
            return given.bits if isinstance(given, FloatAttr) else given.value
    elif isinstance(scalar, FloatType):
        if hasattr(given, "__float__"):
            bits = _float_bits(given, scalar)
            if bits >= 0:
                return bits
    elif hasattr(given, "__index__"):
        value, width = int(given), bit_width(scalar)
        signedness = scalar.signedness if isinstance(scalar, IntegerType) else ""
        least = 0 if signedness == "u" else -((1 << width) >> 1)
        if least <= value <= max((1 << width >> int(signedness == "s")) - 1, 0):
            return value
    raise ValueError(f"{given} is not an element of {type}")


def _float_bits(given: Any, type: FloatType) -> int:
    """The nearest number of the format; -1 for one that is beyond its range."""
    try:
        value = float(given)
    except OverflowError:
        return -1
    format = type.format
    bits = format.from_float(value)
    if isnan(value):
        return bits if format.is_nan(bits) else -1
    if isinf(value):
        return bits if format.is_infinite(bits) else -1
    if format.is_nan(bits) or format.is_infinite(bits):
        return -1
    stored = format.to_float(bits)
    if value < 0 < stored:  # the format has no sign
        return -1
    # A format with no infinity gives its largest number for all that are larger.
    is_largest = bits == format.infinity(value < 0)
    return -1 if is_largest and abs(value) >= 2.0 ** frexp(stored)[1] else bits


def _scalars(elements: Iterable[Any], type: ShapedType) -> Iterator[int]:
    scalar = scalar_type(type.element_type)
    for given in elements:
        each = given
        if not isinstance(given, (Attribute, int, float)) and hasattr(given, "item"):
            each = given.item()  # one of NumPy's scalars
            if getattr(getattr(each, "dtype", None), "kind", "") == "c":  # a long double
                each = complex(each)
        if isinstance(each, complex) and scalar is not type.element_type:
            yield _scalar(each.real, scalar, type)
            yield _scalar(each.imag, scalar, type)
        else:
            yield _scalar(each, scalar, type)


def require_signed(number: int, type: Type) -> None:
    """Refuse a number that a signless type can hold only as the bits of a negative one."""
    if isinstance(type, IntegerType) and not type.signedness and type.width > 1:
        if number >> (type.width - 1) > 0:
            raise ValueError(f"{number} is not an element of {type}, which is signed here")


def _packed_array(array: Any, type: ShapedType) -> bytes:
    """The bytes of an array's numbers as elements of `type`."""
    from .arrays import is_stored_alike, own_bytes

    element = type.element_type
    if is_stored_alike(array.dtype.name, element):
        return own_bytes(array)
    if array.dtype.kind == "i" and array.size:
        require_signed(int(array.max()), element)
    flat = array.astype(complex).ravel() if isinstance(element, ComplexType) else array.ravel()
    batches = [
        pack_scalars(_scalars(flat[start : start + _BATCH].tolist(), type), scalar_type(element))
        for start in range(0, flat.size, _BATCH)
    ]
    return b"".join(batches)


def _fitting_type(array: Any, type: ShapedType | None) -> ShapedType:
    from .arrays import element_type_for

    if type is None:
        return TensorType.get(array.shape, element_type_for(array.dtype.name))
    require(type, ShapedType, "the type of a constant")
    if not type.has_static_shape or array.shape != type.shape:
        raise ValueError(f"an array of shape {array.shape} does not fit {type}")
    return type


def _flat_array(data: bytes | memoryview, element: Type) -> Any:
    """Stored elements as an array of one dimension, which shares their memory if it can."""
    from .arrays import dtype_name

    numpy, name = import_module("numpy"), dtype_name(element)
    if name:
        return numpy.frombuffer(data, numpy.dtype(name).newbyteorder("<"))
    wider = dtype_name(element, widen=True)
    if not wider:
        raise ValueError(f"NumPy has no type that holds every {element}")
    size = scalar_size(element)
    if size > 2:
        return numpy.fromiter(_values(bytes(data), element), wider)
    # There are few patterns of bits, so each that occurs is converted once.
    stored = numpy.frombuffer(data, f"<u{size}")
    occurs, table = numpy.zeros(1 << 8 * size, bool), numpy.zeros(1 << 8 * size, wider)
    occurs[stored] = True
    patterns = numpy.flatnonzero(occurs).astype(stored.dtype).tobytes()
    table[occurs] = list(_values(patterns, element))
    return table[stored]


def _values(data: bytes, type: Type) -> Iterator[object]:
    for each in _each_scalar(data, type):
        if isinstance(type, FloatType):
            yield type.format.to_float(each & ((1 << type.width) - 1))
        else:
            yield each


def is_bit(type: Type) -> bool:
    """Whether elements of `type` are `true` or `false`."""
    return isinstance(type, IntegerType) and type.width == 1


def _nest(items: list[str], shape: tuple[int, ...]) -> str:
    for size in reversed(shape):
        items = ["[" + ", ".join(items[i : i + size]) + "]" for i in range(0, len(items), size)]
    return items[0]


class ElementsAttr(TypedAttr):
    """A constant vector or tensor."""

    def __init__(self, type: ShapedType) -> None:
        super().__init__(type)
        self.shaped_type = type
        self.is_splat = False

    def _spell_elements(self, speller: Speller, allow_hex: bool) -> str:
        raise NotImplementedError

    def _is_elided(self, speller: Speller) -> bool:
        return not self.is_splat and 0 <= speller.elide_above < self.shaped_type.element_count

    def _spell_bare_elements(self, speller: Speller) -> str:
        if self._is_elided(speller):
            return _ELIDED
        return f"dense<{self._spell_elements(speller, True)}>"

    def _spell(self, speller: Speller) -> str:
        return f"{self._spell_bare_elements(speller)} : {speller.spell(self.type)}"


class DenseElementsAttr(ElementsAttr):
    """`dense<[1, 2]> : tensor<2xi32>`. `data` holds one element if all are the same."""

    def __init__(self, stored: bytes | Blob, type: ShapedType) -> None:
        super().__init__(type)
        self._stored = stored
        size = len(stored) if isinstance(stored, bytes) else stored.size
        self.is_splat = size == element_size(type.element_type)

    def _measure_more(self) -> None:
        if isinstance(self._stored, Blob):
            self._weight += self._stored.size
            self._chain += self._stored.size

    @property
    def data(self) -> bytes:
        """The elements, little-endian and each in whole bytes."""
        stored = self._stored
        return stored if isinstance(stored, bytes) else stored.data

    @staticmethod
    def get(elements: Iterable[Any], type: ShapedType) -> DenseElementsAttr:
        """Make one from every element in row-major order, or from one for all.

        An element is an attribute, or a number of Python or NumPy. A complex one may be two numbers
        in a row. Floats are rounded, but a number beyond the type's range raises `ValueError`.
        """
        scalar = scalar_type(type.element_type)
        width = 1 if scalar is type.element_type else 2
        data = pack_scalars(_scalars(elements, type), scalar)
        count = len(data) // scalar_size(scalar)
        if type.has_static_shape and count not in (width, width * type.element_count):
            raise ValueError(
                f"{type} takes {width * type.element_count} numbers, or {width} for all its "
                f"elements, not {count}"
            )
        return DenseElementsAttr.from_bytes(data, type)

    @staticmethod
    def from_numpy(array: Any, type: ShapedType | None = None) -> DenseElementsAttr:
        """Make one from an array: a tensor of its shape and kind, unless `type` says otherwise.

        The numbers are copied, as an attribute never changes, unless the array is a view of
        all of one `bytes` object, such as `to_numpy` gives.
        """
        array = import_module("numpy").asarray(array)
        type = _fitting_type(array, type)
        if array.size and not any(array.strides):
            array = array.flat[:1]
        return DenseElementsAttr.from_bytes(_packed_array(array, type), type)

    def to_numpy(self) -> Any:
        """A read-only array of this shape, which shares the attribute's memory.

        Elements of a type that NumPy lacks are copied: `bf16` and the like to `float32`, and
        integers of an odd width to the next one.
        """
        stored, shape = self._stored, self.shaped_type.shape
        data = stored if isinstance(stored, bytes) else stored.view()
        array = _flat_array(data, self.shaped_type.element_type)
        array = array.reshape(() if self.is_splat else shape)
        return import_module("numpy").broadcast_to(array, shape)

    @staticmethod
    def from_bytes(data: bytes, type: ShapedType) -> DenseElementsAttr:
        """Make one from little-endian elements, each in whole bytes."""
        require(data, bytes, "the data of a constant")
        if len(data) >= _SMALLEST_BLOB:
            return dense_elements_of(Blob.of_bytes(data), type)
        size = _checked_element_size(len(data), type)
        if data[size:] == data[:-size]:
            data = data[:size]
        return cast(DenseElementsAttr, unique((DenseElementsAttr, data, type)))

    @staticmethod
    def from_scalars(scalars: Iterable[int], type: ShapedType) -> DenseElementsAttr:
        """Make one from integers, which wrap around, or from the bits of floats."""
        data = pack_scalars(scalars, scalar_type(type.element_type))
        return DenseElementsAttr.from_bytes(data, type)

    def scalars(self) -> Iterator[int]:
        """As `elements`, but one at a time, and as integers or the bits of floats."""
        return _each_scalar(self.data, scalar_type(self.shaped_type.element_type))

    @property
    def elements(self) -> list[IntegerAttr | FloatAttr]:
        """The stored numbers in row-major order: one element's only, for a splat."""
        type = scalar_type(self.shaped_type.element_type)
        if isinstance(type, FloatType):
            return [FloatAttr.from_bits(bits, type) for bits in _unpack_scalars(self.data, type)]
        return [IntegerAttr.get(value, type) for value in _unpack_scalars(self.data, type)]

    def _spell_elements(self, speller: Speller, allow_hex: bool) -> str:
        type = self.shaped_type
        has_bits = is_bit(type.element_type)
        allow_hex = allow_hex and not (has_bits and speller.bit_layout() == "list")
        if allow_hex and not self.is_splat and 0 <= speller.hex_above < type.element_count:
            if isinstance(self._stored, Blob) and not has_bits:
                return f'"0x{speller.hex_digits(self._stored)}"'
            data = self.data
            if has_bits and speller.bit_layout() != "bytes":
                bits = int("".join(["1" if each else "0" for each in reversed(data)]), 2)
                data = bits.to_bytes((len(data) + 7) // 8, "little")
            return f'"0x{data.hex().upper()}"'
        scalar = scalar_type(type.element_type)
        items = _spell_scalars(_unpack_scalars(self.data, scalar), scalar)
        if isinstance(type.element_type, ComplexType):
            items = [f"({items[i]},{items[i + 1]})" for i in range(0, len(items), 2)]
        return "".join(items) if len(items) < 2 else _nest(items, type.shape)


def _checked_element_size(length: int, type: ShapedType) -> int:
    size = element_size(type.element_type)
    if not type.has_static_shape:
        raise ValueError("elements literal type must have static shape")
    if length != size and length != size * type.element_count:
        raise ValueError(f"elements hex data size is invalid for provided type: '{type}'")
    return size


def dense_elements_of(blob: Blob, type: ShapedType) -> DenseElementsAttr:
    """As `from_bytes`. A large blob is not read, unless it starts as a splat does."""
    if blob.size < _SMALLEST_BLOB:
        return DenseElementsAttr.from_bytes(blob.data, type)
    size = _checked_element_size(blob.size, type)
    element = blob.repeated(size) if size < blob.size else None
    if element is not None:
        return DenseElementsAttr.from_bytes(element, type)
    return cast(DenseElementsAttr, unique((DenseElementsAttr, blob, type)))


def stored_elements(attribute: DenseElementsAttr) -> bytes | Blob:
    """Its `data`, which is left unread if it is large."""
    return attribute._stored


class DenseStringsAttr(ElementsAttr):
    """`dense<["a", "b"]> : tensor<2x!acme.string>`."""

    def __init__(self, values: tuple[str, ...], type: ShapedType) -> None:
        super().__init__(type)
        self.values = values
        self.is_splat = len(values) == 1

    @staticmethod
    def get(values: Iterable[str], type: ShapedType) -> DenseStringsAttr:
        items = tuple(values)
        if len(items) not in (1, type.element_count):
            raise ValueError(f"{len(items)} strings do not fill '{type}'")
        items = items[:1] if len(set(items)) == 1 else items
        return cast(DenseStringsAttr, unique((DenseStringsAttr, items, type)))

    def _spell_elements(self, speller: Speller, allow_hex: bool) -> str:
        items = [quote(each) for each in self.values]
        return "".join(items) if len(items) < 2 else _nest(items, self.shaped_type.shape)


class SparseElementsAttr(ElementsAttr):
    """`sparse<[[0, 1]], [5]> : tensor<2x2xi32>`."""

    def __init__(self, indices: DenseElementsAttr, values: ElementsAttr, type: ShapedType) -> None:
        super().__init__(type)
        self.indices = indices
        self.values = values

    def _spell_bare_elements(self, speller: Speller) -> str:
        if self.indices._is_elided(speller) or self.values._is_elided(speller):
            return _ELIDED
        if not self.indices.shaped_type.element_count:
            return "sparse<>"
        indices = self.indices._spell_elements(speller, False)
        return f"sparse<{indices}, {self.values._spell_elements(speller, True)}>"


class DenseResourceAttr(ElementsAttr):
    """`dense_resource<name> : tensor<2xi32>`, whose data stands at the end of its file.

    The data belongs to the attribute. Where two have one `name`, printing adds a number to one.
    """

    def __init__(self, name: str, blob: Blob | None, alignment: int, type: ShapedType) -> None:
        super().__init__(type)
        self.name = name
        self.alignment = alignment
        self._blob = blob

    @property
    def data(self) -> bytes | None:
        """The elements, little-endian and each in whole bytes; `None` if the input had no data."""
        return None if self._blob is None else self._blob.data

    @staticmethod
    def from_bytes(data: bytes, type: ShapedType, name: str | None = None) -> DenseResourceAttr:
        """Make one from all its elements, little-endian and each in whole bytes."""
        require(data, bytes, "the data of a resource")
        require(type, ShapedType, "the type of a resource")
        require("" if name is None else name, str, "the name of a resource")
        _check_resource_size(len(data), type)
        size = scalar_size(scalar_type(type.element_type))
        alignment = min(size & -size, _WIDEST_ALIGNMENT)
        return resource_of(name or "resource", Blob.of_bytes(data), alignment, type)

    @staticmethod
    def from_numpy(
        array: Any, type: ShapedType | None = None, name: str | None = None
    ) -> DenseResourceAttr:
        """Make one from a copy of an array, as `DenseElementsAttr.from_numpy` does."""
        array = import_module("numpy").asarray(array)
        type = _fitting_type(array, type)
        return DenseResourceAttr.from_bytes(_packed_array(array, type), type, name)

    def to_numpy(self) -> Any:
        """A read-only array, as `DenseElementsAttr.to_numpy` gives.

        Raises `ValueError` if there is no data, or if its size does not fit the type.
        """
        type = self.shaped_type
        if self._blob is None:
            raise ValueError(f"the resource '{self.name}' has no data: its input gave none")
        _check_resource_size(self._blob.size, type)
        array = _flat_array(self._blob.view(), type.element_type).reshape(type.shape)
        array.flags.writeable = False
        return array

    def _spell_bare_elements(self, speller: Speller) -> str:
        return f"dense_resource<{speller.resource_name(self.name, self._blob, self.alignment)}>"


def _check_resource_size(length: int, type: ShapedType) -> None:
    if not type.has_static_shape:
        raise ValueError(f"the type of a resource must have a static shape, unlike {type}")
    expected = element_size(type.element_type) * type.element_count
    if length != expected:
        raise ValueError(f"{type} takes {expected} bytes, not {length}")


def resource_of(
    name: str, blob: Blob | None, alignment: int, type: ShapedType
) -> DenseResourceAttr:
    """A resource as an input has it. Like MLIR, this does not compare its size with its type."""
    key = (DenseResourceAttr, name, blob, 0 if blob is None else alignment, type)
    return cast(DenseResourceAttr, unique(key))


def resource_blob(attribute: DenseResourceAttr) -> Blob | None:
    """Its `data`, left unread."""
    return attribute._blob


class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`. `values` holds integers, or the bits of floats."""

    def __init__(self, values: tuple[int, ...], element_type: Type) -> None:
        super().__init__()
        self.values = values
        self.element_type = element_type

    @staticmethod
    def get(values: Iterable[int], element_type: Type = I64) -> DenseArrayAttr:
        if not isinstance(element_type, FloatType):
            values = [wrap_integer(each, element_type) for each in values]
        return cast(DenseArrayAttr, unique((DenseArrayAttr, tuple(values), element_type)))

    def _spell(self, speller: Speller) -> str:
        type = self.element_type
        items = ", ".join(_spell_scalars(self.values, type))
        return f"array<{speller.spell(type)}{': ' if items else ''}{items}>"
