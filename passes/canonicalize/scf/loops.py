"""Patterns of `scf.for` and `scf.while`."""

from __future__ import annotations

from typing import Final, cast

from ....engine import Rewriter
from ....ir import Operation, Value, value_width
from ..matching import (
    body_of,
    canonical,
    defined_by,
    end_of,
    flags_of,
    is_bare,
    is_inside,
    predicate_of,
    replace_with_block,
    types_of,
    users_in,
)
from ..numbers import FALSE, TRUE, integer_of, unsigned
from ..predicates import INVERTED
from .conditionals import has_idle_else
from .rebuilding import rebuild, replace_terminator

_WHILE: Final = "scf.while"


def trip_count(
    lower: int | Value, upper: int | Value, step: int | Value, is_signed: bool = True
) -> int | None:
    """How often a loop runs, if that is known."""
    if lower is upper:
        return 0
    stride = _number(step, is_signed)
    if stride is not None and stride <= 0:
        return 0
    distance = _distance(lower, upper, is_signed)
    if distance is not None and distance <= 0:
        return 0
    return None if distance is None or stride is None else -(-distance // stride)


def _number(value: int | Value, is_signed: bool) -> int | None:
    if isinstance(value, int):
        return value
    number = integer_of(value)
    return number if number is None or is_signed else unsigned(number, value_width(value))


def _distance(lower: int | Value, upper: int | Value, is_signed: bool) -> int | None:
    start, end = _number(lower, is_signed), _number(upper, is_signed)
    if start is not None or end is not None or isinstance(upper, int):
        return None if start is None or end is None else end - start
    addition = defined_by(upper, "arith.addi")
    if addition is None or addition.operands[0] is not lower:
        return None
    wraps = ("nsw" if is_signed else "nuw") not in flags_of(addition, "overflowFlags")
    return None if wraps else _number(addition.operands[1], is_signed)


def _remove_trivial_loop(op: Operation, rewriter: Rewriter) -> None:
    operands = op.operands
    is_signed = op.get_attribute("unsignedCmp") is None
    count = trip_count(operands[0], operands[1], operands[2], is_signed)
    if count is None:
        return
    body = body_of(op)
    if count == 0:
        rewriter.replace(op, operands[3:])
    elif count == 1:
        replace_with_block(op, body, rewriter, operands[:1] + operands[3:])
    elif is_bare(body) and not any(is_inside(each, op) for each in end_of(body).operands):
        rewriter.replace(op, end_of(body).operands)


canonical("SimplifyTrivialLoops", "scf.for")(_remove_trivial_loop)


@canonical("WhileConditionTruth", _WHILE)
def _condition_holds(op: Operation, rewriter: Rewriter) -> None:
    """The condition, where passed to the body, is true there."""
    condition, *passed = end_of(body_of(op)).operands
    arguments = [each for each in body_of(op, 1).arguments if passed[each.index] is condition]
    if any(each.use_count for each in arguments):
        true = rewriter.constant(TRUE)
        for argument in arguments:
            rewriter.replace_uses(argument, true)


@canonical("WhileCmpCond", _WHILE)
def _comparison_holds(op: Operation, rewriter: Rewriter) -> None:
    """The body need not repeat the comparison that let it run."""
    condition, *passed = end_of(body_of(op)).operands
    test = defined_by(condition, "arith.cmpi")
    if test is None:
        return
    known = {predicate_of(test): TRUE, INVERTED[predicate_of(test)]: FALSE}
    for argument in body_of(op, 1).arguments:
        for side in (0, 1):
            if passed[argument.index] is test.operands[side]:
                repeated = list(test.operands)
                repeated[side] = argument
                for user in reversed(argument.users):
                    if user.name == test.name and list(user.operands) == repeated:
                        truth = known.get(predicate_of(user))
                        if truth is not None:
                            rewriter.replace(user, rewriter.constant(truth, location=user.location))


@canonical("WhileOpAlignBeforeArgs", _WHILE)
def _align_arguments(op: Operation, rewriter: Rewriter) -> None:
    """If the first region passes on just its arguments, let it do so in their order."""
    before, after = body_of(op), body_of(op, 1)
    test, arguments = end_of(before), before.arguments
    passed = test.operands[1:]
    if passed == arguments or len(passed) != len(arguments) or set(passed) != set(arguments):
        return
    order, types = [each.index for each in passed], types_of(arguments)
    replace_terminator(test, [test.operands[0], *arguments], rewriter)
    twin = rewriter.create(_WHILE, op.operands, types, regions=2)
    first, second = [region.add_block(types) for region in twin.regions]
    for argument, initial in zip(first.arguments, op.operands, strict=True):
        argument.set_location(initial.location)
    rewriter.inline_block(before, first, first.arguments)
    rewriter.inline_block(after, second, [second.arguments[index] for index in order])
    rewriter.replace(op, [twin.results[index] for index in order])


@canonical("WhileMoveIfDown", _WHILE)
def _move_if_into_body(op: Operation, rewriter: Rewriter) -> None:
    """An `if` on the loop's condition, just before the test, belongs in the body."""
    test, after = end_of(body_of(op)), body_of(op, 1)
    branch = test.previous_op
    if branch is None or branch.name != "scf.if" or branch.operands[0] is not test.operands[0]:
        return
    if not has_idle_else(branch):
        return
    then = body_of(branch)
    for argument, value in zip(after.arguments, test.operands[1:], strict=True):
        if value.defining_op is branch:
            rewriter.replace_uses(value, end_of(body_of(branch, 1)).operands[value.index])
            rewriter.replace_uses(argument, end_of(then).operands[value.index])
    used = [each for top in then.operations for inner in top.walk() for each in inner.operands]
    needed = [each for each in dict.fromkeys(used) if is_inside(each, op)]
    twin = rebuild(op, types_of([*op.results, *needed]), rewriter)
    rewriter.update(test, [*test.operands, *needed])
    for value in needed:
        users = users_in(value, then) + users_in(value, after)
        rewriter.replace_uses(value, after.add_argument(value.type, op.location), users)
    rewriter.erase(end_of(then))
    rewriter.inline_block(then, cast(Operation, after.first_op))
    rewriter.erase(branch)
    rewriter.replace(op, twin.results[: len(op.results)])
