"""What several stock passes ask of operations and symbols. No pass can have this name."""

from __future__ import annotations

from ..ir import Block, FunctionLike, Operation, StringAttr, traits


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


def is_defined_function(op: Operation) -> bool:
    return op.interface(FunctionLike) is not None and not op.is_declaration


def is_symbol(op: Operation) -> bool:
    return op.has_trait(traits.SYMBOL) and op.symbol_name is not None


def visibility(symbol: Operation) -> str:
    given = symbol.get_attribute("sym_visibility")
    return given.value if isinstance(given, StringAttr) else "public"
