"""Attributes that hold many numbers: dense, sparse and resource elements, and dense arrays."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import Any, Final, cast

from .base import Attribute, Speller, Type, TypedAttr, quote, unique
from .builtin import FloatAttr, IntegerAttr, spell_integer, wrap_integer
from .types import I1, I64, ComplexType, FloatType, IntegerType, ShapedType, TensorType, bit_width

_ELIDED: Final = "dense_resource<__elided__>"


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
    return b"".join([(each & mask).to_bytes(size, "little") for each in scalars])


def _unpack_scalars(data: bytes, type: Type) -> list[int]:
    size = scalar_size(type)
    raw = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
    return raw if isinstance(type, FloatType) else [wrap_integer(each, type) for each in raw]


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
            return scalar.format.from_float(float(given))
    elif hasattr(given, "__index__"):
        value, width = int(given), bit_width(scalar)
        if -(1 << width) <= 2 * value and value < 1 << width:
            return value
    raise ValueError(f"{given} is not an element of {type}")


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

    def __init__(self, data: bytes, type: ShapedType) -> None:
        super().__init__(type)
        self.data = data
        self.is_splat = len(data) == element_size(type.element_type)

    @staticmethod
    def get(
        elements: Iterable[IntegerAttr | FloatAttr | int | float | complex], type: ShapedType
    ) -> DenseElementsAttr:
        """Make one from every element in row-major order, or from one for all.

        An element is an attribute or a Python number. A complex one may be two numbers in a row.
        """
        scalar = scalar_type(type.element_type)
        scalars: list[int] = []
        width = 1 if scalar is type.element_type else 2
        given: Iterable[Any] = elements  # NumPy's numbers are of none of those classes
        for each in given:
            if isinstance(each, complex) and width == 2:
                scalars += [_scalar(each.real, scalar, type), _scalar(each.imag, scalar, type)]
            else:
                scalars.append(_scalar(each, scalar, type))
        if type.has_static_shape and len(scalars) not in (width, width * type.element_count):
            raise ValueError(
                f"{type} takes {width * type.element_count} numbers, or {width} for all its "
                f"elements, not {len(scalars)}"
            )
        return DenseElementsAttr.from_bytes(pack_scalars(scalars, scalar), type)

    @staticmethod
    def from_numpy(array: Any, type: ShapedType | None = None) -> DenseElementsAttr:
        """Make one from an array: a tensor of its shape and kind, unless `type` says otherwise.

        The numbers are copied, as an attribute never changes, unless the array is a view of
        all of one `bytes` object, such as `to_numpy` gives.
        """
        from .arrays import dtype_name, element_type_for, own_bytes

        array = import_module("numpy").asarray(array)
        if type is None:
            type = TensorType.get(array.shape, element_type_for(array.dtype.name))
        if not type.has_static_shape or array.shape != type.shape:
            raise ValueError(f"an array of shape {array.shape} does not fit {type}")
        if array.size and not any(array.strides):
            array = array.flat[:1]
        if dtype_name(type.element_type) == array.dtype.name:
            return DenseElementsAttr.from_bytes(own_bytes(array), type)
        if isinstance(type.element_type, ComplexType):
            array = array.astype(complex)
        return DenseElementsAttr.get(array.ravel().tolist(), type)

    def to_numpy(self) -> Any:
        """A read-only array of this shape, which shares the attribute's memory.

        Elements of a type that NumPy lacks are copied: `bf16` and the like to `float32`, and
        integers of an odd width to the next one.
        """
        from .arrays import dtype_name

        numpy, element = import_module("numpy"), self.shaped_type.element_type
        name = dtype_name(element)
        if name:
            array = numpy.frombuffer(self.data, numpy.dtype(name).newbyteorder("<"))
        else:
            wider = dtype_name(element, widen=True)
            if not wider:
                raise ValueError(f"NumPy has no type that holds every {element}")
            numbers: list[Any] = self.elements
            array = numpy.array([each.value for each in numbers], wider)
        shape = self.shaped_type.shape
        return numpy.broadcast_to(array.reshape(() if self.is_splat else shape), shape)

    @staticmethod
    def from_bytes(data: bytes, type: ShapedType) -> DenseElementsAttr:
        """Make one from little-endian elements, each in whole bytes."""
        size = element_size(type.element_type)
        if not type.has_static_shape:
            raise ValueError("elements literal type must have static shape")
        if len(data) != size and len(data) != size * type.element_count:
            raise ValueError(f"elements hex data size is invalid for provided type: '{type}'")
        if data[size:] == data[:-size]:
            data = data[:size]
        return cast(DenseElementsAttr, unique((DenseElementsAttr, data, type)))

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
    """`dense_resource<name> : tensor<2xi32>`, whose data stands at the end of its file."""

    def __init__(self, name: str, origin: str, type: ShapedType) -> None:
        super().__init__(type)
        self.name = name
        self._origin = origin

    def _spell_bare_elements(self, speller: Speller) -> str:
        return f"dense_resource<{speller.resource_name(self._origin, self.name)}>"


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
