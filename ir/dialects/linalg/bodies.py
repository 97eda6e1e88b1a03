"""The bodies that the text of a named operation leaves out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final

from ...attributes.builtin import FloatAttr, IntegerAttr
from ...attributes.types import F64, I1, I32, I64, INDEX, ComplexType, FloatType, IntegerType
from ...builder import Builder

if TYPE_CHECKING:
    from ...attributes.base import Attribute, Type
    from ...core import Block, Value
    from ...core.context import Context

# The operation for floats, integers, `i1` and complex numbers; `-` where there is none.
BINARY: Final = {
    "add": "arith.addf arith.addi arith.ori complex.add",
    "sub": "arith.subf arith.subi - complex.sub",
    "mul": "arith.mulf arith.muli arith.andi complex.mul",
    "div": "arith.divf arith.divsi - complex.div",
    "div_unsigned": "- arith.divui - -",
    "max_signed": "arith.maximumf arith.maxsi arith.maxsi -",
    "min_signed": "arith.minimumf arith.minsi arith.minsi -",
    "max_unsigned": "arith.maximumf arith.maxui arith.maxui -",
    "min_unsigned": "arith.minimumf arith.minui arith.minui -",
    "powf": "math.powf - - -",
}
_OF_MATH: Final = "exp log ceil floor round sqrt rsqrt tanh erf".split()
_UNARY: Final = {"abs": "math.absf", "negf": "arith.negf", **{x: f"math.{x}" for x in _OF_MATH}}
UNARY: Final = (*_UNARY, "reciprocal", "square")


class Body:
    """Builds in the block of a named operation. Raises `ValueError` for types that do not fit."""

    def __init__(self, context: Context, block: Block, is_unsigned: bool) -> None:
        self._builder = Builder(context, block.arguments[-1].location)
        self._block = block
        self._is_unsigned = is_unsigned
        self.inputs: Sequence[Value] = block.arguments[:-1]
        self.output: Value = block.arguments[-1]

    def make(self, name: str, operands: Sequence[Value], type: Type, **given: Attribute) -> Value:
        op = self._builder.create(name, operands, [type], given)
        self._block.insert(op)
        return op.result

    def finish(self, value: Value) -> None:
        self._block.insert(self._builder.create("linalg.yield", [value]))

    def constant(self, value: IntegerAttr | FloatAttr) -> Value:
        return self.make("arith.constant", (), value.type, value=value)

    def cast(self, value: Value, to: Type | None = None) -> Value:
        """Convert to a type, by default the output's. What cannot be converted stays as it is."""
        source, to, sign = value.type, to or self.output.type, "u" if self._is_unsigned else "s"
        if source is to:
            return value
        if isinstance(to, ComplexType) and isinstance(to.element_type, FloatType):
            return self._complex(value, to)
        name = ""
        if isinstance(to, IntegerType):
            if isinstance(source, IntegerType) and source.width != to.width:
                name = "trunci" if source.width > to.width else f"ext{sign}i"
            elif isinstance(source, FloatType) or source is INDEX:
                name = "index_cast" if source is INDEX else f"fpto{sign}i"
        elif isinstance(to, FloatType):
            if isinstance(source, FloatType) and source.width != to.width:
                name = "truncf" if source.width > to.width else "extf"
            elif isinstance(source, IntegerType):
                name = f"{sign}itofp"
        return self.make(f"arith.{name}", [value], to) if name else value

    def _complex(self, value: Value, to: ComplexType) -> Value:
        part = to.element_type
        assert isinstance(part, FloatType)
        if isinstance(value.type, ComplexType):
            parts = [
                self.make(f"complex.{x}", [value], value.type.element_type) for x in ("re", "im")
            ]
            parts = [self.cast(each, part) for each in parts]
        else:
            parts = [self.cast(value, part), self.constant(FloatAttr.get(0, part))]
        return self.make("complex.create", parts, to)

    def binary(self, function: str, lhs: Value, rhs: Value) -> Value:
        types = (lhs.type, rhs.type)
        fits = [
            all(isinstance(x, kind) for x in types)
            for kind in (FloatType, IntegerType, ComplexType)
        ]
        name = "-"
        if any(fits):
            column = 2 if types == (I1, I1) else (0, 1, 3)[fits.index(True)]
            name = BINARY[function].split()[column]
        if name == "-":
            raise ValueError(f"cannot compute '{function}' of '{types[0]}' and '{types[1]}'")
        return self.make(name, [lhs, rhs], lhs.type)

    def unary(self, function: str, value: Value) -> Value:
        if not isinstance(value.type, FloatType):
            raise ValueError(f"cannot compute '{function}' of '{value.type}'")
        if function == "square":
            return self.binary("mul", value, value)
        if function == "reciprocal":
            return self.binary("div", self.constant(FloatAttr.get(1, value.type)), value)
        return self.make(_UNARY[function], [value], value.type)


Recipe = Callable[[Body], "Value"]


def elementwise(function: str) -> Recipe:
    def compute(body: Body) -> Value:
        if function == "select":
            return body.make("arith.select", body.inputs, body.inputs[1].type)
        if function in BINARY:
            return body.binary(function, *body.inputs)
        return body.unary(function, *body.inputs)

    return compute


def product(body: Body) -> Value:
    """Add a product to the output. Two more inputs are the zero points of the first two."""
    factors: list[Value] = []
    for index, value in enumerate(body.inputs[:2]):
        factors.append(body.cast(value))
        if body.inputs[2:]:
            factors[index] = body.binary("sub", factors[index], body.cast(body.inputs[2 + index]))
    return body.binary("add", body.output, body.binary("mul", *factors))


def pooling(function: str) -> Recipe:
    return lambda body: body.binary(function, body.output, body.cast(body.inputs[0]))


def random_number(body: Body) -> Value:
    """Two steps of a linear congruential generator, one for each index, scaled to the range."""
    low, high, state = body.inputs

    def integer(value: int, type: Type) -> Value:
        return body.cast(body.constant(IntegerAttr.get(value, I64)), type)

    middle = integer(2**31 - 1, F64)
    indices = [
        body.cast(body.make("linalg.index", (), INDEX, dim=IntegerAttr.get(dim)), I32)
        for dim in (1, 0)
    ]
    for index in reversed(indices):
        state = body.binary("mul", body.binary("add", index, state), integer(1103515245, I32))
        state = body.binary("add", state, integer(12345, I32))
    drawn = body.binary("add", middle, body.cast(state, F64))
    width = body.binary("sub", high, low)
    scale = body.binary("mul", width, body.constant(FloatAttr.get(2.3283064e-10, F64)))
    return body.cast(body.binary("add", body.binary("mul", drawn, scale), low))
