"""Turning a region into a function and a call."""

from __future__ import annotations

from ..attributes.builtin import SymbolRefAttr
from ..attributes.types import FunctionType
from ..builder import Builder
from ..core import Operation, Region, Value, refuse
from ..traits import CONSTANT, RETURN_LIKE, TERMINATOR


def outline_region(region: Region, name: str) -> Operation:
    """Move the code of a region into a new private `func.func`, and leave a call in its place.

    The function takes the region's arguments, and then the values from outside that it uses,
    except constants, which it copies. It returns what the region's terminator took, so that must
    not point into the stack. It comes back detached, for `state.declare` or `SymbolTable.insert`.
    """
    holder, blocks = region.parent_op, region.blocks
    if not blocks:
        refuse(holder, "has an empty region, which cannot be outlined")
    exits = _exits(region)
    moved = [op for block in blocks for op in block.operations if op not in exits]
    ops = [inner for op in moved for inner in op.walk()] + list(exits)
    inside = {*blocks, *[block for op in ops for each in op.regions for block in each.blocks]}
    outer = dict.fromkeys(x for op in ops for x in op.operands if x.block not in inside)
    constants = {x: op for x in outer if (op := x.defining_op) is not None and _is_constant(op)}
    captured = [each for each in outer if each not in constants]

    entry, last = blocks[0], next(iter(exits), None)
    own = entry.arguments
    results = [] if last is None else [each.type for each in last.operands]
    type = FunctionType.get([each.type for each in [*own, *captured]], results)
    header = {"sym_name": name, "function_type": type, "sym_visibility": "private"}
    builder = Builder(holder.context, holder.location)
    function = builder.create("func.func", (), (), header, regions=1)
    for block in blocks:
        block.move_to_end(function.regions[0])
    stand_ins: dict[Value, Value] = {x: entry.add_argument(x.type, x.location) for x in captured}
    start = Builder.at_start(entry)
    stand_ins |= {value: start.insert(op.clone()).result for value, op in constants.items()}
    for op in ops:
        if any(each in stand_ins for each in op.operands):
            op.set_operands([stand_ins.get(each, each) for each in op.operands])

    caller = region.add_block()
    passed = [*[caller.add_argument(each.type, each.location) for each in own], *captured]
    callee = {"callee": SymbolRefAttr.get(name)}
    call = Builder.at_end(caller).create("func.call", passed, results, callee)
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
