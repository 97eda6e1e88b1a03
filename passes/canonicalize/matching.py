"""Small questions about the IR that the patterns of several dialects ask."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias, cast

from ...engine import Pattern, Rewriter, constant_value, pattern, register_canonicalization
from ...ir import (
    Attribute,
    Block,
    DenseArrayAttr,
    DialectAttr,
    FusedLocation,
    IntegerAttr,
    Location,
    Operation,
    Trait,
    Type,
    Value,
    traits,
)
from .numbers import FALSE, TRUE, is_all_ones

Rewrite: TypeAlias = Callable[[Operation, Rewriter], object]

# Without these bounds, a long run of rewrites would take quadratic time.
_MOST_LOCATIONS: Final = 32
_MOST_SEARCHED: Final = 200


def canonical(
    name: str, *roots: str, operands: Sequence[str | Trait | None] = (), benefit: int = 1
) -> Callable[[Rewrite], Pattern]:
    """Register a canonicalization pattern, under the name that MLIR gives it."""
    make = pattern(*roots, operands=operands, benefit=benefit, name=name)
    return lambda function: register_canonicalization(make(function))


def defined_by(value: Value, name: str) -> Operation | None:
    op = value.defining_op
    return op if op is not None and op.name == name else None


def source(value: Value) -> Operation:
    """The operation that is known to define `value`."""
    return cast(Operation, value.defining_op)


def body_of(op: Operation, number: int = 0) -> Block:
    """The block of a region that is known to have one."""
    return cast(Block, op.regions[number].entry)


def end_of(block: Block) -> Operation:
    return cast(Operation, block.last_op)


def is_bare(block: Block) -> bool:
    """Whether a block holds only its terminator."""
    return block.first_op is block.last_op


def is_inside(value: Value, op: Operation) -> bool:
    """Whether `value` is defined directly in a region of `op`."""
    block = value.block
    return block is not None and block.parent_op is op


def types_of(values: Sequence[Value]) -> list[Type]:
    return [each.type for each in values]


def predicate_of(op: Operation) -> int:
    return cast(IntegerAttr, op.get_attribute("predicate")).value


def array_of(op: Operation, name: str) -> tuple[int, ...]:
    return cast(DenseArrayAttr, op.get_attribute(name)).values


def flags_of(op: Operation, name: str) -> list[str]:
    """The keywords of an attribute such as `overflow<nsw, nuw>`."""
    flags = op.get_attribute(name)
    if not isinstance(flags, DialectAttr):
        return []
    words = str(flags.parts[0]).partition("<")[2][:-1].split(",")
    return [word.strip() for word in words if word != "none"]


def overflow(words: Sequence[str]) -> dict[str, Attribute]:
    """The attributes of an operation that has just these of the flags `nsw` and `nuw`."""
    return {"overflowFlags": DialectAttr.get("arith", f"overflow<{', '.join(words) or 'none'}>")}


def has_fast_math(op: Operation, flag: str) -> bool:
    flags = flags_of(op, "fastmath")
    return flag in flags or "fast" in flags


def kept(op: Operation, *names: str) -> dict[str, Attribute]:
    """Those of the named attributes that `op` has."""
    attributes = op.attributes
    return {name: attributes[name] for name in names if name in attributes}


def fused(*ops: Operation) -> Location:
    location = FusedLocation.get([op.location for op in ops])
    if isinstance(location, FusedLocation) and len(location.locations) > _MOST_LOCATIONS:
        return FusedLocation.get(location.locations[:_MOST_LOCATIONS], location.metadata)
    return location


def negated(value: Value) -> Value | None:
    """The `x` of `x ^ -1`."""
    op = defined_by(value, "arith.xori")
    return (
        op.operands[0] if op is not None and is_all_ones(constant_value(op.operands[1])) else None
    )


def negate(condition: Value, rewriter: Rewriter) -> Value:
    operands = [condition, rewriter.constant(TRUE)]
    return rewriter.create("arith.xori", operands, [condition.type]).result


def select(
    condition: Value, first: Value, second: Value, rewriter: Rewriter, before: Operation
) -> Value:
    operands = [condition, first, second]
    return rewriter.create("arith.select", operands, [first.type], before=before).result


def users_in(value: Value, block: Block, nested: bool = True) -> list[Operation]:
    """The users of `value` in `block`, latest first."""
    return [user for user in reversed(value.users) if _lies_in(user, block, nested)]


def _lies_in(op: Operation | None, block: Block, nested: bool) -> bool:
    while op is not None and op.parent_block is not block:
        op = op.parent_op if nested else None
        if op is not None and op.has_trait(traits.ISOLATED):
            return False  # to look further would make a cached result depend on what is around
    return op is not None


def _users_near_end(value: Value, block: Block, nested: bool) -> list[Operation]:
    found: list[Operation] = []
    pending = [end_of(block)]
    for _ in range(_MOST_SEARCHED):
        if not pending:
            break
        op = pending.pop()
        if value in op.operands:
            found.append(op)
        previous = op.previous_op
        if previous is not None:
            pending.append(previous)
        for region in op.regions if nested else ():
            pending.extend([each.last_op for each in region.blocks if each.last_op is not None])
    return found


def assume(condition: Value, holds: bool, block: Block, nested: bool, rewriter: Rewriter) -> None:
    """Give the users in `block` the value that `condition` is known to have there."""
    # One condition can guard thousands of blocks, and each is asked after every rewrite in it.
    search = users_in if condition.use_count <= _MOST_SEARCHED else _users_near_end
    users = search(condition, block, nested)
    if users:
        rewriter.replace_uses(condition, rewriter.constant(TRUE if holds else FALSE), users)


def replace_with_block(
    op: Operation, block: Block, rewriter: Rewriter, arguments: Sequence[Value] = ()
) -> None:
    """Run one block of `op` in its place. What that yields replaces the results."""
    end = end_of(block)
    rewriter.inline_block(block, op, arguments)
    rewriter.replace(op, end.operands)
    rewriter.erase(end)
