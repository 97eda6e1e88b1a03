"""Constants, comparisons, casts, and the parts of aggregates and vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ...attributes.base import Attribute, Type
from ...attributes.builtin import FloatAttr, IntegerAttr
from ...attributes.dense import DenseArrayAttr
from ...attributes.types import I1, FloatType, IntegerType, VectorType, bit_width
from ...declare.constraints import Constraint, enum_attr
from ...declare.definition import DerivedType, Directive, SameType
from ...errors import Invalid
from ..shared import integers
from .extension import CODE
from .types import field, kind_of, members, scalar_of

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def truth_type(type: Type) -> Type:
    """`i1`, or a vector of them in the shape of `type`."""
    return VectorType.get(type.shape, I1, type.scalable) if isinstance(type, VectorType) else I1


def _predicate(words: str) -> Constraint:
    cases = words.split()
    made = enum_attr(cases)
    made.spell = lambda printer, each: f'"{cases[each.value]}"'
    return made


def _member_type(type: Type, position: Sequence[int]) -> Type:
    for index in position:
        if kind_of(type) not in ("array", "struct"):
            raise ValueError(f"expected LLVM IR structure/array type, got: '{type}'")
        is_array = kind_of(type) == "array"
        if not 0 <= index < (field(type, "numElements") if is_array else len(members(type))):
            raise ValueError(f"position out of bounds: {index}")
        type = field(type, "elementType") if is_array else members(type)[index]
    return type


def _array(attribute: Attribute) -> Sequence[int]:
    return cast(DenseArrayAttr, attribute).values


def _infer_member(parser: Parser, state: OpState, member: str, whole: str, position: str) -> None:
    state.types[member] = [_member_type(state.types[whole][0], _array(state.attributes[position]))]


def _checked_member(op: Operation) -> Type:
    try:
        return _member_type(op.operands[0].type, integers(op, "position"))
    except ValueError as error:
        raise Invalid(str(error)) from None


def _verify_extract(op: Operation) -> None:
    member = _checked_member(op)
    if op.result.type is not member:
        raise Invalid(
            f"Type mismatch: extracting from '{op.operands[0].type}' should produce '{member}' "
            f"but this op returns '{op.result.type}'"
        )


def _verify_insert(op: Operation) -> None:
    whole, value = op.operands
    if value.type is not _checked_member(op):
        raise Invalid(f"Type mismatch: cannot insert '{value.type}' into '{whole.type}'")


def _infer_shuffled(parser: Parser, state: OpState, source: str, result: str, mask: str) -> None:
    type, length = state.types[source][0], len(_array(state.attributes[mask]))
    if not isinstance(type, VectorType) or len(type.shape) != 1:
        raise ValueError("expected an LLVM compatible vector type")
    state.types[result] = [VectorType.get([length], type.element_type, type.scalable)]


def _print_nothing(printer: Printer, op: Operation, *names: str) -> None:
    pass


def _verify_extension(op: Operation) -> None:
    source, target = op.operands[0].type, op.result.type
    if isinstance(source, VectorType) != isinstance(target, VectorType):
        if isinstance(source, VectorType):
            problem = "input type is a vector but output type is an integer"
        else:
            problem = "input type is an integer but output type is a vector"
    elif truth_type(source) is not truth_type(target):
        problem = "input and output vectors are of incompatible shape"
    elif bit_width(scalar_of(target)) <= bit_width(scalar_of(source)):
        problem = (
            "integer width of the output type is smaller or equal to the integer width of the "
            "input type"
        )
    else:
        return
    raise Invalid(problem, prefix=False)


def _verify_bitcast(op: Operation) -> None:
    source, target = scalar_of(op.operands[0].type), scalar_of(op.result.type)
    if (kind_of(source) == "ptr") != (kind_of(target) == "ptr"):
        raise Invalid("can only cast pointers from and to pointers")
    if kind_of(source) == "ptr" and source is not target:
        raise Invalid(
            "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead"
        )


def _verify_constant(op: Operation) -> None:
    value, type = op.get_attribute("value"), op.result.type
    if isinstance(value, IntegerAttr) and not isinstance(type, IntegerType):
        raise Invalid("expected integer type")
    if isinstance(value, FloatAttr) and isinstance(type, (IntegerType, FloatType)):
        if isinstance(type, FloatType) and type is not value.type:
            raise Invalid(
                f"attribute and type have different float semantics: '{type}' vs '{value.type}'"
            )
        if bit_width(type) != bit_width(value.type):
            raise Invalid(f"expected integer type of width {bit_width(value.type)}")


for _name, _words in (
    ("icmp", "eq ne slt sle sgt sge ult ule ugt uge"),
    ("fcmp", "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true"),
):
    CODE.op(
        _name,
        attributes={"predicate": _predicate(_words)},
        types=[
            SameType("lhs", "rhs", message="requires all operands to have the same type"),
            DerivedType(
                "res",
                "lhs",
                truth_type,
                "result type has i1 element type and same shape as operands",
            ),
        ],
        syntax="$predicate $lhs `,` $rhs attr-dict `:` type($lhs)",
    )
CODE.op("extractvalue", verify_types=_verify_extract)
CODE.op("insertvalue", verify_types=_verify_insert)
CODE.op("sext zext", verify_types=_verify_extension)
CODE.op("bitcast", verify_types=_verify_bitcast)
CODE.op("mlir.constant", verify_types=_verify_constant)
CODE.directive("InsertExtractValueElementType", Directive(_infer_member, _print_nothing))
CODE.directive("ShuffleType", Directive(_infer_shuffled, _print_nothing))
