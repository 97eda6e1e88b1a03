"""Declaring an operation whose syntax leaves out its body, and telling when that would lose it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...attributes.base import Attribute, Type
from ...builder import Builder
from ...core import Block, Operation, Value, thread_memo
from ...inference import ImpliedBody
from ...interfaces import PartialSyntax
from .structured import element_of

if TYPE_CHECKING:
    from ...core.context import Context


def implied_body(fill: Callable[[Context, Block, Mapping[str, Attribute]], None]) -> ImpliedBody:
    """A body that sees one element of each operand."""
    return ImpliedBody(_elements_of, fill)


def _elements_of(types: Sequence[Type]) -> list[Type]:
    return [element_of(each) for each in types]


def with_body(arguments: dict[str, Any], body: ImpliedBody) -> dict[str, Any]:
    """Add to the arguments of a declaration. With another body, it prints in generic form."""
    syntax = PartialSyntax(lambda op: _has_body(op, body))
    return {**arguments, "traits": [*arguments["traits"], body, syntax]}


def _has_body(op: Operation, body: ImpliedBody) -> bool:
    blocks = op.regions[0].blocks if len(op.regions) == 1 else ()
    if len(blocks) != 1:
        return False
    types = tuple(body.argument_types([each.type for each in op.operands]))
    known: dict[object, object] = thread_memo(op.context, "implied bodies")
    key = (op._signature, types)
    if key not in known:
        known[key] = _expected_contents(op, body, types)
    return known[key] == _contents(blocks[0])


def _expected_contents(op: Operation, body: ImpliedBody, types: Sequence[Type]) -> object:
    holder = Builder(op.context).create("builtin.unrealized_conversion_cast", regions=1)
    try:
        block = holder.regions[0].add_block(types)
        body.fill(op.context, block, op.attributes)
        return _contents(block)
    except ValueError:
        return None
    finally:
        holder.erase()


def _contents(block: Block) -> list[object]:
    """What a block computes, in a form that compares equal where the blocks are alike.

    A constant counts by its value wherever it stands, since `canonicalize` moves constants out.
    """
    numbers: dict[Value, int] = {each: number for number, each in enumerate(block.arguments)}

    def describe(value: Value) -> object:
        source = value.defining_op
        if source is not None and source.name == "arith.constant":
            return source._signature
        return numbers.get(value)

    rows: list[object] = [[each.type for each in block.arguments]]
    for op in block.operations:
        if op.name != "arith.constant" or not op.result.use_count:
            rows.append((op._signature, [describe(each) for each in op.operands]))
            numbers.update({each: len(numbers) + each.index for each in op.results})
    return rows
