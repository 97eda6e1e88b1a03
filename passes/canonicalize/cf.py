"""The patterns of `cf`."""

from __future__ import annotations

from typing import Final, TypeAlias, cast

from ...engine import Rewriter, constant_value
from ...ir import (
    Block,
    BranchLike,
    DenseArrayAttr,
    DenseElementsAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Value,
    VectorType,
    traits,
)
from .matching import assume, canonical, end_of, is_bare, kept, select
from .numbers import TRUE, integer_of

_Target: TypeAlias = tuple[Block, tuple[Value, ...]]
"""A successor, and the values passed to it."""

_BRANCH: Final = "cf.br"
_CONDITIONAL: Final = "cf.cond_br"
_SWITCH: Final = "cf.switch"
_MUCH_LONGER: Final = 64
_MOST_FOLLOWED: Final = 32


def _target(op: Operation, number: int) -> _Target:
    positions = cast(BranchLike, op.interface(BranchLike)).forwarded(op, number)
    return op.successors[number], op.operands[positions.start : positions.stop]


def _jump(op: Operation, target: _Target, rewriter: Rewriter) -> None:
    rewriter.replace_with(op, _BRANCH, target[1], successors=[target[0]])


def _only_way_in(block: Block | None) -> Operation | None:
    """The terminator of the one edge into `block`."""
    before = None if block is None else block.unique_predecessor
    if before is None or len(cast(Block, block).predecessors) != 1:
        return None
    return before.last_op


def _ends_in_cycle(block: Block) -> bool:
    """Whether plain branches lead from `block` into a short endless loop."""
    seen = {block}
    while end_of(block).name == _BRANCH and len(seen) < _MOST_FOLLOWED:
        block = block.successors[0]
        if block in seen:
            return True
        seen.add(block)
    return False


def _only_branches(block: Block) -> bool:
    end = end_of(block)
    if not is_bare(block) or end.name != _BRANCH:
        return False
    passed = sum([each.block is block for each in end.operands])
    return passed == sum([each.use_count for each in block.arguments])


def _passed_through(target: _Target) -> _Target | None:
    """Where a target leads, if its block does nothing but branch on."""
    block, values = target
    if not _only_branches(block) or _ends_in_cycle(block):
        return None
    seen: set[Block] = set()
    while _only_branches(block):
        if block in seen:
            return None
        seen.add(block)
        passed = [values[x.index] if x.block is block else x for x in end_of(block).operands]
        block, values = block.successors[0], tuple(passed)
    return block, values


def _is_much_longer(block: Block, other: Block) -> bool:
    op, rival, lead = block.first_op, other.first_op, 0
    while op is not None and lead < _MUCH_LONGER:
        op = op.next_op
        if rival is None:
            lead += 1
        else:
            rival = rival.next_op
    return op is not None


def _prepend(block: Block, successor: Block, values: tuple[Value, ...], rewriter: Rewriter) -> None:
    """Merge two blocks by moving the first, so that merging a chain from its end stays linear."""
    rewriter.replace_many(dict(zip(successor.arguments[::-1], values[::-1], strict=True)))
    successor.erase_arguments(range(len(values)))
    for predecessor in block.predecessors:
        end_of(predecessor).set_successor(predecessor.successors.index(block), successor)
    successor.move_before(block)
    arguments = [successor.add_argument(each.type, each.location) for each in block.arguments]
    rewriter.inline_block(block, cast(Operation, successor.first_op), arguments)


@canonical("RemoveTrueAssert", "cf.assert", operands=[traits.CONSTANT])
def _drop_assertion(op: Operation, rewriter: Rewriter) -> None:
    if constant_value(op.operands[0]) is TRUE:
        rewriter.erase(op)


@canonical("SimplifyBranch", _BRANCH)
def _simplify_branch(op: Operation, rewriter: Rewriter) -> None:
    block, successor, values = cast(Block, op.parent_block), op.successors[0], op.operands
    if successor is block:
        return
    if successor.unique_predecessor is block:
        # In an unreachable loop, a block can receive what it defines.
        if not any(each.block is successor for each in values):
            rewriter.erase(op)
            if _is_much_longer(successor, block):
                _prepend(block, successor, values, rewriter)
            else:
                rewriter.inline_block(successor, block, values)
        return
    target = _passed_through((successor, values))
    if target is not None:
        _jump(op, target, rewriter)


@canonical("SimplifyConstCondBranchPred", _CONDITIONAL, operands=[traits.CONSTANT])
def _take_known_side(op: Operation, rewriter: Rewriter) -> None:
    condition = integer_of(op.operands[0])
    if condition is not None:
        _jump(op, _target(op, 0 if condition else 1), rewriter)


@canonical("SimplifyPassThroughCondBranch", _CONDITIONAL)
def _skip_empty_sides(op: Operation, rewriter: Rewriter) -> None:
    if not any(is_bare(block) for block in op.successors):
        return
    old = [_target(op, 0), _target(op, 1)]
    first, second = new = [_passed_through(each) or each for each in old]
    if new != old:
        operands, successors = (op.operands[0], first[1], second[1]), [first[0], second[0]]
        weights = kept(op, "branch_weights")
        rewriter.replace_with(op, _CONDITIONAL, operands, weights, successors=successors)


@canonical("SimplifyCondBranchIdenticalSuccessors", _CONDITIONAL)
def _merge_sides(op: Operation, rewriter: Rewriter) -> None:
    block = op.successors[0]
    if block is not op.successors[1]:
        return
    first, second = _target(op, 0)[1], _target(op, 1)[1]
    if first == second or block.unique_predecessor is op.parent_block:
        values = [
            a if a is b else select(op.operands[0], a, b, rewriter, op)
            for a, b in zip(first, second, strict=True)
        ]
        _jump(op, (block, tuple(values)), rewriter)


def _same_test_before(op: Operation) -> Operation | None:
    """The one branch that leads to `op`, if it is of the same kind and tests the same value."""
    before = _only_way_in(op.parent_block)
    if before is None or before.name != op.name or before.operands[0] is not op.operands[0]:
        return None
    return before


@canonical("SimplifyCondBranchFromCondBranchOnSameCondition", _CONDITIONAL)
def _repeat_side(op: Operation, rewriter: Rewriter) -> None:
    before = _same_test_before(op)
    if before is not None:
        _jump(op, _target(op, before.successors.index(op.parent_block)), rewriter)


@canonical("CondBranchTruthPropagation", _CONDITIONAL)
def _propagate_condition(op: Operation, rewriter: Rewriter) -> None:
    condition = op.operands[0]
    for number, block in enumerate(op.successors):
        if condition.use_count > 1 and _only_way_in(block) is not None:
            assume(condition, not number, block, False, rewriter)


@canonical("DropUnreachableCondBranch", _CONDITIONAL)
def _avoid_unreachable(op: Operation, rewriter: Rewriter) -> None:
    for number, block in enumerate(op.successors):
        if is_bare(block) and end_of(block).name == "ub.unreachable":
            _jump(op, _target(op, 1 - number), rewriter)
            return


def _case_values(op: Operation) -> list[IntegerAttr]:
    values = op.get_attribute("case_values")
    if not isinstance(values, DenseElementsAttr):
        return []
    elements = cast("list[IntegerAttr]", values.elements)
    return elements * (len(op.successors) - 1) if values.is_splat else elements


def _cases(op: Operation) -> list[tuple[IntegerAttr, _Target]]:
    operands, start = op.operands, op.operand_range("caseOperands").start
    sizes = cast(DenseArrayAttr, op.get_attribute("case_operand_segments")).values
    cases: list[tuple[IntegerAttr, _Target]] = []
    for number, value in enumerate(_case_values(op)):
        cases.append((value, (op.successors[number + 1], operands[start : start + sizes[number]])))
        start += sizes[number]
    return cases


def _switch(
    op: Operation, default: _Target, cases: list[tuple[IntegerAttr, _Target]], rewriter: Rewriter
) -> None:
    flag, targets = op.operands[0], [target for _, target in cases]
    sizes = DenseArrayAttr.get([len(values) for _, values in targets], IntegerType.get(32))
    attributes: dict[str, object] = {"case_operand_segments": sizes}
    if cases:
        type = VectorType.get([len(cases)], flag.type)
        attributes["case_values"] = DenseElementsAttr.get([value for value, _ in cases], type)
    operands = (flag, default[1], [each for _, values in targets for each in values])
    successors = [default[0], *[block for block, _ in targets]]
    rewriter.replace_with(op, _SWITCH, operands, attributes, successors=successors)


def _take_case(op: Operation, flag: object, rewriter: Rewriter) -> None:
    taken = [target for value, target in _cases(op) if value is flag]
    _jump(op, taken[0] if taken else _target(op, 0), rewriter)


@canonical("SimplifySwitchCases", _SWITCH)
def _drop_needless_cases(op: Operation, rewriter: Rewriter) -> None:
    default, cases = _target(op, 0), _cases(op)
    # Of two cases with one value the first counts, so the second must not take its place.
    first = dict(reversed(cases))
    needed = [case for case in cases if first[case[0]] != default]
    if not cases:
        _jump(op, default, rewriter)
    elif len(needed) < len(cases):
        _switch(op, default, needed, rewriter)


@canonical("SimplifyConstSwitchValue", _SWITCH, operands=[traits.CONSTANT])
def _take_known_case(op: Operation, rewriter: Rewriter) -> None:
    flag = constant_value(op.operands[0])
    if isinstance(flag, IntegerAttr):  # that of an `llvm.mlir.constant` may have another type
        _take_case(op, IntegerAttr.get(flag.value, op.operands[0].type), rewriter)


@canonical("SimplifyPassThroughSwitch", _SWITCH)
def _skip_empty_cases(op: Operation, rewriter: Rewriter) -> None:
    default, old = _target(op, 0), _cases(op)
    new_default = _passed_through(default) or default
    new = [(value, _passed_through(target) or target) for value, target in old]
    if new != old or new_default != default:
        _switch(op, new_default, new, rewriter)


@canonical("SimplifySwitchFromSwitchOnSameCondition", _SWITCH)
def _repeat_case(op: Operation, rewriter: Rewriter) -> None:
    before = _same_test_before(op)
    if before is None:
        return
    number, values = before.successors.index(op.parent_block), _case_values(before)
    if number:
        _take_case(op, values[number - 1], rewriter)
        return
    excluded, cases = set(values), _cases(op)
    possible = [case for case in cases if case[0] not in excluded]
    if len(possible) < len(cases):
        _switch(op, _target(op, 0), possible, rewriter)
