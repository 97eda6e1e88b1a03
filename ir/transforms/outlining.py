"""Turning a region, or some operations, into a function and a call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..attributes.base import Type
from ..attributes.builtin import SymbolRefAttr
from ..attributes.types import FunctionType
from ..borders import Borders
from ..builder import Builder
from ..core import Block, Operation, Region, Value, check_change, refuse
from ..dominance import has_ssa_dominance
from ..slices import in_text_order, inputs_of
from ..speculation import can_run_early
from ..traits import CONSTANT, RETURN_LIKE, TERMINATOR
from .separating import check_affine_uses, check_passable, check_separable, delayed_by


def outline_region(region: Region, name: str) -> Operation:
    """Move the code of a region into a new private `func.func`, and leave a call in its place.

    The function takes the region's arguments, and then the values from outside that it uses,
    except constants, which it copies. It returns what the region's terminator took. It comes back
    detached, for `state.declare` or `SymbolTable.insert`. If the code would mean something else in
    a function, this raises `IRError` and changes nothing.
    """
    holder, blocks = region.parent_op, region.blocks
    if not blocks:
        refuse(holder, "has an empty region, which cannot be outlined")
    exits = _exits(region)
    moved = [op for block in blocks for op in block.operations if op not in exits]
    check_separable(blocks[0], moved, [each for op in exits for each in op.operands])
    inside = set(blocks)
    outer = [x for op in [*moved, *exits] for x in inputs_of(op) if x.block not in inside]
    captured, constants = _split_inputs(outer, set())
    check_passable(captured, holder)

    entry, last = blocks[0], next(iter(exits), None)
    own = entry.arguments
    results = [] if last is None else [each.type for each in last.operands]
    function = _function(holder, name, [*own, *captured], results)
    for block in blocks:
        block.move_to_end(function.regions[0])
    _close(function, captured, constants)

    caller = region.add_block()
    passed = [*[caller.add_argument(each.type, each.location) for each in own], *captured]
    call = _call(Builder.at_end(caller), function, passed, results)
    for op in exits:
        Builder.before(op).create("func.return", op.operands)
        if op is not last:
            op.erase()
    if last is not None:
        last.set_operands(call.results)
        last.move_to_end(caller)
    else:
        Builder.at_end(entry).create("func.return")
    return function


def outline_ops(ops: Iterable[Operation], name: str) -> Operation:
    """Move operations of one block into a new private `func.func`, and leave a call in their place.

    The function takes the values from outside that they use, and returns those of their results
    that are used elsewhere. It gets copies of constants, and of those of `ops` that only compute
    with constants, so equal graphs give equal functions whatever they share. It comes back
    detached, for `state.declare` or `SymbolTable.insert`. If no one call can do the same, this
    raises `IRError` and changes nothing.
    """
    given = _outermost(ops)
    block, moved = _to_move(given)
    copied = set(given).difference(moved)
    inside = {inner for op in moved for inner in op.walk()}
    outputs = [x for op in moved for x in op.results if not inside.issuperset(x.users)]
    check_separable(block, moved, outputs)
    check_affine_uses(block, outputs, inside)
    delayed = delayed_by(moved)
    outer = [x for op in moved for x in inputs_of(op) if x.defining_op not in inside]
    captured, constants = _split_inputs(outer, copied)
    check_passable([*captured, *outputs], moved[-1])

    results = [each.type for each in outputs]
    function = _function(moved[-1], name, captured, results)
    call = _call(Builder.after(moved[-1]), function, captured, results)
    for op in reversed(delayed):
        op.move_after(call)
    replacements = dict(zip(outputs, call.results, strict=True))
    for user in dict.fromkeys(user for x in outputs for user in x.users if user not in inside):
        user.set_operands([replacements.get(each, each) for each in user.operands])
    entry = function.regions[0].add_block()
    for op in moved:
        op.move_to_end(entry)
    Builder.at_end(entry).create("func.return", outputs, location=call.location)
    _close(function, captured, constants)
    for op in reversed(given):
        if op in copied and not op.result.use_count:
            op.erase()
    return function


def _outermost(ops: Iterable[Operation]) -> list[Operation]:
    """Those that no other of them holds, in the order of the text."""
    given = dict.fromkeys(ops)
    nested = {inner for op in given for inner in op.walk() if inner is not op}
    return in_text_order([op for op in given if op not in nested])


def _to_move(ops: list[Operation]) -> tuple[Block, list[Operation]]:
    """The block of the last, and those that are not just to be copied."""
    if not ops:
        raise ValueError("there are no operations to outline")
    block, region = ops[-1].parent_block, ops[-1].parent_region
    if block is None or region is None or not has_ssa_dominance(region):
        refuse(ops[-1], "cannot be outlined: it is not in a region that runs in order")
    fixed: set[Operation | None] = set()
    borders = Borders()
    for op in ops[:-1]:
        sources = [each.defining_op for each in op.operands]
        if all(each in fixed or (each is not None and _is_constant(each)) for each in sources):
            is_plain = len(op.results) == 1 and not op.regions and can_run_early(op)
            if is_plain and borders.can_change_function(op) and borders.can_move(op, block):
                fixed.add(op)
    moved = [op for op in ops if op not in fixed]
    for op in moved:
        check_change(op, "outline")
        if op.parent_block is not block:
            refuse(op, "cannot be outlined together with operations of another block")
        if op.has_trait(TERMINATOR) or op.successors:
            refuse(op, "cannot be outlined: it ends its block")
    return block, moved


def _split_inputs(
    values: Sequence[Value], copied: set[Operation]
) -> tuple[list[Value], list[Operation]]:
    """The values to pass, and the operations to copy, each after those that it uses."""
    captured: dict[Value, None] = {}
    constants: dict[Operation, None] = {}
    pending = list(reversed(values))
    while pending:
        value = pending.pop()
        op = value.defining_op
        if op is None or not (op in copied or _is_constant(op)):
            captured[value] = None
        elif missing := [each for each in op.operands if each.defining_op not in constants]:
            pending += [value, *reversed(missing)]
        else:
            constants[op] = None
    return list(captured), list(constants)


def _function(
    origin: Operation, name: str, inputs: Sequence[Value], results: Sequence[Type]
) -> Operation:
    if not isinstance(name, str) or not name:
        raise ValueError(f"{name!r} cannot name a function")
    type = FunctionType.get([each.type for each in inputs], results)
    header = {"sym_name": name, "function_type": type, "sym_visibility": "private"}
    return Builder(origin.context, origin.location).create("func.func", (), (), header, regions=1)


def _call(
    builder: Builder, function: Operation, inputs: Sequence[Value], results: Sequence[Type]
) -> Operation:
    callee = SymbolRefAttr.get(str(function.symbol_name))
    call = builder.create("func.call", inputs, results, {"callee": callee})
    function.regions[0]._call = call
    return call


def _close(function: Operation, captured: list[Value], constants: list[Operation]) -> None:
    """Let the function use new arguments, and copies of constants, in place of outer values."""
    entry = function.regions[0].blocks[0]
    stand_ins: dict[Value, Value] = {x: entry.add_argument(x.type, x.location) for x in captured}
    start = Builder.at_start(entry)
    for op in constants:
        stand_ins[op.result] = start.insert(op.clone(stand_ins)).result
    for op in function.walk():
        if any(each in stand_ins for each in op.operands):
            op.set_operands([stand_ins.get(each, each) for each in op.operands])


def _is_constant(op: Operation) -> bool:
    return op.has_trait(CONSTANT) and len(op.results) == 1 and not op.operands


def _exits(region: Region) -> dict[Operation, None]:
    """The terminators that leave the region. They must be alike, as one will stand for all."""
    ends = [block.last_op for block in region.blocks]
    exits = [x for x in ends if x is not None and x.has_trait(TERMINATOR) and not x.successors]
    if len(ends) > 1:
        exits = [each for each in exits if each.has_trait(RETURN_LIKE)]
    kinds = {(op.signature, *[each.type for each in op.operands]) for op in exits}
    if len(kinds) > 1 or (len(ends) > 1 and not exits):
        refuse(region.parent_op, "cannot be outlined: its region does not end in one way")
    if any(op.regions for op in exits):
        refuse(exits[0], "has regions of its own, so the region that it ends cannot be outlined")
    return dict.fromkeys(exits)
