"""Constants, and the operations that work element by element.

Few are `PURE`: with dynamic shapes they may fail, so they are not safe to run early. None is
`COMMUTATIVE`, since StableHLO keeps the order of operands from MLIR's passes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ... import traits
from ...attributes.base import Type
from ...attributes.builtin import IntegerAttr
from ...attributes.types import (
    I32,
    ComplexType,
    FunctionType,
    IntegerType,
    TensorType,
    element_type_of,
)
from ...declare.constraints import I32_ATTR, optional
from ...declare.definition import Directive
from ...inference import Inputs, Shape, ShapeRule, shape_if_ranked
from ...traits import Effect
from ..hlo import (
    ELEMENTS,
    FUNCTIONAL,
    PREDICATE,
    SAME_TYPE,
    common_element,
    common_shape,
    complex_of,
    elementwise,
    parse_constant,
    print_constant,
    set_signature,
    tensors,
)
from ..shapes import number
from .attributes import ACCURACY, COMPARE_TYPE, DIALECT, DIRECTION

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def short_type(operands_of: Callable[[Type, int], Sequence[Type]]) -> dict[str, Directive]:
    """`custom<Type>()`: the result's type alone if the operands' follow from it, or else all."""

    def parse(parser: Parser, state: OpState) -> None:
        type = parser.type()
        if not isinstance(type, FunctionType):
            count = sum(map(len, state.operands.values()))
            type = FunctionType.get(operands_of(type, count), [type])
        set_signature(state, type)

    def print(printer: Printer, op: Operation) -> None:
        type, operands = op.results[0].type, [each.type for each in op.operands]
        is_short = list(operands_of(type, len(operands))) == operands
        printer.write(printer.type(type) if is_short else printer.function_type(operands, [type]))

    return {"Type": Directive(parse, print)}


SAME = short_type(lambda type, count: [type] * count)
SHORT = "attr-dict `:` custom<Type>()"


def declare(
    names: str, operands: str, syntax: str | None, rule: ShapeRule | None = None, **rest: Any
) -> None:
    """Declare operations on tensors that have no effects and, unless told, one result."""
    usual = {"results": tensors("result"), "directives": SAME, "effects": Effect.NONE}
    usual |= {} if rule is None else rule.arguments()
    given = {**tensors(operands), **rest.pop("more", {})}
    DIALECT.op(names, operands=given, syntax=syntax, **{**usual, **rest})


def _shape_beside_scalars(*names: str) -> Callable[[Inputs], Shape]:
    """The shape of the operands, of which those with these `names` may be scalars instead."""

    def shape(inputs: Inputs) -> Shape:
        types = [inputs.type(x) for x in inputs.groups if x not in names or _has_sizes(inputs, x)]
        return common_shape(inputs.ranked_shapes(types))

    return shape


def _has_sizes(inputs: Inputs, name: str) -> bool:
    return bool(shape_if_ranked(inputs.type(name)))


def _real_part(element: Type) -> Type:
    return element.element_type if isinstance(element, ComplexType) else element


_SELECT = ShapeRule(
    _shape_beside_scalars("pred"), lambda inputs: [common_element(inputs.types[1:])], encoding_of=1
)
_CLAMP = ShapeRule(
    _shape_beside_scalars("min", "max"),
    lambda inputs: [common_element(inputs.types)],
    encoding_of=1,
)


def _constant_name(op: Operation) -> list[str]:
    return ["c" if isinstance(element_type_of(op.results[0].type), IntegerType) else "cst"]


DIALECT.op(
    "constant",
    attributes={"value": ELEMENTS},
    results=tensors("output"),
    traits=[traits.PURE, traits.CONSTANT],
    parse=parse_constant,
    print=print_constant,
    result_names=_constant_name,
)
declare(
    "ceil count_leading_zeros floor negate not popcnt round_nearest_afz round_nearest_even sign",
    "operand",
    f"$operand {SHORT}",
    rule=SAME_TYPE,
)
declare(
    "cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan "
    "tanh",
    "operand",
    f"$operand {SHORT}",
    attributes={"result_accuracy": ACCURACY},
    rule=SAME_TYPE,
)
declare(
    "convert uniform_dequantize uniform_quantize",
    "operand",
    f"$operand {SHORT}",
    rule=elementwise(None),
)
declare("abs imag real", "operand", f"$operand {SHORT}", rule=elementwise(_real_part))
declare(
    "add and atan2 divide maximum minimum multiply or power remainder shift_left "
    "shift_right_arithmetic shift_right_logical subtract xor",
    "lhs rhs",
    f"$lhs `,` $rhs {SHORT}",
    rule=SAME_TYPE,
)
declare("is_finite", "x", f"$x {FUNCTIONAL}", results=tensors("y"), rule=PREDICATE)
declare("clamp", "min operand max", f"$min `,` $operand `,` $max {SHORT}", rule=_CLAMP)
declare(
    "compare",
    "lhs rhs",
    f"$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? {FUNCTIONAL}",
    attributes={"comparison_direction": DIRECTION, "compare_type": optional(COMPARE_TYPE)},
    rule=PREDICATE,
)


def _parts(type: Type, count: int) -> list[Type]:
    if isinstance(type, TensorType) and isinstance(type.element_type, ComplexType):
        return [type.with_element_type(type.element_type.element_type)] * count
    return []


declare(
    "complex",
    "lhs rhs",
    f"$lhs `,` $rhs {SHORT}",
    directives=short_type(_parts),
    rule=elementwise(complex_of),
)


def _parse_select_type(parser: Parser, state: OpState) -> None:
    start, types = parser.position(), parser.types()
    first = types[0]
    if len(types) == 2:
        set_signature(state, FunctionType.get([*types, types[1]], types[1:]))
    elif len(types) == 1 and isinstance(first, FunctionType):
        set_signature(state, first)
    else:
        parser.fail("expected functional type or list of two types", start)


def _print_select_type(printer: Printer, op: Operation) -> None:
    if all(each.type is op.results[0].type for each in op.operands[1:]):
        printer.write(printer.types(op.operands[:2]))
    else:
        printer.write(printer.function_type(op.operands, op.results))


declare(
    "select",
    "pred on_true on_false",
    f"operands {SHORT}",
    directives={"Type": Directive(_parse_select_type, _print_select_type)},
    rule=_SELECT,
)


def _parse_bits(parser: Parser, state: OpState, *names: str) -> None:
    start, word = parser.position(), parser.keyword()
    found = re.fullmatch("e([0-9]{1,9})m([0-9]{1,9})", word)
    if found is None:
        parser.fail(f"expected exponent mantissa in format e#m#, saw {word}", start)
    for name, digits in zip(names, found.groups(), strict=True):
        state.attributes[name] = IntegerAttr.get(int(digits), I32)


def _print_bits(printer: Printer, op: Operation, exponent: str, mantissa: str) -> None:
    printer.write(f"e{number(op, exponent)}m{number(op, mantissa)}")


declare(
    "reduce_precision",
    "operand",
    f"$operand `,` `format` `=` custom<Bits>($exponent_bits, $mantissa_bits) {SHORT}",
    attributes={"exponent_bits": I32_ATTR, "mantissa_bits": I32_ATTR},
    results=tensors("output"),
    directives={**SAME, "Bits": Directive(_parse_bits, _print_bits)},
    rule=SAME_TYPE,
)
