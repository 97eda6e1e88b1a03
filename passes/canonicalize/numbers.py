"""Reading and making the constants that folds work on: scalars, splats and dense elements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Final, TypeAlias, cast

from ...engine import Constants, constant_value
from ...ir import (
    Attribute,
    Builder,
    DenseElementsAttr,
    DialectAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    TypedAttr,
    Value,
    element_type_of,
    fit_constant,
    value_width,
)

Scalar: TypeAlias = IntegerAttr | FloatAttr

I1: Final = IntegerType.get(1)
INDEX: Final = IndexType.get()
TRUE: Final = IntegerAttr.get(1, I1)
FALSE: Final = IntegerAttr.get(0, I1)
POISON: Final = DialectAttr.get("ub", "poison")


def materialize(builder: Builder, value: Attribute, type: Type) -> Operation | None:
    """Make an `arith.constant`, or a `ub.poison`."""
    if value is POISON:
        return builder.create("ub.poison", [], [type])
    if not isinstance(value, (IntegerAttr, FloatAttr, ElementsAttr)) or value.type is not type:
        return None
    element = element_type_of(type)
    if isinstance(element, IntegerType) and element.signedness:
        return None
    return builder.create("arith.constant", [], [type], {"value": value})


def float_type_of(value: Value) -> FloatType:
    """The type of a value that is known to be a float, or of its elements."""
    return cast(FloatType, element_type_of(value.type))


def splat(constant: Attribute | None) -> Attribute | None:
    """The one element of a splat. Anything else stands for itself."""
    if isinstance(constant, DenseElementsAttr) and constant.is_splat:
        return constant.elements[0]
    return constant


def signed(constant: IntegerAttr) -> int:
    return -constant.value if constant.type is I1 else constant.value


def unsigned(number: int, width: int) -> int:
    return number & ((1 << width) - 1)


def wrap(number: int, width: int) -> int:
    """The signed number that has the low bits of `number`."""
    half = 1 << width >> 1
    return number if -half <= number < half else unsigned(number + half, width) - half


def integer_in(constant: Attribute | None) -> int | None:
    """The signed value of an integer or a splat of one."""
    element = splat(constant)
    return signed(element) if isinstance(element, IntegerAttr) else None


def integer_of(value: Value) -> int | None:
    return integer_in(fit_constant(splat(constant_value(value)), value))


def is_zero(constant: Attribute | None) -> bool:
    element = splat(constant)
    return isinstance(element, IntegerAttr) and element.value == 0


def is_one(constant: Attribute | None) -> bool:
    element = splat(constant)
    return isinstance(element, IntegerAttr) and element.value == 1


def is_all_ones(constant: Attribute | None) -> bool:
    element = splat(constant)
    return isinstance(element, IntegerAttr) and signed(element) == -1


def _scalar(number: int, type: Type) -> Scalar:
    if isinstance(type, FloatType):
        return FloatAttr.from_bits(number, type)
    return IntegerAttr.get(number, type)


def filled(number: int, type: Type) -> TypedAttr | None:
    """The constant of `type` whose every element is `number`; `None` for a dynamic shape."""
    if not isinstance(type, ShapedType):
        return _scalar(number, type)
    if not type.has_static_shape:
        return None
    return DenseElementsAttr.get([_scalar(number, type.element_type)], type)


def _number(scalar: Scalar) -> int:
    return scalar.bits if isinstance(scalar, FloatAttr) else signed(scalar)


def elementwise(
    constants: Constants, result: Value, compute: Callable[[list[int]], int | None]
) -> Attribute | None:
    """Compute `result` from the constant operands of its definer, element by element.

    Numbers are signed integers or the bits of floats. If one element gives `None`, all do. Poison
    spreads.
    """
    for constant in constants:
        if constant is POISON:
            return POISON
    for constant in constants:
        if constant is None:
            return None
    operands = cast(Operation, result.defining_op).operands
    row: list[int] = []
    columns: dict[int, Iterator[int]] = {}
    for position, constant in enumerate(constants):
        element, operand = splat(constant), operands[position]
        if isinstance(element, (IntegerAttr, FloatAttr)):
            width = _width_as(element_type_of(cast(TypedAttr, constant).type), operand)
            row.append(wrap(_number(element), width) if width > 0 else _number(element))
        elif isinstance(element, DenseElementsAttr) and _has_as_many(element, result.type):
            width = _width_as(element.shaped_type.element_type, operand)
            row.append(0)
            columns[position] = _column(element, width)
        else:
            return None
        if width < 0:
            return None
    index_width = value_width(result) if element_type_of(result.type) is INDEX else 0
    if not columns:
        number = _storable(compute(row), index_width)
        return None if number is None else filled(number, result.type)
    numbers = _computed(row, columns, compute, index_width)
    try:
        return DenseElementsAttr.from_scalars(numbers, cast(ShapedType, result.type))
    except _NoResult:
        return None


class _NoResult(Exception):
    """One element of a constant cannot be folded."""


def _computed(
    row: list[int],
    columns: dict[int, Iterator[int]],
    compute: Callable[[list[int]], int | None],
    index_width: int,
) -> Iterator[int]:
    """Each element in turn, so that a large constant takes no more memory than its bytes."""
    positions = list(columns)
    for numbers in zip(*columns.values(), strict=True):
        for index, position in enumerate(positions):
            row[position] = numbers[index]
        number = _storable(compute(row.copy()), index_width)
        if number is None:
            raise _NoResult
        yield number


def _storable(number: int | None, index_width: int) -> int | None:
    """An `index` wraps around at its width, and then must fit the 64 bits of an attribute."""
    if number is None or not index_width:
        return number
    number = wrap(number, index_width)
    return number if number == wrap(number, 64) else None


def _has_as_many(constant: DenseElementsAttr, type: Type) -> bool:
    is_static = isinstance(type, ShapedType) and type.has_static_shape
    return is_static and cast(ShapedType, type).element_count == constant.shaped_type.element_count


def _width_as(given: Type, operand: Value) -> int:
    """The width at which an operand reads numbers of another type: 0 as they are, -1 not at all."""
    wanted = element_type_of(operand.type)
    if not isinstance(given, (IntegerType, IndexType, FloatType)):
        return -1
    if given is wanted and wanted is not INDEX:
        return 0
    return (value_width(operand) or -1) if isinstance(wanted, (IntegerType, IndexType)) else -1


def _column(constant: DenseElementsAttr, width: int) -> Iterator[int]:
    is_bit = constant.shaped_type.element_type is I1
    for each in constant.scalars():
        number = -each if is_bit else each
        yield wrap(number, width) if width > 0 else number
