"""Short ways to make the `llvm` operations that lowerings are full of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Final

from ...engine import ConversionRewriter
from ...ir import (
    Attribute,
    Builder,
    DenseArrayAttr,
    IntegerAttr,
    Operation,
    SymbolRefAttr,
    Type,
    Value,
    bit_width,
)
from .types import I1, I32, INDEX, LLVMTypes

# Predicates of `llvm.icmp`.
EQUAL: Final = 0
AT_MOST: Final = 7

_FROM_OPERAND: Final = -(1 << 31)  # among the constant indices of a `getelementptr`
_NO_BUNDLES: Final = DenseArrayAttr.get([], I32)


@cache
def _numbers(values: tuple[int, ...], is_narrow: bool = False) -> Attribute:
    return DenseArrayAttr.get(values, I32) if is_narrow else DenseArrayAttr.get(values)


@cache
def flags(bits: int) -> Attribute:
    return IntegerAttr.get(bits, I32)


def call_attributes(arguments: int) -> dict[str, object]:
    return {"op_bundle_sizes": _NO_BUNDLES, "operandSegmentSizes": _numbers((arguments, 0), True)}


class Emitter:
    """Makes `llvm` operations through a builder or a rewriter."""

    def __init__(
        self,
        builder: Builder | ConversionRewriter,
        types: LLVMTypes,
        rewriter: ConversionRewriter | None = None,
    ) -> None:
        self.builder = builder
        self.types = types
        self._rewriter = builder if isinstance(builder, ConversionRewriter) else rewriter

    @property
    def rewriter(self) -> ConversionRewriter:
        assert self._rewriter is not None
        return self._rewriter

    def at(self, builder: Builder) -> Emitter:
        """An emitter for another place, in the same conversion."""
        return Emitter(builder, self.types, self._rewriter)

    def op(
        self,
        name: str,
        operands: Sequence[Value] = (),
        attributes: Mapping[str, object] | None = None,
    ) -> Operation:
        return self.builder.create("llvm." + name, operands, (), attributes)

    def value(
        self,
        name: str,
        type: Type,
        operands: Sequence[Value] = (),
        attributes: Mapping[str, object] | None = None,
    ) -> Value:
        return self.builder.create("llvm." + name, operands, (type,), attributes).result

    def index(self, number: int | Value) -> Value:
        if isinstance(number, Value):
            return number
        constant = {"value": IntegerAttr.get(number, INDEX)}
        return self.value("mlir.constant", self.types.index, (), constant)

    def binary(self, name: str, lhs: Value, rhs: Value, overflow: int = 0) -> Value:
        attributes = {"overflowFlags": flags(overflow)} if overflow else None
        return self.value(name, lhs.type, (lhs, rhs), attributes)

    def compare(self, predicate: int, lhs: Value, rhs: Value) -> Value:
        return self.value("icmp", I1, (lhs, rhs), {"predicate": predicate})

    def select(self, condition: Value, then: Value, otherwise: Value) -> Value:
        return self.value("select", then.type, (condition, then, otherwise))

    def resize(self, number: Value, type: Type, widening: str = "zext") -> Value:
        """An integer at another width."""
        if number.type is type:
            return number
        is_narrower = bit_width(type) < bit_width(number.type)
        return self.value("trunc" if is_narrower else widening, type, (number,))

    def poison(self, type: Type) -> Value:
        return self.value("mlir.poison", type)

    def extract(self, whole: Value, type: Type, *position: int) -> Value:
        return self.value("extractvalue", type, (whole,), {"position": _numbers(position)})

    def insert(self, whole: Value, part: Value, *position: int) -> Value:
        return self.value(
            "insertvalue", whole.type, (whole, part), {"position": _numbers(position)}
        )

    def address(
        self, base: Value, element: Type, indices: Sequence[int | Value], promises: int = 0
    ) -> Value:
        """A `getelementptr`, with `promises` as its flags."""
        constants = tuple([_FROM_OPERAND if isinstance(x, Value) else x for x in indices])
        attributes = {
            "elem_type": element,
            "rawConstantIndices": _numbers(constants, True),
            "noWrapFlags": flags(promises),
        }
        operands = [base, *[each for each in indices if isinstance(each, Value)]]
        return self.value("getelementptr", base.type, operands, attributes)

    def size_of(self, element: Type, count: int | Value = 1) -> Value:
        """How many bytes so many elements take."""
        end = self.address(self.value("mlir.zero", self.types.pointer), element, [count])
        return self.value("ptrtoint", self.types.index, [end])

    def alloca(self, element: Type, count: int | Value = 1) -> Value:
        return self.value("alloca", self.types.pointer, [self.index(count)], {"elem_type": element})

    def spill(self, value: Value, one: int | Value = 1) -> Value:
        """Put a value on the stack, and return its address."""
        slot = self.alloca(value.type, one)
        self.op("store", [value, slot])
        return slot

    def load(self, address: Value, type: Type) -> Value:
        return self.value("load", type, [address])

    def copy_bytes(self, target: Value, source: Value, size: Value) -> None:
        self.op("intr.memcpy", [target, source, size], {"isVolatile": False})

    def in_space(self, pointer: Value, type: Type) -> Value:
        """A pointer, cast to another address space if need be."""
        return pointer if pointer.type is type else self.value("addrspacecast", type, [pointer])

    def call(self, name: str, arguments: Sequence[Value], result: Type | None = None) -> Operation:
        attributes = {"callee": SymbolRefAttr.get(name), **call_attributes(len(arguments))}
        types = [] if result is None else [result]
        return self.builder.create("llvm.call", arguments, types, attributes)

    def declare(self, name: str, attributes: Mapping[str, object]) -> None:
        symbol = Builder(self.rewriter.context).create(name, (), (), attributes, regions=1)
        self.rewriter.declare(symbol, at_start=True)
