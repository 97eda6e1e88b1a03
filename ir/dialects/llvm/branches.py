"""Branches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...attributes.builtin import IntegerAttr
from ...attributes.dense import DenseArrayAttr, DenseElementsAttr
from ...attributes.types import I32, IntegerType, VectorType, bit_width, element_type_of
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import BranchLike, PartialSyntax
from ..branching import (
    case_count,
    case_values,
    forwarded_by_switch,
    group_range,
    parse_target,
    spell_target,
    verify_weights,
)
from ..shared import integers
from .attributes import signed
from .extension import CODE

if TYPE_CHECKING:
    from ...core import Operation
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


_SIDES = ("trueDestOperands", "falseDestOperands")


def _parse_cases(parser: Parser, state: OpState, *names: str) -> None:
    type = state.types["value"][0]
    if not isinstance(type, IntegerType):
        raise ValueError("invalid kind of type specified")
    values: list[IntegerAttr] = []

    def case() -> int:
        values.append(IntegerAttr.get(signed(parser.integer(), 64), type))
        parser.expect(":")
        return parse_target(parser, state, "caseDestinations", "caseOperands")

    sizes = parser.enclosed("[", case, "]")
    state.attributes["case_operand_segments"] = DenseArrayAttr.get(sizes, I32)
    if values:
        vector = VectorType.get([len(values)], type)
        state.attributes["case_values"] = DenseElementsAttr.get(values, vector)


def _labels(op: Operation) -> list[int]:
    width = bit_width(op.operands[0].type)
    return [signed(each, width) for each in case_values(op)]


def _has_short_cases(op: Operation) -> bool:
    """Custom syntax reads a case as a signed 64-bit number, and extends that."""
    return bit_width(op.operands[0].type) <= 64 or all(x == signed(x, 64) for x in _labels(op))


def _print_cases(printer: Printer, op: Operation, *names: str) -> None:
    printer.write("[")
    for number, label in enumerate(_labels(op), 1):
        printer.write("," if number > 1 else "")
        printer.newline()
        target = spell_target(printer, op, number, forwarded_by_switch(op, number))
        printer.write(f"  {label}: {target}")
    printer.newline()
    printer.write("]")


def _verify_groups(op: Operation, sizes: str, count: int) -> None:
    if len(integers(op, sizes)) < count:
        raise Invalid(f"'{sizes}' has {len(integers(op, sizes))} elements for {count} successors")


def _verify_switch(op: Operation) -> None:
    cases, values = len(op.successors) - 1, op.get_attribute("case_values")
    if case_count(op) != cases:
        raise Invalid("expects number of case values to match number of case destinations")
    _verify_groups(op, "case_operand_segments", cases)
    verify_weights(op)
    if isinstance(values, DenseElementsAttr):
        if element_type_of(values.type) is not op.operands[0].type:
            raise Invalid("expects case value type to match condition value type", prefix=False)


def _forwarded_indirectly(op: Operation, number: int) -> range:
    return group_range(op, "succOperands", "indbr_operand_segments", number)


def _parse_targets(parser: Parser, state: OpState, *names: str) -> None:
    def target() -> int:
        return parse_target(parser, state, "successors", "succOperands")

    sizes = parser.enclosed("[", target, "]")
    state.attributes["indbr_operand_segments"] = DenseArrayAttr.get(sizes, I32)


def _print_targets(printer: Printer, op: Operation, *names: str) -> None:
    printer.write("[")
    for number in range(len(op.successors)):
        printer.write("," if number else "")
        printer.newline()
        printer.write(spell_target(printer, op, number, _forwarded_indirectly(op, number)))
    if op.successors:
        printer.newline()
    printer.write("]")


CODE.op("br", traits=[BranchLike(lambda op, number: range(len(op.operands)))])
CODE.op(
    "cond_br",
    traits=[BranchLike(lambda op, number: op.operand_range(_SIDES[number]))],
    verify_types=verify_weights,
)
CODE.op(
    "switch",
    traits=[BranchLike(forwarded_by_switch), PartialSyntax(_has_short_cases)],
    verify_types=_verify_switch,
)
# No pass may change where it goes or what it passes, so it is checked as a branch but is none.
CODE.op(
    "indirectbr",
    verify_types=lambda op: _verify_groups(op, "indbr_operand_segments", len(op.successors)),
    verify=BranchLike(_forwarded_indirectly).verify,
)
CODE.directive("SwitchOpCases", Directive(_parse_cases, _print_cases))
CODE.directive("IndirectBrOpSucessors", Directive(_parse_targets, _print_targets))
