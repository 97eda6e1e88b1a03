"""Lowering each structured operation to the blocks, in the order, that MLIR gives it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Final

from ...engine import constant_value
from ...ir import (
    Attribute,
    Block,
    Builder,
    DenseArrayAttr,
    DenseElementsAttr,
    DialectAttr,
    IntegerAttr,
    IntegerType,
    Location,
    Operation,
    Region,
    Value,
    VectorType,
    replace_all_uses,
    value_width,
)
from .._common import children, may_branch_in, terminator_of
from .._stack import ALLOCATIONS, SCOPE
from .parallel import serialize
from .scopes import free_in_each_iteration, open_scopes

_STRUCTURED: Final = frozenset(
    f"scf.{name}" for name in "for if while execute_region index_switch parallel forall".split()
)
_DISSOLVED: Final = (SCOPE, "scf.reduce")  # these go when what is in or around them is lowered
# The predicates of `arith.cmpi`.
_SIGNED_LESS: Final = 2
_UNSIGNED_LESS: Final = 6
_UNSIGNED_GREATER: Final = 8


def survey(root: Operation) -> tuple[list[Operation], list[Operation]]:
    """What there is to lower, and the allocations on the stack.

    Parents come first, and each block from its end. In that order, splitting a block never moves
    an operation a second time. An operation stays where its blocks would have no room.
    """
    found: list[Operation] = []
    allocations: list[Operation] = []
    has_room: dict[Region | None, bool] = {}
    pending = children(root)
    while pending:
        op = pending.pop()
        name = op.name
        if name in ALLOCATIONS:
            allocations.append(op)
        elif op.regions:
            if name in _STRUCTURED or name in _DISSOLVED:
                region = op.parent_region
                assert region is not None
                if region not in has_room:
                    has_room[region] = may_branch_in(region)
                if has_room[region]:  # its own blocks will end up in that region
                    has_room.update(dict.fromkeys(op.regions, True))
                    if name in _STRUCTURED:
                        found.append(op)
            pending.extend(children(op))
    return found, allocations


def lower(ops: list[Operation], allocations: list[Operation]) -> None:
    free_in_each_iteration(ops, allocations)
    open_scopes(ops)
    for op in ops:
        if op.name == "scf.if":
            _drop_negations(op)
    for op in ops:
        if op.name in ("scf.parallel", "scf.forall"):
            for loop in serialize(op):
                _lower(loop)
        else:
            _lower(op)


def _drop_negations(op: Operation) -> None:
    """Swap the branches of `if not c`."""
    then, otherwise = op.regions
    seen: set[Value] = set()  # in unreachable code, a value may be its own negation
    while otherwise.entry is not None and op.operands[0] not in seen:
        seen.add(op.operands[0])
        negation = op.operands[0].defining_op
        if negation is None or negation.name != "arith.xori":
            return
        mask = constant_value(negation.operands[1])
        if not isinstance(mask, IntegerAttr) or not mask.value:
            return
        op.set_operand(0, negation.operands[0])
        then.blocks[0].move_to_end(otherwise)
        otherwise.blocks[0].move_to_end(then)


def _lower(op: Operation) -> None:
    head = op.parent_block
    assert head is not None
    tail = head.split_before(op)
    name = op.name
    if name == "scf.for":
        results = _lower_for(op, head, tail)
    elif name == "scf.if":
        results = _lower_if(op, head, tail)
    elif name == "scf.while":
        results = _lower_while(op, head, tail)
    elif name == "scf.index_switch":
        results = _lower_switch(op, head, tail)
    else:
        results = _receive_results(op, tail)
        _jump(head, _inline(op.regions[0], tail, op.location), (), op.location)
    replace_all_uses(dict(zip(op.results, results, strict=True)))
    op.erase()


def _receive_results(op: Operation, block: Block) -> Sequence[Value]:
    return block.add_arguments([result.type for result in op.results], op.location)


def _jump(block: Block, target: Block, values: Sequence[Value], location: Location) -> Operation:
    return Builder.at_end(block).create("cf.br", values, successors=[target], location=location)


def _fork(
    block: Block, operands: Sequence[Value], then: Block, otherwise: Block, location: Location
) -> Operation:
    """End a block with a branch on the first operand. The others go to `then`."""
    return Builder.at_end(block).create(
        "cf.cond_br",
        [operands[0], operands[1:], ()],
        successors=[then, otherwise],
        location=location,
    )


def _inline(region: Region, target: Block, location: Location | None) -> Block:
    """Move a region's blocks before `target`, where its yields now jump. Return the entry."""
    blocks = region.blocks
    for block in blocks:
        block.move_before(target)
        last = terminator_of(block)
        if last.name == "scf.yield":
            _jump(block, target, last.operands, last.location if location is None else location)
            last.erase()
    return blocks[0]


def _annotate(latch: Operation, loop: Operation) -> None:
    """LLVM looks for a loop's annotations on its back edge."""
    for name in loop.attributes:
        value = loop.get_attribute(name)
        if isinstance(value, DialectAttr) and value.dialect == "llvm":
            latch.set_attribute(name, value)


def _number(value: Value, is_signed: bool) -> int | None:
    constant = constant_value(value)
    if not isinstance(constant, IntegerAttr):
        return None
    size = 1 << value_width(value)
    bits = constant.value % size
    return bits - size if is_signed and 2 * bits >= size else bits


def _may_wrap(loop: Operation) -> bool:
    """Whether the last step of an `scf.for` may take its counter past the end of its type.

    At 64 bits or more, a bound or a step that is not known is taken to be at most half of that.
    """
    is_signed = loop.get_attribute("unsignedCmp") is None
    step = _number(loop.operands[2], is_signed)
    if step == 1:
        return False
    lower, upper = [_number(each, is_signed) for each in loop.operands[:2]]
    width = value_width(loop.operands[0])
    limit = 1 << width >> is_signed
    if lower is not None and upper is not None and step is not None and step > 0:
        return lower - (lower - upper) // step * step >= limit
    most = limit // 2 if width >= 64 else limit - 1
    return (most if upper is None else upper) + (most if step is None else step) > limit


def _lower_for(op: Operation, head: Block, tail: Block) -> Sequence[Value]:
    location, operands, may_wrap = op.location, op.operands, _may_wrap(op)
    test = op.regions[0].blocks[0]
    test.move_before(tail)
    body = test.split_before(test.operations[0])
    index, last = test.arguments[0], terminator_of(body)
    create = partial(Builder.at_end(body).create, location=location)
    following = create("arith.addi", [index, operands[2]], [index.type])
    if may_wrap:  # a step that would reach the upper bound stops there
        left = create("arith.subi", [operands[1], index], [index.type]).result
        comparison = {"predicate": _UNSIGNED_GREATER}
        fits = create("arith.cmpi", [left, operands[2]], [IntegerType.get(1)], comparison).result
        following = create("arith.select", [fits, following.result, operands[1]], [index.type])
    _annotate(_jump(body, test, following.results + last.operands, location), op)
    last.erase()
    _jump(head, test, operands[:1] + operands[3:], location)
    predicate = _SIGNED_LESS if op.get_attribute("unsignedCmp") is None else _UNSIGNED_LESS
    goes_on = Builder.at_end(test).create(
        "arith.cmpi",
        [index, operands[1]],
        [IntegerType.get(1)],
        {"predicate": predicate},
        location=location,
    )
    _fork(test, goes_on.results, body, tail, location)
    return test.arguments[1:]


def _lower_if(op: Operation, head: Block, tail: Block) -> Sequence[Value]:
    location, join = op.location, tail
    if op.results:
        region = tail.parent_region
        assert region is not None
        join = region.add_block(before=tail)
        _jump(join, tail, (), location)
    then = _inline(op.regions[0], join, location)
    otherwise = join if op.regions[1].entry is None else _inline(op.regions[1], join, location)
    _fork(head, op.operands, then, otherwise, location)
    return _receive_results(op, join)


def _lower_while(op: Operation, head: Block, tail: Block) -> Sequence[Value]:
    before, after = op.regions[0].blocks[0], op.regions[1].blocks[0]
    condition, back = terminator_of(before), terminator_of(after)
    before.move_before(tail)
    _jump(head, before, op.operands, op.location)
    if after.first_op is back and list(back.operands) == list(after.arguments):
        latch = _fork(before, condition.operands, before, tail, condition.location)
    else:
        after.move_before(tail)
        _fork(before, condition.operands, after, tail, condition.location)
        latch = _jump(after, before, back.operands, back.location)
        back.erase()
    _annotate(latch, op)
    results = condition.operands[1:]
    condition.erase()
    return results


def _lower_switch(op: Operation, head: Block, tail: Block) -> Sequence[Value]:
    cases = op.get_attribute("cases")
    assert isinstance(cases, DenseArrayAttr)
    targets = [_inline(region, tail, None) for region in op.regions[1:]]
    default = _inline(op.regions[0], tail, None)
    type = IntegerType.get(64)
    attributes: dict[str, Attribute] = {
        "case_operand_segments": DenseArrayAttr.get([0] * len(targets), IntegerType.get(32))
    }
    if targets:
        values = [IntegerAttr.get(each, type) for each in cases.values]
        attributes["case_values"] = DenseElementsAttr.get(
            values, VectorType.get([len(values)], type)
        )
    builder, location = Builder.at_end(head), op.location
    flag = builder.create("arith.index_cast", op.operands, [type], location=location).result
    builder.create(
        "cf.switch",
        [flag, (), ()],
        [],
        attributes,
        successors=[default, *targets],
        location=location,
    )
    return _receive_results(op, tail)
