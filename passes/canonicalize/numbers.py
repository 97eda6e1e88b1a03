"""Reading and making the constants that folds work on: scalars, splats and dense elements."""

from __future__ import annotations

from collections.abc import Callable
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
    return _from_numbers([number], type)


def _from_numbers(numbers: list[int], type: Type) -> TypedAttr | None:
    if not isinstance(type, ShapedType):
        return _scalar(numbers[0], type)
    if not type.has_static_shape:
        return None
    return DenseElementsAttr.get([_scalar(each, type.element_type) for each in numbers], type)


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
    columns: list[list[int]] = []
    count = 1
    for position, constant in enumerate(constants):
        column = _column(constant, operands[position])
        if column is None:
            return None
        columns.append(column)
        if isinstance(constant, DenseElementsAttr) and not constant.is_splat:
            count = len(column)
    numbers: list[int] = []
    for index in range(count):
        number = compute([column[index % len(column)] for column in columns])
        if number is None:
            return None
        numbers.append(number)
    if element_type_of(result.type) is INDEX:
        width = value_width(result)
        numbers = [wrap(each, width) for each in numbers]
        if width > 64 and any(each != wrap(each, 64) for each in numbers):
            return None  # no attribute holds it
    return _from_numbers(numbers, result.type)


def _column(constant: Attribute | None, operand: Value) -> list[int] | None:
    """The numbers of a constant, as wide as its operand is: the two types may differ."""
    if isinstance(constant, (IntegerAttr, FloatAttr)):
        numbers, given = [_number(constant)], constant.type
    elif isinstance(constant, DenseElementsAttr):
        given = constant.shaped_type.element_type
        if not isinstance(given, (IntegerType, IndexType, FloatType)):
            return None
        numbers = [_number(each) for each in constant.elements]
    else:
        return None
    wanted = element_type_of(operand.type)
    if given is wanted and wanted is not INDEX:
        return numbers
    if not isinstance(wanted, (IntegerType, IndexType)):
        return None
    width = value_width(operand)
    return [wrap(each, width) for each in numbers]
