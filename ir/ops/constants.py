"""The constants that numbers, lists and arrays become where a builder wants an operand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.dense import DenseElementsAttr
from ..attributes.dialect import DialectType
from ..attributes.types import I1, I32, INDEX, FloatType, IntegerType, TensorType, element_type_of
from ..core import Value
from ..declare.definition import OpDefinition
from ..inference import shape_if_ranked
from .coercion import constant_of, shape_of_lists, usual_type

# By dialect: the operation that makes its constants, and the attribute that holds them.
_CONSTANTS: Final = {
    "llvm": ("llvm.mlir.constant", "value"),
    "stablehlo": ("stablehlo.constant", "value"),
    "chlo": ("stablehlo.constant", "value"),
    "tosa": ("tosa.const", "values"),
}
_INDICES: Final = ("start_indices", "scatter_indices", "indices", "index", "size")
_HLO_SCALARS: Final = ("init_values", "init_value", "padding_value", "min", "max")

Operands = dict[str, list[Any]]
"""The operands by name, as the user gave them."""


class Constant(NamedTuple):
    """A constant to build: its operation, the name and value of its attribute, and its type."""

    op_name: str
    attribute: str
    value: TypedAttr
    type: Type


def constant_for(
    definition: OpDefinition, operands: Operands, name: str, index: int, implied: Type | None
) -> Constant:
    """What `operands[name][index]` stands for. The declaration may have `implied` its type."""
    given, constraint = operands[name][index], definition.operands[name]
    dialect = definition.name.partition(".")[0]
    if dialect == "tosa" and isinstance(given, (list, tuple)):
        type = DialectType.get("tosa", f"shape<{len(given)}>")
        if constraint.accepts(type):
            sizes = constant_of(given, TensorType.get([len(given)], INDEX))
            return Constant("tosa.const_shape", "values", sizes, type)
    if isinstance(given, TypedAttr):
        value = given
    elif implied is not None:
        value = constant_of(given, implied, definition.name)
    else:
        type_of_number = _type_of_number(dialect, operands, name, index)
        if getattr(given, "ndim", 0) or isinstance(given, (list, tuple)):
            value = _tensor_of(given, type_of_number, definition.name)
        else:
            scalar = type_of_number or usual_type(given, constraint)
            value = constant_of(given, scalar, definition.name)
    return Constant(*_CONSTANTS.get(dialect, ("arith.constant", "value")), value, value.type)


def constant_shape(operand: Value | Constant) -> Attribute | None:
    """The sizes that an operand holds, if it is a constant shape. Result types depend on them."""
    if not isinstance(operand.type, DialectType):
        return None
    if isinstance(operand, Constant):
        return operand.value if operand.op_name == "tosa.const_shape" else None
    op = operand.defining_op
    return op.get_attribute("values") if op is not None and op.name == "tosa.const_shape" else None


def _tensor_of(given: Any, type_of_number: Type | None, op_name: str) -> TypedAttr:
    """A tensor of its own shape. Lists, and arrays of floats, take the elements of a number."""
    element = None if type_of_number is None else element_type_of(type_of_number)
    if isinstance(given, (list, tuple)):
        if element is None:
            raise ValueError(f"{given!r} is not a value, nor a list whose type can be told")
        return constant_of(given, TensorType.get(shape_of_lists(given), element), op_name)
    if isinstance(element, FloatType) and given.dtype.kind == "f":
        return DenseElementsAttr.from_numpy(given, TensorType.get(given.shape, element))
    return DenseElementsAttr.from_numpy(given)


def _types(items: Sequence[Any]) -> list[Type]:
    return [each.type for each in items if isinstance(each, Value)]


def _type_of_number(dialect: str, operands: Operands, name: str, index: int) -> Type | None:
    """The type that a number has here, going by the operands that are values."""
    if dialect in ("stablehlo", "chlo"):
        return _in_hlo(operands, name, index)
    if dialect == "tosa":
        return _in_tosa(operands, name)
    if dialect == "linalg" and name in ("inputs", "padding_value"):
        outputs = _types(operands.get("outputs") or operands.get("dest") or ())
        return element_type_of(outputs[0]) if outputs else None
    return None


def _in_hlo(operands: Operands, name: str, index: int) -> Type | None:
    if name in _INDICES:
        return (_types(operands[name]) or [TensorType.get([], I32)])[0]
    if name == "pred":
        return TensorType.get([], I1)
    peers = _types([x for key, group in operands.items() if key != "pred" for x in group])
    if name == "init_values":
        peers = _types(operands["inputs"][index : index + 1])
    if not peers:
        return None
    return TensorType.get([], element_type_of(peers[0])) if name in _HLO_SCALARS else peers[0]


def _in_tosa(operands: Operands, name: str) -> Type | None:
    """A number has the rank of its peer, and broadcasts. Some operands are always of rank 1."""
    if name == "shift":
        return TensorType.get([1], IntegerType.get(8))
    if name in _INDICES:
        return TensorType.get([1], I32)
    peers = _types([each for group in operands.values() for each in group])
    if name.endswith("_zp") and name.removesuffix("_zp") in operands:
        peers = [each.type for each in operands[name.removesuffix("_zp")]]
    elif "input3" in operands:  # the first operand of `tosa.select` is its condition
        peers = _types(operands["input2"] + operands["input3"])
    if not peers:
        return None
    is_single = name.endswith("_zp") or name in ("pad_const", "bias")
    rank = 1 if is_single else len(shape_if_ranked(peers[0]) or ())
    return TensorType.get([1] * rank, element_type_of(peers[0]))
