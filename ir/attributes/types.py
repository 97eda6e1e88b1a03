"""The builtin types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import Final, cast

from ..limits import MAX_INTEGER_WIDTH
from .affine import AffineMapAttr
from .base import Attribute, Speller, Type, TypedAttr, require, require_all, unique
from .floats import FORMATS
from .strides import DYNAMIC as DYNAMIC
from .strides import linear_terms, plus, row_major, times


class IntegerType(Type):
    """`i32`, `si8`, `ui1`. `signedness` is `""`, `"s"` or `"u"`."""

    def __init__(self, width: int, signedness: str) -> None:
        super().__init__()
        if not 0 <= width <= MAX_INTEGER_WIDTH:
            raise ValueError(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")
        if signedness not in ("", "s", "u"):
            raise ValueError(f"signedness is '', 's' or 'u', not {signedness!r}")
        self.width = width
        self.signedness = signedness

    @staticmethod
    def get(width: int, signedness: str = "") -> IntegerType:
        return cast(IntegerType, unique((IntegerType, width, signedness)))

    def _spell(self, speller: Speller) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(Type):
    """`index`. Its constants are 64 bits wide."""

    @staticmethod
    def get() -> IndexType:
        return cast(IndexType, unique((IndexType,)))

    def _spell(self, speller: Speller) -> str:
        return "index"


class NoneType(Type):
    """`none`."""

    @staticmethod
    def get() -> NoneType:
        return cast(NoneType, unique((NoneType,)))

    def _spell(self, speller: Speller) -> str:
        return "none"


class FloatType(Type):
    """`f32`, `bf16`, `f8E4M3FN` and the rest, by name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        if name not in FORMATS:
            raise ValueError(f"no floating-point type is named {name!r}")
        self.name = name
        self.format = FORMATS[name]
        self.width = self.format.width

    @staticmethod
    def get(name: str) -> FloatType:
        return cast(FloatType, unique((FloatType, name)))

    def _spell(self, speller: Speller) -> str:
        return self.name


class ComplexType(Type):
    """`complex<f32>`."""

    def __init__(self, element_type: Type) -> None:
        super().__init__()
        if not isinstance(element_type, (IntegerType, FloatType)):
            raise ValueError("invalid element type for complex")
        self.element_type: Type = element_type

    @staticmethod
    def get(element_type: Type) -> ComplexType:
        return cast(ComplexType, unique((ComplexType, element_type)))

    def _spell(self, speller: Speller) -> str:
        return f"complex<{speller.spell(self.element_type)}>"


class TupleType(Type):
    """`tuple<i32, f32>`."""

    def __init__(self, types: tuple[Type, ...]) -> None:
        super().__init__()
        require_all(types, Type, "an element type")
        self.types = types

    @staticmethod
    def get(types: Iterable[Type]) -> TupleType:
        return cast(TupleType, unique((TupleType, tuple(types))))

    def _alias_name(self) -> str:
        return "!tuple" if len(self.types) > 16 else ""

    def _spell(self, speller: Speller) -> str:
        return f"tuple<{', '.join([speller.spell(each) for each in self.types])}>"


class FunctionType(Type):
    """`(i32, i32) -> f32`."""

    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        super().__init__()
        require_all(inputs + results, Type, "an input or result")
        self.inputs = inputs
        self.results = results

    @staticmethod
    def get(inputs: Iterable[Type], results: Iterable[Type]) -> FunctionType:
        return cast(FunctionType, unique((FunctionType, tuple(inputs), tuple(results))))

    def _spell(self, speller: Speller) -> str:
        inputs = ", ".join([speller.spell(each) for each in self.inputs])
        return f"({inputs}) -> {spell_results(self.results, speller)}"


def spell_results(types: tuple[Type, ...], speller: Speller) -> str:
    """Spell what follows an arrow: one plain type stands without parentheses."""
    text = ", ".join([speller.spell(each) for each in types])
    return text if len(types) == 1 and not isinstance(types[0], FunctionType) else f"({text})"


def spell_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


class ShapedType(Type):
    """A vector, tensor or memref. `shape` is empty where `has_rank` is false."""

    def __init__(self, shape: tuple[int, ...] | None, element_type: Type) -> None:
        super().__init__()
        require_all(shape or (), int, "a size")
        require(element_type, Type, "an element type")
        self.has_rank = shape is not None
        self.shape: tuple[int, ...] = shape or ()
        self.element_type = element_type
        if any(size < 0 and size != DYNAMIC for size in self.shape):
            raise ValueError("invalid dimension size")

    @property
    def has_static_shape(self) -> bool:
        return self.has_rank and DYNAMIC not in self.shape

    @property
    def element_count(self) -> int:
        """The number of elements of a static shape."""
        if not self.has_static_shape:
            raise ValueError(f"{self} has no static shape")
        return prod(self.shape)

    def with_element_type(self, element_type: Type) -> ShapedType:
        key = self._key
        return cast(ShapedType, unique((key[0], key[1], element_type, *key[3:])))

    def _spell_shape(self, speller: Speller) -> str:
        sizes = "".join([spell_size(size) + "x" for size in self.shape]) if self.has_rank else "*x"
        return sizes + speller.spell(self.element_type)


class VectorType(ShapedType):
    """`vector<4x[8]xf32>`. `scalable` has a flag for each dimension."""

    def __init__(self, shape: tuple[int, ...], element_type: Type, scalable: tuple[bool, ...]):
        super().__init__(shape, element_type)
        if _is_builtin(element_type) and not _is_number(element_type):
            raise ValueError("failed to verify 'elementType': VectorElementTypeInterface instance")
        if any(size <= 0 for size in shape):
            sizes = ", ".join([str(size) for size in shape])
            raise ValueError(f"vector types must have positive constant sizes but got {sizes}")
        if len(scalable) != len(shape):
            raise ValueError("a vector needs one scalable flag for each dimension")
        self.scalable = scalable

    @staticmethod
    def get(shape: Iterable[int], element_type: Type, scalable: Iterable[bool] = ()) -> VectorType:
        sizes = tuple(shape)
        flags = tuple(scalable) or (False,) * len(sizes)
        return cast(VectorType, unique((VectorType, sizes, element_type, flags)))

    def _spell(self, speller: Speller) -> str:
        sizes = [f"[{n}]x" if self.scalable[i] else f"{n}x" for i, n in enumerate(self.shape)]
        return f"vector<{''.join(sizes)}{speller.spell(self.element_type)}>"


class TensorType(ShapedType):
    """`tensor<4x?xf32>`, or `tensor<*xf32>` where the shape is `None`."""

    def __init__(
        self, shape: tuple[int, ...] | None, element_type: Type, encoding: Attribute | None
    ) -> None:
        super().__init__(shape, element_type)
        if _is_builtin(element_type) and not _is_element(element_type):
            raise ValueError("invalid tensor element type")
        if shape is None and encoding is not None:
            raise ValueError("cannot apply encoding to unranked tensor")
        self.encoding = encoding

    @staticmethod
    def get(
        shape: Iterable[int] | None, element_type: Type, encoding: Attribute | None = None
    ) -> TensorType:
        sizes = None if shape is None else tuple(shape)
        return cast(TensorType, unique((TensorType, sizes, element_type, encoding)))

    def _spell(self, speller: Speller) -> str:
        encoding = "" if self.encoding is None else ", " + speller.spell(self.encoding)
        return f"tensor<{self._spell_shape(speller)}{encoding}>"


class StridedLayoutAttr(Attribute):
    """`strided<[?, 1], offset: 4>`."""

    def __init__(self, offset: int, strides: tuple[int, ...]) -> None:
        super().__init__()
        self.offset = offset
        self.strides = strides

    @staticmethod
    def get(offset: int, strides: Iterable[int]) -> StridedLayoutAttr:
        return cast(StridedLayoutAttr, unique((StridedLayoutAttr, offset, tuple(strides))))

    def sliced(self, offsets: Sequence[int], steps: Sequence[int]) -> StridedLayoutAttr:
        """The layout of a subview that starts at `offsets` and takes these steps."""
        start = self.offset
        for term in map(times, offsets, self.strides):
            start = plus(start, term)
        return StridedLayoutAttr.get(start, map(times, steps, self.strides))

    def _spell(self, speller: Speller) -> str:
        offset = f", offset: {spell_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join([spell_size(each) for each in self.strides])}]{offset}>"


class MemRefType(ShapedType):
    """`memref<4x?xf32, layout, space>`. The identity layout and space 0 are `None`."""

    def __init__(
        self,
        shape: tuple[int, ...] | None,
        element_type: Type,
        layout: Attribute | None,
        memory_space: Attribute | None,
    ) -> None:
        super().__init__(shape, element_type)
        allowed = _is_element(element_type) or isinstance(element_type, MemRefType)
        if _is_builtin(element_type) and not allowed:
            raise ValueError("invalid memref element type")
        if shape is None and layout is not None:
            raise ValueError("cannot have affine map for unranked memref type")
        if isinstance(layout, StridedLayoutAttr) and len(layout.strides) != len(self.shape):
            raise ValueError("expected the number of strides to match the rank")
        if isinstance(layout, AffineMapAttr) and layout.dims != len(self.shape):
            raise ValueError(
                "memref layout mismatch between rank and affine map: "
                f"{len(self.shape)} != {layout.dims}"
            )
        self.layout = layout
        self.memory_space = memory_space

    @staticmethod
    def get(
        shape: Iterable[int] | None,
        element_type: Type,
        layout: Attribute | None = None,
        memory_space: Attribute | None = None,
    ) -> MemRefType:
        sizes = None if shape is None else tuple(shape)
        if isinstance(layout, AffineMapAttr) and layout.is_identity:
            layout = None if sizes is not None and layout.dims == len(sizes) else layout
        if isinstance(memory_space, TypedAttr) and _is_zero_integer(memory_space):
            memory_space = None
        return cast(MemRefType, unique((MemRefType, sizes, element_type, layout, memory_space)))

    @property
    def strided_layout(self) -> StridedLayoutAttr | None:
        """The layout as an offset and strides, if the type has a rank and it can be put so."""
        layout = self.layout
        if not self.has_rank:
            return None
        if layout is None:
            return StridedLayoutAttr.get(0, row_major(self.shape))
        if isinstance(layout, AffineMapAttr) and len(layout.results) == 1:
            terms = linear_terms(layout.results[0], len(self.shape))
            return None if terms is None else StridedLayoutAttr.get(terms[-1], terms[:-1])
        return layout if isinstance(layout, StridedLayoutAttr) else None

    def _spell(self, speller: Speller) -> str:
        text = self._spell_shape(speller)
        if self.layout is not None:
            text += ", " + speller.spell(self.layout)
        if self.memory_space is not None:
            text += ", " + speller.spell_bare(self.memory_space)
        return f"memref<{text}>"


def _is_zero_integer(attribute: TypedAttr) -> bool:
    return isinstance(attribute.type, (IntegerType, IndexType)) and attribute._key[1] == 0


def _is_number(type: Type) -> bool:
    return isinstance(type, (IntegerType, IndexType, FloatType))


def _is_element(type: Type) -> bool:
    return _is_number(type) or isinstance(type, (ComplexType, VectorType))


def _is_builtin(type: Type) -> bool:
    others = (ComplexType, ShapedType, TupleType, FunctionType, NoneType)
    return _is_number(type) or isinstance(type, others)


def element_type_of(type: Type) -> Type:
    """The element type of a shaped type; any other type is its own."""
    return type.element_type if isinstance(type, ShapedType) else type


def bit_width(type: Type) -> int:
    """The width of an integer, index or float type."""
    if isinstance(type, IntegerType):
        return type.width
    if isinstance(type, FloatType):
        return type.width
    if isinstance(type, IndexType):
        return 64
    raise ValueError(f"{type} is not an integer, index or float type")


I1: Final = IntegerType.get(1)
I32: Final = IntegerType.get(32)
I64: Final = IntegerType.get(64)
F64: Final = FloatType.get("f64")
INDEX: Final = IndexType.get()
NONE: Final = NoneType.get()
