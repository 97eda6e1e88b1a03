"""Syntax and rules that the branches of `cf` and `llvm` have in common."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, cast

from ..attributes.base import Attribute, TypedAttr
from ..attributes.builtin import IntegerAttr
from ..attributes.dense import DenseArrayAttr, DenseElementsAttr
from ..attributes.types import ShapedType
from ..errors import Invalid
from .shared import integers

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer


def parse_target(parser: Parser, state: OpState, block: str, operands: str) -> int:
    """Read `^block(%a : type)` onto what the state has, and return the number of operands."""
    state.successors.setdefault(block, []).append(parser.successor())
    if not parser.accept("("):
        return 0
    uses = parser.operands()
    if uses:
        parser.expect(":")
        state.operands.setdefault(operands, []).extend(uses)
        state.types.setdefault(operands, []).extend(parser.types())
    parser.expect(")")
    return len(uses)


def spell_target(printer: Printer, op: Operation, number: int, positions: range) -> str:
    text, values = printer.successor(op.successors[number]), op.operands
    values = values[positions.start : positions.stop]
    return f"{text}({printer.values(values)} : {printer.types(values)})" if values else text


def verify_weights(op: Operation) -> None:
    weights, count = integers(op, "branch_weights"), len(op.successors)
    if weights and len(weights) != count:
        raise Invalid(
            "expects number of branch weights to match number of successors: "
            f"{len(weights)} vs {count}",
            prefix=False,
        )
    if weights and not any(weights):
        raise Invalid("branch weights cannot all be zero", prefix=False)


@lru_cache(maxsize=16)
def _starts(sizes: Attribute) -> list[int]:
    """Where each group starts among the operands of all. Every successor asks in turn."""
    return list(accumulate(cast(DenseArrayAttr, sizes).values, initial=0))


def group_range(op: Operation, operands: str, sizes: str, number: int) -> range:
    """The positions of one group of a variadic of variadics."""
    first, starts = op.operand_range(operands).start, _starts(op.attributes[sizes])
    return range(first + starts[number], first + starts[number + 1])


def forwarded_by_switch(op: Operation, number: int) -> range:
    if not number:
        return op.operand_range("defaultOperands")
    return group_range(op, "caseOperands", "case_operand_segments", number - 1)


def case_count(op: Operation) -> int:
    values = op.get_attribute("case_values")
    return 0 if values is None else cast(ShapedType, cast(TypedAttr, values).type).element_count


def case_values(op: Operation) -> list[int]:
    values = op.get_attribute("case_values")
    if not isinstance(values, DenseElementsAttr):
        return []
    numbers = [cast(IntegerAttr, each).value for each in values.elements]
    return numbers * case_count(op) if values.is_splat else numbers
