"""`scf.for` and `scf.while`, and what all loops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.builtin import UNIT
from ...attributes.types import INDEX
from ...declare.constraints import (
    ANY,
    BOOL,
    ONE_BLOCK,
    UNIT_ATTR,
    Constraint,
    is_signless,
    variadic,
)
from ...declare.definition import SameType
from ...errors import Invalid
from ...interfaces import ConditionallySpeculatable
from ..shared import constant_of, verify_edge
from . import flow

if TYPE_CHECKING:
    from ...attributes.base import Type
    from ...core import Block, Operation, Value
    from ...declare.dialect import Dialect
    from ...text.op_state import Argument, OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

_CARRIED = "mismatch in number of loop-carried values and defined values"


def body_of(op: Operation, number: int = 0) -> Block:
    """The block of a region that is known to have one."""
    return cast("Block", op.regions[number].entry)


def terminator_of(op: Operation, number: int, name: str, problem: str) -> Operation:
    """The last operation of a region that has some, which must be a `name`."""
    last = cast("Operation", body_of(op, number).last_op)
    if last.name != name:
        raise Invalid(f"{problem} '{name}'", notes=[(last.location, "terminator here")])
    return last


def parse_assignments(parser: Parser, state: OpState, name: str) -> list[Argument]:
    """Read `(%argument = %operand, ...)` into the operands `name`, and return the arguments."""
    uses = state.operands[name] = []

    def item() -> Argument:
        argument = parser.argument()
        parser.expect("=")
        uses.append(parser.operand())
        return argument

    return parser.enclosed("(", item, ")")


def spell_assignments(printer: Printer, arguments: Sequence[Value], values: Sequence[Value]) -> str:
    pairs = zip(arguments, values, strict=True)
    return f"({', '.join([f'{printer.value(a)} = {printer.value(b)}' for a, b in pairs])})"


def give_types(arguments: Sequence[Argument], types: Sequence[Type]) -> None:
    for argument, type in zip(arguments, types, strict=True):
        argument.type = type


def _verify_carried(
    first: str, these: Sequence[Value], second: str, those: Sequence[Value]
) -> None:
    if len(these) != len(those):
        raise Invalid(f"different number of {first}s and {second}s: {len(these)} != {len(those)}")
    for index, value in enumerate(these):
        if value.type is not those[index].type:
            raise Invalid(
                f"{index}-th {first} and {index}-th {second} have different type: "
                f"'{value.type}' != '{those[index].type}'"
            )


def _parse_for(parser: Parser, state: OpState) -> None:
    if parser.accept("unsigned"):
        state.attributes["unsignedCmp"] = UNIT
    arguments, operands = [parser.argument()], state.operands
    parser.expect("=")
    operands["lowerBound"] = [parser.operand()]
    parser.expect("to")
    operands["upperBound"] = [parser.operand()]
    parser.expect("step")
    operands["step"] = [parser.operand()]
    carried: list[Type] = []
    if parser.accept("iter_args"):
        arguments += parse_assignments(parser, state, "initArgs")
        parser.expect("->")
        carried = parser.result_types()
        if len(arguments) != len(carried) + 1:
            raise ValueError(_CARRIED)
    types = [parser.type() if parser.accept(":") else INDEX]
    state.types.update(
        lowerBound=types, upperBound=types, step=types, initArgs=carried, results=carried
    )
    give_types(arguments, types + carried)
    parser.region(state, "region", arguments)
    parser.attr_dict(state)


def _print_for(printer: Printer, op: Operation) -> None:
    lower, upper, step, *inits = op.operands
    counter, *carried = body_of(op).arguments
    name = printer.value
    text = f" {name(counter)} = {name(lower)} to {name(upper)} step {name(step)} "
    if op.get_attribute("unsignedCmp") is not None:
        text = " unsigned" + text
    if inits:
        text += f"iter_args{spell_assignments(printer, carried, inits)} "
        text += f"-> ({printer.types(inits)}) "
    if counter.type is not INDEX:
        text += f" : {printer.type(counter.type)} "
    printer.write(text)
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(inits))
    printer.write(printer.attr_dict(op, ("unsignedCmp",)))


def _verify_for_types(op: Operation) -> None:
    if len(op.operands) - 3 != len(op.results):
        raise Invalid(_CARRIED)


def _verify_for_body(op: Operation) -> None:
    body, operands = body_of(op), op.operands
    arguments, last = body.arguments, cast("Operation", body.last_op)
    inits, carried, yielded = operands[3:], arguments[1:], last.operands
    types = [each.type for each in op.results]
    if any([each.type for each in values] != types for values in (inits, carried, yielded)):
        _verify_carried("init", inits, "region iter_arg", carried)
        if yielded:
            _verify_carried("region iter_arg", carried, "yielded value", yielded)
        else:
            verify_edge(last, yielded, 0, carried)
        _verify_carried("region iter_arg", carried, "loop result", op.results)
    if not arguments or arguments[0].type is not operands[0].type:
        raise Invalid("expected induction variable to be same type as bounds and step")


def _is_safe_loop(op: Operation) -> bool:
    # Any other step might pass the upper bound by overflowing, and never end.
    return constant_of(op.operands[2]) == 1


def _parse_while(parser: Parser, state: OpState) -> None:
    arguments = parse_assignments(parser, state, "inits") if parser.at("(") else []
    parser.expect(":")
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != len(arguments):
        parser.fail(
            "custom op 'scf.while' expected as many input types as operands "
            f"(expected {len(arguments)} got {len(type.inputs)})",
            start,
        )
    state.types.update(inits=list(type.inputs), results=list(type.results))
    give_types(arguments, type.inputs)
    parser.region(state, "before", arguments, terminate=False)
    parser.expect("do")
    parser.region(state, "after", terminate=False)
    parser.attr_dict(state, keyword=True)


def _print_while(printer: Printer, op: Operation) -> None:
    if op.operands:
        printer.write(" " + spell_assignments(printer, body_of(op).arguments, op.operands))
    printer.write(f" : {printer.function_type(op.operands, op.results)} ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(" do ")
    printer.region(op.regions[1])
    printer.write(printer.attr_dict(op, keyword=True))


def _verify_while(op: Operation) -> None:
    terminator_of(op, 0, "scf.condition", "expects the 'before' region to terminate with")
    terminator_of(op, 1, "scf.yield", "expects the 'after' region to terminate with")


def _verify_while_regions(op: Operation) -> None:
    before, after = body_of(op), body_of(op, 1)
    condition, back = cast("Operation", before.last_op), cast("Operation", after.last_op)
    verify_edge(op, op.operands, 0, before.arguments)
    verify_edge(condition, condition.operands[1:], None, op.results)
    verify_edge(condition, condition.operands[1:], 1, after.arguments)
    verify_edge(back, back.operands, 0, before.arguments)


def declare(scf: Dialect) -> None:
    bound = Constraint("signless integer or index", lambda type: type is INDEX or is_signless(type))
    scf.op(
        "for",
        operands={
            "lowerBound": bound,
            "upperBound": bound,
            "step": bound,
            "initArgs": variadic(ANY),
        },
        results={"results": variadic(ANY)},
        attributes={"unsignedCmp": UNIT_ATTR},
        regions={"region": ONE_BLOCK},
        traits=[
            traits.RECURSIVE_EFFECTS,
            traits.ALLOCATION_SCOPE,
            *flow.FOR,
            ConditionallySpeculatable(_is_safe_loop),
        ],
        types=[SameType("lowerBound", "upperBound", "step")],
        terminator="scf.yield",
        parse=_parse_for,
        print=_print_for,
        verify_types=_verify_for_types,
        verify_regions=_verify_for_body,
    )
    scf.op(
        "while",
        operands={"inits": variadic(ANY)},
        results={"results": variadic(ANY)},
        regions={"before": ONE_BLOCK, "after": ONE_BLOCK},
        traits=[traits.RECURSIVE_EFFECTS, traits.SINGLE_BLOCK, *flow.WHILE],
        parse=_parse_while,
        print=_print_while,
        verify=_verify_while,
        verify_regions=_verify_while_regions,
    )
    scf.op(
        "condition",
        operands={"condition": BOOL, "args": variadic(ANY)},
        traits=[traits.PURE, traits.TERMINATOR],
        parent=["scf.while"],
        syntax="`(` $condition `)` attr-dict ($args^ `:` type($args))?",
    )
