"""The terms in which a table states tests and derived types, and their values.

A term is a number, a truth value, a string, or a list of an operator and its arguments. Where
a term has no value here, because code is missing or a type is opaque, `Unknown` is raised.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final

from ..attributes.affine import AffineMapAttr, IntegerSetAttr
from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.builtin import (
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from ..attributes.dense import DenseArrayAttr, DenseElementsAttr, ElementsAttr
from ..attributes.dialect import DialectAttr, DialectType
from ..attributes.floats import FORMATS
from ..attributes.locations import Location
from ..attributes.types import (
    I1,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    NoneType,
    ShapedType,
    StridedLayoutAttr,
    TensorType,
    TupleType,
    VectorType,
    bit_width,
    element_type_of,
)
from ..core import Region

Term = Any

_MOST_REPEATS: Final = 1 << 24


class Unknown(Exception):
    """A term has no value that we can work out."""


_CLASSES: Final[dict[str, type]] = {
    "type": Type,
    "integer": IntegerType,
    "index": IndexType,
    "float": FloatType,
    "complex": ComplexType,
    "function": FunctionType,
    "tuple": TupleType,
    "none": NoneType,
    "shaped": ShapedType,
    "vector": VectorType,
    "tensor": TensorType,
    "memref": MemRefType,
    "attribute": Attribute,
    "typed-attribute": TypedAttr,
    "integer-attribute": IntegerAttr,
    "float-attribute": FloatAttr,
    "string": StringAttr,
    "unit": UnitAttr,
    "array": ArrayAttr,
    "dictionary": DictAttr,
    "symbol": SymbolRefAttr,
    "affine-map": AffineMapAttr,
    "integer-set": IntegerSetAttr,
    "strided-layout": StridedLayoutAttr,
    "distinct": DistinctAttr,
    "location": Location,
    "elements": ElementsAttr,
    "dense": DenseElementsAttr,
    "dense-array": DenseArrayAttr,
}
_NARROWER: Final[dict[str, tuple[type, Callable[[Any], bool]]]] = {
    "signless": (IntegerType, lambda x: x.signedness == ""),
    "signed": (IntegerType, lambda x: x.signedness == "s"),
    "unsigned": (IntegerType, lambda x: x.signedness == "u"),
    "fixed-vector": (VectorType, lambda x: not any(x.scalable)),
    "scalable-vector": (VectorType, lambda x: any(x.scalable)),
    "ranked-tensor": (TensorType, lambda x: x.has_rank),
    "unranked-tensor": (TensorType, lambda x: not x.has_rank),
    "ranked-memref": (MemRefType, lambda x: x.has_rank),
    "unranked-memref": (MemRefType, lambda x: not x.has_rank),
    "bool-attribute": (IntegerAttr, lambda x: x.type is I1),
    "flat-symbol": (SymbolRefAttr, lambda x: len(x.path) == 1),
    "dense-integers": (
        DenseElementsAttr,
        lambda x: isinstance(x.type.element_type, (IntegerType, IndexType)),
    ),
    "dense-floats": (DenseElementsAttr, lambda x: isinstance(x.type.element_type, FloatType)),
}


def is_kind(value: object, kind: str) -> bool:
    """Whether a type or attribute is of a kind, such as `vector`, `f32` or `!llvm.ptr`."""
    if isinstance(value, (DialectType, DialectAttr)):
        if kind[0] == ("!" if isinstance(value, DialectType) else "#"):
            return kind[1:] == f"{value.dialect}.{value.mnemonic}"
        if kind == ("shaped" if isinstance(value, DialectType) else "elements"):
            raise Unknown  # an interface, which a dialect may implement
    if kind in _CLASSES:
        return isinstance(value, _CLASSES[kind])
    if kind in _NARROWER:
        base, test = _NARROWER[kind]
        return isinstance(value, base) and test(value)
    if kind in FORMATS:
        return value is FloatType.get(kind)
    if kind.startswith("array<"):
        return isinstance(value, DenseArrayAttr) and value.element_type is scalar_named(kind[6:-1])
    if kind[0] in "!#":
        return False
    raise Unknown


def scalar_named(name: str) -> Type:
    return FloatType.get(name) if name in FORMATS else IntegerType.get(int(name[1:]))


def _value(item: Any) -> Any:
    if isinstance(item, (IntegerAttr, FloatAttr, StringAttr)):
        return item.value
    if isinstance(item, ArrayAttr):
        return item.elements
    return tuple(item.values) if isinstance(item, DenseArrayAttr) else item


def _size(item: Any) -> int:
    return len(item.blocks if isinstance(item, Region) else _value(item))


def _equal(first: Any, second: Any) -> bool:
    if first is None or second is None or isinstance(first, tuple) != isinstance(second, tuple):
        raise Unknown
    return bool(first == second)


def _element_or_self(item: Any) -> Type:
    type = item.type if isinstance(item, TypedAttr) else item
    if not isinstance(type, Type) or isinstance(type, DialectType):
        raise Unknown
    return element_type_of(type)


def _ranked(type: Any) -> tuple[int, ...]:
    if not type.has_rank:
        raise Unknown
    return tuple(type.shape)


def _repeat(count: int, item: Any) -> tuple[Any, ...]:
    if count > _MOST_REPEATS:
        raise Unknown
    return (item,) * count


_OPERATORS: Final[dict[str, Callable[..., Any]]] = {
    "==": _equal,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": lambda a, b: int(a) + int(b),
    "-": lambda a, b: int(a) - int(b),
    "*": lambda a, b: int(a) * int(b),
    "/": lambda a, b: int(a) // int(b),
    "%": lambda a, b: int(a) % int(b),
    "not": lambda x: x is None or x is False or x == 0,
    "list": lambda *items: items,
    "at": lambda items, index: _value(items)[index],
    "contains": lambda items, item: item in _value(items),
    "repeat": _repeat,
    "size": _size,
    "value": _value,
    "type": lambda x: x if isinstance(x, (Type, tuple)) else x.type,
    "element": lambda x: x.element_type,
    "element-or-self": _element_or_self,
    "width": bit_width,
    "shape": _ranked,
    "rank": lambda x: len(_ranked(x)),
    "has-rank": lambda x: x.has_rank,
    "is-static": lambda x: x.has_static_shape,
    "is-strided": lambda x: x.strided_layout is not None,
    "is-power-of-two": lambda x: x > 0 and not x & (x - 1),
    "count": lambda x: x.element_count,
    "scalable": lambda x: x.scalable,
    "inputs": lambda x: x.inputs,
    "results": lambda x: x.results,
    "parameter": lambda x, name: x.parameters[name],
    "integer": lambda width: IntegerType.get(width),
    "vector": lambda shape, element: VectorType.get(shape, element),
    "with-element": lambda x, element: x.with_element_type(element),
}
_MISFITS: Final = (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError)


_Reading = Callable[[Any, Mapping[str, Any]], Any]
"""A term, as a function of the subject and the parts."""


class Evaluator:
    """Gives terms their values. `function` finds code by name, and `constant` reads MLIR text."""

    def __init__(
        self,
        function: Callable[[str], Callable[..., Any] | None],
        constant: Callable[[str], Attribute],
    ) -> None:
        self._function = function
        self._constant = constant
        self._readings: dict[int, tuple[Term, _Reading]] = {}  # by `id`, which the term keeps taken

    def holds(self, term: Term, subject: Any, parts: Mapping[str, Any]) -> bool:
        """Whether a test passes. One with no value does."""
        try:
            return bool(self.value(term, subject, parts))
        except Unknown:
            return True

    def value(self, term: Term, subject: Any, parts: Mapping[str, Any]) -> Any:
        """`subject` is the value of `self`, and `parts` holds those of an operation's parts."""
        known = self._readings.get(id(term))
        if known is None:
            known = self._readings[id(term)] = (term, self._read(term))
        return known[1](subject, parts)

    def _read(self, term: Term) -> _Reading:
        if not isinstance(term, list):
            return lambda subject, parts: term
        if term == ["self"]:
            return lambda subject, parts: subject
        name = term[0] if term else ""
        inner = [self._read(each) for each in term[1:]]
        if name == "call":  # apart, as a fault in the user's code must not pass for unknown
            return partial(self._call, term[1], inner[1:])
        if name in ("all", "any"):
            return lambda subject, parts: _decide(name == "any", inner, [subject], parts)
        if name == "with" and len(inner) == 2:
            return lambda subject, parts: inner[1](inner[0](subject, parts), parts)
        if name == "each" and len(inner) == 2:
            return partial(_each, inner[0], inner[1])
        reading = partial(self._operate, name, inner)
        if name == "is" and len(term) == 3 and term[1] == ["self"]:  # by far the commonest
            if isinstance(kind := term[2], str) and kind:
                return lambda x, parts: (
                    is_kind(x, kind) if isinstance(x, Attribute) else reading(x, parts)
                )
        return reading

    def _call(
        self, name: str, inner: list[_Reading], subject: Any, parts: Mapping[str, Any]
    ) -> Any:
        function = self._function(name)
        if function is None:
            raise Unknown
        return function(*[each(subject, parts) for each in inner])

    def _operate(
        self, name: str, inner: list[_Reading], subject: Any, parts: Mapping[str, Any]
    ) -> Any:
        arguments = [each(subject, parts) for each in inner]
        try:
            return self._apply(name, arguments, subject, parts)
        except _MISFITS:
            raise Unknown from None

    def _apply(
        self, name: str, arguments: list[Any], subject: Any, parts: Mapping[str, Any]
    ) -> Any:
        if name == "self":
            return subject
        if name == "is":
            if arguments[0] is None or isinstance(arguments[0], tuple):
                raise Unknown
            return any(is_kind(arguments[0], kind) for kind in arguments[1:])
        if name == "of":
            return parts[arguments[0]]
        if name in ("operand-types", "result-types"):
            return parts[name]
        if name == "constant":
            return self._constant(arguments[0])
        return _OPERATORS[name](*arguments)

    def missing(self, term: Term) -> list[str]:
        """The names that a term calls and that have no code."""
        return [name for name in _called(term) if self._function(name) is None]


def _each(whole: _Reading, test: _Reading, subject: Any, parts: Mapping[str, Any]) -> bool:
    items = _value(whole(subject, parts))
    if not isinstance(items, tuple):
        raise Unknown
    return _decide(False, [test], items, parts)


def _decide(
    wanted: bool, tests: list[_Reading], subjects: Sequence[Any], parts: Mapping[str, Any]
) -> bool:
    """`wanted` if any test comes out so for any subject, even where others have no value."""
    is_open = False
    for test in tests:
        for subject in subjects:
            try:
                if bool(test(subject, parts)) is wanted:
                    return wanted
            except Unknown:
                is_open = True
    if is_open:
        raise Unknown
    return not wanted


def _called(term: Term) -> Iterator[str]:
    if isinstance(term, list) and term:
        if term[0] == "call":
            yield term[1]
        for each in term[1:]:
            yield from _called(each)
