"""The `cf` dialect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import traits
from ..attributes.base import Type
from ..attributes.builtin import IntegerAttr
from ..attributes.dense import DenseArrayAttr, DenseElementsAttr
from ..attributes.types import (
    I32,
    INDEX,
    IntegerType,
    VectorType,
    bit_width,
    element_type_of,
)
from ..declare.constraints import (
    ANY,
    BOOL,
    STRING_ATTR,
    SUCCESSOR,
    Constraint,
    dense_array_attr,
    instance_of,
    optional,
    variadic,
)
from ..declare.definition import Directive
from ..declare.dialect import Dialect
from ..errors import Invalid
from ..interfaces import BranchLike, Known, PartialSyntax
from ..traits import Effect
from .branching import (
    case_count,
    case_values,
    forwarded_by_switch,
    parse_target,
    spell_target,
    verify_weights,
)
from .shared import integers

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

DIALECT = Dialect("cf")


def _target(block: str, operands: str) -> str:
    return f"${block} (`(` ${operands}^ `:` type(${operands}) `)`)?"


def _taken_by_condition(op: Operation, known: Known) -> int | None:
    condition = known(op.operands[0])
    return (0 if condition.value else 1) if isinstance(condition, IntegerAttr) else None


def _taken_by_switch(op: Operation, known: Known) -> int | None:
    flag = known(op.operands[0])
    if not isinstance(flag, IntegerAttr):
        return None
    cases = case_values(op)
    return cases.index(flag.value) + 1 if flag.value in cases else 0


def _parse_case(parser: Parser, state: OpState, block: str, operands: str) -> int:
    parser.expect(":")
    return parse_target(parser, state, block, operands)


def _parse_cases(parser: Parser, state: OpState, *names: str) -> None:
    flag = state.types["flag"][0]
    if not isinstance(flag, IntegerType):
        raise ValueError("invalid kind of type specified")
    parser.expect("default")
    _parse_case(parser, state, "defaultDestination", "defaultOperands")
    values, sizes = [], []
    while parser.accept(","):
        values.append(IntegerAttr.get(parser.integer(), flag))
        sizes.append(_parse_case(parser, state, "caseDestinations", "caseOperands"))
    if values:
        type = VectorType.get([len(values)], flag)
        state.attributes["case_values"] = DenseElementsAttr.get(values, type)
    state.attributes["case_operand_segments"] = DenseArrayAttr.get(sizes, I32)


def _labels(op: Operation) -> list[int]:
    """MLIR prints a case as unsigned, but reads it as a signed 64-bit number and extends that."""
    width = bit_width(op.operands[0].type)
    count = 1 << width
    lowest = 0 if width < 64 else -(count >> 1)
    return [(each - lowest) % count + lowest for each in case_values(op)]


def _has_short_cases(op: Operation) -> bool:
    return all(-(1 << 63) <= each < 1 << 63 for each in _labels(op))


def _print_cases(printer: Printer, op: Operation, *names: str) -> None:
    labels = [str(each) for each in _labels(op)]
    for number, label in enumerate(["default", *labels]):
        if number:
            printer.write(",")
            printer.newline()
        target = spell_target(printer, op, number, forwarded_by_switch(op, number))
        printer.write(f"  {label}: {target}")
    if labels:
        printer.newline()


def _verify_switch(op: Operation) -> None:
    sizes, cases = integers(op, "case_operand_segments"), len(op.successors) - 1
    if min(sizes, default=0) < 0:
        raise Invalid("'case_operand_segments' attribute cannot have negative elements")
    count = len(op.operand_range("caseOperands"))
    if sum(sizes) != count:
        raise Invalid(
            f"caseOperands count ({count}) does not match with the total size ({sum(sizes)}) "
            "specified in attribute 'case_operand_segments'"
        )
    if len(sizes) < cases:
        raise Invalid(f"'case_operand_segments' has {len(sizes)} elements for {cases} cases")
    values, flag = op.get_attribute("case_values"), op.operands[0].type
    if isinstance(values, DenseElementsAttr) and element_type_of(values.type) is not flag:
        raise Invalid(
            f"'flag' type ('{flag}') should match case value type "
            f"('{element_type_of(values.type)}')"
        )
    if case_count(op) != cases:
        raise Invalid(
            f"number of case values ({case_count(op)}) should match number of "
            f"case destinations ({cases})"
        )


def _is_integer(type: Type) -> bool:
    return type is INDEX or isinstance(type, IntegerType)


_INTEGER_ELEMENTS = Constraint(
    "integer elements attribute",
    lambda each: isinstance(each, DenseElementsAttr) and _is_integer(element_type_of(each.type)),
)
_JUMP = [traits.PURE, traits.TERMINATOR]
_SIDES = ("trueDestOperands", "falseDestOperands")

DIALECT.op(
    "assert",
    operands={"arg": BOOL},
    attributes={"msg": STRING_ATTR},
    effects=Effect.WRITE,
    syntax="$arg `,` $msg attr-dict",
)
DIALECT.op(
    "br",
    operands={"destOperands": variadic(ANY)},
    successors={"dest": SUCCESSOR},
    traits=[*_JUMP, BranchLike(lambda op, number: range(len(op.operands)))],
    syntax=f"{_target('dest', 'destOperands')} attr-dict",
)
DIALECT.op(
    "cond_br",
    operands={"condition": BOOL, **dict.fromkeys(_SIDES, variadic(ANY))},
    attributes={"branch_weights": optional(dense_array_attr(I32))},
    successors={"trueDest": SUCCESSOR, "falseDest": SUCCESSOR},
    traits=[
        *_JUMP,
        BranchLike(lambda op, number: op.operand_range(_SIDES[number]), _taken_by_condition),
    ],
    syntax="$condition (`weights` `(` $branch_weights^ `)`)? `,` "
    f"{_target('trueDest', _SIDES[0])} `,` {_target('falseDest', _SIDES[1])} attr-dict",
    verify_types=verify_weights,
)
DIALECT.op(
    "switch",
    operands={
        "flag": instance_of("integer", IntegerType),
        "defaultOperands": variadic(ANY),
        "caseOperands": variadic(ANY),
    },
    attributes={
        "case_values": optional(_INTEGER_ELEMENTS),
        "case_operand_segments": dense_array_attr(I32),
    },
    successors={"defaultDestination": SUCCESSOR, "caseDestinations": variadic(SUCCESSOR)},
    traits=[
        *_JUMP,
        BranchLike(forwarded_by_switch, _taken_by_switch),
        PartialSyntax(_has_short_cases),
    ],
    syntax="$flag `:` type($flag) `,` `[` `\\n` "
    "custom<Cases>($defaultDestination, $defaultOperands, $case_values, $caseDestinations, "
    "$caseOperands, $case_operand_segments) `]` attr-dict",
    directives={"Cases": Directive(_parse_cases, _print_cases)},
    verify_types=_verify_switch,
)
