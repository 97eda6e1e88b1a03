"""The LLVM types that stand for the builtin ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ...engine import Declined, TypeConverter
from ...ir import (
    ComplexType,
    Context,
    DialectType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    StridedLayoutAttr,
    Type,
    VectorType,
)

I1: Final = IntegerType.get(1)
I8: Final = IntegerType.get(8)
I32: Final = IntegerType.get(32)
I64: Final = IntegerType.get(64)
INDEX: Final = IndexType.get()

_FLOATS: Final = ("f16", "bf16", "f32", "f64", "f80", "f128")


def is_stored_as_integer(type: Type) -> bool:
    """Whether this is a float that LLVM cannot compute with."""
    return isinstance(type, FloatType) and type.name not in _FLOATS


def layout_of(type: MemRefType) -> StridedLayoutAttr:
    layout = type.strided_layout
    if layout is None:
        raise Declined(f"the layout of '{type}' is not strided")
    return layout


class LLVMTypes:
    """A type converter, and the ways to make LLVM's own types.

    `size` is C's `size_t`. It is taken to be `index` where the width of a pointer is not known.
    """

    def __init__(self, context: Context, index_width: int, pointer_width: int | None) -> None:
        self._context = context
        self._parsed: dict[str, Type] = {}
        self.index = IntegerType.get(index_width)
        self.size = IntegerType.get(pointer_width or index_width)
        self.pointer = self._parse("ptr")
        self.lowers_functions = False  # whether this conversion turns `func.func` into `llvm.func`
        self.converter = TypeConverter()
        self.converter.rule()(self._lower)

    def convert(self, type: Type) -> Type:
        return self.converter.convert(type)

    def struct(self, fields: Sequence[Type]) -> Type:
        return self._parse(f"struct<({_spell(fields)})>")

    def array(self, shape: Sequence[int], element: Type) -> Type:
        for size in reversed(shape):
            element = self._parse(f"array<{size} x {_spell([element])}>")
        return element

    def function(self, inputs: Sequence[Type], result: Type | None, variadic: bool = False) -> Type:
        listed = ", ".join(filter(None, [_spell(inputs), "..." * variadic]))
        return self._parse(f"func<{'void' if result is None else _spell([result])} ({listed})>")

    def with_index(self, width: int) -> LLVMTypes:
        return LLVMTypes(self._context, width, self.size.width)

    def address_space(self, type: MemRefType) -> int:
        space = type.memory_space
        if space is not None and not isinstance(space, IntegerAttr):
            raise Declined(f"the memory space of '{type}' is not a number")
        return 0 if space is None else space.value

    def pointer_into(self, type: MemRefType) -> Type:
        space = self.address_space(type)
        return self._parse(f"ptr<{space}>") if space else self.pointer

    def fields(self, type: MemRefType) -> list[Type]:
        """The scalars of a memref's descriptor, as functions take them."""
        self.convert(type)
        if not type.has_rank:
            return [self.index, self.pointer]
        return [self.pointer_into(type)] * 2 + [self.index] * (1 + 2 * len(type.shape))

    def _parse(self, text: str) -> Type:
        found = self._parsed.get(text)
        if found is None:
            found = self._parsed[text] = self._context.parse_type(f"!llvm.{text}")
        return found

    def _lower(self, type: Type) -> Type:
        if type is INDEX:
            return self.index
        if isinstance(type, IntegerType) and type.width:
            return IntegerType.get(type.width)
        if isinstance(type, FloatType) and type.name != "tf32":
            return IntegerType.get(type.width) if is_stored_as_integer(type) else type
        if isinstance(type, DialectType) and type.dialect == "llvm":
            return type
        if isinstance(type, FunctionType):
            return self.pointer
        if isinstance(type, ComplexType):
            return self.struct([self.convert(type.element_type)] * 2)
        if isinstance(type, VectorType) and not any(type.scalable[:-1]):
            element = self.convert(type.element_type)
            row = VectorType.get(type.shape[-1:] or [1], element, type.scalable[-1:])
            return self.array(type.shape[:-1], row)
        if isinstance(type, MemRefType):
            return self._descriptor(type)
        raise Declined(f"'{type}' has no LLVM type")

    def _descriptor(self, type: MemRefType) -> Type:
        self.convert(type.element_type)
        pointer = self.pointer_into(type)
        if not type.has_rank:
            return self.struct([self.index, self.pointer])
        layout = layout_of(type)
        rank, limit = len(layout.strides), 1 << (self.index.width - 1)
        if max([layout.offset, *type.shape, *layout.strides]) >= limit:
            raise Declined(f"'{type}' is too large for an index of {self.index.width} bits")
        extents = [self.array([rank], self.index)] * 2 if rank else []
        return self.struct([pointer, pointer, self.index, *extents])


def _spell(types: Sequence[Type]) -> str:
    return ", ".join([str(each).removeprefix("!llvm.") for each in types])
