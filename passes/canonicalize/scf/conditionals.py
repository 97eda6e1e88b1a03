"""Patterns of the operations that run one region once: `if`, `index_switch`, `execute_region`."""

from __future__ import annotations

from typing import Final, cast

from ....engine import Rewriter, constant_value
from ....ir import Block, FunctionLike, Operation, Region, Value, traits
from ..._poison import is_never_poison
from ..matching import (
    array_of,
    assume,
    body_of,
    canonical,
    end_of,
    is_bare,
    is_inside,
    negate,
    negated,
    replace_with_block,
    select,
    types_of,
    users_in,
)
from ..numbers import FALSE, TRUE, integer_of
from .rebuilding import rebuild, replace_terminator

_IF: Final = "scf.if"
_LONG_ROW: Final = 16


def _yielded(op: Operation, side: int) -> tuple[Value, ...]:
    block = op.regions[side].entry
    return () if block is None else end_of(block).operands


def has_idle_else(op: Operation) -> bool:
    block = op.regions[1].entry
    return block is None or is_bare(block)


@canonical("SwapNegatedIf", _IF, operands=["arith.xori"], benefit=2)
def _swap_sides(op: Operation, rewriter: Rewriter) -> None:
    condition, (then, otherwise) = negated(op.operands[0]), op.regions
    if condition is not None and otherwise.entry is not None:
        first, second = body_of(op), otherwise.entry
        first.move_to_end(otherwise)
        second.move_to_end(then)
        rewriter.update(op, [condition])


def _append_side(source: Region, target: Region, rewriter: Rewriter) -> None:
    """Run the block of `source` after that of `target`, and yield what both do."""
    block, into = source.entry, target.entry
    if block is None or into is None:
        rewriter.move_blocks(source, target)
        return
    first, second = end_of(into), end_of(block)
    rewriter.inline_block(block, into)
    values = first.operands + second.operands
    rewriter.create("scf.yield", values, location=second.location, before=into)
    rewriter.erase(first)
    rewriter.erase(second)


@canonical("CombineIfs", _IF)
def _combine_with_previous(op: Operation, rewriter: Rewriter) -> None:
    previous = op.previous_op
    if previous is None or previous.name != _IF:
        return
    condition, earlier, sides = op.operands[0], previous.operands[0], op.regions
    if negated(condition) is earlier or negated(earlier) is condition:
        sides = sides[::-1]
    elif condition is not earlier:
        return
    for index, result in enumerate(previous.results):
        for side, region in enumerate(sides):
            if region.entry is not None:
                value = _yielded(previous, side)[index]
                rewriter.replace_uses(result, value, users_in(result, region.entry))
    count = len(previous.results)
    combined = rebuild(previous, types_of(previous.results + op.results), rewriter)
    for source, target in zip(sides, combined.regions, strict=True):
        _append_side(source, target, rewriter)
    rewriter.replace(previous, combined.results[:count])
    rewriter.replace(op, combined.results[count:])


def _conjunction(op: Operation, inner: Value, rewriter: Rewriter) -> Value:
    """Whether the condition of `op` and then `inner` hold. An `andi` would let poison through."""
    outer = op.operands[0]
    if is_never_poison(inner, outer):
        return rewriter.create("arith.andi", [outer, inner], [outer.type]).result
    return select(outer, inner, rewriter.constant(FALSE), rewriter, op)


@canonical("CombineNestedIfs", _IF)
def _combine_with_nested(op: Operation, rewriter: Rewriter) -> None:
    inner = cast(Operation, body_of(op).first_op)
    if inner.name != _IF or inner.next_op is not body_of(op).last_op:
        return
    if not has_idle_else(op) or not has_idle_else(inner):
        return
    then, otherwise = list(_yielded(op, 0)), _yielded(op, 1)
    selected: list[int] = []
    for index, value in enumerate(then):
        if value.defining_op is not inner:
            selected.append(index)
        elif _yielded(inner, 1)[value.index] is otherwise[index]:
            then[index] = _yielded(inner, 0)[value.index]
        else:
            return
    condition = op.operands[0]
    both = _conjunction(op, inner.operands[0], rewriter)
    combined = rewriter.create(_IF, [both], types_of(op.results), regions=2)
    results = list(combined.results)
    for index in selected:
        results[index] = select(condition, then[index], otherwise[index], rewriter, combined)
    block = combined.regions[0].add_block()
    rewriter.inline_block(body_of(inner), block)
    replace_terminator(end_of(block), then, rewriter)
    if otherwise:
        rewriter.create("scf.yield", otherwise, before=combined.regions[1].add_block())
    rewriter.replace(op, results)


@canonical("ConditionPropagation", _IF)
def _propagate_condition(op: Operation, rewriter: Rewriter) -> None:
    condition, following = op.operands[0], op.next_op
    # A long row of these is about to become one, and searching after each merge would add up.
    if condition.use_count > _LONG_ROW and following is not None and following.name == _IF:
        if following.operands[0] is condition:
            return
    if condition.use_count > 1 and constant_value(condition) is None:
        for side in (1, 0):
            block = op.regions[side].entry
            if block is not None:
                assume(condition, not side, block, True, rewriter)


@canonical("ConvertTrivialIfToSelect", _IF)
def _select_outer_values(op: Operation, rewriter: Rewriter) -> None:
    """A result that both sides take from outside is a select."""
    pairs = list(zip(_yielded(op, 0), _yielded(op, 1), strict=True))
    staying = [i for i, (a, b) in enumerate(pairs) if is_inside(a, op) or is_inside(b, op)]
    if len(staying) == len(pairs):
        return
    twin = rebuild(op, [op.results[index].type for index in staying], rewriter)
    results = dict(zip(staying, twin.results, strict=True))
    for index, (a, b) in enumerate(pairs):
        if index not in results:
            results[index] = a if a is b else select(op.operands[0], a, b, rewriter, twin)
    for side in (0, 1):
        values = [pairs[index][side] for index in staying]
        replace_terminator(end_of(body_of(twin, side)), values, rewriter)
    rewriter.replace(op, [results[index] for index in range(len(pairs))])


@canonical("RemoveEmptyElseBranch", _IF)
def _drop_idle_else(op: Operation, rewriter: Rewriter) -> None:
    if not op.results and op.regions[1].entry is not None and has_idle_else(op):
        twin = rewriter.create(_IF, op.operands, [], op.attributes, regions=2)
        rewriter.move_blocks(op.regions[0], twin.regions[0])
        rewriter.erase(op)


@canonical("RemoveStaticCondition", _IF, operands=[traits.CONSTANT])
def _take_known_side(op: Operation, rewriter: Rewriter) -> None:
    condition = integer_of(op.operands[0])
    if condition is not None:
        block = op.regions[0 if condition else 1].entry
        if block is None:
            rewriter.erase(op)
        else:
            replace_with_block(op, block, rewriter)


@canonical("ReplaceIfYieldWithConditionOrValue", _IF)
def _forward_condition(op: Operation, rewriter: Rewriter) -> None:
    for result, a, b in zip(op.results, _yielded(op, 0), _yielded(op, 1), strict=True):
        constants = [constant_value(a), constant_value(b)]
        if a is b:
            rewriter.replace_uses(result, a)
        elif constants == [TRUE, FALSE]:
            rewriter.replace_uses(result, op.operands[0])
        elif constants == [FALSE, TRUE] and result.use_count:
            rewriter.replace_uses(result, negate(op.operands[0], rewriter))


@canonical("FoldConstantCase", "scf.index_switch", operands=[traits.CONSTANT])
def _take_known_case(op: Operation, rewriter: Rewriter) -> None:
    value, cases = integer_of(op.operands[0]), array_of(op, "cases")
    if value is not None:
        replace_with_block(
            op, body_of(op, cases.index(value) + 1 if value in cases else 0), rewriter
        )


@canonical("SingleBlockExecuteInliner", "scf.execute_region")
def _inline_block(op: Operation, rewriter: Rewriter) -> None:
    blocks = op.regions[0].blocks
    if len(blocks) == 1 and op.get_attribute("no_inline") is None:
        if end_of(blocks[0]).name == "scf.yield":
            replace_with_block(op, blocks[0], rewriter)


@canonical("MultiBlockExecuteInliner", "scf.execute_region")
def _inline_blocks(op: Operation, rewriter: Rewriter) -> None:
    parent, before = cast(Operation, op.parent_op), cast(Block, op.parent_block)
    if op.get_attribute("no_inline") is not None:
        return
    if parent.name != op.name and parent.interface(FunctionLike) is None:
        return
    after, blocks = before.split_before(op), op.regions[0].blocks
    for moved in reversed(after.operations):
        rewriter.notify(moved)
    rewriter.create("cf.br", successors=blocks[:1], location=op.location, before=before)
    for block in blocks:
        end = end_of(block)
        if end.name == "scf.yield":
            rewriter.replace_with(end, "cf.br", end.operands, successors=[after])
    for block in blocks:
        block.move_before(after)
    rewriter.replace(op, [after.add_argument(each.type, op.location) for each in op.results])
