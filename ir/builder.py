"""Making operations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from threading import local
from typing import Any, Final, cast

from .attributes.base import Attribute, Type, require
from .attributes.builtin import EMPTY, DictAttr, to_attribute
from .attributes.dense import DenseArrayAttr
from .attributes.locations import UNKNOWN, Location
from .attributes.types import I32
from .core import (
    Block,
    Operation,
    Value,
    add_regions,
    check_block_change,
    check_insert,
    check_usable,
    holder_of,
    op_kind,
    set_successors,
)
from .core.context import Context
from .declare.definition import RESULT_SEGMENTS, SEGMENTS
from .errors import IRError

_ENTERED: Final = local()


def entered_builders() -> list[Any]:
    """The builders and rewriters whose `with` blocks this thread is in, the innermost last."""
    stack: list[Any] = _ENTERED.__dict__.setdefault("stack", [])
    return stack


def enter_builder(builder: object) -> None:
    entered_builders().append(builder)


def leave_builder() -> None:
    entered_builders().pop()


class Builder:
    """Makes operations and inserts them at one point; `Builder(context)` leaves them detached.

    New operations get the location of the operation that the builder was placed by. Inside
    `with builder:`, the functions of `nestpass.ir.ops` build there.
    """

    def __init__(self, context: Context, location: Location = UNKNOWN) -> None:
        require(context, Context, "a builder's context")
        self.context = context
        self._location = location
        self._place = 0
        self._block: Block | None = None
        self._before: Operation | None = None

    @staticmethod
    def before(op: Operation) -> Builder:
        require(op, Operation, "what to build before")
        return _placed(holder_of(op), op, op)

    @staticmethod
    def after(op: Operation) -> Builder:
        require(op, Operation, "what to build after")
        return _placed(holder_of(op), op._next, op)

    @staticmethod
    def at_start(block: Block) -> Builder:
        require(block, Block, "what to build in")
        return _placed(block, block.first_op, block.parent_op)

    @staticmethod
    def at_end(block: Block) -> Builder:
        require(block, Block, "what to build in")
        return _placed(block, None, block.parent_op)

    def __enter__(self) -> Builder:
        enter_builder(self)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        leave_builder()

    def create(
        self,
        name: str,
        operands: Sequence[Value | Sequence[Value]] = (),
        result_types: Sequence[Type | Sequence[Type]] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        properties: Mapping[str, object] | None = None,
        successors: Sequence[Block] = (),
        regions: int = 0,
        location: Location | None = None,
    ) -> Operation:
        """Make an operation with `regions` empty regions, and insert it.

        An entry of `operands` may be a list: with one entry for each declared operand,
        `operandSegmentSizes` is filled in. So it is for `result_types`. Declared attributes become
        properties by themselves; `properties` is for operations whose declaration is light or
        missing.
        """
        if not name or "\0" in name:
            raise IRError(f"{name!r} cannot name an operation")
        kind = op_kind(self.context, name)
        values: list[Value] = []
        for each in operands:
            if isinstance(each, (list, tuple)):
                values.extend(each)
            else:
                values.append(cast(Value, each))
        for value in values:
            check_usable(value)
        types: list[Type] = []
        for group in result_types:
            if isinstance(group, (list, tuple)):
                types.extend(group)
            else:
                types.append(cast(Type, group))
        for type in types:
            require(type, Type, "a result's type")
        for block in successors:
            require(block, Block, "a successor")
            check_block_change(block, "branch into")
        if self._block is not None:
            check_insert(self._block, self._before)
        own, others = _dictionary(properties), _dictionary(attributes)
        definition = kind.definition
        if definition is not None and definition.has_segments:
            if SEGMENTS not in own and SEGMENTS not in others:
                if len(operands) != len(definition.operands):
                    groups = ", ".join(definition.operands)
                    raise IRError(f"'{name}' needs one entry of operands for each of: {groups}")
                sizes = [1 if isinstance(each, Value) else len(each) for each in operands]
                own = DictAttr.get({**own.entries, SEGMENTS: DenseArrayAttr.get(sizes, I32)})
        if definition is not None and definition.has_result_segments:
            if not all(isinstance(group, Type) for group in result_types):
                sizes = [1 if isinstance(group, Type) else len(group) for group in result_types]
                own = DictAttr.get({**own.entries, RESULT_SEGMENTS: DenseArrayAttr.get(sizes, I32)})
        signature = kind.signature(own, others, tuple(types))
        if location is None:
            op = Operation(signature, tuple(values), self._location, self._place)
        else:
            require(location, Location, "a location")
            op = Operation(signature, tuple(values), location, 0)
        if successors:
            set_successors(op, tuple(successors))
        if regions:
            add_regions(op, regions)
        return self.insert(op)

    def insert(self, op: Operation) -> Operation:
        """Insert a detached operation, and return it."""
        require(op, Operation, "what to insert")
        if self._block is not None:
            self._block.insert(op, self._before)
        return op


def _placed(block: Block, before: Operation | None, near: Operation | None) -> Builder:
    if near is None:
        raise IRError("cannot build in a block that is in no operation")
    builder = Builder(near.context, near._location)
    builder._place, builder._block, builder._before = near._place, block, before
    return builder


def _dictionary(entries: Mapping[str, object] | None) -> DictAttr:
    if not entries:
        return EMPTY
    if "" in entries:
        raise IRError("an attribute cannot have an empty name")
    converted: dict[str, Attribute] = {name: to_attribute(entries[name]) for name in entries}
    return DictAttr.get(converted)
