"""What decides whether custom syntax can hold an operation, without the values that do not.

Reading an operation's text back takes many times longer than printing it. So that is done once for
each shape, of which even a large module has few.
"""

from __future__ import annotations

from typing import Final

from ..attributes.affine import AffineMapAttr
from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.builtin import EMPTY, ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.dialect import DialectAttr, DialectType
from ..attributes.types import DYNAMIC, I1, FunctionType, element_type_of
from ..core import Operation, Value, blocks_in, ops_in
from ..declare.definition import OpDefinition

Shape = tuple[object, ...]

_MANY: Final = 2  # syntax tells none, one and more apart
_FIRST_TYPES: Final = 6
_FIRST_NUMBERS: Final = 32
# Their syntax writes the type of each argument, so it does not matter which of those are equal.
# In real programs they would otherwise have hundreds of shapes.
_SPELL_EACH_TYPE: Final = frozenset(
    "cf.br cf.cond_br cf.switch func.call func.func"
    " llvm.br llvm.call llvm.cond_br llvm.func llvm.invoke llvm.switch".split()
)


def shape_of(op: Operation, definition: OpDefinition) -> Shape:
    """Its attributes' names and sorts, the lengths of its lists, and which types are equal."""
    signature = op._signature
    shape: list[object] = [signature.kind, signature.attributes is EMPTY]
    types: list[Type] = []
    compared = 1 if signature.kind.key in _SPELL_EACH_TYPE else _FIRST_TYPES
    for value in op._operands[:compared]:
        _add_type(shape, types, value._type)
    shape.append(min(len(op._operands), _MANY))
    shape.append(None)
    for type in signature.types[:_FIRST_TYPES]:
        _add_type(shape, types, type)
    repeats = has_repeats(op._operands)
    for name, attribute in signature.entries.items():
        declared = definition.attributes.get(name)
        shape.append(name)
        if declared is not None and declared.default is attribute:
            continue
        if repeats and isinstance(attribute, AffineMapAttr):
            shape.append((attribute, tuple([op._operands.index(x) for x in op._operands])))
        elif declared is not None:
            _add_attribute(shape, types, attribute, name in definition.size_attributes)
    shape.append(repeats)
    shape.append(min(len(op._successors), _MANY + 1))
    for region in op._regions:
        entry = region._first
        shape.append(None if entry is None else entry._first is None)
        if entry is not None:
            for argument in entry._arguments[:compared]:
                _add_type(shape, types, argument._type)
    return tuple(shape)


def has_repeats(values: tuple[Value, ...]) -> bool:
    if len(values) == 2:
        return values[0] is values[1]
    return len(values) > 2 and len(set(values)) < len(values)


def _add_type(shape: list[object], seen: list[Type], each: Type) -> None:
    for index in range(len(seen)):
        if seen[index] is each:
            shape.append(index)
            return
    seen.append(each)
    if isinstance(each, DialectType):
        shape.append((each.dialect, each.mnemonic))
    else:
        shape.append(each if each is I1 else type(each))


def _add_attribute(shape: list[object], types: list[Type], each: Attribute, is_sizes: bool) -> None:
    shape.append(type(each))
    if isinstance(each, IntegerAttr):
        shape.append(each.value if each.type is I1 else each.value < 0)
        _add_type(shape, types, each.type)
    elif isinstance(each, StringAttr):
        shape.append(not each.value)
        _add_type(shape, types, each.type)
    elif isinstance(each, DialectAttr):
        shape.append(each.mnemonic)
    elif isinstance(each, TypedAttr):
        _add_type(shape, types, each.type)
    elif isinstance(each, DenseArrayAttr):
        first = each.values[:_FIRST_NUMBERS]
        shape.append(tuple([min(x, _MANY) if is_sizes else x == DYNAMIC for x in first]))
    elif isinstance(each, ArrayAttr):
        shape.append(tuple([type(element) for element in each.elements[:_MANY]]))
    elif isinstance(each, SymbolRefAttr):
        shape.append(len(each.path) > 1)
    elif isinstance(each, AffineMapAttr):
        shape.append((each.dims > 0, each.symbols > 0, min(len(each.results), _MANY)))
    elif isinstance(each, FunctionType):
        shape.append((bool(each.inputs), bool(each.results)))
    elif isinstance(each, Type):
        _add_type(shape, types, each)


def body_of(op: Operation) -> Shape:
    """All that its regions hold but locations, and what syntax could imply that from."""
    numbers: dict[object, int] = {value: ~index for index, value in enumerate(op._operands)}
    found: list[object] = [op._signature.properties, op._signature.attributes]
    for value in (*op._operands, *op._results):
        found.append(element_type_of(value._type))
    _add_regions(op, numbers, found)
    return tuple(found)


def _add_regions(op: Operation, numbers: dict[object, int], found: list[object]) -> None:
    for region in op._regions:
        for block in blocks_in(region):
            found.append(numbers.setdefault(block, len(numbers)))
            for argument in block._arguments:
                found.append((numbers.setdefault(argument, len(numbers)), argument._type))
            for inner in ops_in(block):
                found.append(inner._signature)
                for value in (*inner._results, *inner._operands):
                    found.append((numbers.setdefault(value, len(numbers)), value._type))
                for successor in inner._successors:
                    found.append(numbers.setdefault(successor, len(numbers)))
                _add_regions(inner, numbers, found)
        found.append(None)
