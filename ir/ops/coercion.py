"""The attributes that Python values stand for, where a declaration says what is wanted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from numbers import Integral
from typing import Any

from ..attributes.affine import AffineMapAttr
from ..attributes.base import Attribute, Type, TypedAttr, quote
from ..attributes.builtin import (
    UNIT,
    ArrayAttr,
    DictAttr,
    StringAttr,
    SymbolRefAttr,
    to_attribute,
)
from ..attributes.dense import DenseArrayAttr, DenseElementsAttr, require_signed
from ..attributes.types import (
    F64,
    I1,
    I32,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    VectorType,
    element_type_of,
)
from ..core import Operation
from ..core.context import Context
from ..declare.constraints import Constraint
from ..errors import ParseError
from ..text.reading import read_alone
from ..text.source import Source

_NUMBERS = (bool, int, float)
_SIGNED_DIALECTS = ("chlo.", "stablehlo.", "tosa.")  # where `i8` ends at 127


def constant_of(value: Any, type: Type, op_name: str = "") -> TypedAttr:
    """The constant of this type that a number, nested lists of numbers or an array stands for."""
    for each in _flat(value) if op_name.startswith(_SIGNED_DIALECTS) else ():
        if isinstance(each, Integral):
            require_signed(int(each), element_type_of(type))
    if isinstance(type, ShapedType):
        if getattr(value, "ndim", 0):
            return DenseElementsAttr.from_numpy(value, type)
        if not type.has_static_shape:
            raise ValueError(
                f"{value!r} cannot be a constant of type {type}, which has no fixed shape"
            )
        return DenseElementsAttr.get(_flat(value), type)
    if type is not INDEX and not isinstance(type, (IntegerType, FloatType)):
        raise ValueError(f"{value!r} cannot be a constant of type {type}")
    try:
        return DenseElementsAttr.get([value], TensorType.get([], type)).elements[0]
    except ValueError:
        raise ValueError(f"{value!r} is no value of type {type}") from None


def _flat(value: Any) -> list[Any]:
    return (
        [x for each in value for x in _flat(each)] if isinstance(value, (list, tuple)) else [value]
    )


def shape_of_lists(value: Any) -> list[int]:
    if not isinstance(value, (list, tuple)):
        return []
    shapes = [shape_of_lists(each) for each in value] or [[]]
    if any(each != shapes[0] for each in shapes):
        raise ValueError(f"the lists in {value!r} differ in length")
    return [len(value), *shapes[0]]


def usual_type(value: object, constraint: Constraint) -> Type:
    """The type of a number where nothing else tells."""
    choices = [I1] if isinstance(value, bool) else [INDEX, I64, I32] * isinstance(value, int)
    found = next((each for each in [*choices, F64] if constraint.accepts(each)), None)
    if found is None or not isinstance(value, _NUMBERS):
        raise ValueError(f"{value!r} is not a value, nor a number whose type can be told")
    return found


def attribute_for(value: Any, constraint: Constraint, context: Context) -> Attribute | None:
    """The attribute that `value` stands for, or `None` for a unit that is to be absent."""
    if isinstance(value, Attribute):
        return value
    if constraint.convert is not None and not isinstance(value, str):
        try:
            return constraint.convert(value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{value!r} is no {constraint.summary}: {error}") from None
    if isinstance(value, bool) and constraint.accepts(UNIT):
        if not constraint.accepts(to_attribute(value)):
            return UNIT if value else None
    for each in _readings(value, constraint, context):
        if constraint.accepts(each):
            return each
    raise ValueError(f"{value!r} is no {constraint.summary}")


def stands_for(value: Any, attribute: Attribute, constraint: Constraint, context: Context) -> bool:
    """Whether a builder would take `value` for this attribute."""
    with suppress(ValueError):
        if attribute_for(value, constraint, context) is attribute:
            return True
    return any(each is attribute for each in _readings(value, constraint, context))


def _readings(value: Any, constraint: Constraint, context: Context) -> Iterator[Attribute]:
    if isinstance(value, Operation):
        value = value.symbol_name
    if isinstance(value, str):
        yield StringAttr.get(value)
        yield SymbolRefAttr.get(value)
        parse = constraint.parse
        for text in (value, f"<{value}>", quote(value)) if parse is not None else ():
            with suppress(ParseError):  # a keyword, as custom syntax has it
                assert parse is not None
                yield read_alone(context, Source(text, "<attribute>", 1, True), parse)
    elif isinstance(value, _NUMBERS):
        yield to_attribute(value)
        for type in (constraint.implied, INDEX, I32, FloatType.get("f32"), F64):
            with suppress(ValueError):
                yield from [] if type is None else [constant_of(value, type)]
    elif isinstance(value, dict):
        yield DictAttr.get({name: to_attribute(each) for name, each in value.items()})
    elif isinstance(value, (list, tuple, range)):
        if value and all(isinstance(each, str) and each.isidentifier() for each in value):
            if constraint.parse is not None:  # keywords, as custom syntax lists them
                with suppress(ParseError):
                    source = Source(f"[{', '.join(map(str, value))}]", "<attribute>", 1, True)
                    yield read_alone(context, source, constraint.parse)
        yield from _list_readings([_list_item(each) for each in value])
    elif hasattr(value, "__array__"):
        yield DenseElementsAttr.from_numpy(value)
        yield from _readings(value.tolist(), constraint, context)


def _list_item(item: Any) -> Any:
    """A function stands for an affine map, and one of NumPy's integers for Python's."""
    if callable(item):
        return AffineMapAttr.from_function(item)
    return int(item) if isinstance(item, Integral) and not isinstance(item, int) else item


def _list_readings(items: list[Any]) -> Iterator[Attribute]:
    with suppress(TypeError):
        yield to_attribute(items)
    if all(isinstance(each, int) for each in items):
        for type in (I64, I32, IntegerType.get(16), IntegerType.get(8), I1):
            with suppress(ValueError):
                numbers = [constant_of(each, type) for each in items]
                yield DenseArrayAttr.get(items, type)
                yield ArrayAttr.get(numbers)
                yield constant_of(items, TensorType.get([len(items)], type))
                yield constant_of(items, VectorType.get([len(items)], type))
        with suppress(ValueError):
            yield constant_of(items, TensorType.get([len(items)], INDEX))
    elif all(isinstance(each, (list, tuple)) for each in items):
        with suppress(ValueError):
            yield constant_of(items, TensorType.get(shape_of_lists(items), I64))
    elif all(isinstance(each, str) for each in items):
        yield ArrayAttr.get([SymbolRefAttr.get(each) for each in items])
