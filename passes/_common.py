"""What several stock passes ask of operations and symbols. No pass can have this name."""

from __future__ import annotations

from ..ir import Block, FunctionLike, Operation, Region, StringAttr, may_hold_several_blocks, traits


def children(op: Operation) -> list[Operation]:
    """The operations directly inside `op`, in order."""
    found: list[Operation] = []
    for region in op.regions:
        for block in region.blocks:
            found.extend(block.operations)
    return found


def terminator_of(block: Block) -> Operation:
    """The last operation of a block that must have one."""
    last = block.last_op
    assert last is not None
    return last


def may_branch_in(region: Region) -> bool:
    """Whether a block of `region` may be split. Each of several blocks needs a terminator."""
    end = region.blocks[0].last_op
    is_ended = end is not None and (end.has_trait(traits.TERMINATOR) or not end.is_registered)
    return is_ended and may_hold_several_blocks(region)


def is_defined_function(op: Operation) -> bool:
    return op.interface(FunctionLike) is not None and not op.is_declaration


def enclosing_function(op: Operation) -> Operation | None:
    holder = op.parent_op
    while holder is not None and holder.interface(FunctionLike) is None:
        holder = holder.parent_op
    return holder


def is_symbol(op: Operation) -> bool:
    return op.has_trait(traits.SYMBOL) and op.symbol_name is not None


def visibility(symbol: Operation) -> str:
    given = symbol.get_attribute("sym_visibility")
    return given.value if isinstance(given, StringAttr) else "public"
