"""Putting a copy of a function's body in place of a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from ...ir import Block, Builder, CallSiteLocation, Location, Operation, Region, Value, traits
from .._common import terminator_of

# Locations may nest only so deep, so a longer call stack keeps just its inner frames.
_MOST_FRAMES: Final = 256


def is_straight(body: Region) -> bool:
    """Whether a body is one block that returns, and so fits wherever a call does."""
    blocks = body.blocks
    return len(blocks) == 1 and terminator_of(blocks[0]).has_trait(traits.RETURN_LIKE)


def copy_body(body: Region, call: Operation, arguments: Sequence[Value]) -> list[Block]:
    """Copy a body to just before the block of a call, which its locations then mention."""
    block, region = call.parent_block, call.parent_region
    assert region is not None
    mapping: dict[Any, Any] = dict(zip(body.blocks[0].arguments, arguments, strict=True))
    copies = body.clone_into(region, mapping, before=block)
    if call.has_location:
        _relocate(copies, call.location)
    return copies


def _relocate(blocks: list[Block], caller: Location) -> None:
    pending, stacks = blocks.copy(), _Stacks(caller)
    while pending:
        block = pending.pop()
        for argument in block.arguments:
            argument.set_location(stacks.extend(argument.location))
        for op in block.operations:
            op.set_location(stacks.extend(op.location))
            for region in op.regions:
                pending.extend(region.blocks)


class _Stacks:
    """Adds a caller to call stacks. The outer frames that several share are rebuilt once."""

    def __init__(self, caller: Location) -> None:
        self._caller, self._depth = caller, 1
        while isinstance(caller, CallSiteLocation):
            caller, self._depth = caller.caller, self._depth + 1
        self._extended: dict[Location, tuple[Location, int]] = {}

    def extend(self, location: Location) -> Location:
        missing: list[Location] = []  # from the whole stack to its outermost frame
        rest: Location | None = location
        while rest is not None and rest not in self._extended:
            missing.append(rest)
            rest = rest.caller if isinstance(rest, CallSiteLocation) else None
        stack, depth = (self._caller, self._depth) if rest is None else self._extended[rest]
        for each in reversed(missing):
            depth += 1
            if depth <= _MOST_FRAMES:
                frame = each.callee if isinstance(each, CallSiteLocation) else each
                stack = CallSiteLocation.get(frame, stack)
            self._extended[each] = (stack, depth)
        return stack if depth <= _MOST_FRAMES else location


def splice_straight(copy: Block, call: Operation) -> None:
    for op in copy.operations[:-1]:
        op.move_before(call)
    call.replace_all_uses_with(terminator_of(copy).operands)
    call.erase()
    copy.erase()


def splice_branching(copies: list[Block], call: Operation) -> None:
    """The first copy takes over all up to the call, and the call's block keeps what follows.

    Calls are met from first to last, so moving what follows instead would take quadratic time.
    """
    head, tail = copies[0], call.parent_block
    assert tail is not None
    for source in dict.fromkeys(tail.predecessors):
        branch = terminator_of(source)
        for index, target in enumerate(branch.successors):
            if target is tail:
                branch.set_successor(index, head)
    for argument in tail.arguments:
        argument.replace_all_uses_with(head.add_argument(argument.type, argument.location))
    tail.erase_arguments(range(len(tail.arguments)))
    start = head.operations[0]
    while (op := tail.first_op) is not None and op is not call:
        op.move_before(start)
    call.replace_all_uses_with(tail.add_arguments([x.type for x in call.results], call.location))
    call.erase()
    for block in copies:
        last = terminator_of(block)
        if last.has_trait(traits.RETURN_LIKE):
            jump = "llvm.br" if last.name == "llvm.return" else "cf.br"
            Builder.before(last).create(jump, last.operands, successors=[tail])
            last.erase()
