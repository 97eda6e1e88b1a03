"""The `arith` dialect."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import traits
from ..attributes.base import Type
from ..attributes.builtin import FloatAttr, IntegerAttr, spell_integer
from ..attributes.dense import ElementsAttr
from ..attributes.dialect import DialectAttr
from ..attributes.types import (
    I1,
    I32,
    INDEX,
    FloatType,
    IntegerType,
    MemRefType,
    TensorType,
    VectorType,
    bit_width,
    element_type_of,
)
from ..core import Operation
from ..declare.constraints import (
    ANY,
    BOOL_LIKE,
    FLOAT_LIKE,
    INTEGER_LIKE,
    TYPED_ATTR,
    UNIT_ATTR,
    Constraint,
    defaulted,
    enum_attr,
    is_signless,
    like,
    optional,
)
from ..declare.definition import DerivedType, SameType
from ..declare.dialect import Dialect
from ..errors import Invalid
from ..interfaces import Interface
from ..traits import Effect, Trait
from ..verify.declared import shapes_agree
from .shared import incompatible_cast, safe_division, verify_same_shape

if TYPE_CHECKING:
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("arith")

_FAST_MATH = DIALECT.flags(
    "fastmath",
    ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"],
    summary="Floating point fast math flags",
    all_cases="fast",
    separator=",",
)
_OVERFLOW = DIALECT.flags("overflow", ["nsw", "nuw"], summary="Integer overflow arith flags")
_ROUNDING = enum_attr(
    ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"],
    I32,
    "Floating point rounding mode",
)

FAST_MATH = {"fastmath": defaulted(_FAST_MATH, DialectAttr.get("arith", "fastmath<none>"))}
FAST_MATH_SYNTAX = "(`fastmath` `` $fastmath^)?"
_WRAPS = {"overflowFlags": defaulted(_OVERFLOW, DialectAttr.get("arith", "overflow<none>"))}
_WRAPS_SYNTAX = "(`overflow` `` $overflowFlags^)?"
_EXACT = {"isExact": UNIT_ATTR}
_EXACT_SYNTAX = "(`exact` $isExact^)?"

_FIXED_WIDTH = like("signless-fixed-width-integer-like", is_signless)
_PURE: list[Trait | Interface] = [traits.PURE, traits.ELEMENTWISE]
_COMMUTATIVE = [*_PURE, traits.COMMUTATIVE]


def bool_like(type: Type) -> Type:
    """The `i1` type with the shape of `type`."""
    return type.with_element_type(I1) if isinstance(type, (VectorType, TensorType)) else I1


def _constant_name(op: Operation) -> list[str]:
    value = op.get_attribute("value")
    if not isinstance(value, IntegerAttr):
        return ["cst"]
    number = spell_integer(value.value, value.type)
    if value.type is I1:
        return [number]
    return [f"c{number}" if value.type is INDEX else f"c{number}_{value.type}"]


def _verify_constant(op: Operation) -> None:
    value, type = op.get_attribute("value"), op.result.type
    if isinstance(type, IntegerType) and type.signedness:
        raise Invalid("integer return type must be signless")
    if not isinstance(value, (IntegerAttr, FloatAttr, ElementsAttr)):
        raise Invalid("value must be an integer, float, or elements attribute")
    if isinstance(type, VectorType) and any(type.scalable):
        if isinstance(value, ElementsAttr) and not value.is_splat:
            raise Invalid(
                "initializing scalable vectors with elements attribute is not supported "
                "unless it's a vector splat"
            )


DIALECT.op(
    "constant",
    results={"result": ANY},
    attributes={"value": TYPED_ATTR},
    traits=[traits.PURE, traits.CONSTANT],
    types=[SameType("value", "result")],
    syntax="attr-dict $value",
    result_names=_constant_name,
    verify_types=_verify_constant,
)


_UNSIGNED_DIVISION: list[Trait | Interface] = [traits.ELEMENTWISE, safe_division(signed=False)]
_SIGNED_DIVISION: list[Trait | Interface] = [traits.ELEMENTWISE, safe_division(signed=True)]

for _names, _type, _traits, _attributes, _syntax in [
    ("addi muli", INTEGER_LIKE, _COMMUTATIVE, _WRAPS, _WRAPS_SYNTAX),
    ("subi shli", INTEGER_LIKE, _PURE, _WRAPS, _WRAPS_SYNTAX),
    ("andi ori xori maxsi maxui minsi minui", INTEGER_LIKE, _COMMUTATIVE, {}, ""),
    ("shrsi shrui", INTEGER_LIKE, _PURE, _EXACT, _EXACT_SYNTAX),
    ("divsi", INTEGER_LIKE, _SIGNED_DIVISION, _EXACT, _EXACT_SYNTAX),
    ("divui", INTEGER_LIKE, _UNSIGNED_DIVISION, _EXACT, _EXACT_SYNTAX),
    ("ceildivsi floordivsi remsi", INTEGER_LIKE, _SIGNED_DIVISION, {}, ""),
    ("ceildivui remui", INTEGER_LIKE, _UNSIGNED_DIVISION, {}, ""),
    ("addf mulf maximumf minimumf", FLOAT_LIKE, _COMMUTATIVE, FAST_MATH, FAST_MATH_SYNTAX),
    ("maxnumf minnumf", FLOAT_LIKE, _COMMUTATIVE, FAST_MATH, FAST_MATH_SYNTAX),
    ("subf divf remf", FLOAT_LIKE, _PURE, FAST_MATH, FAST_MATH_SYNTAX),
]:
    DIALECT.op(
        _names,
        operands={"lhs": _type, "rhs": _type},
        results={"result": _type},
        attributes=_attributes,
        traits=[traits.SAME_TYPE, *_traits],
        effects=Effect.NONE,
        syntax=f"$lhs `,` $rhs {_syntax} attr-dict `:` type($result)",
    )

DIALECT.op(
    "negf",
    operands={"operand": FLOAT_LIKE},
    results={"result": FLOAT_LIKE},
    attributes=FAST_MATH,
    traits=[traits.SAME_TYPE, *_PURE],
    syntax=f"$operand {FAST_MATH_SYNTAX} attr-dict `:` type($result)",
)
DIALECT.op(
    "addui_extended",
    operands={"lhs": INTEGER_LIKE, "rhs": INTEGER_LIKE},
    results={"sum": INTEGER_LIKE, "overflow": BOOL_LIKE},
    traits=_COMMUTATIVE,
    types=[SameType("lhs", "rhs", "sum")],
    syntax="$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    result_names=["sum", "overflow"],
)
DIALECT.op(
    "mulsi_extended mului_extended",
    operands={"lhs": INTEGER_LIKE, "rhs": INTEGER_LIKE},
    results={"low": INTEGER_LIKE, "high": INTEGER_LIKE},
    traits=_COMMUTATIVE,
    types=[SameType("lhs", "rhs", "low", "high")],
    syntax="$lhs `,` $rhs attr-dict `:` type($lhs)",
    result_names=["low", "high"],
)

SAME_SHAPE = "result type has i1 element type and same shape as operands"
for _names, _type, _cases, _attributes, _syntax in [
    ("cmpi", INTEGER_LIKE, "eq ne slt sle sgt sge ult ule ugt uge", {}, ""),
    (
        "cmpf",
        FLOAT_LIKE,
        "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
        FAST_MATH,
        FAST_MATH_SYNTAX,
    ),
]:
    DIALECT.op(
        _names,
        operands={"lhs": _type, "rhs": _type},
        results={"result": BOOL_LIKE},
        attributes={"predicate": enum_attr(_cases.split()), **_attributes},
        traits=_PURE,
        types=[
            DerivedType("result", "lhs", bool_like, SAME_SHAPE),
            SameType("lhs", "rhs", message="requires all operands to have the same type"),
        ],
        syntax=f"$predicate `,` $lhs `,` $rhs {_syntax} attr-dict `:` type($lhs)",
    )


def _parse_select(parser: Parser, state: OpState) -> None:
    uses = parser.operands()
    if len(uses) != 3:
        raise ValueError("expected 3 operands")
    for name, use in zip(("condition", "true_value", "false_value"), uses, strict=True):
        state.operands[name] = [use]
    parser.attr_dict(state)
    parser.expect(":")
    first = parser.type()
    condition, result = (first, parser.type()) if parser.accept(",") else (I1, first)
    state.types["condition"], state.types["result"] = [condition], [result]


def _print_select(printer: Printer, op: Operation) -> None:
    printer.write(f" {printer.values(op.operands)}{printer.attr_dict(op)} : ")
    condition = op.operands[0]
    printer.write(printer.types([op.result] if condition.type is I1 else [condition, op.result]))


def _verify_select(op: Operation) -> None:
    condition = op.operands[0].type
    if condition is not I1 and condition is not bool_like(op.result.type):
        raise Invalid("failed to verify that condition is signless i1 or has matching shape")


DIALECT.op(
    "select",
    operands={"condition": BOOL_LIKE, "true_value": ANY, "false_value": ANY},
    results={"result": ANY},
    traits=_PURE,
    types=[SameType("true_value", "false_value", "result")],
    parse=_parse_select,
    print=_print_select,
    verify_types=_verify_select,
)


def _tensor_dims(type: Type) -> tuple[int, ...] | None:
    if not isinstance(type, TensorType):
        return ()
    return type.shape if type.has_rank else None


def _cast(compatible: Callable[[Type, Type], bool]) -> Callable[[Operation], None]:
    def verify(op: Operation) -> None:
        source, target = op.operands[0].type, op.result.type
        if _tensor_dims(source) != _tensor_dims(target):
            raise Invalid("failed to verify that input and output have the same tensor dimensions")
        if len(op.operands) == 1:
            verify_same_shape(op)
        encodings = {getattr(each, "encoding", None) for each in (source, target)}
        agree = len(encodings) == 1 and shapes_agree((source, target))
        if not agree or not compatible(element_type_of(source), element_type_of(target)):
            raise incompatible_cast(op)

    return verify


def _or_memref(summary: str, scalars: Constraint, accepts: Callable[[Type], bool]) -> Constraint:
    def test(type: Type) -> bool:
        return accepts(type.element_type) if isinstance(type, MemRefType) else scalars.accepts(type)

    return Constraint(summary, test)


def _is_bits(type: Type) -> bool:
    return is_signless(type) or isinstance(type, FloatType)


_INDEX_CAST = _or_memref(
    "signless-integer-like or memref of signless-integer",
    INTEGER_LIKE,
    lambda type: type is INDEX or is_signless(type),
)
_BITCAST = _or_memref(
    "signless-integer-or-float-like or memref of signless-integer or float",
    like("", _is_bits),
    _is_bits,
)
_WIDENS = _cast(lambda source, target: bit_width(source) < bit_width(target))
_NARROWS = _cast(lambda source, target: bit_width(source) > bit_width(target))
_KEEPS_WIDTH = _cast(lambda source, target: bit_width(source) == bit_width(target))
_CROSSES_INDEX = _cast(lambda source, target: (source is INDEX) != (target is INDEX))
_CONVERTS = _cast(lambda source, target: True)
_EXTENDS = {"fastmath": optional(_FAST_MATH)}
_ROUNDS = {"roundingmode": optional(_ROUNDING), **_EXTENDS}
_ROUNDS_SYNTAX = f"($roundingmode^)? {FAST_MATH_SYNTAX}"

for _names, _source, _type, _verify, _attributes, _syntax in [
    ("extsi extui", _FIXED_WIDTH, _FIXED_WIDTH, _WIDENS, {}, ""),
    ("trunci", _FIXED_WIDTH, _FIXED_WIDTH, _NARROWS, _WRAPS, _WRAPS_SYNTAX),
    ("extf", FLOAT_LIKE, FLOAT_LIKE, _WIDENS, _EXTENDS, FAST_MATH_SYNTAX),
    ("truncf", FLOAT_LIKE, FLOAT_LIKE, _NARROWS, _ROUNDS, _ROUNDS_SYNTAX),
    ("sitofp uitofp", _FIXED_WIDTH, FLOAT_LIKE, _CONVERTS, {}, ""),
    ("fptosi fptoui", FLOAT_LIKE, _FIXED_WIDTH, _CONVERTS, {}, ""),
    ("index_cast index_castui", _INDEX_CAST, _INDEX_CAST, _CROSSES_INDEX, {}, ""),
    ("bitcast", _BITCAST, _BITCAST, _KEEPS_WIDTH, {}, ""),
]:
    DIALECT.op(
        _names,
        operands={"in": _source},
        results={"out": _type},
        attributes=_attributes,
        traits=_PURE,
        syntax=f"$in {_syntax} attr-dict `:` type($in) `to` type($out)",
        verify_types=_verify,
    )

for _names, _verify, _attributes, _syntax in [
    ("scaling_extf", _WIDENS, _EXTENDS, FAST_MATH_SYNTAX),
    ("scaling_truncf", _NARROWS, _ROUNDS, _ROUNDS_SYNTAX),
]:
    DIALECT.op(
        _names,
        operands={"in": FLOAT_LIKE, "scale": FLOAT_LIKE},
        results={"out": FLOAT_LIKE},
        attributes=_attributes,
        traits=_PURE,
        syntax=f"$in `,` $scale {_syntax} attr-dict `:` type($in) `,` type($scale) `to` type($out)",
        verify_types=_verify,
    )
